#pragma once
/// Two engines cannot catch a model that tells the wrong story. Its author can, from a few runs.

#include "report/report.hpp"

namespace surely::report {

struct Explanation {
  struct Run {
    std::vector<std::pair<std::string, Value>> variables;
    /// The text of each question that the run reached, and what the run adds to it: nothing, if the
    /// condition after the bar does not hold.
    std::vector<std::pair<std::string, std::optional<Value>>> contributions;
    /// The `observe` that dropped the run, if one did.
    Span dropped_at;
  };

  /// From the solver alone.
  compare::RunResult result;
  std::vector<Run> runs;
  /// The variables that had one value in every attempt. The runs leave them out.
  std::vector<std::pair<std::string, Value>> constants;
  /// How many runs were made to find those.
  std::size_t attempts = 0;
  /// Why no more could be made, if that is so.
  std::string obstacle;
};

std::string of_explanation(const Explanation& explanation, const Style& style = {});

}  // namespace surely::report
