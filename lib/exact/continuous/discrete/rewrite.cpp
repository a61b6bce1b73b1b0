#include "exact/continuous/discrete/rewrite.hpp"

#include "exact/continuous/solve.hpp"
#include "ir/prepare.hpp"

namespace surely::exact::continuous {

std::optional<std::vector<std::string>> make_discrete(ir::Query& query, bool with_decisions, Budget& budget) {
  std::vector<std::string> plan;
  if (with_decisions && replace_decisions(query.program, budget)) {
    plan.emplace_back("Some continuous draws only decide discrete values, so those were drawn instead.");
  }
  if (is_needed(query.program) && replace_by_two_points(query)) {
    plan.emplace_back("Some continuous draws are only added up, so their means and variances were enough.");
  }
  if (is_needed(query.program)) return std::nullopt;
  ir::optimise(query.program);
  return plan;
}

}  // namespace surely::exact::continuous
