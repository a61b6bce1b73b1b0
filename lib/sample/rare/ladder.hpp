#pragma once
/// A ladder of stages from the prior to the posterior: the weights come in by growing powers (tempering),
/// then the shortfall is brought down level by level (splitting, or subset simulation).
///
/// A pilot lays the ladder, and every batch climbs the same one, so that its evidence is unbiased.

#include "sample/rare/pool.hpp"
#include "sample/rare/population.hpp"

namespace surely::sample::rare {

struct Ladder {
  /// Throws GaveUp if the pilot cannot reach the posterior.
  Ladder(const Target& target, const Task& task);

  /// Takes a population from the prior to the top. Returns its log evidence: -inf if it died out.
  double climb(Population& population) const;

  std::vector<Stage> stages;
  /// Whether some level turns chains away.
  bool splits = false;
  /// Of one climb.
  std::size_t moves = 0;
  /// Counted nanoseconds for one move of one chain.
  double work_per_move = 0;
  /// A batch with fewer chains than this would have very noisy evidence.
  double fewest_lanes = 0;
};

/// Climbs with many populations, and pools them by their evidence.
Attempt split(const ir::Query& query, const Task& task);

}  // namespace surely::sample::rare
