#include "number/decimal.hpp"

#include <algorithm>
#include <cmath>

#include "number/flint.hpp"

namespace surely {
namespace {

/// The bits past which a fraction is quicker to round as a ball.
constexpr std::size_t longest_divided = 1 << 14;

long working_precision(int digits) { return 4L * digits + 128; }

Integer rounded(const Ball& value, arf_rnd_t direction) {
  Integer result;
  arf_get_fmpz(result.raw(), arb_midref(raw(value)), direction);
  return result;
}

Integer power_of_ten(std::uint64_t exponent) {
  Integer power;
  fmpz_pow_ui(power.raw(), Integer(10).raw(), exponent);
  return power;
}

/// Of positive numbers. Ties go to the even neighbour.
Integer nearest_quotient(const Integer& dividend, const Integer& divisor) {
  Integer quotient, remainder;
  fmpz_fdiv_qr(quotient.raw(), remainder.raw(), dividend.raw(), divisor.raw());
  const int excess = fmpz_cmp((remainder * 2).raw(), divisor.raw());
  return excess > 0 || (excess == 0 && fmpz_is_odd(quotient.raw()) != 0) ? quotient + 1 : quotient;
}

/// Lays out d.ddd * 10^exponent.
std::string place_point(std::string digits, const Integer& exponent) {
  digits.erase(digits.find_last_not_of('0') + 1);
  if (exponent < -5 || exponent >= 15) {
    if (digits.size() > 1) digits.insert(1, ".");
    return digits + (exponent.sign() > 0 ? "e+" : "e") + exponent.to_string();
  }
  const std::int64_t before_point = *exponent.to_int64() + 1;
  if (before_point <= 0) return "0." + std::string(-before_point, '0') + digits;
  if (std::cmp_less(before_point, digits.size())) return digits.insert(before_point, ".");
  return digits.append(before_point - digits.size(), '0');
}

}  // namespace

std::size_t count_digits(const Integer& value) {
  const std::size_t most = fmpz_sizeinbase(value.raw(), 10);  // It may be one too many.
  return most > 1 && abs(value) < power_of_ten(most - 1) ? most - 1 : most;
}

std::string to_decimal(const Rational& value, int digits) {
  if (value.is_zero()) return "0";
  const Integer &above = value.numerator(), &below = value.denominator();
  if (std::max(above.bits(), below.bits()) > longest_divided)
    return to_decimal(Ball(value, working_precision(digits)), digits);
  // The last digit's place, or one place too far right.
  const double bits = static_cast<double>(above.bits()) - static_cast<double>(below.bits()) - 1;
  auto shift = static_cast<std::int64_t>(std::floor(bits * std::log10(2.0))) - (digits - 1);
  const Integer scale = power_of_ten(std::abs(shift)), least_too_long = power_of_ten(digits);
  const Integer dividend = shift < 0 ? abs(above) * scale : abs(above);
  Integer divisor = shift < 0 ? below : below * scale;
  for (;; ++shift, divisor *= 10) {
    const Integer kept = nearest_quotient(dividend, divisor);
    if (kept < least_too_long)
      return (value.sign() < 0 ? "-" : "") + place_point(kept.to_string(), shift + (digits - 1));
  }
}

std::string to_decimal(const Ball& value, int digits) {
  if (!value.is_finite()) return "nan";
  const long precision = working_precision(digits) + fmpz_bits(ARF_EXPREF(arb_midref(raw(value))));
  Ball middle(0, precision);
  arb_get_mid_arb(raw(middle), raw(value));
  if (middle.is_zero()) return "0";
  if (middle.sign() == -1) return "-" + to_decimal(-value, digits);
  const Ball ten(10, precision);
  const Integer shift =
      rounded(evaluate(Function::Log, middle) / evaluate(Function::Log, ten), ARF_RND_FLOOR) - (digits - 1);
  const std::string text = rounded(middle / pow(ten, Ball(shift, precision)), ARF_RND_NEAR).to_string();
  return place_point(text, shift + static_cast<std::int64_t>(text.size() - 1));
}

}  // namespace surely
