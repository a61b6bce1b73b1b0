#pragma once

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, if all that it reads of its sources is how many show each face, and it reads many
/// such counts. The graph was not unfolded in steps.
std::optional<Outcomes> count_by_counts(Graph& graph, Node root, Detail detail);

}  // namespace surely::exact::reduce
