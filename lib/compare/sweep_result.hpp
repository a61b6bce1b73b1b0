#pragma once
/// All that is known after running a model at many values of its parameters.

#include "compare/result.hpp"

namespace surely::compare {

struct SweepResult {
  /// What the exact answers to one question suggest. A question that is a table has none.
  struct Guess {
    std::string question;
    /// In the model language: "n + 1 - 1/factorial(n)". For a recurrence, an equation in `a(n)`. Empty if
    /// nothing was found.
    std::string formula;
    /// How far it was confirmed ("also right at 4 values that were not used to find it"), or why there is
    /// none.
    std::string note;
  };
  /// The first run in which a claim is false: that claim is runs[run].claims[claim].
  struct Counterexample {
    std::size_t run = 0, claim = 0;
  };

  /// The parameters that vary. Their values are in each run's `parameters`, even if it has an error.
  std::vector<std::string> names;
  /// The last parameter varies fastest. A stop leaves out the runs that had not started.
  std::vector<RunResult> runs;
  std::vector<Guess> guesses;
  std::vector<Counterexample> counterexamples;
};

}  // namespace surely::compare
