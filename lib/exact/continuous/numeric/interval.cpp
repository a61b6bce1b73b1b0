#include "exact/continuous/numeric/interval.hpp"

#include <numbers>

namespace surely::exact::continuous {
namespace {

constexpr double tiniest = 1e-300;

Interval hull(double a, double b, double steps) {
  return Interval{std::min(a, b), std::max(a, b)}.widened(steps);
}

/// Keeps the upper end of something positive from underflowing to zero.
Interval above_zero(const Interval& x) { return {x.low < tiniest ? 0 : x.low, std::max(x.high, tiniest)}; }

/// Of Sin or Cos, which is 1 at `peak`.
Interval wave(Function function, const Interval& x, double peak) {
  using std::numbers::pi;
  if (!(x.width() < 2 * pi) || std::abs(x.low) > 1e9) return {-1, 1};
  const auto reaches = [&](double phase) {
    return std::ceil((x.low - phase) / (2 * pi)) * 2 * pi + phase <= x.high;
  };
  const Interval ends = hull(evaluate(function, x.low), evaluate(function, x.high), 2);
  return {reaches(peak + pi) ? -1 : std::max(ends.low, -1.0), reaches(peak) ? 1 : std::min(ends.high, 1.0)};
}

}  // namespace

Interval Interval::around(const Estimate& estimate) {
  const Estimate x = estimate.at_scale(0);
  if (!x.is_finite()) {
    if (!estimate.is_finite() || std::abs(estimate.value) <= 2 * estimate.error) return {};
    return estimate.value > 0 ? Interval{1e300, HUGE_VAL} : Interval{-HUGE_VAL, -1e300};
  }
  if (x.is_zero() && !estimate.is_zero()) return {-tiniest, tiniest};
  return x.error == 0 ? Interval{x.value, x.value} : Interval{x.value - x.error, x.value + x.error}.widened();
}

Interval Interval::within(double limit) const {
  return {std::isinf(low) ? std::min(-limit, 2 * high) : low,
          std::isinf(high) ? std::max(limit, 2 * low) : high};
}

double Interval::cut() const {
  if (low < 0 && high > 0 && width() > 32) return 0;
  if (high > 16 * std::max(low, 1.0)) return std::sqrt(std::max(low, 1.0) * high);
  if (low < 16 * std::min(high, -1.0)) return -std::sqrt(std::min(high, -1.0) * low);
  return low + width() / 2;
}

Interval power(const Interval& base, double exponent) {
  const auto raised = [&](double x) {
    return exponent == 2     ? x * x
           : exponent == 0.5 ? std::sqrt(x)
           : exponent == -1  ? 1 / x
                             : std::pow(x, exponent);
  };
  const bool is_whole = exponent == std::floor(exponent);
  const auto of_sizes = [&](double least, double most) {
    return above_zero(hull(raised(std::abs(least)), raised(std::abs(most)), is_whole ? 2 : 400));
  };
  if (base.low >= 0 || !is_whole) return of_sizes(std::max(base.low, 0.0), std::max(base.high, 0.0));
  const bool is_even = exponent == 2 || std::fmod(exponent, 2) == 0;
  const Interval left = of_sizes(std::min(base.high, 0.0), base.low);
  if (base.high <= 0) return is_even ? left : -left;
  const Interval right = of_sizes(0, base.high);
  if (!is_even) return {-left.high, right.high};
  return {std::min(left.low, right.low), std::max(left.high, right.high)};
}

Interval call(Function function, const Interval& argument) {
  const auto monotone = [&](double first, double last, double steps) {
    return hull(evaluate(function, std::clamp(argument.low, first, last)),
                evaluate(function, std::clamp(argument.high, first, last)), steps);
  };
  switch (function) {
    case Function::Sin: return wave(function, argument, std::numbers::pi / 2);
    case Function::Cos: return wave(function, argument, 0);
    case Function::Exp: return above_zero(monotone(-HUGE_VAL, HUGE_VAL, 2));
    case Function::Phi:
      return above_zero(monotone(-40, 40, 2 + std::pow(std::clamp(argument.low, -40.0, 0.0), 2)));
    case Function::Log: return monotone(0, HUGE_VAL, 2);
    case Function::Asin:
    case Function::Acos: return monotone(-1, 1, 2);
    case Function::PhiInverse: {
      const Interval inside = monotone(tiniest, 1 - rounding / 2, 8);
      return {argument.low < tiniest ? -HUGE_VAL : inside.low, argument.high >= 1 ? HUGE_VAL : inside.high};
    }
    default: return monotone(-HUGE_VAL, HUGE_VAL, 2);
  }
}

Interval log_gamma(const Interval& argument) {
  constexpr double lowest_at = 1.4616321449683623;
  const Interval first = Interval::around(log_gamma(Estimate{argument.low}));
  const Interval last = Interval::around(log_gamma(Estimate{argument.high}));
  const double low = argument.has(lowest_at) ? -0.1215 : (argument.low > lowest_at ? first : last).low;
  return {low, std::max(first.high, last.high)};
}

}  // namespace surely::exact::continuous
