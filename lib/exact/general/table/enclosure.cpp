#include "exact/general/table/enclosure.hpp"

#include <algorithm>
#include <cmath>

#include "number/flint.hpp"

namespace surely::exact::general {
namespace {

constexpr double roundoff = 0x1p-53;
constexpr int scale_step = 256;

/// The result of one operation: `radius` grows by the rounding of `middle`, and by its own.
Enclosure after_rounding(double middle, double radius, std::int64_t scale) {
  if (!std::isfinite(middle)) return Enclosure(middle);
  return Enclosure(middle, (radius + std::abs(middle) * roundoff) * (1 + 16 * roundoff), scale);
}

double shifted(double value, std::int64_t places) {
  return places == 0 ? value : std::ldexp(value, std::clamp<std::int64_t>(places, -4000, 4000));
}

}  // namespace

Enclosure::Enclosure(double middle, double radius, std::int64_t scale)
    : middle_(middle), radius_(radius), scale_(scale) {
  const double size = std::abs(middle) + radius;
  if (size > 0x1p-200 && size < 0x1p200) return;
  if (size == 0 || !std::isfinite(size)) {
    if (!std::isfinite(radius)) middle_ = NAN;
    radius_ = 0;
    scale_ = 0;
    return;
  }
  const int places = scale_step * static_cast<int>(std::lround(std::logb(size) / scale_step));
  middle_ = std::ldexp(middle, -places);
  radius_ = std::ldexp(radius, -places);
  scale_ += places;
}

Enclosure::Enclosure(const Integer& whole) {
  const long word = *whole.raw();
  if (word > -(1L << 53) && word < (1L << 53)) {
    middle_ = static_cast<double>(word);
    return;
  }
  long exponent = 0;
  const double leading = fmpz_get_d_2exp(&exponent, whole.raw());
  const double middle = std::ldexp(leading, static_cast<int>(exponent % scale_step));
  *this = Enclosure(middle, std::abs(middle) * 4 * roundoff, exponent - exponent % scale_step);
}

Enclosure::Enclosure(const Ball& ball) : middle_(NAN) {
  if (!ball.is_finite()) return;
  const auto enclose = [](const Rational& x) {
    return Enclosure(x.numerator()) / Enclosure(x.denominator());
  };
  const Rational low = ball.low();
  *this = enclose(low) + enclose(ball.high() - low) * Enclosure(0.5, 0.5);
}

bool Enclosure::is_finite() const { return std::isfinite(middle_); }

std::optional<int> Enclosure::sign() const {
  if (is_zero()) return 0;
  if (std::abs(middle_) > radius_) return middle_ > 0 ? 1 : -1;
  return std::nullopt;
}

double Enclosure::log2() const {
  return std::log2(std::abs(middle_) + radius_) + static_cast<double>(scale_);
}
double Enclosure::middle(std::int64_t scale) const { return shifted(middle_, scale_ - scale); }
double Enclosure::radius(std::int64_t scale) const { return shifted(radius_, scale_ - scale); }

Rational Enclosure::low() const {
  return (Rational::from_double(middle_) - Rational::from_double(radius_)) * pow(Rational(2), scale_);
}

Rational Enclosure::high() const { return -(-*this).low(); }

Enclosure operator+(const Enclosure& a, const Enclosure& b) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  if (!a.is_finite() || !b.is_finite()) return Enclosure(a.middle_ + b.middle_);
  const std::int64_t scale = std::max(a.scale_, b.scale_);
  return after_rounding(a.middle(scale) + b.middle(scale), a.radius(scale) + b.radius(scale), scale);
}

Enclosure operator*(const Enclosure& a, const Enclosure& b) {
  if (a.is_zero() || b.is_zero()) return {};
  const double middle = a.middle_ * b.middle_;
  if (!std::isfinite(middle) && !(a.sign() && b.sign())) return Enclosure(NAN);
  const double radius = std::abs(a.middle_) * b.radius_ + a.radius_ * (std::abs(b.middle_) + b.radius_);
  return after_rounding(middle, radius, a.scale_ + b.scale_);
}

Enclosure operator/(const Enclosure& a, const Enclosure& b) {
  const double least = std::abs(b.middle_) - b.radius_;
  if (!(least > 0) || !b.is_finite()) return Enclosure(NAN);
  const double middle = a.middle_ / b.middle_;
  return after_rounding(middle, (a.radius_ + std::abs(middle) * b.radius_) / least, a.scale_ - b.scale_);
}

}  // namespace surely::exact::general
