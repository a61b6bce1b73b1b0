#pragma once
/// Runs a model at many values of one or two parameters, and guesses the formulas of its answers.

#include "compare/sweep_result.hpp"
#include "driver/run.hpp"

namespace surely::driver {

struct Axis {
  std::string name;
  /// The source text of each value.
  std::vector<std::string> values;
};

/// Reads "n=1..9", "p=0.1..0.9:0.1" or "n=1,2,5". Throws ModelError.
Axis parse_axis(std::string_view text);

/// Throws ModelError unless there are one or two axes, for different parameters, with at most 10,000 points
/// in all. A mistake in the model comes back in the runs; one that no value could cure ends the sweep.
compare::SweepResult sweep(const Source& source, const Options& options, std::span<const Axis> axes);

}  // namespace surely::driver
