#include "sample/pilot.hpp"

#include <algorithm>
#include <cmath>

namespace surely::sample {
namespace {

constexpr std::uint64_t pilot_chunk = ~std::uint64_t{0};
/// Counted nanoseconds. They are fixed, so that asking for more trials does not change what a trial is.
constexpr double stage_work = 5e6, search_work = 1.5e8, batch_work = 2e7, chunk_work = 1e6;

/// Straight code wants its columns in the first-level cache, unless that leaves so few lanes that starting
/// each step costs more. A loop wants many lanes more, since its last few trials take many steps that are
/// nearly empty.
std::size_t lanes_for_cache(const Plan& plan) {
  const auto fitting = [&](std::size_t kilobytes, std::size_t most) {
    return std::clamp<std::size_t>(std::bit_floor((kilobytes << 10) / plan.bytes_per_lane), 1024, most);
  };
  if (plan.has_loops) return fitting(512, most_lanes);
  return fitting(56, 8192) >= 2048 ? fitting(56, 8192) : fitting(256, 8192);
}

class Pilot {
 public:
  Pilot(const ir::Query& query, const Plan& plan, const Options& options, const Limits& limits)
      : plan_(plan), key_{options.seed, options.stream, pilot_chunk}, setup_{limits, Gauge(query)} {}

  Setup run() {
    const std::size_t wanted = lanes_for_cache(plan_);
    setup_.limits.steps = 1024;
    grow(256);
    if (plan_.has_loops) choose_step_limit();
    grow(wanted);
    const double affordable = std::max(batch_work, 4 * tally_.totals.work) / work_per_trial();
    const auto lanes = static_cast<std::size_t>(
        std::clamp(affordable, 1.0, static_cast<double>(std::min(wanted, lanes_for_arenas()))));
    setup_.lanes = std::max(setup_.lanes, std::bit_floor(lanes));
    setup_.work_per_trial = work_per_trial();
    if (setup_.gauge.statistic >= ir::Statistic::Quantile) choose_bins();
    // Each chunk makes its rows afresh.
    setup_.batches =
        static_cast<std::size_t>(std::ceil(std::max(chunk_work, 10 * Tally::row_work * likely_rows()) /
                                           (work_per_trial() * static_cast<double>(setup_.lanes))));
    return setup_;
  }

 private:
  double work_per_trial() const {
    return std::max(tally_.totals.work / static_cast<double>(tally_.totals.trials), 0.05);
  }

  /// How many rows had exactly this many trials.
  double rows_seen(std::uint64_t times) const {
    double rows = 0;
    for (std::size_t row = 0; row < tally_.keys.size(); ++row)
      rows += tally_.masses[row * (tally_.masses.size() / tally_.keys.size())].count == times ? 1 : 0;
    return rows;
  }

  /// Chao's estimate of how many there are, seen or not.
  double likely_rows() const {
    const double unseen = rows_seen(1) * (rows_seen(1) - 1) / (2 * (rows_seen(2) + 1));
    return setup_.gauge.binned
               ? 0
               : std::min<double>(static_cast<double>(tally_.keys.size()) + unseen, Tally::most_rows);
  }

  std::size_t lanes_for_arenas() const {
    const auto fitting = [&](std::size_t megabytes) {
      return std::bit_floor((setup_.lanes * megabytes << 20) / arena_bytes_);
    };
    // Trials part ways at each call, so a recursion gains more from many lanes than from the cache. So does a
    // plan that would have only a few.
    return std::max(
        {fitting(plan_.procedures.empty() ? 1 : 4), std::min<std::size_t>(fitting(8), 256), std::size_t{16}});
  }

  void try_batch() {
    Machine machine(plan_, setup_.limits);
    machine.seed(key_);
    machine.start(setup_.lanes);
    while (machine.advance()) {
    }
    if (setup_.gauge.statistic == ir::Statistic::Covariance && machine.lanes() > 0) choose_origin(machine);
    arena_bytes_ = machine.arena_bytes();
    tally_ = {};
    tally_.add(setup_.gauge, machine);
  }

  /// Tries larger batches while they are quick, or spend their time starting steps and not on lanes.
  void grow(std::size_t most) {
    for (try_batch(); setup_.lanes < std::min(most, lanes_for_arenas()); try_batch()) {
      const double work = tally_.totals.work;
      if (work >= stage_work && work >= std::min(2 * smaller_work_, 2 * batch_work)) return;
      smaller_work_ = work;
      setup_.lanes = std::min({setup_.lanes * (work < stage_work / 4 ? 16 : 4), most, lanes_for_arenas()});
    }
  }

  /// Raises the limit until every trial finishes, then leaves ample room. If some never do, it takes the
  /// least limit that does nearly as well as the greatest, so that there is time for many trials.
  void choose_step_limit() {
    std::vector<std::uint64_t> unfinished{tally_.totals.unfinished.count};
    std::uint64_t& steps = setup_.limits.steps;
    while (unfinished.back() > 0 && tally_.totals.work * 4 < search_work && steps < 1 << 26 &&
           (unfinished.size() < 5 || unfinished.back() == setup_.lanes ||
            tally_.totals.work * 16 < search_work)) {
      steps *= 4;
      try_batch();
      unfinished.push_back(tally_.totals.unfinished.count);
    }
    if (unfinished.back() == 0) {
      steps = std::max<std::uint64_t>(steps * 8, 1 << 16);
      return;
    }
    const double noise = 1 + std::sqrt(static_cast<double>(unfinished.back()));
    for (std::size_t i = unfinished.size() - 1;
         i > 1 && static_cast<double>(unfinished[i - 1]) <= static_cast<double>(unfinished.back()) + noise;
         --i)
      steps /= 4;
  }

  void choose_origin(const Machine& machine) {
    for (std::size_t i = 0; i < 2; ++i) {
      const Value first = machine.read(plan_.outputs[i], 0);
      if (first.is_rational() && std::abs(first.to_double()) > 1e6) setup_.gauge.origin[i] = first;
    }
  }

  void choose_bins() {
    Gauge& gauge = setup_.gauge;
    std::vector<double> values;
    std::size_t reals = 0;
    for (const Value& key : tally_.keys) {
      const Value& outcome = gauge.grouped ? key.items()[1] : key;
      if (!outcome.is_number()) return;
      reals += outcome.is(Kind::Real) ? 1 : 0;
      if (std::isfinite(outcome.to_double())) values.push_back(outcome.to_double());
    }
    const bool is_quantile = gauge.statistic == ir::Statistic::Quantile;
    gauge.binned = plan_.outputs[0].is(Layout::Real)
                       ? plan_.outputs[0].rounding == Rounding::Continuous || reals > 2
                       : reals > 2;
    const double singles = rows_seen(1);
    // Outcomes seen once have about the share of those not yet seen (Good and Turing).
    if (is_quantile && singles > 64 && singles * 5 > static_cast<double>(tally_.totals.kept.count))
      gauge.binned = true;
    if (values.empty()) return;
    std::sort(values.begin(), values.end());
    const auto at = [&](double level) {
      return values[static_cast<std::size_t>(std::clamp(level, 0.0, 1.0) *
                                             static_cast<double>(values.size() - 1))];
    };
    const double level = is_quantile ? gauge.level : 0.5;
    gauge.centre = at(level);
    gauge.spread = at(level + 0.25) - at(level - 0.25);
    if (!std::isnormal(gauge.spread)) gauge.spread = gauge.centre != 0 ? std::abs(gauge.centre) : 1;
  }

  const Plan& plan_;
  StreamKey key_;
  Setup setup_;
  Tally tally_;
  std::size_t arena_bytes_ = 0;
  /// Of the last batch that had fewer lanes.
  double smaller_work_ = HUGE_VAL;
};

}  // namespace

Setup run_pilot(const ir::Query& query, const Plan& plan, const Options& options, const Limits& limits) {
  return Pilot(query, plan, options, limits).run();
}

}  // namespace surely::sample
