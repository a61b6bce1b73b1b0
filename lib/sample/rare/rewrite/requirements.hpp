#pragma once
/// What the observations demand of earlier variables, found by running interval arithmetic backwards: if the
/// largest of some rolls is 49, each is at most 49.

#include "ir/facts.hpp"
#include "ir/model.hpp"

namespace surely::sample::rare {

/// A long sum that the observations confine.
struct ConfinedSum {
  /// The sums so far, ending with the whole. Empty if there is no such sum.
  ir::Ids partials;
  ir::Interval target;
};

/// Where the observations rule out one arm of an If, observes its condition and puts the other arm in its
/// place. So `all(...)`, which stops early, becomes a row of observations.
void take_required_branches(ir::Query& query);

/// Observes each demand as soon as its variable is defined, which drops the same trials sooner.
ConfinedSum reject_early(ir::Query& query);

}  // namespace surely::sample::rare
