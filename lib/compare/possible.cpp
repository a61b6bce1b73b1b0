/// For an average of values in a..b, this is an empirical Bernstein bound: so many standard errors, plus the
/// pull of a missable share of outcomes at a or at b. Without such a range, the solver's variance bounds that
/// pull by the Cauchy-Schwarz inequality. A quantile is bounded by the counts on each side.

#include "compare/possible.hpp"

#include <algorithm>
#include <cmath>

#include "compare/distance.hpp"
#include "compare/reading.hpp"
#include "ir/facts.hpp"

namespace surely::compare {
namespace {

ir::Interval range_of_outputs(const ir::Query& query) {
  if (query.statistic == ir::Statistic::Probability || query.statistic == ir::Statistic::Distribution) {
    return {0, 1};
  }
  const ir::Analysis analysis(query.program);
  const ir::Ids& outputs = query.program.body.yields;
  const ir::Interval first = analysis[outputs[0]].range;
  if (first.empty()) return {};
  if (query.statistic != ir::Statistic::Covariance) return first;
  const ir::Interval second = analysis[outputs[1]].range;
  const ir::Interval products = (first - first) * (second - second);
  return outputs[0] == outputs[1] ? intersection(products, ir::non_negative) : products;
}

/// Whether it tests the result of arithmetic on doubles for equality, as in `sqrt(x)^2 == x`.
bool equates_rounded_values(const ir::Program& program) {
  std::vector<bool> is_computed(program.size());
  ir::Ids tested;
  bool has_doubles = false;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    has_doubles |= instruction.op == ir::Op::Draw && is_continuous(instruction.distribution);
    if (instruction.op != ir::Op::Apply) return;
    const Builtin builtin = instruction.builtin;
    is_computed[ir::index(instruction.results[0])] = is_rounding(builtin);
    if (builtin != Builtin::Equal && builtin != Builtin::NotEqual) return;
    std::copy_if(instruction.operands.begin(), instruction.operands.end(), std::back_inserter(tested),
                 [&](ir::Id id) { return is_computed[ir::index(id)]; });
  });
  if (!has_doubles || tested.empty()) return false;
  const ir::Analysis analysis(program);
  return std::any_of(tested.begin(), tested.end(),
                     [&](ir::Id id) { return analysis[id].kinds.has(Kind::Real); });
}

/// Runs too rare to be met may still hold most of the evidence, if the others have small weights. A chance
/// weighs at most 1; the solver's figure for the evidence also shows how much of it the sample lacks.
double unseen_weight(const Findings& findings, bool has_densities, double sigmas) {
  const sample::Estimate& estimate = findings.estimate;
  if (!estimate.log_evidence) return 0;
  const double kept = static_cast<double>(estimate.trials) * std::exp(*estimate.log_evidence);
  if (!has_densities && estimate.effective <= 1.001 * kept) return 0;
  const double worst = missable_share(std::min(kept, estimate.effective), sigmas);
  const std::optional<exact::Answer>& evidence = findings.solution.evidence;
  if (!evidence || !is_number(*evidence)) return worst;
  const Ball truth = evidence->high ? Ball(*evidence->high) : evidence->value.to_formula().to_ball();
  const double lacking = -std::expm1(*estimate.log_evidence - evaluate(Function::Log, truth).to_double());
  const double bound = std::clamp(lacking + sigmas / std::sqrt(estimate.effective), 0.0, 1.0);
  return std::isnan(bound) ? worst : has_densities ? bound : std::min(bound, worst);
}

}  // namespace

bool is_rounding(Builtin builtin) {
  return builtin <= Builtin::Power || (builtin >= Builtin::Sqrt && builtin <= Builtin::PhiInverse) ||
         builtin == Builtin::Sum || builtin == Builtin::Prod || builtin == Builtin::Mean ||
         builtin == Builtin::Variance;
}

Allowance::Allowance(const Study& study, std::size_t query, std::size_t rows)
    : study_(study),
      query_(study.model.queries[query]),
      estimate_(study.findings[query].estimate),
      sigmas_(sigmas_for_rows(study.sigmas, rows)) {
  if (!estimate_.figure && estimate_.rows.empty()) return;
  range_ = range_of_outputs(query_);
  bool has_densities = false, may_mix_slowly = estimate_.exploratory;
  ir::for_each_instruction(query_.program.body, [&](const ir::Instruction& instruction) {
    may_mix_slowly |= instruction.op == ir::Op::Forever;
    has_densities |= instruction.op == ir::Op::Weigh && is_continuous(instruction.distribution);
  });
  if (estimate_.approximate) {
    unseen_bias_ = "the fit is an approximation, so a gap is no disagreement";
  } else if (may_mix_slowly) {
    unseen_bias_ = "slow mixing could explain the gap";
  } else if (study.findings[query].hangs_on_rounding || equates_rounded_values(query_.program)) {
    unseen_bias_ = "the sampler's rounding could explain the gap";
  }
  unseen_weight_ = unseen_weight(study.findings[query], has_densities, sigmas_);
  // These methods take their standard errors from a few batches or chains, so those are rough themselves.
  if (!estimate_.method.empty()) sigmas_ *= 2;
}

std::string Allowance::excuse() const {
  if (!unseen_bias_.empty()) return unseen_bias_;
  if (estimate_.unfinished > 0) return "the trials that were cut off could explain the gap";
  return unseen_weight_ > 0 ? "runs that are rare but fit the evidence well could explain the gap" : "";
}

double Allowance::unseen_share(const sample::Figure& figure) const {
  // All of the unseen weight could fall in one row of a table.
  const double in_row = query_.grouped ? std::max(estimate_.effective / figure.effective, 1.0) : 1;
  // A steered trial can be worth many plain ones, but tells no more of where it was not steered.
  const double looks = std::min(figure.effective, static_cast<double>(estimate_.trials));
  const double missable = std::min(missable_share(looks, sigmas_) + unseen_weight_ * in_row, 1.0);
  if (estimate_.unfinished == 0) return missable;
  // A trial that was cut off may have ended in any way, and with any weight.
  const auto unfinished = static_cast<double>(estimate_.unfinished);
  return estimate_.method.empty() ? std::min(missable + 2 * unfinished / figure.effective, 1.0) : 1;
}

ir::Interval Allowance::possible(const sample::Figure& figure) const {
  if (!unseen_bias_.empty() || (!figure.doubt.empty() && !figure.hits)) return range_;
  if (!figure.hits && figure.effective < fewest_trials) return range_;
  if (query_.statistic == ir::Statistic::Quantile) return query_.grouped ? range_ : possible_quantile(figure);
  const double share = unseen_share(figure);
  const double spread = sigmas_ * figure.standard_error;
  const double below = spread + share * std::max(figure.value - range_.low, 0.0);
  const double above = spread + share * std::max(range_.high - figure.value, 0.0);
  return {std::max(figure.value - below, std::min(range_.low, figure.value)),
          std::min(figure.value + above, std::max(range_.high, figure.value))};
}

ir::Interval Allowance::possible_given_variance(const sample::Figure& figure) const {
  const ir::Interval by_range = possible(figure);
  if (query_.statistic != ir::Statistic::Mean || query_.grouped || !study_.ask_solver) return by_range;
  if (!unseen_bias_.empty() || !figure.doubt.empty() || figure.effective < fewest_trials) return by_range;
  ir::Query spread_query = query_;
  spread_query.statistic = ir::Statistic::Covariance;
  spread_query.program.body.yields.push_back(query_.program.body.yields.front());
  const double variance = interval_of(study_.ask_solver(spread_query)).high;
  const double share = unseen_share(figure);
  if (!(variance >= 0) || share > 0.5) return by_range;
  const double radius = sigmas_ * figure.standard_error + std::sqrt(variance * share / (1 - share));
  return intersection(by_range, {figure.value - radius, figure.value + radius});
}

ir::Interval Allowance::possible_quantile(const sample::Figure& figure) const {
  constexpr std::size_t most_unbinned = 256;
  const double level = query_.level.to_double();
  const double margin = sigmas_ * std::sqrt(level * (1 - level) / figure.effective) + unseen_share(figure);
  ir::Interval result = range_;
  double share = 0;
  for (const auto& [outcome, row] : estimate_.rows) {
    const bool may_be_bin = outcome.is(Kind::Real) || estimate_.rows.size() > most_unbinned;
    if (!may_be_bin && share < level - margin) result.low = outcome.to_double();
    share += row.value;
    if (share < level - margin) result.low = outcome.to_double();
    if (share > level + margin) return {result.low, outcome.to_double()};
  }
  return result;
}

}  // namespace surely::compare
