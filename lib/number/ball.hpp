#pragma once

#include "number/function.hpp"
#include "number/rational.hpp"

namespace surely {

/// A real number known to lie within a radius of a midpoint: Arb's arb_t. Its exponent cannot overflow.
/// A result has the larger of its operands' precisions. Outside a function's domain it is not finite.
class Ball {
 public:
  static constexpr long default_precision = 128;

  Ball();
  Ball(std::int64_t whole);
  explicit Ball(const Rational& value, long precision = default_precision);
  Ball(const Ball& other);
  Ball(Ball&& other) noexcept;
  Ball& operator=(Ball other) noexcept;
  ~Ball();
  static Ball between(const Rational& low, const Rational& high);
  static Ball pi(long precision = default_precision);

  bool is_finite() const;
  /// Exactly zero, with no radius.
  bool is_zero() const;
  /// The sign, if all of the ball has one.
  std::optional<int> sign() const;
  /// The ends of a finite ball, rounded outward.
  Rational low() const;
  Rational high() const;
  double to_double() const;

  Ball operator-() const;
  Ball& operator+=(const Ball& other);
  Ball& operator-=(const Ball& other);
  Ball& operator*=(const Ball& other);
  Ball& operator/=(const Ball& other);
  void add_product(const Ball& a, const Ball& b);
  friend Ball operator+(Ball a, const Ball& b) { return std::move(a += b); }
  friend Ball operator-(Ball a, const Ball& b) { return std::move(a -= b); }
  friend Ball operator*(Ball a, const Ball& b) { return std::move(a *= b); }
  friend Ball operator/(Ball a, const Ball& b) { return std::move(a /= b); }

  long precision() const { return precision_; }
  /// The `arb_struct`, for files that call Arb.
  void* raw() { return words_; }
  const void* raw() const { return words_; }

 private:
  long words_[6];
  long precision_ = default_precision;
};

Ball evaluate(Function function, const Ball& x);
Ball pow(const Ball& base, const Ball& exponent);

}  // namespace surely
