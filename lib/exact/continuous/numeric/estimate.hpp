#pragma once
/// Floating point that cannot underflow, with a running bound on its error. A likelihood of 1e-27000 is an
/// ordinary number here, and cancellation shows in the error instead of passing for digits.

#include <algorithm>
#include <cmath>

#include "number/ball.hpp"

namespace surely::exact::continuous {

/// The relative error of one operation on doubles, with room to spare.
inline constexpr double rounding = 0x1p-52;

/// (value ± error) * 2^scale. The scale is whole.
struct Estimate {
  double value = 0;
  double error = 0;
  double scale = 0;

  static Estimate of(const Ball& ball);

  bool is_zero() const { return value == 0 && error == 0; }
  bool is_finite() const { return std::isfinite(value + error + scale); }
  /// The same number, written with another scale.
  Estimate at_scale(double other) const {
    if (other == scale) return *this;
    const int shift = scale - other > 4000    ? 4000
                      : scale - other > -4000 ? static_cast<int>(scale - other)
                                              : -4000;
    return {std::ldexp(value, shift), std::ldexp(error, shift), other};
  }
  /// The same number, with a value far from the limits of a double.
  Estimate balanced() const {
    const double size = std::abs(value) + error;
    if ((size < 1e100 && size > 1e-100) || size == 0 || !std::isfinite(size)) return *this;
    const int shift = std::ilogb(size);
    return {std::ldexp(value, -shift), std::ldexp(error, -shift), scale + shift};
  }
  double to_double() const { return at_scale(0).value; }
  Ball to_ball() const;
};

/// A scale at which both can be written.
inline double shared_scale(const Estimate& a, const Estimate& b) {
  return a.is_zero() ? b.scale : b.is_zero() ? a.scale : std::max(a.scale, b.scale);
}

inline Estimate operator+(Estimate a, Estimate b) {
  if (a.scale != b.scale) {
    const double scale = shared_scale(a, b);
    a = a.at_scale(scale);
    b = b.at_scale(scale);
  }
  const double sum = a.value + b.value;
  return {sum, a.error + b.error + std::abs(sum) * rounding / 2, a.scale};
}

inline Estimate operator*(const Estimate& a, const Estimate& b) {
  const double product = a.value * b.value;
  const double error = (std::abs(a.value) + a.error) * b.error + std::abs(b.value) * a.error;
  return Estimate{product, error + std::abs(product) * rounding / 2, a.scale + b.scale}.balanced();
}

/// Unless the exponent is whole, a base that rounding has made negative counts as zero.
Estimate power(const Estimate& base, double exponent);
Estimate call(Function function, const Estimate& argument);
Estimate log_gamma(const Estimate& argument);

}  // namespace surely::exact::continuous
