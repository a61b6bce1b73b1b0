#pragma once
/// What code may do besides giving its results. Code with an effect runs even if nothing reads it.
///
/// Effects keep their order: an error or an endless loop counts only in runs that the observations above it
/// kept, and a run that never ends passes the observations below. Draws have no order.

#include "ir/facts.hpp"

namespace surely::ir {

struct Effects {
  /// An Observe or a Weigh.
  bool observes = false;
  bool may_fail = false;
  /// A Recursion, or a Loop that is not known to end.
  bool may_not_end = false;
  /// This is not an effect, but two runs of the code may then differ.
  bool draws = false;

  bool any() const { return observes || may_fail || may_not_end; }
  bool is_pure() const { return !any() && !draws; }
  Effects& operator|=(Effects other);
};

/// These look at all the code within. A Call to a function outside may do anything.
Effects effects_of(const Instruction& instruction, const Analysis& analysis);
Effects effects_of(const Block& block, const Analysis& analysis);
/// Leaves out the instruction's blocks.
Effects own_effects(const Instruction& instruction, const Analysis& analysis);

}  // namespace surely::ir
