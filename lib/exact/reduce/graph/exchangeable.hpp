#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// Whether `root` stays the same when these sources trade places, up to which fault comes first and to the
/// order of a Counter's keys. False when unsure. The `partners`, if any, trade places in step with them.
bool is_exchangeable(Graph& graph, Node root, const std::vector<std::uint32_t>& sources,
                     const std::vector<std::uint32_t>& partners = {});

/// Whether `root` makes a Counter, and so may read what the test above leaves aside.
bool reads_counter_order(const Graph& graph, Node root);

}  // namespace surely::exact::reduce
