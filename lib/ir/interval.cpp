#include "ir/interval.hpp"

#include <algorithm>
#include <cmath>

namespace surely::ir {
namespace {

/// Holds the true result, given the rounded one and something with the sign of (true - rounded).
Interval around(double rounded, double error) {
  if (std::isnan(rounded)) return {};
  return {error >= 0 ? rounded : std::nextafter(rounded, -infinity),
          error <= 0 ? rounded : std::nextafter(rounded, infinity)};
}

constexpr double unknown_error = std::numeric_limits<double>::quiet_NaN();

/// Whether the rounding error of a product or quotient near `x` is itself a double.
bool is_moderate(double x) { return std::abs(x) > 1e-280 && std::abs(x) < 1e280; }

Interval sum_of(double a, double b) {
  const double sum = a + b;
  if (std::isinf(a) || std::isinf(b)) return around(sum, 0);
  const double part = sum - a;  // Knuth's TwoSum
  return around(sum, (a - (sum - part)) + (b - part));
}

Interval with_sign(Interval x, bool positive) {
  return intersection(x, positive ? non_negative : -non_negative);
}

Interval product_of(double a, double b) {
  if (a == 0 || b == 0) return {0, 0};
  const double product = a * b;
  if (std::isinf(a) || std::isinf(b)) return {product, product};
  const double error = is_moderate(product) ? std::fma(a, b, -product) : unknown_error;
  return with_sign(around(product, error), (a > 0) == (b > 0));
}

/// For b >= 0.
Interval quotient_of(double a, double b) {
  if (a == 0 || (std::isinf(b) && !std::isinf(a))) return {0, 0};
  if (b == 0 || std::isinf(a)) return {a * infinity, a * infinity};
  const double quotient = a / b;
  const double error = is_moderate(quotient) && is_moderate(a) ? std::fma(-quotient, b, a) : unknown_error;
  return with_sign(around(quotient, error), a > 0);
}

Interval over_corners(Interval a, Interval b, Interval (*operation)(double, double)) {
  return hull(hull(operation(a.low, b.low), operation(a.low, b.high)),
              hull(operation(a.high, b.low), operation(a.high, b.high)));
}

/// Whether neither is empty or holds a negative number. Two corners then bound a product or a quotient.
bool are_upright(Interval a, Interval b) {
  return 0 <= a.low && a.low <= a.high && 0 <= b.low && b.low <= b.high;
}

}  // namespace

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval intersection(Interval a, Interval b) { return {std::max(a.low, b.low), std::min(a.high, b.high)}; }

Interval padded(Interval a) { return a * Interval{1 - 1e-12, 1 + 1e-12}; }

Interval operator-(Interval a) { return {0 - a.high, 0 - a.low}; }

Interval operator+(Interval a, Interval b) { return {sum_of(a.low, b.low).low, sum_of(a.high, b.high).high}; }

Interval operator-(Interval a, Interval b) { return a + -b; }

Interval operator*(Interval a, Interval b) {
  if (!are_upright(a, b)) return over_corners(a, b, product_of);
  return {product_of(a.low, b.low).low, product_of(a.high, b.high).high};
}

Interval operator/(Interval a, Interval b) {
  if (are_upright(a, b)) return {quotient_of(a.low, b.high).low, quotient_of(a.high, b.low).high};
  if (b.low >= 0) return over_corners(a, b, quotient_of);
  if (b.high <= 0) return over_corners(-a, -b, quotient_of);
  return {};
}

Interval magnitude(Interval a) {
  if (a.low >= 0) return a;
  return a.high <= 0 ? -a : Interval{0, std::max(-a.low, a.high)};
}

Interval power(Interval base, unsigned exponent) {
  if (exponent == 0) return {1, 1};
  if (exponent % 2 == 0) return power(magnitude(base) * magnitude(base), exponent / 2);
  const auto of_end = [&](double x) { return Interval{x, x} * power({x, x}, exponent - 1); };
  if (base.is_point()) return of_end(base.low);
  if (base.low >= 0) return base * power(base, exponent - 1);
  return {of_end(base.low).low, of_end(base.high).high};
}

}  // namespace surely::ir
