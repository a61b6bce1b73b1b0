#include "number/rational.hpp"

#include <cmath>
#include <numeric>

#include "diagnostic/error.hpp"
#include "number/flint.hpp"
#include "number/guards.hpp"
#include "number/work.hpp"

namespace surely {
namespace {

/// The long words above and below the line of two fractions.
struct Lengths {
  Lengths(const Rational& a, const Rational& b)
      : above{long_words(a.numerator()), long_words(b.numerator())},
        below{long_words(a.denominator()), long_words(b.denominator())} {}

  /// With the work of copying and of a pass with each short part.
  void count(double work) const { Operation::count(work + 6 * (above[0] + above[1] + below[0] + below[1])); }
  bool are_short() const { return above[0] + above[1] + below[0] + below[1] == 0; }
  double cross_products() const {
    return product_work(above[0], below[1]) + product_work(above[1], below[0]);
  }

  double above[2], below[2];
};

void count_sum(const Rational& a, const Rational& b) {
  const Lengths lengths(a, b);
  if (!lengths.are_short())
    lengths.count(lengths.cross_products() + gcd_work(lengths.below[0], lengths.below[1]));
}

void count_product(const Rational& a, const Rational& b, bool divides) {
  Lengths lengths(a, b);
  if (lengths.are_short()) return;
  auto& [above, below] = lengths;
  if (divides) std::swap(above[1], below[1]);
  lengths.count(gcd_work(above[0], below[1]) + gcd_work(above[1], below[0]) +
                product_work(above[0], above[1]) + product_work(below[0], below[1]));
}

}  // namespace

Rational::Rational(Integer numerator, Integer denominator)
    : numerator_(std::move(numerator)), denominator_(std::move(denominator)) {
  if (denominator_.is_zero()) fail_division_by_zero();
  if (!numerator_.is_big() && !denominator_.is_big() && *denominator_.raw() > 0) {
    const long common = std::gcd(*numerator_.raw(), *denominator_.raw());
    *numerator_.raw() /= common;
    *denominator_.raw() /= common;
    return;
  }
  if (const double words = long_words(denominator_); words > 0)
    Operation::count(gcd_work(long_words(numerator_), words));
  fmpq_canonicalise(raw(*this));
}

Rational Rational::from_double(double value) {
  if (!std::isfinite(value)) throw ModelError("this needs a finite number");
  int exponent = 0;
  const auto mantissa = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), 53));
  return Rational(mantissa) * pow(Rational(2), exponent - 53);
}

std::optional<Rational> Rational::parse(std::string_view text) {
  Integer exponent;
  if (const auto mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    const auto written = Integer::parse(text.substr(mark + 1));
    if (!written) return std::nullopt;
    exponent = *written;
    text = text.substr(0, mark);
  }
  std::string digits(text);
  if (const auto point = digits.find('.'); point != std::string::npos) {
    if (digits.find_first_of("+-", point) != std::string::npos) return std::nullopt;
    digits.erase(point, 1);
    exponent -= static_cast<std::int64_t>(digits.size() - point);
  }
  const auto mantissa = Integer::parse(digits);
  if (!mantissa) return std::nullopt;
  require_bits(std::abs(exponent.to_double()));
  return Rational(*mantissa) * pow(Rational(10), *exponent.to_int64());
}

Integer Rational::floor() const { return floor_divide(numerator_, denominator_); }
Integer Rational::ceil() const { return -floor_divide(-numerator_, denominator_); }

double Rational::to_double() const {
  if (numerator_.bits() <= 53 && denominator_.bits() <= 53) {
    return numerator_.to_double() / denominator_.to_double();
  }
  // Nudging an inexact quotient outward keeps the second rounding from mistaking it for a tie.
  Ball quotient;
  arf_ptr middle = arb_midref(raw(quotient));
  if (arf_fmpz_div_fmpz(middle, numerator_.raw(), denominator_.raw(), 64, ARF_RND_DOWN) != 0) {
    Ball nudge = quotient;
    arb_mul_2exp_si(raw(nudge), raw(nudge), -80);
    quotient += nudge;
  }
  return quotient.to_double();
}

std::string Rational::to_string() const {
  return is_integer() ? numerator_.to_string() : numerator_.to_string() + "/" + denominator_.to_string();
}

std::size_t Rational::hash() const { return numerator_.hash() * 31 + denominator_.hash(); }

Rational Rational::operator-() const {
  Rational result;
  fmpq_neg(raw(result), raw(*this));
  return result;
}

Rational& Rational::operator+=(const Rational& other) {
  count_sum(*this, other);
  fmpq_add(raw(*this), raw(*this), raw(other));
  return *this;
}

Rational& Rational::operator-=(const Rational& other) {
  count_sum(*this, other);
  fmpq_sub(raw(*this), raw(*this), raw(other));
  return *this;
}

Rational& Rational::operator*=(const Rational& other) {
  count_product(*this, other, false);
  fmpq_mul(raw(*this), raw(*this), raw(other));
  return *this;
}

Rational& Rational::operator/=(const Rational& other) {
  if (other.is_zero()) fail_division_by_zero();
  count_product(*this, other, true);
  fmpq_div(raw(*this), raw(*this), raw(other));
  return *this;
}

std::strong_ordering operator<=>(const Rational& a, const Rational& b) {
  if (const Lengths lengths(a, b); !lengths.are_short()) lengths.count(lengths.cross_products());
  return fmpq_cmp(raw(a), raw(b)) <=> 0;
}

Rational abs(const Rational& a) { return a.sign() < 0 ? -a : a; }

Rational pow(const Rational& base, std::int64_t exponent) {
  const Rational upright = exponent < 0 ? Rational(1) / base : base;
  const std::uint64_t count = exponent < 0 ? -static_cast<std::uint64_t>(exponent) : exponent;
  Rational result;
  fmpz_swap(fmpq_numref(raw(result)), pow(upright.numerator(), count).raw());
  fmpz_swap(fmpq_denref(raw(result)), pow(upright.denominator(), count).raw());
  return result;
}

}  // namespace surely
