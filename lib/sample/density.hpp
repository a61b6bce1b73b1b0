#pragma once

#include "value/distribution.hpp"

namespace surely::sample {

/// The logarithm of the density or the mass at `x`, which is -inf outside the support. The arguments are
/// valid; those of a Categorical are its weights. Not for a Permutation.
double log_density(Distribution distribution, std::span<const double> arguments, double x);
/// The same from Values, which keeps a chance like 1e-400, or one that is 1e-30 short of 1. Checks them.
double log_density(Distribution distribution, std::span<const Value> arguments, const Value& x);

}  // namespace surely::sample
