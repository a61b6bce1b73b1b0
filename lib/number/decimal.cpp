#include "number/decimal.hpp"

#include "number/flint.hpp"

namespace surely {
namespace {

long working_precision(int digits) { return 4L * digits + 128; }

Integer rounded(const Ball& value, arf_rnd_t direction) {
  Integer result;
  arf_get_fmpz(result.raw(), arb_midref(raw(value)), direction);
  return result;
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

std::string to_decimal(const Rational& value, int digits) {
  return to_decimal(Ball(value, working_precision(digits)), digits);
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
