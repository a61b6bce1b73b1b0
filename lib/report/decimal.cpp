#include "report/decimal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace surely::report {
namespace {

/// Places the point in d.ddd × 10^exponent. Whole numbers are written out if all their digits are known.
std::string place_point(std::string digits, std::int64_t exponent) {
  const auto known = static_cast<std::int64_t>(digits.size());
  digits.erase(digits.find_last_not_of('0') + 1);
  if (exponent < -4 || exponent >= known) {
    if (digits.size() > 1) digits.insert(1, ".");
    return fmt::format("{}e{}", digits, exponent);
  }
  if (exponent < 0) return "0." + std::string(-exponent - 1, '0') + digits;
  const auto whole = static_cast<std::size_t>(exponent + 1);
  return digits.size() > whole ? digits.insert(whole, ".") : digits.append(whole - digits.size(), '0');
}

Integer round_positive(const Integer& numerator, const Integer& denominator, Rounding rounding) {
  if (rounding == Rounding::Down) return floor_divide(numerator, denominator);
  if (rounding == Rounding::Up) return -floor_divide(-numerator, denominator);
  return floor_divide(numerator * 2 + denominator, denominator * 2);
}

/// For a number that no double comes near.
std::string scientific(const Ball& value, int digits) {
  const int sign = value.is_finite() ? value.sign().value_or(0) : 0;
  if (sign == 0) return "0";
  const Ball logarithm = evaluate(Function::Log, value * sign) / evaluate(Function::Log, Ball(10));
  const double exponent = std::floor(logarithm.to_double());
  const double leading = std::pow(10, (logarithm - Ball(Rational::from_double(exponent))).to_double());
  const std::string text = decimal(Rational::from_double(leading * sign), std::max(digits, 2));
  if (text == "10" || text == "-10") return fmt::format("{}e{:.0f}", sign, exponent + 1);
  return fmt::format("{}e{:.0f}", text, exponent);
}

int leading_place(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

}  // namespace

std::string decimal(const Rational& value, int digits, Rounding rounding) {
  if (value.is_zero()) return "0";
  if (value.sign() < 0) {
    const Rounding mirrored = rounding == Rounding::Down ? Rounding::Up : Rounding::Down;
    return "-" + decimal(-value, digits, rounding == Rounding::Nearest ? rounding : mirrored);
  }
  const double bits =
      static_cast<double>(value.numerator().bits()) - static_cast<double>(value.denominator().bits());
  if (std::abs(bits) > 1e5) return scientific(Ball(value), digits);
  // This starts at or below the true exponent.
  for (auto exponent = static_cast<std::int64_t>(std::floor((bits - 1) * std::log10(2)));; ++exponent) {
    const std::int64_t shift = digits - 1 - exponent;
    const Integer scale = pow(Integer(10), static_cast<std::uint64_t>(std::abs(shift)));
    const std::string text =
        (shift >= 0 ? round_positive(value.numerator() * scale, value.denominator(), rounding)
                    : round_positive(value.numerator(), value.denominator() * scale, rounding))
            .to_string();
    if (text.size() <= static_cast<std::size_t>(digits)) return place_point(text, exponent);
  }
}

std::string decimal(const Value& number, int digits) {
  if (number.is_rational()) return decimal(number.to_rational(), digits);
  const double near = number.to_double();
  if (std::isnormal(near)) return decimal(Rational::from_double(near), digits);
  if (number.is(Kind::Real)) return fmt::format("{:.{}g}", near, digits);
  return scientific(number.to_formula().to_ball(4096), digits);
}

double to_double(const Rational& value, Rounding rounding) {
  const double near = value.to_double();
  if (rounding == Rounding::Nearest) return near;
  const double outward = (rounding == Rounding::Up ? 1 : -1) * std::numeric_limits<double>::infinity();
  if (!std::isfinite(near)) return std::nextafter(near, outward);
  const Rational gap = Rational::from_double(near) - value;
  return gap.sign() == (rounding == Rounding::Up ? -1 : 1) ? std::nextafter(near, outward) : near;
}

std::string with_error(const sample::Figure& figure) {
  const double value = figure.value, error = figure.standard_error;
  if (!std::isnormal(error) || !std::isfinite(value)) {
    return fmt::format("{} ± {}", decimal(Value::real(value), 12), decimal(Value::real(error), 2));
  }
  const int last = leading_place(error) - 1;
  const int first = leading_place(std::max(std::abs(value), error));
  if (first - last > 15) return fmt::format("{} ± {:.2g}", decimal(Value::real(value), 16), error);
  if (first >= -4 && last <= 3) return fmt::format("{0:.{2}f} ± {1:.{2}f}", value, error, std::max(-last, 0));
  const double scale = std::pow(10.0, first);
  return fmt::format("({0:.{2}f} ± {1:.{2}f})e{3}", value / scale, error / scale, first - last, first);
}

std::string with_commas(double count) {
  std::string text = fmt::format("{:.0f}", count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string count_of(double count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string distance(double sigmas) {
  const double size = std::abs(sigmas);
  if (std::isinf(size)) return "∞";
  return size < 99.95 ? fmt::format("{:.1f}", size)
         : size < 1e7 ? with_commas(size)
                      : decimal(Value::real(size), 2);
}

std::string duration(double seconds) {
  if (seconds < 0.001) return "<1 ms";
  return seconds < 0.9995 ? fmt::format("{:.0f} ms", seconds * 1000) : fmt::format("{:.1f} s", seconds);
}

}  // namespace surely::report
