#include "exact/solve.hpp"

#include "exact/continuous/solve.hpp"
#include "exact/reduce/solve.hpp"

namespace surely::exact {

Solution solve(const ir::Query& query, const Options& options, Budget& budget) {
  if (continuous::is_needed(query.program)) return continuous::solve(query, options, budget);
  return reduce::solve(query, options, budget);
}

}  // namespace surely::exact
