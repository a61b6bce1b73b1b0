#pragma once

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

/// What is known on one path through a program: which conditions hold, and which faults have been looked for.
class Path {
 public:
  explicit Path(Graph& graph) : graph_(graph) {}

  /// Grows with each thing that is learnt.
  std::size_t length() const { return trail_.size(); }
  void forget_since(std::size_t length);

  void assume(Node condition, bool holds);
  /// The node as it is on this path, looking `depth` operations into it.
  Node simplify(Node node, int depth);

  /// Whether the node may give a fault that has not been looked for. From then on it has been.
  bool needs_check(Node node);
  void note_checked(Node node);

 private:
  enum Mark : std::uint8_t { IsTrue = 1, IsFalse = 2, IsChecked = 4 };

  bool has(Node node, Mark mark) const;
  void set(Node node, Mark mark);

  Graph& graph_;
  /// By node.
  std::vector<std::uint8_t> marks_;
  /// Each node whose marks changed, and what they were.
  std::vector<std::pair<Node, std::uint8_t>> trail_;
};

}  // namespace surely::exact::reduce
