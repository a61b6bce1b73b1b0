#pragma once
/// The shared passes, in the order that makes a freshly lowered model ready for the engines.

#include <functional>

#include "ir/model.hpp"

namespace surely::ir {

/// Lowering's output. Each query's program is still empty; its code is in `story` and `askings`.
struct Draft {
  /// Where a query stands and what it adds. All ids are those of `story`.
  struct Asking {
    /// How many instructions of the story's body come before it.
    std::size_t position = 0;
    /// The condition and the outputs, which it yields.
    Block block;
  };

  Model model;
  Program story;
  /// One for each query.
  std::vector<Asking> askings;
};

/// Cuts each query's program out of the story, turns each observation of a continuous draw at a point into a
/// Weigh, optimises, and leaves to Model::audit whatever might fail and is in no query.
/// Throws ModelError for any other condition of probability zero on continuous values.
/// `account` is shown each query's program once it is ready, and may throw.
Model prepare(Draft draft, const std::function<void(const Program&)>& account);

/// The passes that keep a program's meaning, effects included. An engine may call it after its own rewrites.
/// It may number the variables afresh.
void optimise(Program& program);

}  // namespace surely::ir
