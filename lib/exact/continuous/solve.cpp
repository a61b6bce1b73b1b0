#include "exact/continuous/solve.hpp"

#include <fmt/core.h>

#include "exact/continuous/discrete/rewrite.hpp"
#include "exact/continuous/symbolic.hpp"

namespace surely::exact::continuous {
namespace {

/// The sampler's estimate is waiting, and an integral that is not done by now seldom will be.
constexpr double symbolic_share = 0.4;

/// Whether the program has what the discrete methods are much better at.
bool looks_discrete(const ir::Program& program) {
  std::size_t draws = 0;
  bool found = false;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    draws += instruction.op == ir::Op::Draw;
    found = found || instruction.op >= ir::Op::Loop || instruction.is(Distribution::Permutation);
  });
  return found || draws > 24;
}

/// Null if it cannot keep the symbols.
std::optional<Solution> attempt_symbolically(const ir::Query& query, const Options& options, Budget& budget) {
  try {
    Budget share = budget.share(symbolic_share);
    return solve_symbolically(query, options, share);
  } catch (const CannotKeepSymbol&) {
    return std::nullopt;
  } catch (const GaveUp& failure) {
    return Solution{Answer::none(failure.span ? fmt::format("{} (line {})", failure.reason, failure.span.line)
                                              : failure.reason)};
  }
}

Solution attempt_discretely(const ir::Query& query, const Options& options, Budget& budget) {
  Budget share = budget.share(0.6);
  ir::Query rewritten = query;
  const auto plan = make_discrete(rewritten, share);
  if (!plan) return {};
  Solution solution = exact::solve(rewritten, options, share);
  solution.plan.insert(solution.plan.begin(), plan->begin(), plan->end());
  return solution;
}

bool is_settled(const Solution& solution) {
  return !solution.rows.empty() ||
         (solution.answer.kind != Answer::Kind::None && solution.answer.kind != Answer::Kind::Bounds);
}

}  // namespace

bool is_needed(const ir::Program& program) {
  bool found = false;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    const bool has_distribution = instruction.op == ir::Op::Draw || instruction.op == ir::Op::Weigh;
    found = found || (has_distribution && is_continuous(instruction.distribution));
  });
  return found;
}

Solution solve(const ir::Query& query, const Options& options, Budget& budget) {
  const bool discrete_first = looks_discrete(query.program);
  Solution discrete = discrete_first ? attempt_discretely(query, options, budget) : Solution{};
  if (is_settled(discrete)) return discrete;
  std::optional<Solution> symbolic = attempt_symbolically(query, options, budget);
  if (symbolic && is_settled(*symbolic)) return *symbolic;
  if (!discrete_first) discrete = attempt_discretely(query, options, budget);
  if (is_settled(discrete)) return discrete;
  if (!symbolic) throw CannotKeepSymbol{};
  return discrete.answer.kind == Answer::Kind::Bounds ? discrete : *symbolic;
}

}  // namespace surely::exact::continuous
