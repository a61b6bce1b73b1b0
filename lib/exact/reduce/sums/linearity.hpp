#pragma once

#include <functional>

#include "exact/solve.hpp"

namespace surely::exact::reduce {

using Solver = std::function<Solution(const ir::Query&, Budget&)>;

/// Solves the mean or covariance of a sum term by term, where that looks the cheaper way or the other fails.
/// Any other query goes to `solver` as it is.
Solution solve_by_terms(const ir::Query& query, const Solver& solver, Budget& budget);

}  // namespace surely::exact::reduce
