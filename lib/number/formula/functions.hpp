#pragma once
/// The functions of formulas, each in its simplest form. Outside the domain they throw ModelError.

#include "number/formula/quotient.hpp"

namespace surely::formula {

/// The function of the argument as an atom, with no simplifying.
Formula call(Function function, const Formula& argument);

Formula exponential(const Formula& x);
Formula logarithm(const Formula& x);

Formula sine(const Formula& x);
Formula cosine(const Formula& x);
Formula arcsine(const Formula& x);
Formula arctangent(const Formula& x);

/// Whether the first coefficient is negative. Of x and -x just one is so, whatever the symbols' values.
bool leads_with_minus(const Formula& x);

}  // namespace surely::formula
