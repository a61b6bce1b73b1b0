#pragma once
/// Importance sampling of single draws: an outcome too unlikely to be seen is made common, and the trials
/// that have it are weighed down to match. The weights of all other trials change by a small factor at most.

#include "ir/program.hpp"

namespace surely::sample::rare {

/// Whether a Flip or a Categorical, outside loops and with fixed arguments, has a possible outcome whose
/// chance is below `unlikely`.
bool has_unlikely_outcomes(const ir::Program& program, double unlikely);

/// These two split the runs between them: those with none of these outcomes, and those with some.
void forbid_unlikely_outcomes(ir::Program& program, double unlikely);
void require_unlikely_outcome(ir::Program& program, double unlikely);

/// Boosts those outcomes. Returns the logarithm of the factor that the program's evidence then lacks.
double boost_unlikely_outcomes(ir::Program& program, double unlikely);

}  // namespace surely::sample::rare
