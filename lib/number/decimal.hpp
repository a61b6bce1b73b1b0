#pragma once

#include "number/ball.hpp"

namespace surely {

/// Quicker than writing them out.
std::size_t count_digits(const Integer& value);

/// The number rounded to this many significant digits, without trailing zeros: "0.25", "1234570", "7.4e-332".
/// It may be far outside the range of a double. A ball is taken at its midpoint.
std::string to_decimal(const Rational& value, int digits = 12);
std::string to_decimal(const Ball& value, int digits = 12);

}  // namespace surely
