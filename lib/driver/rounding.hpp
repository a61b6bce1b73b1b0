#pragma once
/// Doubles round where reals do not: to the sampler, `Phi(9) < 1` is false. So before a sample rules anything
/// out, its trials are run twice more, with each real result nudged in its last digits, one way and then the
/// other. If that moves the estimate, rounding may have moved it too. This is the idea of Monte Carlo
/// arithmetic.

#include "driver/engines.hpp"

namespace surely::driver {

/// Tests the samples that rule something out, and draws the conclusions again if one hangs on rounding.
void allow_for_rounding(compare::Study& study, compare::Conclusions& conclusions, const Options& options,
                        const Engines& engines);

/// Whether the same trials meet this mistake when nudged one way, and no mistake when nudged the other, as in
/// `log(1 - Phi(x))` for a large x.
bool fails_by_rounding(const ModelError& mistake, const ir::Query& query, sample::Options sampling,
                       const Engines& engines);

}  // namespace surely::driver
