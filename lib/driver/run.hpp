#pragma once
/// Runs a model through every stage, with the two engines side by side.

#include "compare/result.hpp"

namespace surely::driver {

struct Source {
  std::string name;
  std::string text;
  /// Given with `-e`: a last line that is an expression is asked.
  bool is_inline = false;
};

struct Options {
  /// The names and the source text of values for params and symbols.
  std::vector<std::pair<std::string, std::string>> settings;
  /// More claims. A value alone is compared with the first question.
  std::vector<std::string> claims;
  bool use_solver = true;
  bool use_sampler = true;
  bool require_exact = false;
  /// Whether the solver is to say how it went about each question.
  bool explains = false;
  double sigmas = 6;
  double effort = 1;
  std::uint64_t memory = Budget::default_memory;
  /// How many rows to list of a table with endless support.
  std::size_t rows = 1000;
  /// Its threads, stop flag and progress serve the whole run.
  sample::Options sampling;
};

/// A mistake in the model or the options comes back as RunResult::error.
compare::RunResult run(const Source& source, const Options& options);

}  // namespace surely::driver
