#include "exact/reduce/solve.hpp"

#include <algorithm>

#include "exact/general.hpp"
#include "exact/reduce/part.hpp"
#include "exact/reduce/reroll.hpp"
#include "exact/reduce/rewriting.hpp"
#include "exact/reduce/sums/linearity.hpp"

namespace surely::exact::reduce {
namespace {

/// A chance that was found given an event that all but `neglected` of the runs have.
Answer widened(const Answer& answer, const Rational& neglected) {
  const bool is_exact = answer.kind == Answer::Kind::Exact;
  if (is_exact ? !answer.value.is_rational() : !answer.low || !answer.high) {
    return Answer::none(answer.reason.empty() ? "the sum has too many outcomes" : answer.reason);
  }
  const Rational low = (is_exact ? answer.value.to_rational() : *answer.low) * (1 - neglected);
  const Rational high = (is_exact ? answer.value.to_rational() : *answer.high) * (1 - neglected) + neglected;
  return Answer::between(low, high, answer.proven);
}

/// In a table, the rows that are left with few digits join the rest.
void widen(Solution& solution, const Rational& neglected) {
  if (solution.rows.empty()) {
    solution.answer = widened(solution.answer, neglected);
    return;
  }
  Answer rest = widened(solution.rest.value_or(Answer::exact(Value::integer(0))), neglected);
  std::erase_if(solution.rows, [&](Solution::Row& row) {
    row.answer = widened(row.answer, neglected);
    const bool is_vague = row.answer.kind == Answer::Kind::Bounds && rest.high;
    if (is_vague)
      rest = Answer::between(*rest.low + *row.answer.low, *rest.high + *row.answer.high,
                             rest.proven && row.answer.proven);
    return is_vague;
  });
  solution.rest = rest;
}

/// Most reductions have nothing to look for unless it does.
bool handles_collections(const ir::Program& program) {
  const auto& code = program.body.instructions;
  return std::any_of(code.begin(), code.end(), [](const ir::Instruction& instruction) {
    return any_within(instruction, [](const ir::Instruction& inner) {
      return inner.op == ir::Op::Apply ? inner.builtin >= Builtin::MakeTuple
                                       : inner.is(Distribution::Permutation);
    });
  });
}

Solution solve_whole(const ir::Query& query, const Options& options, Budget& budget) {
  Rewriting rewriting{query, options, budget};
  const bool has_collections = handles_collections(query.program);
  const bool seeks_symmetry = options.uses(Reduction::Symmetry);
  try {
    if (has_collections && options.uses(Reduction::Decks)) prepare_shuffles(rewriting);
    if (seeks_symmetry) flip_for_repeats(rewriting);
    if (has_collections && seeks_symmetry) {
      count_sets(rewriting);
      simplify_compared_cards(rewriting);
    }
    tabulate_decks_and_pools(rewriting);
    if (has_collections && options.uses(Reduction::Saturation)) match_patterns(rewriting);
    if (has_collections && seeks_symmetry) {
      pick_first_of_equals(rewriting);
      collect_by_rarity(rewriting);
      keep_urns_sorted(rewriting);
    }
    if (options.uses(Reduction::Convolution)) convolve_sums(rewriting);
  } catch (const GaveUp& failure) {
    return {.answer = Answer::none(failure.reason)};
  }
  Solution solution = solve_general(rewriting.query, options, budget);
  if (!rewriting.neglected.is_zero()) widen(solution, rewriting.neglected);
  solution.plan.insert(solution.plan.begin(), rewriting.plan.begin(), rewriting.plan.end());
  return solution;
}

Solution solve_as_written(const ir::Query& query, const Options& options, Budget& budget) {
  const Solver whole = [&](const ir::Query& piece, Budget& share) {
    return solve_whole(piece, options, share);
  };
  return options.uses(Reduction::Linearity) ? solve_by_terms(query, whole, budget) : whole(query, budget);
}

/// Where the states are few, most of the work is to plan each copy of a loop's body. So the loop is tried in
/// their place, for as long as that planning would take.
std::optional<Solution> solve_rerolled(const ir::Query& query, const Options& options, Budget& budget) {
  constexpr double work_per_instruction = 2500;
  std::optional<ir::Program> program = reroll(query.program);
  if (!program) return {};
  const double work = work_per_instruction * static_cast<double>(query.program.body.instructions.size());
  Budget share = budget.share(std::min(0.05, work / static_cast<double>(budget.left() + 1)));
  Solution solution = solve_whole(with_program(query, std::move(*program)), options, share);
  const auto is_exact = [](const Solution::Row& row) { return row.answer.kind == Answer::Kind::Exact; };
  const bool is_whole = solution.rows.empty() ? solution.answer.kind == Answer::Kind::Exact
                                              : !solution.rest && std::all_of(solution.rows.begin(),
                                                                              solution.rows.end(), is_exact);
  if (!is_whole) return {};
  solution.plan.insert(solution.plan.begin(), "The steps are all alike, so I took them as one loop.");
  return solution;
}

}  // namespace

void Rewriting::tell(std::string sentence) {
  if (std::find(plan.begin(), plan.end(), sentence) == plan.end()) plan.push_back(std::move(sentence));
}

Solution solve(const ir::Query& query, const Options& options, Budget& budget) {
  auto solution = options.uses(Reduction::Order) ? solve_rerolled(query, options, budget) : std::nullopt;
  return solution ? std::move(*solution) : solve_as_written(query, options, budget);
}

}  // namespace surely::exact::reduce
