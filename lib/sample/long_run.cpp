#include "sample/long_run.hpp"

#include <algorithm>
#include <cmath>

#include "sample/simulate.hpp"

namespace surely::sample {
namespace {

/// The runs that choose the horizon have streams of their own.
constexpr std::uint64_t first_trial_stream = std::uint64_t{1} << 40;
constexpr std::uint64_t fewest_trials = 2000;

bool are_near(const Figure& a, const Figure& b) {
  return std::abs(a.value - b.value) <=
         4.5 * std::hypot(a.standard_error, b.standard_error) + 1e-12 * std::abs(a.value);
}

bool are_near(const Estimate& a, const Estimate& b) {
  if (a.figure && b.figure) return are_near(*a.figure, *b.figure);
  const auto is_covered = [](const Estimate& one, const Estimate& other) {
    return std::all_of(one.rows.begin(), one.rows.end(), [&](const Estimate::Row& row) {
      const auto match = std::partition_point(
          other.rows.begin(), other.rows.end(),
          [&](const Estimate::Row& earlier) { return order(earlier.outcome, row.outcome) < 0; });
      const bool is_found = match != other.rows.end() && order(match->outcome, row.outcome) == 0;
      const double count = row.figure.hits ? static_cast<double>(*row.figure.hits) : row.figure.effective;
      return count < 100 || (is_found && are_near(row.figure, match->figure));
    });
  };
  return is_covered(a, b) && is_covered(b, a);
}

}  // namespace

Estimate simulate_long_run(const ir::Query& query, const Plan& plan, const Options& options, Limits limits) {
  Options brief{.seed = options.seed,
                .stream = options.stream + first_trial_stream,
                .work = options.work / 6,
                .threads = options.threads,
                .stop = options.stop};
  Setup setup = run_pilot(query, plan, brief, limits);
  Estimate shorter = simulate(plan, setup, brief);
  bool is_stable = false;
  while (!is_stable && limits.horizon < 1 << 24 &&
         (limits.horizon == Limits().horizon || 4 * setup.work_per_trial * fewest_trials < options.work)) {
    limits.horizon *= 4;
    brief.stream += first_trial_stream;
    setup = run_pilot(query, plan, brief, limits);
    Estimate longer = simulate(plan, setup, brief);
    is_stable = are_near(shorter, longer);
    shorter = std::move(longer);
  }
  Estimate estimate = simulate(plan, setup, options);
  if (!is_stable)
    estimate.raise_doubt("the long-run estimate was still changing with the length of the runs");
  return estimate;
}

}  // namespace surely::sample
