#pragma once
/// Answers a query by following its continuous draws as variables, and integrating over them.

#include "exact/solve.hpp"

namespace surely::exact::continuous {

/// Throws ModelError, CannotKeepSymbol and GaveUp.
Solution solve_symbolically(const ir::Query& query, const Options& options, Budget& budget);

}  // namespace surely::exact::continuous
