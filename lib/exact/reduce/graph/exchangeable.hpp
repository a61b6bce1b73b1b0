#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// Whether `root` stays the same when these sources trade places, up to which fault comes first and to the
/// order of a Counter's keys. False when unsure.
bool is_exchangeable(Graph& graph, Node root, const std::vector<std::uint32_t>& sources);

}  // namespace surely::exact::reduce
