#include "exact/continuous/solve.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exact/continuous/discrete/rewrite.hpp"
#include "exact/continuous/symbolic.hpp"
#include "exact/reduce/sums/linearity.hpp"

namespace surely::exact::continuous {
namespace {

/// The sampler's estimate is waiting, and an integral that is not done by now seldom will be.
constexpr double continuous_share = 0.45;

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
    return solve_symbolically(query, options, budget);
  } catch (const CannotKeepSymbol&) {
    return std::nullopt;
  } catch (const GaveUp& failure) {
    return Solution{Answer::none(failure.span ? fmt::format("{} (line {})", failure.reason, failure.span.line)
                                              : failure.reason)};
  }
}

Solution attempt_discretely(const ir::Query& query, bool with_decisions, const Options& options,
                            Budget& budget) {
  Budget share = budget.share(0.6);
  ir::Query rewritten = query;
  const auto plan = make_discrete(rewritten, with_decisions, share);
  if (!plan) return {};
  Solution solution = exact::solve(rewritten, options, share);
  solution.plan.insert(solution.plan.begin(), plan->begin(), plan->end());
  return solution;
}

constexpr int digits_quality = 2;
constexpr int exact_quality = 3;

/// Of its worst number: 0 for no answer, and 1 for bounds.
int quality(const Solution& solution) {
  int worst = exact_quality;
  const auto notice = [&](const Answer& answer) {
    using enum Answer::Kind;
    worst = std::min(worst, answer.kind == None     ? 0
                            : answer.kind == Bounds ? 1
                            : answer.kind == Digits ? digits_quality
                                                    : exact_quality);
  };
  if (solution.rows.empty()) notice(solution.answer);
  for (const Solution::Row& row : solution.rows) notice(row.answer);
  return worst;
}

Solution solve_whole(const ir::Query& query, const Options& options, Budget& budget) {
  const bool is_large = looks_discrete(query.program);
  Solution discrete = attempt_discretely(query, is_large, options, budget);
  if (quality(discrete) == exact_quality) return discrete;
  // With digits in hand, a closed form is worth only a short search.
  Budget share = budget.share(quality(discrete) == digits_quality ? 0.05 : 0.9);
  std::optional<Solution> symbolic = attempt_symbolically(query, options, share);
  if (!is_large && quality(discrete) == 0 && (!symbolic || quality(*symbolic) < digits_quality)) {
    discrete = attempt_discretely(query, true, options, budget);
  }
  if (!symbolic && quality(discrete) == 0) throw CannotKeepSymbol{};
  return symbolic && quality(*symbolic) >= quality(discrete) ? std::move(*symbolic) : std::move(discrete);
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
  Budget share = budget.share(continuous_share);
  const reduce::Solver whole = [&](const ir::Query& piece, Budget& part) {
    return solve_whole(piece, options, part);
  };
  return options.uses(Reduction::Linearity) ? reduce::solve_by_terms(query, whole, share)
                                            : whole(query, share);
}

}  // namespace surely::exact::continuous
