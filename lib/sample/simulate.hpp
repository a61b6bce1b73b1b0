#pragma once
/// Plain simulation: independent trials, in chunks.

#include "sample/pilot.hpp"

namespace surely::sample {

/// Runs as many trials as the options ask for, or until the stop flag is raised. Throws as Machine::advance
/// does, but for Stopped.
Estimate simulate(const Plan& plan, const Setup& setup, const Options& options);

/// Whether every standard error is known to be below the precision.
bool is_precise(const Estimate& estimate, double precision);

}  // namespace surely::sample
