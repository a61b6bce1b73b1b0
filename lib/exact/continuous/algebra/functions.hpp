#pragma once
/// Functions of expressions, simplified where that is safe. Each argument must be in the function's domain.

#include "exact/continuous/algebra/expression.hpp"

namespace surely::exact::continuous {

Expression call(Function function, const Expression& argument);
/// A power of a positive base, or a whole power of any.
Expression real_power(const Expression& base, const Expression& exponent);
/// Euler's gamma and beta functions.
Expression gamma_function(const Expression& argument);
Expression beta_function(const Expression& a, const Expression& b);
/// The square root of 2 pi, as an atom, which keeps the coefficients of normal densities plain fractions.
Expression root_two_pi();
/// A new positive constant that is known only roughly.
Expression inexact(double value, double error);

/// The value, if it is a plain fraction.
std::optional<Rational> as_rational(const Expression& expression);

}  // namespace surely::exact::continuous
