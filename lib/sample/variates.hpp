#pragma once
/// Draws made one at a time, for the cases that have no kernel.

#include "sample/random.hpp"
#include "value/distribution.hpp"

namespace surely::sample {

/// A gamma or a beta of small shape is often nearer to an end of its range than a double can be. It is kept
/// within these, so that its logarithm is no mistake.
inline constexpr double just_above_zero = 0x1p-1022, just_below_one = 1 - 0x1p-53;

/// The arguments are valid; those of a Categorical are its weights. Not for a Permutation.
double draw_number(Random& random, Distribution distribution, std::span<const double> arguments);
/// Any draw, with integers of any size. Checks the arguments.
Value draw_value(Random& random, Distribution distribution, std::span<const Value> arguments);

/// The weights of a Categorical, divided by the largest if doubles could not hold them otherwise.
std::vector<double> relative_weights(const Value& weights);

}  // namespace surely::sample
