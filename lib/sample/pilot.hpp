#pragma once
/// A few trials, not counted in the estimate, that decide how to run the rest.

#include "sample/tally/tally.hpp"

namespace surely::sample {

struct Setup {
  Limits limits;
  Gauge gauge;
  /// Trials in a batch, and batches in a chunk.
  std::size_t lanes = 1, batches = 1;
  double work_per_trial = 1;
};

/// Depends on the seed and the plan alone. Throws as Machine::advance does.
Setup run_pilot(const ir::Query& query, const Plan& plan, const Options& options, const Limits& limits);

}  // namespace surely::sample
