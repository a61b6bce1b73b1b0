#pragma once

#include "driver/run.hpp"

namespace surely::driver {

/// Runs many models side by side, sharing the threads among them. `finished` is told each result in the order
/// of the sources, by one thread at a time.
std::vector<compare::RunResult> check(std::span<const Source> sources, const Options& options,
                                      const std::function<void(const compare::RunResult&)>& finished = {});

}  // namespace surely::driver
