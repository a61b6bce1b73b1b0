#pragma once

#include "exact/reduce/count/outcomes.hpp"

namespace surely::exact::reduce {

/// The outcomes of `root`, if it only asks whether any two of some like dice or cards clash, by one rule for
/// every pair: neighbours in a lottery, birthdays within a week, rooks that attack.
std::optional<Outcomes> count_by_clashes(Graph& graph, Node root);

}  // namespace surely::exact::reduce
