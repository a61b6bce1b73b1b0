#pragma once

#include "exact/reduce/count/outcomes.hpp"
#include "exact/reduce/graph/unfold.hpp"

namespace surely::exact::reduce {

/// Dice of one kind, or a hand of cards, whose order is never read.
struct Pool {
  /// Faces that no table tells apart. `weight` is their total weight, or how many cards they are.
  struct Face {
    std::uint32_t sample;
    Integer weight;
  };

  Arrangement arrangement;
  bool is_hand = false;
  /// Grouped by key, in increasing order.
  std::vector<std::vector<Face>> groups;
  /// Whether the order of first appearance is read, as the order of a Counter's keys.
  bool keeps_first_appearance = false;
};

/// The pool that all the sources of `root` make, if they do and it is sorted, counted or compared. The graph
/// was not unfolded in steps.
std::optional<Pool> find_pool(Graph& graph, Node root);

/// Whether a graph that was unfolded with the pool's arrangement reads no other source.
bool reads_only_pool(const Pool& pool, const Graph& graph, const Unfolded& unfolded);

/// Whether the keys are equally likely, and are read only to see which are the same. The graph was unfolded
/// with the pool's arrangement.
bool is_symmetric(const Pool& pool, const Graph& graph, const Unfolded& unfolded);

/// The outcomes of a graph that was unfolded with the pool's arrangement. The second is for a symmetric pool,
/// and is the only one that keeps the order of first appearance.
Outcomes count_by_faces(const Pool& pool, Graph& graph, const Unfolded& unfolded, Detail detail);
Outcomes count_by_repeats(const Pool& pool, Graph& graph, const Unfolded& unfolded, Detail detail);

}  // namespace surely::exact::reduce
