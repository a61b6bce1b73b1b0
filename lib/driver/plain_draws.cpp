#include "driver/plain_draws.hpp"

#include <unordered_map>

#include "diagnostic/budget.hpp"
#include "value/builtin.hpp"

namespace surely::driver {

Integer PlainDraws::below(const Integer& bound) {
  Integer wide;  // With 64 bits to spare, the remainder's bias cannot be seen.
  for (std::size_t bits = 0; bits < bound.bits() + 64; bits += 32) {
    wide = wide * (std::int64_t{1} << 32) + static_cast<std::int64_t>(bits_() >> 32);
  }
  return modulo(wide, bound);
}

/// Fisher and Yates, storing only the places that have changed.
Value PlainDraws::permutation(std::int64_t size, std::int64_t count) {
  std::unordered_map<std::int64_t, std::int64_t> moved;
  const auto at = [&](std::int64_t place) -> std::int64_t& {
    return moved.try_emplace(place, place).first->second;
  };
  std::vector<Value> dealt;
  for (std::int64_t i = 0; i < count; ++i) {
    std::swap(at(i), at(std::uniform_int_distribution(i, size - 1)(bits_)));
    dealt.push_back(Value::integer(at(i)));
  }
  return Value::list(std::move(dealt));
}

Value PlainDraws::draw(Distribution distribution, std::span<const Value> arguments) {
  using enum Distribution;
  if (distribution == Integer) {
    const surely::Integer low = arguments[0].to_integer();
    return Value::number(low + below(arguments[1].to_integer() - low + 1));
  }
  if (distribution == Categorical) {
    const Value total = apply(Builtin::Sum, {arguments[0]});
    std::vector<double> shares;
    for (const Value& weight : arguments[0].items())
      shares.push_back(apply(Builtin::Divide, {weight, total}).to_double());
    return Value::integer(std::discrete_distribution<std::int64_t>(shares.begin(), shares.end())(bits_));
  }
  const double a = arguments.front().to_double(), b = arguments.back().to_double();
  const double unit = std::uniform_real_distribution()(bits_), wait = -std::log1p(-unit);
  const auto whole = [](double number) {
    if (!(number < 1e15)) throw GaveUp{"a draw is too large to show"};
    return static_cast<std::int64_t>(number);
  };
  switch (distribution) {
    case Flip: return Value::boolean(unit < a);
    case Permutation: return permutation(whole(a), whole(b));
    case Binomial: return Value::integer(std::binomial_distribution(whole(a), b)(bits_));
    case Geometric: return Value::integer(1 + whole(wait / -std::log1p(-a)));
    case Poisson:
      return Value::integer(whole(a) == 0 && a == 0 ? 0 : std::poisson_distribution<std::int64_t>(a)(bits_));
    case Uniform: return Value::real(a + (b - a) * unit);
    case Exponential: return Value::real(wait / a);
    case Normal: return Value::real(a + b * std::normal_distribution()(bits_));
    case Gamma: return Value::real(gamma(a) / b);
    default: {
      const double first = gamma(a), both = first + gamma(b);
      return Value::real(both > 0 ? first / both : static_cast<double>(unit < a / (a + b)));
    }
  }
}

}  // namespace surely::driver
