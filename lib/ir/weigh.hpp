#pragma once
/// Likelihood weighting: `x = draw(...); observe x == v` becomes `weigh draw(...) at v`, and `x` becomes `v`.

#include "ir/program.hpp"

namespace surely::ir {

/// Does so for the continuous draws of an optimised program, and optimises it again if there were any.
/// Throws ModelError if an observation is left that has probability zero because its values are continuous.
void weigh_continuous_draws(Program& program);

/// Does so for the discrete draws but Permutation, `observe flip(p)` included, and optimises again if there
/// were any. The value weighed is a bool or an int, and may be outside the distribution's support.
void weigh_discrete_draws(Program& program);

}  // namespace surely::ir
