#include "exact/general/table/weight.hpp"

#include <functional>

namespace surely::exact::general {

Weight::Weight(const Rational& fraction) {
  if (fraction.is_integer()) {
    number_ = fraction.numerator();
  } else {
    number_ = fraction;
  }
}

Weight::Weight(const Formula& formula) : number_(formula) {
  if (const auto rational = formula.to_rational()) *this = *rational;
}

Weight Weight::of(const Value& number) {
  if (number.is_small()) return number.small();
  if (number.is_rational()) return number.to_rational();
  if (number.is(Kind::Real)) return Enclosure(number.to_double());
  return number.to_formula();
}

bool Weight::is_zero() const {
  if (whole() != nullptr) return whole()->is_zero();
  return std::visit([](const auto& number) { return number.is_zero(); }, number_);
}

std::optional<int> Weight::sign() const {
  return std::visit([](const auto& number) -> std::optional<int> { return number.sign(); }, number_);
}

std::size_t Weight::length() const {
  if (whole() != nullptr) return whole()->is_big() ? whole()->bits() / 64 : 0;
  if (fraction() != nullptr) return 50 + fraction()->numerator().bits() + fraction()->denominator().bits();
  return is_formula() ? 1000 + 20 * std::get<Formula>(number_).size() : 0;
}

Rational Weight::to_rational() const { return whole() != nullptr ? Rational(*whole()) : *fraction(); }

Formula Weight::to_formula() const { return is_formula() ? std::get<Formula>(number_) : to_rational(); }

Value Weight::to_value() const {
  return is_rational() ? Value::number(to_rational()) : Value::number(to_formula());
}

Enclosure Weight::rounded() const {
  if (is_formula() && std::get<Formula>(number_).has_symbols()) throw CannotKeepSymbol{};
  return estimate();
}

Enclosure Weight::estimate() const {
  if (is_rounded()) return std::get<Enclosure>(number_);
  if (whole() != nullptr) return Enclosure(*whole());
  if (fraction() != nullptr) return Enclosure(fraction()->numerator()) / Enclosure(fraction()->denominator());
  // A formula such as 1 - exp(-1) * (1 + 1/2 + ...) loses many digits to cancellation.
  for (long precision = Ball::default_precision;; precision *= 4) {
    const Enclosure value(std::get<Formula>(number_).to_ball(precision));
    const auto scale = value.sign() && !value.is_zero() ? static_cast<std::int64_t>(value.log2()) : 0;
    if ((value.sign() && value.radius(scale) < 1e-14) || precision > 4000) return value;
  }
}

template <class Operation>
Weight Weight::combine(const Weight& a, const Weight& b, const Operation& operation) {
  if (a.is_rounded() || b.is_rounded()) return operation(a.rounded(), b.rounded());
  if (a.is_formula() || b.is_formula()) return operation(a.to_formula(), b.to_formula());
  if (a.fraction() != nullptr && b.fraction() != nullptr) return operation(*a.fraction(), *b.fraction());
  return operation(a.to_rational(), b.to_rational());
}

Weight Weight::operator-() const {
  return std::visit([](const auto& number) { return Weight(-number); }, number_);
}

Weight& Weight::operator+=(const Weight& other) {
  if (whole() == nullptr || other.whole() == nullptr) return *this = *this + other;
  std::get<Integer>(number_) += *other.whole();
  return *this;
}

Weight& Weight::operator*=(const Weight& other) {
  if (other.is_one()) return *this;
  if (whole() == nullptr || other.whole() == nullptr) return *this = *this * other;
  std::get<Integer>(number_) *= *other.whole();
  return *this;
}

Weight operator+(const Weight& a, const Weight& b) {
  if (a.whole() != nullptr && b.whole() != nullptr) return *a.whole() + *b.whole();
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  return Weight::combine(a, b, std::plus());
}

Weight operator*(const Weight& a, const Weight& b) {
  if (a.whole() != nullptr && b.whole() != nullptr) return *a.whole() * *b.whole();
  if (a.is_one()) return b;
  if (b.is_one()) return a;
  if (a.is_zero() || b.is_zero()) return {};
  return Weight::combine(a, b, std::multiplies());
}

Weight operator/(const Weight& a, const Weight& b) {
  if (b.is_one() || a.is_zero()) return a;
  if (a.whole() != nullptr && b.whole() != nullptr) return Rational(*a.whole(), *b.whole());
  return Weight::combine(a, b, std::divides());
}

Weight power(Weight base, std::uint64_t exponent) {
  Weight result = 1;
  for (; exponent != 0; exponent /= 2) {
    if (exponent % 2 == 1) result *= base;
    if (exponent > 1) base = base * base;
  }
  return result;
}

}  // namespace surely::exact::general
