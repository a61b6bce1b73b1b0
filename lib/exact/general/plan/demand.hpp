#pragma once
/// What the rest of a run needs to know of each variable: a backward analysis, of which liveness is the
/// simplest case.

#include <cmath>

#include "exact/general/plan/story.hpp"

namespace surely::exact::general {

/// The default needs nothing.
struct Demand {
  /// Numbers at or below `low` are alike, and so are those at or above `high`, if they differ by a multiple
  /// of a nonzero `period`. The ends are whole, or infinite, or have not been set.
  double low = INFINITY;
  double high = -INFINITY;
  std::int64_t period = 0;
  /// Whether it is also a term of a polynomial whose mean is wanted.
  bool averaged = false;

  static Demand everything() { return {-INFINITY, INFINITY}; }
  static Demand average() { return {.averaged = true}; }

  bool operator==(const Demand&) const = default;
  bool has_window() const { return low <= high; }
  bool is_everything() const { return low == -INFINITY && high == INFINITY; }
  /// Whether anything but its average is needed.
  bool is_tested() const { return has_window() || period != 0; }
  bool is_needed() const { return is_tested() || averaged; }
};

/// What meets both demands.
Demand join(const Demand& a, const Demand& b);

/// What an Apply needs of its operand at `place` in order to meet the tests of its result, and to fail when
/// it would.
Demand operand_demand(const Story& story, const ir::Instruction& apply, std::size_t place,
                      const Demand& result);

struct Demands {
  std::vector<Demand> of_variable;

  /// With `products`, both factors of a product of large values may be averaged.
  Demands(const Story& story, const std::vector<Demand>& outputs, bool products = false);
  const Demand& operator[](ir::Id id) const { return of_variable[index(id)]; }
};

/// Whether an instruction must run even if nothing reads its results, leaving aside the blocks within.
bool has_own_effect(const Story& story, const ir::Instruction& instruction);

}  // namespace surely::exact::general
