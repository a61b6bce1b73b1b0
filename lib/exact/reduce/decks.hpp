#pragma once

#include "exact/reduce/graph/graph.hpp"
#include "exact/reduce/outcomes.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, whose sources are dice and the cards of one deck. If `for_mean`, only the mean of
/// the first output within each outcome is kept.
Outcomes deal_lazily(Graph& graph, Node root, bool for_mean);

}  // namespace surely::exact::reduce
