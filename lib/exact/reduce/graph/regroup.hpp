#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// All places in a deck are alike. So if each is read once, as a term of one chain, the terms that look for
/// the same cards may as well come together; after them, those cards need no longer be told from the rest.
/// Gives a root with the same distribution.
Node regroup_cards(Graph& graph, Node root);

}  // namespace surely::exact::reduce
