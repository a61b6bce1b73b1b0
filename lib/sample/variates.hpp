#pragma once
/// Draws made one at a time, for the cases that have no kernel.

#include "sample/random.hpp"
#include "value/distribution.hpp"

namespace surely::sample {

/// The arguments are valid; those of a Categorical are its weights. Not for a Permutation.
double draw_number(Random& random, Distribution distribution, std::span<const double> arguments);
/// Any draw, with integers of any size. Checks the arguments.
Value draw_value(Random& random, Distribution distribution, std::span<const Value> arguments);

/// The weights of a Categorical, divided by the largest so that doubles can hold them.
std::vector<double> relative_weights(const Value& weights);

}  // namespace surely::sample
