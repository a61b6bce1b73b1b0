#pragma once
/// Interval arithmetic on doubles. Ends are widened in proportion to their size, so 0 stays 0.

#include <cmath>

#include "exact/continuous/numeric/estimate.hpp"

namespace surely::exact::continuous {

struct Interval {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;

  static Interval around(const Estimate& estimate);

  bool has(double x) const { return low <= x && x <= high; }
  bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
  double width() const { return high - low; }
  /// Where to cut it in two: the middle, or the middle of its orders of magnitude if it spans many.
  double cut() const;
  /// With infinite ends brought in to about this far from zero.
  Interval within(double limit) const;
  /// Allows for rounding. An end that is not a number becomes infinite.
  Interval widened(double steps = 1) const {
    const double below = low - std::abs(low) * rounding * steps;
    const double above = high + std::abs(high) * rounding * steps;
    return {below == below ? below
            : low > 0      ? 1e308
                           : -HUGE_VAL,
            above == above ? above
            : high < 0     ? -1e308
                           : HUGE_VAL};
  }
};

inline Interval operator+(const Interval& a, const Interval& b) {
  return Interval{a.low + b.low, a.high + b.high}.widened();
}

inline Interval operator-(const Interval& a) { return {-a.high, -a.low}; }

inline Interval operator*(const Interval& a, const Interval& b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const double p = times(a.low, b.low), q = times(a.low, b.high);
  const double r = times(a.high, b.low), s = times(a.high, b.high);
  return Interval{std::min(std::min(p, q), std::min(r, s)), std::max(std::max(p, q), std::max(r, s))}
      .widened();
}

/// These leave out the part of the argument that is outside the function's domain.
Interval power(const Interval& base, double exponent);
Interval call(Function function, const Interval& argument);
Interval log_gamma(const Interval& argument);

}  // namespace surely::exact::continuous
