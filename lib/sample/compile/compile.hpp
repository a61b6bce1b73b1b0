#pragma once
/// Compiles a query to a plan, choosing the narrowest columns for each variable.
///
/// Where no bound is known the plan guesses, and checks the guess as it runs: that a counter stays below
/// 2^29, that every trial ends, or that doubles decide each comparison of irrational numbers. A wrong guess
/// throws Surprise.

#include <map>

#include "ir/model.hpp"
#include "sample/machine/plan.hpp"

namespace surely::sample {

/// The guesses that have proved wrong so far.
class Caution {
 public:
  void learn(Surprise surprise) { ++levels_[surprise.subject]; }
  int level(std::uint32_t subject) const {
    const auto found = levels_.find(subject);
    return found == levels_.end() ? 0 : found->second;
  }

 private:
  std::map<std::uint32_t, int> levels_;
};

/// Ways into a run, for methods other than plain simulation.
struct Controls {
  struct Pause {
    /// How many instructions of the program's body come before it.
    std::size_t position = 0;
    /// Numbers or bools, defined by then, to be read with Machine::watched.
    ir::Ids watched;
  };

  /// In order of position. There is always one more, at the end.
  std::vector<Pause> pauses;
  /// Results of Draws, outside loops and not Permutations, that take their values from Machine::give and add
  /// nothing to the weight. Discrete ones must be whole, possible for the draw, and below 2^50.
  ir::Ids given;
};

/// May throw Surprise.
Plan compile(const ir::Query& query, const Caution& caution, const Controls& controls = {});

}  // namespace surely::sample
