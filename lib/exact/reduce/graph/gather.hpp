#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// Where a chain compares one draw with each of several earlier ones, asks a set or a sorted list of those
/// instead. That forgets the order in which they came. Gives a node that equals `root`.
Node gather_comparisons(Graph& graph, Node root);

}  // namespace surely::exact::reduce
