#include "sample/rare/pool.hpp"

#include <algorithm>
#include <cmath>

#include "sample/chunks.hpp"
#include "sample/simulate.hpp"

namespace surely::sample::rare {
namespace {

/// With fewer groups than this carrying the weight, their spread is no guide to the error.
constexpr double fewest_effective_groups = 20;

/// The values that one figure takes as each group is left out.
class Jackknife {
 public:
  explicit Jackknife(double centre) : centre_(centre) {}

  void add(double value) {
    sum_ += value - centre_;
    squares_ += (value - centre_) * (value - centre_);
    ++count_;
  }
  bool is_complete() const { return count_ == group_count; }
  double standard_error() const {
    constexpr double groups = group_count;
    return std::sqrt(std::max(squares_ - sum_ * sum_ / groups, 0.0) * (groups - 1) / groups);
  }

 private:
  double centre_, sum_ = 0, squares_ = 0;
  std::size_t count_ = 0;
};

double share_up_to(const Estimate& estimate, double point) {
  double share = 0;
  for (const Estimate::Row& row : estimate.rows)
    share += row.outcome.to_double() <= point ? row.figure.value : 0;
  return share;
}

class Pooling {
 public:
  Pooling(const Gauge& gauge, const std::vector<Group>& groups) : gauge_(gauge), groups_(groups) {
    std::vector<double> log_masses;
    for (const Group& group : groups) {
      whole_.merge(gauge, group.tally);
      log_masses.push_back(group.tally.totals.log_scale + std::log(group.tally.totals.kept.weight));
    }
    whole_.totals.is_weighted = true;
    effective_groups_ = Weights(log_masses).effective();
    estimate_ = whole_.estimate(gauge);
  }

  Attempt finish(std::string doubt) {
    if (!estimate_.figure && estimate_.rows.empty()) return {estimate_};
    if (effective_groups_ < fewest_effective_groups) doubt = "a few batches carry nearly all the weight";
    if (estimate_.unfinished > 0) doubt = "some trials were cut off at the step limit";
    spreads_.emplace_back(main_value(estimate_));
    for (const Estimate::Row& row : estimate_.rows) spreads_.emplace_back(row.figure.value);
    leave_each_out({}, groups_);
    revise_figures();
    if (!doubt.empty()) estimate_.raise_doubt(doubt);
    const double variance = (1 / effective_groups_ - 1.0 / group_count) * group_count / (group_count - 1);
    return {estimate_, std::sqrt(std::max(variance, 0.0)), doubt.empty()};
  }

 private:
  bool is_quantile() const { return gauge_.statistic == ir::Statistic::Quantile; }
  bool has_shares() const { return !gauge_.grouped && gauge_.statistic >= ir::Statistic::Quantile; }

  /// The jackknife fails on a quantile itself, but not on the share below it.
  double main_value(const Estimate& estimate) const {
    if (!estimate.figure || !estimate_.figure) return 0;
    return is_quantile() ? share_up_to(estimate, estimate_.figure->value) : estimate.figure->value;
  }

  /// By halves, so that each group is merged only a few times.
  void leave_each_out(const Tally& others, std::span<const Group> groups) {
    if (groups.size() == 1) return note(others.estimate(gauge_));
    const std::array halves{groups.first(groups.size() / 2), groups.subspan(groups.size() / 2)};
    for (std::size_t half = 0; half < 2; ++half) {
      Tally more = others;
      for (const Group& group : halves[1 - half]) more.merge(gauge_, group.tally);
      leave_each_out(more, halves[half]);
    }
  }

  /// A bin is named by its largest value, so in a part of the trials its name may be lower.
  void note(const Estimate& part) {
    if (part.figure) spreads_[0].add(main_value(part));
    auto next = part.rows.begin();
    for (std::size_t i = 0; i < estimate_.rows.size(); ++i) {
      if (next != part.rows.end() && order(next->outcome, estimate_.rows[i].outcome) <= 0) {
        spreads_[i + 1].add(next++->figure.value);
      } else if (has_shares()) {
        spreads_[i + 1].add(0);
      }
    }
  }

  void revise(Figure& figure, const Jackknife& spread, bool is_share) const {
    const double error = spread.standard_error(), before = figure.standard_error;
    figure.hits.reset();
    if (!spread.is_complete()) figure.doubt = "only one batch reached this";
    if (before == 0 || error == 0) {
      figure.effective = std::min(figure.effective, effective_groups_);
      return;
    }
    figure.effective =
        (is_share ? figure.value * (1 - figure.value) : figure.effective * before * before) / error / error;
    figure.standard_error = error;
  }

  void revise_quantile() {
    Figure& figure = *estimate_.figure;
    const double share = main_value(estimate_), error = spreads_[0].standard_error();
    const double effective = error > 1e-12 ? share * (1 - share) / error / error : effective_groups_;
    figure.standard_error *= std::sqrt(figure.effective / effective);
    figure.effective = effective;
  }

  void revise_figures() {
    const bool is_probability = gauge_.statistic == ir::Statistic::Probability;
    if (estimate_.figure)
      is_quantile() ? revise_quantile() : revise(*estimate_.figure, spreads_[0], is_probability);
    double effective = 0;
    for (std::size_t i = 0; i < estimate_.rows.size(); ++i) {
      Figure& figure = estimate_.rows[i].figure;
      revise(figure, spreads_[i + 1], is_probability || has_shares());
      if (is_quantile() && gauge_.grouped)
        figure.doubt = "the error of a quantile in a table is not known here";
      effective += figure.effective * (has_shares() ? figure.value : 1);
    }
    estimate_.effective =
        std::min(estimate_.effective, estimate_.figure ? estimate_.figure->effective : effective);
  }

  const Gauge& gauge_;
  const std::vector<Group>& groups_;
  Tally whole_;
  Estimate estimate_;
  double effective_groups_ = 0;
  /// Of the figure, then of each row.
  std::vector<Jackknife> spreads_;
};

/// The pilot placed the bins without knowing where the weight lies.
Gauge centred_gauge(const Task& task, const Batches& batches) {
  Gauge gauge = task.gauge;
  if (!gauge.binned || gauge.grouped) return gauge;
  Group trial;
  batches.make()(trial, task.pilot_key(9), gauge);
  Gauge reader = gauge;
  reader.statistic = ir::Statistic::Quantile;
  const auto at = [&](double level) {
    reader.level = level;
    return trial.tally.estimate(reader).figure.value_or(Figure{}).value;
  };
  if (const double spread = at(0.75) - at(0.25); std::isnormal(spread)) {
    gauge.centre = at(gauge.statistic == ir::Statistic::Quantile ? gauge.level : 0.5);
    gauge.spread = spread;
  }
  return gauge;
}

void run_batches(const Task& task, const Batches& batches, const Gauge& gauge, std::vector<Group>& groups,
                 std::uint64_t first, std::uint64_t end) {
  run_chunks(group_count, task.options.threads, [&]() -> Worker {
    return [&, batch = batches.make()](std::uint64_t group) -> Merge {
      for (std::uint64_t i = first; i < end; ++i)
        batch(groups[group], task.key(i * group_count + group), gauge);
      return [&task, group] {
        if (task.options.progress) task.options.progress(static_cast<double>(group + 1) / group_count);
        return true;
      };
    };
  });
}

}  // namespace

Attempt pool(const Task& task, const Batches& batches) {
  const Gauge gauge = centred_gauge(task, batches);
  std::vector<Group> groups(group_count);
  for (std::uint64_t done = 0, wanted = batches.each;; done = wanted, wanted *= 2) {
    run_batches(task, batches, gauge, groups, done, wanted);
    double trouble = 0;
    for (const Group& group : groups) trouble += group.trouble / static_cast<double>(wanted * group_count);
    Attempt attempt = Pooling(gauge, groups).finish(trouble < 1 ? "" : batches.trouble);
    Estimate& estimate = attempt.estimate;
    estimate.trials = wanted * group_count * batches.runs;
    const double precision = task.options.trials ? 0 : task.options.precision.value_or(0);
    const bool can_improve = attempt.is_sound && (!estimate.figure || estimate.figure->doubt.empty());
    const bool is_exact = estimate.figure && estimate.figure->standard_error == 0;
    if (precision == 0 || !can_improve || is_exact || is_precise(estimate, precision)) return attempt;
  }
}

double runs_per_group(const Task& task, double work_per_run) {
  return (task.options.trials ? static_cast<double>(*task.options.trials) : task.work / work_per_run) /
         group_count;
}

}  // namespace surely::sample::rare
