#include "sample/rare/mcmc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "sample/rare/ladder.hpp"

namespace surely::sample::rare {
namespace {

constexpr double largest_r_hat = 1.1;
/// Chains run for this many times the moves in which they forget their state.
constexpr std::size_t fewest_lifetimes = 30;

/// Of one number that each chain reports at each step.
class ChainSpread {
 public:
  explicit ChainSpread(std::size_t chains) : sums_(chains) {}

  void add(std::size_t chain, double x) {
    if (count_++ == 0) origin_ = x;
    sums_[chain] += x - origin_;
    squares_ += (x - origin_) * (x - origin_);
  }

  double r_hat() const {
    const double steps = count_ / static_cast<double>(sums_.size());
    double total = 0, within = squares_;
    for (const double sum : sums_) {
      total += sum;
      within -= sum * sum / steps;
    }
    const double overall = squares_ - total * total / count_;
    return overall > 0 ? std::sqrt(overall / std::max(within, overall * 1e-4)) : 1;
  }

 private:
  std::vector<double> sums_;
  double origin_ = 0, count_ = 0, squares_ = 0;
};

/// An outcome that is no number is followed by a part of its hash.
double as_number(const Value& value) {
  return value.is_number() ? value.to_double() : static_cast<double>(value.hash() % 1024);
}

/// Tallies each step, and returns R-hat of the first output.
double follow_chains(Population& population, const Stage& stage, std::size_t steps, Tally& tally,
                     const Gauge& gauge) {
  ChainSpread spread(population.scores().log_weights.size());
  for (std::size_t step = 0; step < steps; ++step) {
    population.move(stage);
    Machine& outputs = population.outputs(0);
    for (std::size_t chain = 0; chain < outputs.lanes(); ++chain) {
      spread.add(chain, as_number(outputs.read(outputs.plan().outputs[0], chain)));
    }
    tally.add(gauge, outputs);
  }
  return spread.r_hat();
}

}  // namespace

Attempt run_chains(const ir::Query& query, const Task& task) {
  return with_caution([&](const Caution& caution) {
    const Target target(query, true, caution);
    const Ladder ladder(target, task);
    const Stage& top = ladder.stages.back();
    const auto lanes = static_cast<std::size_t>(ladder.fewest_lanes);
    const auto affordable = static_cast<std::size_t>(runs_per_group(task, ladder.work_per_move)) / lanes;
    const std::size_t steps = std::max(affordable, fewest_lifetimes * top.moves), warm_up = steps / 4;
    std::mutex mutex;
    double worst_r_hat = 1;
    const Batch batch = [&](Group& group, StreamKey key, const Gauge& gauge) {
      Population population(target, task.limits, lanes, key);
      if (!std::isfinite(ladder.climb(population))) return;
      for (std::size_t step = 0; step < warm_up; ++step) population.move(top);
      const double r_hat = follow_chains(population, top, steps, group.tally, gauge);
      group.trouble += population.has_unfinished() ? HUGE_VAL : (r_hat - 1) / (largest_r_hat - 1);
      const std::lock_guard lock(mutex);
      worst_r_hat = std::max(worst_r_hat, r_hat);
    };
    Attempt attempt = pool(task, {[&]() -> const Batch& { return batch; }, 1, lanes* steps,
                                  "the chains have not mixed; try more --samples"});
    attempt.estimate.method =
        fmt::format("Metropolis-Hastings, {} chains, R-hat {:.3f}", lanes * group_count, worst_r_hat);
    attempt.estimate.log_evidence.reset();
    attempt.estimate.exploratory = true;
    return attempt;
  });
}

}  // namespace surely::sample::rare
