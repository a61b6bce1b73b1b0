#pragma once
/// The general method for discrete queries: a table of (distinct state, weight) is pushed through the
/// program.

#include "exact/solve.hpp"

namespace surely::exact {

/// Handles every operation and every discrete distribution. Throws ModelError for a mistake that some run
/// reaches, and CannotKeepSymbol. Past the budget, the answer is None with the reason.
Solution solve_general(const ir::Query& query, const Options& options, Budget& budget);

}  // namespace surely::exact
