#pragma once

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, if its sources are fair dice of one kind that are only compared with each other.
std::optional<Outcomes> count_by_first_appearance(Graph& graph, Node root);

}  // namespace surely::exact::reduce
