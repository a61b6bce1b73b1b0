#include "sample/rare/choose.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/builder.hpp"
#include "ir/prepare.hpp"
#include "ir/unroll.hpp"
#include "ir/weigh.hpp"
#include "sample/rare/ladder.hpp"
#include "sample/rare/mcmc.hpp"
#include "sample/rare/resample.hpp"
#include "sample/rare/rewrite/boost.hpp"
#include "sample/rare/rewrite/requirements.hpp"
#include "sample/rare/rewrite/schedule.hpp"
#include "sample/rare/variational.hpp"
#include "sample/rare/ways.hpp"

namespace surely::sample::rare {
namespace {

/// Enough effective trials, or hits, for a standard error of a few percent.
constexpr double enough = 1000;
/// A share of the trials that is lower than this is rare, and not just the result of a short run.
constexpr double rare_share = 1e-3;
/// No outcome of a draw that is likelier than this is boosted.
constexpr double most_unlikely = 1e-4;
/// Chains get this many times the work of resampling.
constexpr double chain_work = 3.5;

/// How many plain trials, or hits if only the evidence is wanted, it is worth.
double worth(const Attempt& attempt, bool wants_evidence) {
  if (!attempt.is_sound) return 0;
  const double error = std::max(attempt.evidence_error, 1e-6);
  const bool has_spread = !attempt.estimate.figure || attempt.estimate.figure->standard_error > 0;
  return wants_evidence || !has_spread ? 1 / error / error : attempt.estimate.effective;
}

ir::Query straightened(ir::Query query) {
  take_required_branches(query);
  // Lanes can be resampled only between top-level instructions.
  ir::unroll_counted_loops(query.program, 60'000);
  deal_card_by_card(query.program);
  ir::optimise(query.program);
  return query;
}

/// Resampling is cheaper and surer, so chains are tried only if it falls short.
Attempt reach(const ir::Query& query, Task task, double unlikely, bool wants_evidence) {
  const ir::Query dealt = straightened(query);
  if (wants_evidence) task.work *= 2;
  Attempt resampled = tried([&] { return resample(dealt, task, unlikely); });
  const double wanted =
      std::min(enough / 2, static_cast<double>(task.options.trials.value_or(UINT64_MAX)) / 100);
  if (worth(resampled, wants_evidence) >= wanted || !task.gauge.observes) return resampled;
  ++task.number;
  task.work *= chain_work;
  Attempt chains = tried([&] { return split(dealt, task); });
  return worth(chains, wants_evidence) > worth(resampled, wants_evidence) ? chains : resampled;
}

/// The query whose evidence is the chance of the event and the conditions together.
ir::Query observing_event(ir::Query query) {
  ir::Builder builder(query.program, query.program.body, query.span);
  builder.observe(query.program.body.yields[0]);
  query.program.body.yields[0] = builder.boolean(true);
  query.conditioned = true;
  ir::weigh_discrete_draws(query.program);
  return query;
}

bool has_few_hits(const ir::Query& query, const Estimate& estimate) {
  if (query.statistic != ir::Statistic::Probability || !estimate.figure) return false;
  const Figure& figure = *estimate.figure;
  const double relative_variance = figure.value > 0 ? std::pow(figure.standard_error / figure.value, 2) : 1;
  return relative_variance * enough > 2 && figure.value < rare_share &&
         static_cast<double>(estimate.trials) * rare_share >= 1;
}

/// The evidence of a query, as the sum over the ways to meet its conditions. It is sound if any is reached.
Attempt reach_every_way(const std::vector<ir::Query>& ways, Task task, double unlikely) {
  std::vector<Attempt> reached;
  std::vector<double> log_evidences;
  for (const ir::Query& way : ways) {
    task.number += 2;
    Attempt attempt = reach(way, task, unlikely, true);
    if (!attempt.is_sound || !attempt.estimate.log_evidence) continue;
    log_evidences.push_back(*attempt.estimate.log_evidence);
    reached.push_back(std::move(attempt));
  }
  if (reached.empty()) return {};
  const Weights weights(log_evidences);
  Attempt total{{.log_evidence = weights.log_total()}, 0, true};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const Estimate& part = reached[i].estimate;
    total.evidence_error =
        std::hypot(total.evidence_error, reached[i].evidence_error * weights.shares[i] / weights.total);
    total.estimate.trials += part.trials;
    total.estimate.exploratory = total.estimate.exploratory || part.exploratory || ways.size() > 1;
    if (weights.shares[i] == 1) total.estimate.method = part.method;
  }
  if (ways.size() > 1) total.estimate.method += fmt::format(", in the likeliest of {} cases", ways.size());
  if (reached.size() < ways.size())
    total.estimate.reason = "a way to the event was out of reach, so its chance may be higher";
  return total;
}

/// Whether a run with boosted draws will also have met the conditions without them, if that can be done.
bool reaches_ordinary_runs(const ir::Query& query, Task task, double unlikely) {
  const auto ordinary = ordinary_runs(straightened(query), unlikely);
  if (!ordinary) return true;
  task.work /= 8;
  const Attempt attempt = tried([&] { return resample(straightened(*ordinary), task, unlikely); });
  return attempt.is_sound && !attempt.estimate.exploratory;
}

/// A rare event's chance, as the ratio of two evidences. `conditions` has the second.
Estimate reach_event(const ir::Query& query, Task task, const Attempt& conditions) {
  const ir::Query event = observing_event(query);
  task.gauge = Gauge(event);
  task.gauge.observes = true;
  const std::vector<ir::Query> ways = ways_to_meet(straightened(event), task, most_unlikely);
  Estimate estimate = conditions.estimate;
  // Boosting may have made many hits, but only by one of the ways.
  if (ways.size() < 2 && !has_few_hits(query, estimate)) return estimate;
  const Attempt joint = reach_every_way(ways, task, most_unlikely);
  if (!joint.is_sound) return estimate;
  const double chance = std::exp(*joint.estimate.log_evidence - estimate.log_evidence.value_or(0));
  const double error = std::hypot(joint.evidence_error, conditions.evidence_error);
  const Figure before = *estimate.figure;
  const bool is_sharper = before.value == 0 || error * before.value < before.standard_error;
  const bool has_found_more = before.value + 3 * before.standard_error < chance * (1 - 3 * error);
  if (!estimate.method.empty() && before.doubt.empty()) estimate.figure->doubt = joint.estimate.reason;
  // Hits that plain trials made cannot be explained away: the other method has missed a way to the event.
  const bool has_missed = before.value - 3 * before.standard_error > chance * (1 + 3 * error);
  if (chance < 1e-290 || chance > 0.5 || !(is_sharper || has_found_more) || has_missed) return estimate;
  // No more than the digits that the logarithms keep.
  const double relative = std::max(error, 1e-10);
  estimate.figure = {.value = chance,
                     .standard_error = chance * relative,
                     .effective = std::min((1 - chance) / chance / relative / relative, 1e300),
                     .least = 0,
                     .most = 1,
                     .doubt = joint.estimate.reason};
  estimate.trials = joint.estimate.trials;
  estimate.effective = std::min(1 / relative / relative, static_cast<double>(estimate.trials));
  estimate.method = joint.estimate.method;
  estimate.exploratory = estimate.exploratory || joint.estimate.exploratory;
  estimate.history.clear();
  return estimate;
}

}  // namespace

Estimate improve(const ir::Query& query, const Options& options, const Setup& setup, const Estimate& plain) {
  if (plain.unfinished > 0 || plain.trials == 0) return plain;
  const Task task{options, setup.limits, setup.gauge, options.work};
  const auto trials = static_cast<double>(plain.trials);
  const double unlikely = std::min(most_unlikely, enough / 10 / trials);
  const bool is_starved =
      plain.effective < enough && plain.effective < 10 * rare_share * trials && trials * rare_share >= 1;

  Attempt best{plain, plain.effective > 0 ? std::sqrt(std::max(1 / plain.effective - 1 / trials, 0.0)) : 0,
               !is_starved};
  if (is_starved || has_unlikely_outcomes(query.program, unlikely)) {
    Attempt other = reach(query, {options, setup.limits, setup.gauge, options.work / (is_starved ? 1 : 4)},
                          unlikely, false);
    const bool is_plain_empty = !plain.figure && plain.rows.empty();
    const double needed = is_starved ? plain.effective : std::min(enough, plain.effective / 100);
    if (worth(other, false) > needed || (is_plain_empty && other.estimate.trials > 0))
      best = std::move(other);
    if (plain.effective < 10 && best.is_sound && has_unlikely_outcomes(query.program, unlikely) &&
        !reaches_ordinary_runs(query, task, unlikely)) {
      best.estimate.raise_doubt("runs that meet the conditions with no unlikely draw were out of reach");
      best.is_sound = false;
    }
  }
  const bool knows_evidence =
      best.is_sound || (best.estimate.method.empty() && plain.effective > enough / 10);
  const bool is_rare_event = has_few_hits(query, best.estimate) ||
                             (best.estimate.exploratory && has_few_hits(query, plain) &&
                              best.estimate.figure && best.estimate.figure->value < rare_share);
  return knows_evidence && is_rare_event ? reach_event(query, task, best) : best.estimate;
}

Estimate sample_posterior(const ir::Query& query, const Options& options, const Setup& setup) {
  const Task task{options, setup.limits, setup.gauge,
                  options.work * (options.method == Method::Mcmc ? chain_work : 1)};
  return (options.method == Method::Mcmc ? run_chains(straightened(query), task) : fit_normal(query, task))
      .estimate;
}

}  // namespace surely::sample::rare
