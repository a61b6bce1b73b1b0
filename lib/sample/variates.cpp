#include "sample/variates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "diagnostic/error.hpp"
#include "sample/kernels/elementary.hpp"
#include "value/builtin.hpp"

namespace surely::sample {
namespace {

/// Below this mean, counts are found by walking up their distribution function.
constexpr double small_mean = 30;

/// Marsaglia and Tsang's method, for a shape of at least 1.
double standard_gamma(Random& random, double shape) {
  const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
  while (true) {
    const double z = random.normal(), root = 1 + c * z, v = root * root * root, u = random.uniform();
    if (v <= 0) continue;
    if (u < 1 - 0.0331 * z * z * z * z || elementary::log(u) < z * z / 2 + d * (1 - v + elementary::log(v)))
      return d * v;
  }
}

/// In logarithms, since a small shape gives values below any double.
double log_of_gamma(Random& random, double shape) {
  if (shape >= 1) return elementary::log(standard_gamma(random, shape));
  const double larger = elementary::log(standard_gamma(random, shape + 1));
  return larger + elementary::log(random.uniform()) / shape;
}

double beta_variate(Random& random, double a, double b) {
  const double first = log_of_gamma(random, a);
  return std::clamp(1 / (1 + elementary::exp(log_of_gamma(random, b) - first)), just_above_zero,
                    just_below_one);
}

/// `ratio(k)` is the mass at k + 1 over that at k.
template <class Ratio>
double walk_up(Random& random, double mass_at_zero, const Ratio& ratio) {
  while (true) {
    double rest = random.uniform(), mass = mass_at_zero;
    for (int k = 0; mass > 0; mass *= ratio(k++)) {
      if (rest < mass) return k;
      rest -= mass;
    }
  }
}

/// A middle one of n uniforms has a beta distribution, and settles half of the trials (Devroye, X.4.3).
double binomial_variate(Random& random, double n, double p) {
  if (p > 0.5) return n - binomial_variate(random, n, 1 - p);
  if (n * p < small_mean) {
    const double odds = p / (1 - p);
    return walk_up(random, elementary::exp(n * std::log1p(-p)),
                   [&](double k) { return odds * (n - k) / (k + 1); });
  }
  const double rank = std::floor(n * p) + 1;
  const double below = standard_gamma(random, rank), above = standard_gamma(random, n + 1 - rank);
  const double middle = below / (below + above);
  if (middle > p) return binomial_variate(random, rank - 1, p / middle);
  return rank + binomial_variate(random, n - rank, (p - middle) / (1 - middle));
}

/// The time of a given arrival has a gamma distribution.
double poisson_variate(Random& random, double mean) {
  if (mean < small_mean)
    return walk_up(random, elementary::exp(-mean), [&](double k) { return mean / (k + 1); });
  const double rank = std::floor(mean), time = standard_gamma(random, rank);
  return time > mean ? binomial_variate(random, rank - 1, mean / time)
                     : rank + poisson_variate(random, mean - time);
}

double categorical_variate(Random& random, std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  while (true) {
    double rest = random.uniform() * total;
    for (std::size_t i = 0; i < weights.size(); rest -= weights[i++]) {
      if (rest < weights[i]) return static_cast<double>(i);
    }
  }
}

Integer big_below(Random& random, const Integer& bound) {
  if (const auto small = bound.to_int64()) return static_cast<std::int64_t>(random.below(*small));
  while (true) {
    Integer drawn;
    for (std::size_t left = bound.bits(); left > 0;) {
      const std::size_t bits = std::min<std::size_t>(left, 60);
      drawn = drawn * (std::int64_t{1} << bits) + static_cast<std::int64_t>(random() >> (64 - bits));
      left -= bits;
    }
    if (drawn < bound) return drawn;
  }
}

Value permutation_variate(Random& random, const Value& size, std::int64_t count) {
  std::vector<Value> dealt;
  dealt.reserve(count);
  if (size.is_small() && size.small() <= 8 * count + 64) {
    std::vector<std::int64_t> deck(size.small());
    std::iota(deck.begin(), deck.end(), 0);
    for (std::int64_t i = 0; i < count; ++i) {
      std::swap(deck[i], deck[i + random.below(deck.size() - i)]);
      dealt.push_back(Value::integer(deck[i]));
    }
    return Value::list(std::move(dealt));
  }
  for (std::unordered_map<Value, bool, ValueHash> seen; std::ssize(dealt) < count;) {
    Value card = Value::number(big_below(random, size.to_integer()));
    if (seen.emplace(card, true).second) dealt.push_back(std::move(card));
  }
  return Value::list(std::move(dealt));
}

}  // namespace

double draw_number(Random& random, Distribution distribution, std::span<const double> arguments) {
  const double a = arguments[0], b = arguments.back();
  switch (distribution) {
    case Distribution::Flip: return random.flip(a) ? 1 : 0;
    case Distribution::Integer:
      return a + static_cast<double>(random.below(static_cast<std::uint64_t>(b - a + 1)));
    case Distribution::Binomial: return binomial_variate(random, a, b);
    case Distribution::Geometric: return 1 + std::floor(elementary::log(random.uniform()) / std::log1p(-a));
    case Distribution::Poisson: return poisson_variate(random, a);
    case Distribution::Uniform: return a + (b - a) * random.uniform();
    case Distribution::Exponential: return -elementary::log(random.uniform()) / a;
    case Distribution::Normal: return a + b * random.normal();
    case Distribution::Gamma:
      return std::max((a >= 1 ? standard_gamma(random, a) : elementary::exp(log_of_gamma(random, a))) / b,
                      just_above_zero);
    case Distribution::Beta: return beta_variate(random, a, b);
    default: return categorical_variate(random, arguments);
  }
}

std::vector<double> relative_weights(const Value& weights) {
  std::vector<double> relative;
  for (const Value& weight : weights.items()) relative.push_back(weight.to_double());
  const double top = *std::max_element(relative.begin(), relative.end());
  if (top > 1e-200 && top < 1e200) return relative;
  const Value largest = apply(Builtin::Max, {weights});
  for (std::size_t i = 0; i < relative.size(); ++i)
    relative[i] = apply(Builtin::Divide, {weights.items()[i], largest}).to_double();
  return relative;
}

Value draw_value(Random& random, Distribution distribution, std::span<const Value> arguments) {
  check_arguments(distribution, arguments);
  if (distribution == Distribution::Permutation)
    return permutation_variate(random, arguments[0], arguments[1].small());
  if (distribution == Distribution::Integer) {
    const Integer low = arguments[0].to_integer();
    return Value::number(low + big_below(random, arguments[1].to_integer() - low + 1));
  }
  const std::vector<double> numbers =
      distribution == Distribution::Categorical
          ? relative_weights(arguments[0])
          : std::vector{arguments[0].to_double(), arguments.back().to_double()};
  const bool is_count = distribution == Distribution::Binomial || distribution == Distribution::Poisson;
  const auto is_finite = [](double x) { return std::isfinite(x); };
  const double drawn =
      std::all_of(numbers.begin(), numbers.end(), is_finite) && !(is_count && numbers[0] > 0x1p50)
          ? draw_number(random, distribution, numbers)
          : HUGE_VAL;
  // Beyond this, doubles would not give every whole number.
  if (!(std::abs(drawn) < (is_continuous(distribution) ? HUGE_VAL : 0x1p62))) {
    throw LimitError(std::string("the sampler cannot draw from ") + name(distribution) +
                     " with such extreme arguments");
  }
  if (is_continuous(distribution)) return Value::real(drawn);
  if (distribution == Distribution::Flip) return Value::boolean(drawn != 0);
  auto whole = static_cast<std::int64_t>(drawn);
  // The low digits of a long geometric wait are uniform, and the double does not have them.
  if (distribution == Distribution::Geometric && numbers[0] < 0x1p-40) {
    const auto step = static_cast<std::int64_t>(0x1p-30 / numbers[0]);
    whole = (whole - 1) / step * step + 1 + static_cast<std::int64_t>(random.below(step));
  }
  return Value::integer(whole);
}

}  // namespace surely::sample
