#pragma once
/// Floating point with a proven error: midpoint-radius arithmetic on doubles, with an exponent of its own so
/// that nothing underflows. It is some ten times faster than a Ball.

#include "number/ball.hpp"

namespace surely::exact::general {

/// A real number within (middle ± radius) * 2^scale. A divergent sum has an infinite middle, and NaN if not
/// even its sign is known.
class Enclosure {
 public:
  Enclosure() = default;
  explicit Enclosure(double middle, double radius = 0, std::int64_t scale = 0);
  explicit Enclosure(const Integer& whole);
  explicit Enclosure(const Ball& ball);

  bool is_zero() const { return middle_ == 0 && radius_ == 0; }
  bool is_finite() const;
  /// The sign, if all of it has one.
  std::optional<int> sign() const;
  /// The logarithm of the largest size that it may have.
  double log2() const;
  /// The middle and the radius in units of 2^scale. They may underflow.
  double middle(std::int64_t scale = 0) const;
  double radius(std::int64_t scale = 0) const;
  /// The ends of a finite enclosure.
  Rational low() const;
  Rational high() const;

  Enclosure operator-() const { return Enclosure(-middle_, radius_, scale_); }
  friend Enclosure operator+(const Enclosure& a, const Enclosure& b);
  friend Enclosure operator*(const Enclosure& a, const Enclosure& b);
  friend Enclosure operator/(const Enclosure& a, const Enclosure& b);

 private:
  double middle_ = 0;
  double radius_ = 0;
  std::int64_t scale_ = 0;
};

}  // namespace surely::exact::general
