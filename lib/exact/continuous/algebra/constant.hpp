#pragma once
/// The value of an expression that has no variables.

#include "exact/continuous/algebra/expression.hpp"

namespace surely::exact::continuous {

/// Null if it has an inexact part, or if the formula would be too long to be of use.
std::optional<Formula> to_formula(const Expression& constant);
/// At the symbols' check values, with as many bits as it takes to outlast cancellation.
Ball to_ball(const Expression& constant);
/// Whether to_ball() is a proof, and rests on no estimate of an error.
bool is_proven(const Expression& constant);
/// Zero for what is proven, and for what seems to be zero and so has no digits to lose.
double relative_error(const Expression& constant);
/// Throws GaveUp if it is too close to zero to tell.
int sign_of_constant(const Expression& constant);

}  // namespace surely::exact::continuous
