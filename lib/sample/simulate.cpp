#include "sample/simulate.hpp"

#include <algorithm>
#include <cmath>

#include "sample/cluster.hpp"

namespace surely::sample {
namespace {

/// So that even a short run has a history, and work for each thread.
constexpr std::uint64_t fewest_chunks = 32;

/// The steps are priced for AVX-512, and take about twice as long on the commoner AVX2.
constexpr double plain_share = 0.5;

/// What the default work pays for, to two digits.
std::uint64_t affordable_trials(const Setup& setup, double work) {
  const auto trials = static_cast<std::uint64_t>(std::clamp(work / setup.work_per_trial, 8.0, 1e18));
  std::uint64_t unit = 1;
  while (trials / unit >= 100) unit *= 10;
  return trials / unit * unit;
}

/// Doubles are about to lose all the digits in which the trials differ.
bool is_lost_in_rounding(const Plan& plan, const Tally& tally) {
  if (plan.outputs[0].rounding != Rounding::Rough || tally.moments.empty()) return false;
  const Mass& mass = *std::max_element(tally.masses.begin(), tally.masses.end(),
                                       [](const Mass& a, const Mass& b) { return a.count < b.count; });
  return mass.count > 1 && !(mass.most - mass.least > 1e-7 * std::max(std::abs(mass.most), 1.0)) &&
         mass.most < HUGE_VAL;
}

class Simulation {
 public:
  Simulation(const Plan& plan, const Setup& setup, const Options& options)
      : plan_(plan), setup_(setup), options_(options) {
    const std::uint64_t expected =
        options.trials.value_or(affordable_trials(setup, plain_share * options.work));
    trials_ = options.precision && !options.trials ? std::uint64_t{1} << 62 : expected;
    chunk_trials_ =
        setup.lanes * std::clamp<std::uint64_t>(expected / fewest_chunks / setup.lanes, 1, setup.batches);
    if (expected < fewest_chunks * setup.lanes && setup.batches > 1)
      chunk_trials_ = std::min(setup.lanes, padded(expected / fewest_chunks + 1));
  }

  Estimate run() {
    try {
      tally_chunks(
          trials_ / chunk_trials_ + (trials_ % chunk_trials_ != 0 ? 1 : 0), options_,
          [this] { return make_tallier(); }, [this](const Tally& tally) { return merge(tally); });
    } catch (const Stopped&) {
      // What has been merged is a whole number of chunks, so it favours no kind of trial.
    }
    if (is_lost_in_rounding(plan_, total_)) throw Surprise{};
    Estimate estimate = total_.estimate(setup_.gauge);
    record(estimate);
    estimate.history = std::move(history_);
    return estimate;
  }

 private:
  Tallier make_tallier() {
    return [this, machine = std::make_shared<Machine>(plan_, setup_.limits)](std::uint64_t chunk) {
      Tally tally;
      machine->seed({options_.seed, options_.stream, chunk});
      const std::uint64_t trials = std::min(chunk_trials_, trials_ - chunk * chunk_trials_);
      while (tally.totals.trials < trials) {
        machine->start(std::min<std::uint64_t>(setup_.lanes, trials - tally.totals.trials));
        while (machine->advance()) {
        }
        tally.add(setup_.gauge, *machine);
      }
      tally.totals.work += Tally::row_work * static_cast<double>(tally.keys.size());
      return tally;
    };
  }

  /// Whether to go on.
  bool merge(const Tally& tally) {
    total_.merge(setup_.gauge, tally);
    const Tally::Totals& totals = total_.totals;
    if (options_.progress && (options_.trials || !options_.precision)) {
      options_.progress(static_cast<double>(totals.trials) / static_cast<double>(trials_));
    }
    if (total_.overflows(setup_.gauge)) return false;
    // The pilot may have missed the trials that take long.
    if (!options_.trials && !options_.precision && totals.work > 2 * options_.work) return false;
    const bool has_figure = !setup_.gauge.grouped && setup_.gauge.statistic != ir::Statistic::Distribution;
    if (totals.trials < next_look_ || (!has_figure && !options_.precision)) return true;
    next_look_ = totals.trials + totals.trials / (total_.keys.size() > 100 ? 2 : 6);
    const Estimate estimate = total_.estimate(setup_.gauge);
    record(estimate);
    return !options_.precision || wants_more(estimate);
  }

  bool wants_more(const Estimate& estimate) const {
    const double error = estimate.figure ? estimate.figure->standard_error / *options_.precision : 0;
    if (options_.progress && !options_.trials && error > 1) options_.progress(1 / error / error);
    // More trials do not cure a heavy tail, or a condition that none meets.
    const bool is_hopeless = estimate.figure ? !estimate.figure->doubt.empty() : estimate.rows.empty();
    return !(is_hopeless && total_.totals.work > 10 * options_.work) &&
           !is_precise(estimate, *options_.precision);
  }

  void record(const Estimate& estimate) {
    if (!estimate.figure || (!history_.empty() && history_.back().trials == estimate.trials)) return;
    history_.push_back({estimate.trials, estimate.figure->value, estimate.figure->standard_error});
  }

  const Plan& plan_;
  const Setup& setup_;
  const Options& options_;
  std::uint64_t trials_, chunk_trials_, next_look_ = 0;
  Tally total_;
  std::vector<Estimate::Checkpoint> history_;
};

}  // namespace

bool is_precise(const Estimate& estimate, double precision) {
  const auto is_enough = [&](const Figure& figure) {
    // A count of 0 has a standard error of 0, which says nothing yet.
    return figure.standard_error < precision && (!figure.hits || figure.effective * precision > 1);
  };
  if (estimate.effective < 100) return false;
  if (estimate.figure) return is_enough(*estimate.figure) && estimate.figure->doubt.empty();
  return std::all_of(estimate.rows.begin(), estimate.rows.end(), [&](const Estimate::Row& row) {
    return is_enough(row.figure) || row.figure.effective < 1e-4 * estimate.effective;
  });
}

Estimate simulate(const Plan& plan, const Setup& setup, const Options& options) {
  return Simulation(plan, setup, options).run();
}

}  // namespace surely::sample
