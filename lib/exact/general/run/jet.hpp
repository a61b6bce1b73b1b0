#pragma once
/// Jets: numbers plus infinitesimals whose squares are zero, as in automatic differentiation.
///
/// A kernel makes new moments that are polynomials in the old ones. A row whose weight carries x²y needs the
/// coefficient of x²y in each product of the new ones. With x = ε₁ + ε₂, y = ε₃ and every other moment 0,
/// that is the coefficient of ε₁ε₂ε₃, divided by 2!.
///
/// A jet is a plain number, or a tuple with the coefficient of each set of infinitesimals, read as bits.

#include "value/builtin.hpp"

namespace surely::exact::general {

/// The sum of `count` infinitesimals from number `first`, out of `total`.
Value infinitesimals(int first, int count, int total);

/// Add, Subtract, Negate or Multiply; or Divide or Power by a plain number.
Value apply_to_jets(Builtin builtin, const Value& a, const Value& b);

/// The coefficient of the product of all `total` infinitesimals.
const Value& top_coefficient(const Value& jet, int total);

}  // namespace surely::exact::general
