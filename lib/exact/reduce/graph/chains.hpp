#pragma once
/// Chains of one commutative and associative operation, such as a + b + c, taken as wholes.

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// An element of a list, which is there only if `guard` holds.
struct Element {
  Node guard;
  Node item;
};
using Elements = std::vector<Element>;

/// Whether equal values that fit, and equal elements of them, are the same. True and 1 are not.
bool has_one_spelling(const ir::Facts& facts);
inline bool has_one_spelling(const Graph& graph, Node node) { return has_one_spelling(graph.facts(node)); }

/// Whether every value that fits can be a key, or be in a set.
bool is_hashable(const ir::Facts& facts);

/// Whether the node's operands may be taken in any order, and those of operands that do the same.
bool is_chain(const Graph& graph, Node node);
/// Those of the chain that ends here, from left to right.
Nodes chain_terms(const Graph& graph, Node top);

Node make_chain(Graph& graph, Builtin link, const Nodes& terms);
/// Sorts the items one at a time, which forgets their order early.
Node sort_in_steps(Graph& graph, const Elements& elements, Node reverse);

/// By node up to `root`: whether it is the root, or something reads it other than a chain that it is a link
/// of.
std::vector<bool> find_standing_alone(const Graph& graph, Node root);

/// What the node is worked out from, by steps that each read only one thing and constants.
Node origin_of(const Graph& graph, Node node);
/// The value of `node`, which is worked out from constants and from `top`.
Value value_given(Graph& graph, Node node, Node top, const Value& value);

/// Whether it reads a Counter at a constant that can be a key.
bool is_count(const Graph& graph, Node node);

/// The table that all these nodes look up, if there are two or more.
std::optional<std::uint32_t> shared_table(const Graph& graph, const Nodes& nodes);

}  // namespace surely::exact::reduce
