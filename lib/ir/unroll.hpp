#pragma once

#include "ir/program.hpp"

namespace surely::ir {

/// Writes out the steps of each top-level Loop that always runs a constant number of times, for as long as
/// that adds no more than `most_instructions`.
void unroll_counted_loops(Program& program, std::size_t most_instructions);

}  // namespace surely::ir
