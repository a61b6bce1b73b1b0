#pragma once
/// Symbolic execution: runs a part of a program on unknown cards and dice, and gives the graph of its
/// outputs.

#include "exact/reduce/graph/algebra.hpp"
#include "exact/reduce/graph/dice.hpp"
#include "exact/reduce/part.hpp"

namespace surely::exact::reduce {

struct Unfolding {
  /// See Algebra.
  bool in_steps = false;
  /// How many rounds to unroll of a loop whose length is random. A longer run is a Fault, TooLong.
  std::size_t rounds = 0;
  /// The sources are numbered alike in each unfolding of a part that draws in no loop.
  const Arrangement* arrangement = nullptr;
  /// What stands for each variable that the part reads from outside.
  std::vector<std::pair<ir::Id, Node>> given;
};

struct Unfolded {
  /// The tuple of the outputs, or the first fault that a run meets.
  Node root = 0;
  /// The result of Algebra::arrange.
  std::uint32_t first_flag = 0;
  bool relied_on_order = false;
};

/// Each instruction passes can_unfold. Throws GaveUp if it grows too large or shuffles twice.
Unfolded unfold(const ir::Program& program, const Part& part, const Unfolding& unfolding, Graph& graph);

}  // namespace surely::exact::reduce
