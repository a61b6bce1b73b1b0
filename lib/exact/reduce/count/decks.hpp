#pragma once

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, whose sources are dice and the cards of one deck.
Outcomes deal_lazily(Graph& graph, Node root, Detail detail);

}  // namespace surely::exact::reduce
