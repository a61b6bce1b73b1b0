#pragma once
/// Many runs at once, with the threads shared among them.

#include "driver/run.hpp"

namespace surely::driver {

using Job = std::function<compare::RunResult(std::size_t index, const Options& options)>;
/// Is told each result in order, by one thread at a time, and says whether to go on.
using Listener = std::function<bool(const compare::RunResult&)>;

/// The results of the jobs from 0 to `count` - 1, or up to the one at which `listener` says no.
std::vector<compare::RunResult> run_side_by_side(std::size_t count, const Options& options, const Job& job,
                                                 const Listener& listener);

}  // namespace surely::driver
