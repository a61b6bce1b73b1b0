#pragma once
/// From a query to a story that is ready to be cut into steps.

#include "exact/general/plan/story.hpp"
#include "exact/general/run/context.hpp"
#include "exact/solve.hpp"

namespace surely::exact::general {

/// What a run may be dropped ahead of, once it cannot meet its goal.
enum class Pruning : std::uint8_t {
  Safe,          ///< nothing that could be noticed
  PastFailures,  ///< a mistake that only such runs would reach
  PastLoops,     ///< also a loop that it might never leave
};

struct Approach {
  Options options;
  /// The work allowed for the whole query.
  std::uint64_t effort = 0;
  Pruning pruning = Pruning::Safe;
  /// Whether a chance may be found as 1 less that of its complement, which costs digits if it is rounded.
  bool may_complement = true;
  /// The values of the last output to tell apart.
  std::optional<ir::Interval> window;
  std::optional<Horizon> horizon;
  /// Whether windows can follow, should the states prove endless.
  bool has_windows = false;
};

struct Prepared {
  Story story;
  /// If the runs that are dropped had already decided the output, and so still count: that output.
  std::optional<Value> decided;
  bool is_pruned = false;
  /// Whether PastFailures would drop more, and whether a search might find a much better order.
  bool may_prune_more = false;
  bool may_reorder = false;
};

/// Keeps the written order of the draws.
Prepared prepare_story(const ir::Query& query, const ir::Analysis& analysis, const Approach& approach,
                       Budget& budget);

}  // namespace surely::exact::general
