#pragma once
/// The reductions: each rewrites a discrete query into cheaper ones for the general method, or leaves it
/// alone.

#include "exact/solve.hpp"

namespace surely::exact::reduce {

/// Gives what solve_general would, given time enough.
Solution solve(const ir::Query& query, const Options& options, Budget& budget);

}  // namespace surely::exact::reduce
