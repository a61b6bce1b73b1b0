#pragma once
/// The number that a row carries. Every algorithm of the general method is written once, over this type.

#include <variant>

#include "exact/general/table/enclosure.hpp"
#include "value/value.hpp"

namespace surely::exact::general {

/// An integer, a fraction, a formula or an enclosure; a result is of the later of its operands' kinds.
/// Rounding a formula in symbols throws CannotKeepSymbol.
class Weight {
 public:
  Weight() = default;
  Weight(std::int64_t whole) : number_(Integer(whole)) {}
  Weight(Integer whole) : number_(std::move(whole)) {}
  Weight(const Rational& fraction);
  Weight(const Formula& formula);
  Weight(const Enclosure& enclosure) : number_(enclosure) {}
  /// Of a rational or a formula.
  static Weight of(const Value& number);

  const Integer* whole() const { return std::get_if<Integer>(&number_); }
  const Rational* fraction() const { return std::get_if<Rational>(&number_); }
  bool is_rational() const { return number_.index() <= 1; }
  bool is_formula() const { return number_.index() == 2; }
  bool is_rounded() const { return number_.index() == 3; }
  bool is_finite() const { return !is_rounded() || rounded().is_finite(); }
  bool is_zero() const;
  bool is_one() const { return whole() != nullptr && *whole()->raw() == 1; }
  /// The sign, if it is known. That of a formula is recorded in the thread's Region.
  std::optional<int> sign() const;
  /// Roughly the work that its length adds to one multiplication by a short number.
  std::size_t length() const;

  Rational to_rational() const;
  /// Of any but an enclosure.
  Value to_value() const;
  Enclosure rounded() const;
  /// As rounded(), with symbols at their check values.
  Enclosure estimate() const;

  Weight operator-() const;
  Weight& operator+=(const Weight& other);
  Weight& operator*=(const Weight& other);
  /// `*this += a * b`.
  void add_product(const Weight& a, const Weight& b) {
    Integer* const sum = std::get_if<Integer>(&number_);
    if (sum != nullptr && a.whole() != nullptr && b.whole() != nullptr) {
      sum->add_product(*a.whole(), *b.whole());
    } else {
      *this += a * b;
    }
  }
  friend Weight operator+(const Weight& a, const Weight& b);
  friend Weight operator-(const Weight& a, const Weight& b) { return a + -b; }
  friend Weight operator*(const Weight& a, const Weight& b);
  friend Weight operator/(const Weight& a, const Weight& b);

 private:
  Formula to_formula() const;
  template <class Operation>
  static Weight combine(const Weight& a, const Weight& b, const Operation& operation);

  std::variant<Integer, Rational, Formula, Enclosure> number_;
};

Weight power(Weight base, std::uint64_t exponent);

}  // namespace surely::exact::general
