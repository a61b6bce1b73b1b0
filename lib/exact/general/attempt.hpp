#pragma once
/// One planning and one run of a query.

#include "exact/general/ending.hpp"
#include "exact/general/run/context.hpp"

namespace surely::exact::general {

struct Approach {
  Options options;
  /// The values of the last output to tell apart.
  std::optional<ir::Interval> window;
  std::optional<Horizon> horizon;
};

struct Attempt {
  Summary summary;
  /// The logarithm of the lost weight's share of all that is known.
  double lost_bits = 0;
  /// Whether moments were carried and gave no answer, which a plain table might.
  bool moments_failed = false;
};

/// Throws ModelError, GaveUp and Endless.
Attempt attempt(const ir::Query& query, const ir::Analysis& analysis, const Approach& approach,
                Budget& budget);

}  // namespace surely::exact::general
