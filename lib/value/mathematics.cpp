/// Real functions, rounding and counting.

#include <algorithm>
#include <cmath>

#include "diagnostic/limits.hpp"
#include "value/operations.hpp"

namespace surely {

void require_no_symbols(const Value& value) {
  if ((Storage::contents(value) & Value::Box::symbols) != 0) throw CannotKeepSymbol{};
}

void require_whole(const Value& value, const char* subject) {
  if (value.is(Kind::Int) || value.is(Kind::Bool)) return;
  if (value.is(Kind::Formula)) require_no_symbols(value);
  refuse_operand(subject, "a whole number", value);
}

std::int64_t clamped_whole(const Value& value, const char* subject) {
  constexpr std::int64_t far = std::int64_t{1} << 62;
  if (value.is_small()) return std::clamp(value.small(), -far, far);
  require_whole(value, subject);
  return value.to_integer().sign() * far;
}

namespace builtins {
namespace {

/// What the function's argument must be, if `x` is outside its domain.
const char* domain_missed(Function function, const Value& x) {
  const auto versus = [&](std::int64_t bound) { return compare(x, Value::integer(bound)); };
  switch (function) {
    case Function::Sqrt: return versus(0) < 0 ? "at least 0" : nullptr;
    case Function::Log: return versus(0) <= 0 ? "above 0" : nullptr;
    case Function::Asin:
    case Function::Acos: return versus(-1) < 0 || versus(1) > 0 ? "between -1 and 1" : nullptr;
    case Function::PhiInverse: return versus(0) <= 0 || versus(1) >= 0 ? "above 0 and below 1" : nullptr;
    case Function::Sin:
    case Function::Cos:
    case Function::Tan: return x.is(Kind::Real) && std::isinf(x.to_double()) ? "finite" : nullptr;
    default: return nullptr;
  }
}

Integer floor_of_formula(const Formula& x) {
  constexpr long most_precision = 1L << 20;
  for (long precision = Ball::default_precision; precision <= most_precision; precision *= 4) {
    const Ball ball = x.to_ball(precision);
    if (!ball.is_finite() || (ball - ball + Ball(1)).sign() != 1) continue;  // It is 1 wide, or more.
    const Integer high = ball.high().floor();
    if (ball.low().floor() == high || (x - Formula(Rational(high))).sign() >= 0) return high;
    return high - 1;
  }
  refuse<LimitError>("{} is too large to round", brief(Value::number(x)));
}

void require_roundable(const Value& x) {
  if (!x.is_number() || (x.is(Kind::Real) && !std::isfinite(x.to_double()))) {
    refuse_operand("what is rounded", "a finite number", x);
  }
  require_no_symbols(x);
}

Value whole_double(double x) {
  if (std::abs(x) < 0x1p62) return Value::integer(static_cast<std::int64_t>(x));
  return Value::number(Rational::from_double(x));
}

/// Ties go to the even neighbour.
Value nearest_whole(const Value& x) {
  if (x.is(Kind::Real)) return whole_double(std::nearbyint(x.to_double()));
  const Value raised = plus(x, Value::number(Rational(1, 2)));
  const Value nearest = floor(raised);
  return equal(nearest, raised) ? subtract(nearest, modulo(nearest, Value::integer(2))) : nearest;
}

Integer counting_number(const Value& x, const char* subject) {
  require_whole(x, subject);
  Integer value = x.to_integer();
  if (value.sign() < 0) refuse_operand(subject, "at least 0", x);
  return value;
}

/// The largest word stands for any larger count, which is past the limit on numbers as well.
std::uint64_t as_count(const Integer& n) {
  return n.to_int64().value_or(std::numeric_limits<std::int64_t>::max());
}

}  // namespace

Value real_function(Function function, const Value& x) {
  if (const char* wanted = x.is_number() ? domain_missed(function, x) : "a number") {
    refuse_operand(fmt::format("the argument of {}", name(function)).c_str(), wanted, x);
  }
  if (x.is(Kind::Real)) return Value::real(evaluate(function, x.to_double()));
  return Value::number(evaluate(function, x.to_formula()));
}

Value floor(const Value& x) {
  if (x.is_small()) return Value::integer(x.small());
  require_roundable(x);
  if (x.is(Kind::Real)) return whole_double(std::floor(x.to_double()));
  return Value::number(x.is_rational() ? x.to_rational().floor() : floor_of_formula(x.to_formula()));
}

Value ceil(const Value& x) {
  require_roundable(x);
  return negate(floor(negate(x)));
}

/// A rounded Real is exact again, so that tenths add up as they do elsewhere.
Value round(Operands operands) {
  const Value& x = operands[0];
  require_roundable(x);
  if (operands.size() == 1 || operands[1].is(Kind::None)) return nearest_whole(x);
  require_whole(operands[1], "the number of digits");
  const Value scale = power(Value::integer(10), operands[1]);
  const Value exact = x.is(Kind::Real) ? Value::number(Rational::from_double(x.to_double())) : x;
  return divide(nearest_whole(multiply(exact, scale)), scale);
}

Value to_int(const Value& x) {
  if (x.is(Kind::Str)) return parse_int(x);
  if (!x.is_number()) refuse_operand("the argument of int", "a number or a string", x);
  require_roundable(x);
  return compare(x, Value::integer(0)) < 0 ? ceil(x) : floor(x);
}

Value factorial(const Value& n) {
  return Value::number(surely::factorial(as_count(counting_number(n, "the argument of factorial"))));
}

Value comb(const Value& n, const Value& k) {
  const Integer all = counting_number(n, "each argument of comb");
  const Integer taken = counting_number(k, "each argument of comb");
  if (taken > all) return Value::integer(0);
  return Value::number(choose(all, as_count(std::min(taken, all - taken))));
}

Value perm(const Value& n, const Value& k) {
  const Value& length = k.is(Kind::None) ? n : k;
  if (counting_number(n, "each argument of perm") < counting_number(length, "each argument of perm")) {
    return Value::integer(0);
  }
  const Value orders = factorial(length);
  return multiply(comb(n, length), orders);
}

Value gcd(const Value& a, const Value& b) {
  for (const Value* x : {&a, &b}) require_whole(*x, "each argument of gcd");
  return Value::number(surely::gcd(a.to_integer(), b.to_integer()));
}

}  // namespace builtins
}  // namespace surely
