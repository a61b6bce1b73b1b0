#include "sample/rare/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace surely::sample::rare {
namespace {

constexpr std::size_t pilot_lanes = 1024, most_stages = 500, most_moves = 100;
/// The share of the chains that a stage should keep.
constexpr double kept_share = 0.35;
/// Levels this far below the first are closing in on an event of probability zero.
constexpr double lowest_level = 1e-11;

double correlation(const std::vector<double>& a, const std::vector<double>& b) {
  const auto mean = [](const auto& xs) {
    return std::accumulate(xs.begin(), xs.end(), 0.0) / static_cast<double>(xs.size());
  };
  const double mean_a = mean(a), mean_b = mean(b);
  double aa = 0, bb = 0, ab = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    aa += (a[i] - mean_a) * (a[i] - mean_a);
    bb += (b[i] - mean_b) * (b[i] - mean_b);
    ab += (a[i] - mean_a) * (b[i] - mean_b);
  }
  const bool varies = std::adjacent_find(a.begin(), a.end(), std::not_equal_to()) != a.end();
  return varies && bb > 0 ? ab / std::sqrt(aa * bb) : 0;
}

double next_power(const Population& population, double power) {
  const auto effective = [&](double to) { return Weights(population.log_ratios(power, {to})).effective(); };
  const double wanted = kept_share * effective(power);
  double step = 1 - power;
  if (effective(1) >= wanted) return 1;
  while (step > 1e-300 && effective(power + step) < wanted) step *= 0.7;
  return power + step;
}

/// A level below the present one, if any chain is at one.
std::optional<double> next_level(const Population& population, double level) {
  std::vector<double> shortfalls = population.scores().shortfalls;
  std::sort(shortfalls.begin(), shortfalls.end());
  if (shortfalls[0] >= level) return std::nullopt;
  const double wanted = shortfalls[static_cast<std::size_t>(kept_share * pilot_lanes)];
  if (wanted == 0 || wanted < shortfalls.back() || wanted == shortfalls[0]) return wanted;
  return *(std::lower_bound(shortfalls.begin(), shortfalls.end(), wanted) - 1);
}

/// Moves until the chains have forgotten the score by which the next stage will choose among them.
std::size_t mix(Population& population, const Stage& stage) {
  const auto score = [&]() -> const std::vector<double>& {
    return stage.power < 1 || stage.level == 0 ? population.scores().log_weights
                                               : population.scores().shortfalls;
  };
  const std::vector<double> before(score().begin(), score().end());
  std::size_t moves = 0;
  for (double accepted = 0; moves < most_moves && (accepted < 2 || correlation(before, score()) > 0.25);
       ++moves) {
    accepted += population.move(stage);
  }
  return moves;
}

/// The stage after `last`. While no chain is below its level, it gets more moves.
Stage next_stage(Population& population, const Target& target, Stage& last) {
  if (last.power < 1) return {next_power(population, last.power), target.has_shortfall ? last.level : 0};
  for (; last.moves <= most_moves; ++last.moves, population.move(last)) {
    if (const auto level = next_level(population, last.level)) return {1, *level};
  }
  throw GaveUp{"no trial came near to meeting the conditions"};
}

}  // namespace

Ladder::Ladder(const Target& target, const Task& task) {
  Population population(target, task.limits, pilot_lanes, task.pilot_key(0));
  double first_level = 0;
  for (Stage prior; stages.empty() || stages.back().power < 1 || stages.back().level > 0;) {
    Stage& last = stages.empty() ? prior : stages.back();
    Stage stage = next_stage(population, target, last);
    if (first_level == 0 && std::isfinite(stage.level)) first_level = stage.level;
    const double kept = Weights(population.log_ratios(last.power, stage)).effective();
    const bool is_vanishing = stage.level > 1e-300 && stage.level < lowest_level * first_level;
    if (kept == 0 || is_vanishing || stages.size() == most_stages || population.work() > task.work) {
      throw GaveUp{"no trial came near to meeting the conditions"};
    }
    splits = splits || (stage.level < last.level && last.power == 1 && kept < pilot_lanes);
    fewest_lanes += 2 * (pilot_lanes / kept - 1);
    population.enter(last.power, stage);
    stage.examples = population.examples();
    stage.moves = mix(population, stage);
    stage.examples = population.examples();
    stages.push_back(std::move(stage));
  }
  for (const Stage& stage : stages) moves += stage.moves;
  work_per_move = population.work() / static_cast<double>((moves + 1) * pilot_lanes);
  fewest_lanes = std::max(fewest_lanes, 64.0);
  if (fewest_lanes > most_lanes ||
      fewest_lanes * group_count * static_cast<double>(moves) * work_per_move > 6 * task.work) {
    throw GaveUp{"the conditions are too far out of reach for a Markov chain"};
  }
}

double Ladder::climb(Population& population) const {
  double log_evidence = 0, power = 0;
  for (const Stage& stage : stages) {
    log_evidence += population.enter(std::exchange(power, stage.power), stage);
    if (!std::isfinite(log_evidence)) break;
    for (std::size_t i = 0; i < stage.moves; ++i) population.move(stage);
  }
  return log_evidence;
}

Attempt split(const ir::Query& query, const Task& task) {
  return with_caution([&](const Caution& caution) {
    const Target target(query, true, caution);
    const Ladder ladder(target, task);
    // A query for the evidence alone needs no more moves at the top.
    const bool wants_outputs =
        query.program.constant(query.program.body.yields[0]) == nullptr || query.grouped;
    const std::size_t rounds = wants_outputs ? ladder.moves / 2 + 1 : 1,
                      runs_per_lane = ladder.moves + rounds;
    const double chains = std::max(
        runs_per_group(task, ladder.work_per_move) / static_cast<double>(runs_per_lane), ladder.fewest_lanes);
    const double each = std::ceil(chains / std::max<double>(ladder.fewest_lanes, pilot_lanes));
    const auto lanes = static_cast<std::size_t>(chains / each);
    const Batch batch = [&](Group& group, StreamKey key, const Gauge& gauge) {
      Population population(target, task.limits, lanes, key);
      const double log_evidence = ladder.climb(population);
      if (!std::isfinite(log_evidence)) group.tally.totals.trials += lanes * rounds;
      for (std::size_t i = 0; std::isfinite(log_evidence) && i < rounds; ++i) {
        if (i > 0) population.move(ladder.stages.back());
        group.tally.add(gauge, population.outputs(log_evidence));
      }
      if (population.has_unfinished()) group.trouble = std::numeric_limits<double>::infinity();
    };
    Attempt attempt = pool(task, {[&]() -> const Batch& { return batch; }, static_cast<std::uint64_t>(each),
                                  lanes* runs_per_lane, "some trials were cut off at the step limit"});
    attempt.estimate.method = ladder.splits ? "splitting by levels" : "tempered Markov chains";
    attempt.estimate.exploratory = true;
    return attempt;
  });
}

}  // namespace surely::sample::rare
