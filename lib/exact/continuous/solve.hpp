#pragma once
/// The solver for queries with continuous draws or densities.

#include "exact/solve.hpp"

namespace surely::exact::continuous {

/// Whether the program draws from a continuous distribution, or weighs by the density of one.
bool is_needed(const ir::Program& program);

/// Throws ModelError for a mistake that some run reaches, and CannotKeepSymbol. If it cannot answer, the
/// answer is None with the reason.
Solution solve(const ir::Query& query, const Options& options, Budget& budget);

}  // namespace surely::exact::continuous
