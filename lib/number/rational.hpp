#pragma once

#include "number/integer.hpp"

namespace surely {

/// A fraction in lowest terms with a positive denominator, laid out as FLINT's fmpq.
/// Division by zero throws ModelError.
class Rational {
 public:
  Rational() = default;
  Rational(std::int64_t whole) : numerator_(whole) {}
  Rational(Integer whole) : numerator_(std::move(whole)) {}
  Rational(Integer numerator, Integer denominator);
  /// The exact value of a finite double.
  static Rational from_double(double value);
  /// Reads "12", "-0.25" or "1e-30" exactly.
  static std::optional<Rational> parse(std::string_view text);

  const Integer& numerator() const { return numerator_; }
  const Integer& denominator() const { return denominator_; }
  int sign() const { return numerator_.sign(); }
  bool is_zero() const { return numerator_.is_zero(); }
  bool is_integer() const { return denominator_ == 1; }
  Integer floor() const;
  Integer ceil() const;
  /// The nearest double.
  double to_double() const;
  /// "3" or "-1/4".
  std::string to_string() const;
  std::size_t hash() const;

  Rational operator-() const;
  Rational& operator+=(const Rational& other);
  Rational& operator-=(const Rational& other);
  Rational& operator*=(const Rational& other);
  Rational& operator/=(const Rational& other);
  friend Rational operator+(Rational a, const Rational& b) { return std::move(a += b); }
  friend Rational operator-(Rational a, const Rational& b) { return std::move(a -= b); }
  friend Rational operator*(Rational a, const Rational& b) { return std::move(a *= b); }
  friend Rational operator/(Rational a, const Rational& b) { return std::move(a /= b); }
  friend bool operator==(const Rational& a, const Rational& b) = default;
  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b);

 private:
  Integer numerator_;
  Integer denominator_ = 1;
};

Rational abs(const Rational& a);
Rational pow(const Rational& base, std::int64_t exponent);

}  // namespace surely
