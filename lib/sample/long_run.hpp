#pragma once

#include "sample/pilot.hpp"

namespace surely::sample {

/// For a plan with a Forever: stops independent runs at a random step, and lengthens them until the estimate
/// stops changing. If it does not, the figures say so in their doubt.
Estimate simulate_long_run(const ir::Query& query, const Plan& plan, const Options& options, Limits limits);

}  // namespace surely::sample
