#pragma once
/// The primitive draws and what they accept. Each engine has its own idea of how they are distributed.

#include "value/value.hpp"

namespace surely {

enum class Distribution : std::uint8_t {
  Flip,         ///< (p): a bool
  Integer,      ///< (low, high): an int, both ends included
  Categorical,  ///< (weights): an index into that list or tuple
  Permutation,  ///< (n, k): a list of k different ints below n, in random order
  Binomial,     ///< (n, p)
  Geometric,    ///< (p): 1, 2, ...
  Poisson,      ///< (mean)
  Uniform,      ///< (low, high)
  Exponential,  ///< (rate)
  Normal,       ///< (mean, sd)
  Gamma,        ///< (shape, rate)
  Beta,         ///< (a, b)
};

const char* name(Distribution distribution);
inline bool is_continuous(Distribution distribution) { return distribution >= Distribution::Uniform; }

/// Throws ModelError, without a place, unless the draw can be made with these arguments.
void check_arguments(Distribution distribution, std::span<const Value> arguments);

}  // namespace surely
