#pragma once
/// The ways in which a graph may read many dice or cards at once, with no regard to which is which.

#include <set>

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// `left OP right`, or its negation, for each pair of one Lookup from each side.
struct AllPairs {
  Builtin builtin = Builtin::Less;
  bool is_negated = false;
  Nodes left, right;
};

/// The terms of a chain.
struct ChainTerms {
  /// By table. In a sum each starts from 0, and the difference is among the others.
  std::map<std::uint32_t, Nodes> lookups;
  std::vector<AllPairs> pairs;
  Nodes others;
};
ChainTerms take_apart(Graph& graph, Node top);

/// The element that comes at `place` when some Lookups are put in increasing order.
struct OrderStatistic {
  Nodes members;
  std::size_t place = 0;
};
/// Of an element of a sorted list of Lookups, or of one Lookup alone.
std::optional<OrderStatistic> as_order_statistic(const Graph& graph, Node node);

/// The Lookups that a Counter is read of, at a constant key.
std::optional<Nodes> counted_members(const Graph& graph, Node node);

/// A graph's sources, cut into the blocks that every reading takes whole or not at all.
struct Blocks {
  std::vector<std::vector<std::uint32_t>> sources;
  /// By source.
  std::map<std::uint32_t, std::size_t> block_of;
  /// By block: the tables that are read of it, and the first by which it is put in order, if any is.
  std::vector<std::set<std::uint32_t>> tables;
  std::vector<std::optional<std::uint32_t>> keys;
  /// Whether the highest faces settle more than the lowest.
  bool reads_top = false;
  /// Whether it is one block, of which many counts are read and no order.
  bool is_tally = false;
};
/// Nothing unless they are few, and going through their faces is likely to beat going through the sources.
std::optional<Blocks> find_blocks(Graph& graph, Node root);

}  // namespace surely::exact::reduce
