#pragma once
/// Exact real numbers and formulas: quotients of polynomials in atoms, in lowest terms. An atom is a symbol,
/// pi, or a function of formulas, such as exp(-1) or sqrt(p). Every symbol carries its check value, so every
/// formula has a numerical value.

#include <memory>
#include <vector>

#include "number/ball.hpp"

namespace surely {

/// An operation needs a symbol's value (`range(n)`). The driver then solves at the check values instead.
struct CannotKeepSymbol {};

/// Immutable, cheap to copy, and safe to share between threads. Division by zero throws ModelError.
class Formula {
 public:
  Formula();
  Formula(std::int64_t whole);
  Formula(const Rational& value);
  static Formula symbol(const std::string& name, const Rational& check_value);
  static Formula pi();

  bool is_zero() const;
  bool has_symbols() const;
  /// The value, if the formula has no atoms.
  std::optional<Rational> to_rational() const;
  /// The formula with each symbol replaced by its check value.
  Formula at_check_values() const;
  /// The value at the check values. The ball is wide, or not finite, if a narrow one would take too long.
  Ball to_ball(long precision = Ball::default_precision) const;
  /// This and sign() throw LimitError if they would take too long.
  double to_double() const;
  /// The sign at the check values. If it depends on a symbol, the thread's Region records it; a formula in
  /// symbols that is zero just at the check values throws CannotKeepSymbol.
  int sign() const;
  /// Short and factored, in the model language: "p / (2 - p)".
  std::string to_string() const;
  /// A rough count of machine words, for budgets.
  std::size_t size() const;
  std::size_t hash() const;

  Formula operator-() const;
  friend Formula operator+(const Formula& a, const Formula& b);
  friend Formula operator-(const Formula& a, const Formula& b);
  friend Formula operator*(const Formula& a, const Formula& b);
  friend Formula operator/(const Formula& a, const Formula& b);
  Formula& operator+=(const Formula& other) { return *this = *this + other; }
  Formula& operator-=(const Formula& other) { return *this = *this - other; }
  Formula& operator*=(const Formula& other) { return *this = *this * other; }
  Formula& operator/=(const Formula& other) { return *this = *this / other; }
  /// The same form. Different forms may still have one value: ask the sign of their difference.
  friend bool operator==(const Formula& a, const Formula& b);

  struct Quotient;

 private:
  std::shared_ptr<const Quotient> quotient_;
};

/// These simplify: sqrt(8) is 2*sqrt(2), exp(a)*exp(-a) is 1. Outside the domain they throw ModelError.
Formula evaluate(Function function, const Formula& x);
Formula pow(const Formula& base, const Formula& exponent);

/// While it lives, collects the signs that this thread relied on: the region where its results hold.
class Region {
 public:
  Region();
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  /// Each of these is positive throughout the region.
  const std::vector<Formula>& positive() const { return positive_; }

 private:
  friend class Formula;
  std::vector<Formula> positive_;
  Region* outer_;
};

}  // namespace surely
