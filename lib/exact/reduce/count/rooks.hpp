#pragma once

#include "exact/reduce/count/outcomes.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, if all that it reads is how many places of the deck hold one of their own few
/// cards, as when hats are handed back at random.
std::optional<Outcomes> count_by_rooks(Graph& graph, Node root);

}  // namespace surely::exact::reduce
