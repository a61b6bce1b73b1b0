#pragma once
/// Numbers in decimal, however large or small.

#include "sample/estimate.hpp"

namespace surely::report {

enum class Rounding : std::uint8_t { Down, Up };

/// A bound, to at most this many significant digits.
std::string decimal(const Rational& value, int digits, Rounding rounding);
/// Any number, to the nearest. A formula is taken at its check values.
std::string decimal(const Value& number, int digits);
/// The nearest double on that side.
double to_double(const Rational& value, Rounding rounding);

/// "50.26570 ± 0.00089": two digits of the standard error, and the value to the same place.
std::string with_error(const sample::Figure& figure);
/// "19,749,000".
std::string with_commas(double count);
/// "1 trial", "2,000 trials".
std::string count_of(double count, std::string_view noun);
/// "0.2" or "252", without a sign.
std::string distance(double sigmas);
/// "8 ms" or "1.3 s".
std::string duration(double seconds);

}  // namespace surely::report
