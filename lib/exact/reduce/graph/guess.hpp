#pragma once
/// Guess and check. In `rolls.index(max(rolls))`, each roll is compared with a value that is known only once
/// all have been read. If that value is drawn first instead, and the runs where it proves wrong are left
/// out, each roll can be forgotten as it is read. This is conditioning on a cutset.

#include "exact/reduce/graph/graph.hpp"

namespace surely::exact::reduce {

struct Guessed {
  /// Gives `wrong` where a guess is. For each way that the other sources fall, just one guess is right.
  Node root = 0;
  Value wrong;
};

/// Nothing if `root` has no value that is worth guessing.
std::optional<Guessed> guess_late_values(Graph& graph, Node root);

}  // namespace surely::exact::reduce
