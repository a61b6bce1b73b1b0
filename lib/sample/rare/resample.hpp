#pragma once
/// Sequential Monte Carlo along the program. Trials are dropped as early as ranges allow, and when half the
/// weight of a batch is lost its live trials are copied to fill it again. A long sum that must end in a tail
/// is steered there: each trial's weight has the factor exp(tilt * its sum so far) until the end.

#include "sample/rare/attempt.hpp"

namespace surely::sample::rare {

/// Also boosts outcomes whose chance is below `unlikely`. Throws GaveUp if a pilot shows that it cannot help.
Attempt resample(ir::Query query, const Task& task, double unlikely);

}  // namespace surely::sample::rare
