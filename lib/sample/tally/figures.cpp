/// Reads the estimate off a tally.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sample/tally/tally.hpp"

namespace surely::sample {
namespace {

struct KeyedSums {
  Value key;
  std::array<Mass, 2> masses;
  Moments moments;
};

/// In order(). Keys that Python counts as one, such as True and 1, share a cell.
std::vector<KeyedSums> sorted_cells(const Tally& tally) {
  std::vector<std::size_t> rows(tally.keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_sort(rows.begin(), rows.end(),
                   [&](std::size_t a, std::size_t b) { return order(tally.keys[a], tally.keys[b]) < 0; });
  std::vector<KeyedSums> cells;
  for (const std::size_t row : rows) {
    const std::size_t stride = tally.masses.size() / rows.size();
    if (tally.masses[row * stride].square == 0) continue;
    if (cells.empty() || order(cells.back().key, tally.keys[row]) != 0) cells.push_back({tally.keys[row]});
    for (std::size_t i = 0; i < stride; ++i) cells.back().masses[i].merge(tally.masses[row * stride + i]);
    if (!tally.moments.empty()) cells.back().moments.merge(tally.moments[row]);
  }
  return cells;
}

/// A bin is named by the largest value in it.
Value outcome_of(const Gauge& gauge, const KeyedSums& cell) {
  if (!gauge.binned) return gauge.grouped ? cell.key.items()[1] : cell.key;
  const Mass& mass = cell.masses[0];
  const bool is_whole_atom =
      mass.least == mass.most && std::abs(mass.most) < 0x1p50 && mass.most == std::floor(mass.most);
  return is_whole_atom ? Value::integer(static_cast<std::int64_t>(mass.most)) : Value::real(mass.most);
}

/// Infinite if the trials that were cut off keep the shares from reaching the level.
double quantile_at(const Gauge& gauge, std::span<const KeyedSums> cells, const Mass& whole, double level) {
  double below = 0;
  for (const KeyedSums& cell : cells) {
    const Mass& mass = cell.masses[0];
    const double into = (level * whole.weight * (1 - 1e-12) - below) / mass.weight;
    below += mass.weight;
    if (into > 1) continue;
    if (!gauge.binned || mass.least == mass.most) return outcome_of(gauge, cell).to_double();
    return mass.least + std::max(into, 0.0) * (mass.most - mass.least);
  }
  return HUGE_VAL;
}

Figure quantile_figure(const Gauge& gauge, std::span<const KeyedSums> cells, const Mass& whole) {
  const auto at = [&](double level) { return quantile_at(gauge, cells, whole, std::clamp(level, 0.0, 1.0)); };
  Figure figure{.value = at(gauge.level),
                .effective = whole.effective(),
                .least = at(0),
                .most = outcome_of(gauge, cells.back()).to_double()};
  const double margin = 3 * std::sqrt(gauge.level * (1 - gauge.level) / figure.effective);
  figure.standard_error = (at(gauge.level + margin) - at(gauge.level - margin)) / 6;
  // A bin this full has a point mass in it, so the share does not rise evenly across it.
  for (const KeyedSums& cell : gauge.binned ? cells : cells.first(0)) {
    const Mass& mass = cell.masses[0];
    if (mass.weight > 0.001 * whole.weight && mass.least <= figure.value && figure.value <= mass.most)
      figure.standard_error = std::max(figure.standard_error, mass.most - mass.least);
  }
  if (gauge.binned && std::min(gauge.level, 1 - gauge.level) * figure.effective < 30)
    figure.doubt = "too few trials lie beyond this quantile";
  return figure;
}

class FigureReader {
 public:
  FigureReader(const Tally& tally, const Gauge& gauge)
      : gauge_(gauge),
        is_weighted_(tally.totals.is_weighted),
        cells_(sorted_cells(tally)),
        whole_(tally.totals.kept) {
    if (!gauge.conditioned) whole_.merge(tally.totals.unfinished);
  }

  void read(Estimate& estimate) const {
    if (gauge_.statistic >= ir::Statistic::Quantile)
      return gauge_.grouped ? read_groups(estimate) : read_outcomes(estimate);
    for (const KeyedSums& cell : cells_) {
      if (gauge_.grouped) estimate.rows.push_back({cell.key, figure_of(cell, cell.masses[0])});
      if (!gauge_.grouped) estimate.figure = figure_of(cell, whole_);
    }
  }

 private:
  Figure figure_of(const KeyedSums& cell, const Mass& whole) const {
    if (gauge_.statistic == ir::Statistic::Probability)
      return share_figure(cell.masses[1], whole, is_weighted_);
    if (gauge_.statistic == ir::Statistic::Mean) return mean_figure(cell.masses[0], cell.moments);
    return covariance_figure(cell.masses[0], cell.moments, is_weighted_);
  }

  void read_outcomes(Estimate& estimate) const {
    for (const KeyedSums& cell : cells_)
      estimate.rows.push_back({outcome_of(gauge_, cell), share_figure(cell.masses[0], whole_, is_weighted_)});
    if (gauge_.statistic == ir::Statistic::Quantile && !cells_.empty())
      estimate.figure = quantile_figure(gauge_, cells_, whole_);
  }

  void read_groups(Estimate& estimate) const {
    for (auto first = cells_.begin(), end = first; first != cells_.end(); first = end) {
      const Value& group = first->key.items()[0];
      Mass whole;
      for (; end != cells_.end() && order(end->key.items()[0], group) == 0; ++end)
        whole.merge(end->masses[0]);
      estimate.rows.push_back({group, quantile_figure(gauge_, {first, end}, whole)});
    }
  }

  const Gauge& gauge_;
  bool is_weighted_;
  std::vector<KeyedSums> cells_;
  Mass whole_;
};

}  // namespace

Estimate Tally::estimate(const Gauge& gauge) const {
  Estimate estimate{
      .trials = totals.trials, .effective = totals.kept.effective(), .unfinished = totals.unfinished.count};
  if (totals.kept.weight == 0) {
    estimate.reason = totals.trials == 0 ? "the run was stopped before any trial had finished"
                      : estimate.unfinished > 0
                          ? "no trial that finished within the step limit could be counted"
                          : "no trial met the condition";
    return estimate;
  }
  const double passed = totals.kept.weight + (gauge.conditioned ? 0 : totals.unfinished.weight);
  if (gauge.observes)
    estimate.log_evidence = std::log(passed / static_cast<double>(totals.trials)) + totals.log_scale;
  // An outcome with no row would pass for one that no trial had.
  if (overflows(gauge)) {
    estimate.reason = "the trials had too many different outcomes to count";
    return estimate;
  }
  FigureReader(*this, gauge).read(estimate);
  if (estimate.figure &&
      !(std::isfinite(estimate.figure->value) && std::isfinite(estimate.figure->standard_error))) {
    estimate.figure.reset();
    estimate.reason = estimate.unfinished > 0 ? "too many trials were cut off at the step limit"
                                              : "some trials gave values too large to average";
  }
  return estimate;
}

}  // namespace surely::sample
