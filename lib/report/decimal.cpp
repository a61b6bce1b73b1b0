#include "report/decimal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "number/decimal.hpp"

namespace surely::report {
namespace {

int leading_place(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

}  // namespace

std::string decimal(const Rational& value, int digits, Rounding rounding) {
  const int outward = rounding == Rounding::Up ? 1 : -1;
  // Each step is at most one in the last digit.
  const Rational step = abs(value) * pow(Rational(10), -digits) * outward;
  for (Rational moved = value;; moved += step) {
    std::string text = to_decimal(moved, digits);
    const std::optional<Rational> written = Rational::parse(text);
    if (!written || (*written - value).sign() != -outward) return text;
  }
}

std::string decimal(const Value& number, int digits) {
  if (number.is_rational()) return to_decimal(number.to_rational(), digits);
  const double near = number.to_double();
  if (std::isnormal(near)) return to_decimal(Rational::from_double(near), digits);
  if (number.is(Kind::Real)) return fmt::format("{:.{}g}", near, digits);
  const Ball ball = number.to_formula().to_ball();
  return ball.sign() ? to_decimal(ball, digits) : "0";
}

double to_double(const Rational& value, Rounding rounding) {
  const double near = value.to_double();
  const double outward = (rounding == Rounding::Up ? 1 : -1) * std::numeric_limits<double>::infinity();
  if (!std::isfinite(near)) return std::nextafter(near, outward);
  const Rational gap = Rational::from_double(near) - value;
  return gap.sign() == (rounding == Rounding::Up ? -1 : 1) ? std::nextafter(near, outward) : near;
}

std::string with_error(const sample::Figure& figure) {
  const double value = figure.value, error = figure.standard_error;
  if (figure.hits == 0U) return "never seen";
  if (!std::isnormal(error) || !std::isfinite(value)) {
    return fmt::format("{} ± {}", decimal(Value::real(value), 12), decimal(Value::real(error), 2));
  }
  const int last = leading_place(error) - 1;
  const int first = leading_place(std::max(std::abs(value), error));
  if (first - last > 15) return fmt::format("{} ± {:.2g}", decimal(Value::real(value), 16), error);
  if (first >= -5 && last <= 3) return fmt::format("{0:.{2}f} ± {1:.{2}f}", value, error, std::max(-last, 0));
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
