#pragma once
/// A number that follows from a yes-or-no test of each card, such as the place of the first ace, as a
/// decision diagram. However it was worked out, the diagram settles it as soon as the tests so far do.

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// An equal node made of Selects that each test one card and choose among constants, if a small one exists.
std::optional<Node> as_decisions(Graph& graph, Node node);

}  // namespace surely::exact::reduce
