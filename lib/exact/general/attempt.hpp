#pragma once
/// One planning and one run of a query.

#include "exact/general/ending.hpp"
#include "exact/general/planning.hpp"

namespace surely::exact::general {

struct Attempt {
  Summary summary;
  /// The logarithm of the lost weight's share of all that is known.
  double lost_bits = 0;
  /// Whether moments were carried and gave no answer, which a plain table might.
  bool moments_failed = false;
  /// Whether a chance was found from that of its complement.
  bool used_complement = false;
};

/// Throws ModelError, GaveUp and Endless.
Attempt attempt(const ir::Query& query, const ir::Analysis& analysis, const Approach& approach,
                Budget& budget);

}  // namespace surely::exact::general
