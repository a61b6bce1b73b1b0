#pragma once

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/count/readings.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, unless the blocks are too large. The graph was not unfolded in steps.
std::optional<Outcomes> count_by_counts(Graph& graph, Node root, const Blocks& blocks, Detail detail);

}  // namespace surely::exact::reduce
