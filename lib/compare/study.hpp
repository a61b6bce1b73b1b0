#pragma once
/// What the engines found for a model, and the verdicts that follow from it.

#include <set>

#include "compare/result.hpp"
#include "exact/solve.hpp"

namespace surely::compare {

/// What both engines found for one query.
struct Findings {
  /// At the check values. Its answer is None, with the reason, if the solver did not run.
  exact::Solution solution;
  /// In the symbols, if the solver could keep them.
  std::optional<exact::Solution> symbolic;
  /// What `symbolic` takes to be positive.
  std::vector<Formula> region;
  sample::Estimate estimate;
  /// The query whose trials these are: an earlier one, if that is the same query.
  std::size_t sampled_as = 0;
  /// Whether each outcome of its table is a bin: a tuple of the lower and the upper end.
  bool is_binned = false;
  /// Whether the estimate has been seen to move with the last digits of the sampler's doubles.
  bool hangs_on_rounding = false;
  double exact_seconds = 0, sample_seconds = 0;
};

struct Study {
  /// With symbols at their check values.
  ir::Model model;
  /// The same questions, claims and queries with the symbols kept, if there are any and lowering could.
  std::optional<ir::Model> symbolic;
  /// What lowering took to be positive.
  std::vector<Formula> region;
  /// One for each query.
  std::vector<Findings> findings;
  /// The distance that is called a disagreement.
  double sigmas = 6;
  /// Solves one more query, for a closer look at a gap or a wrong answer. May be empty.
  std::function<exact::Answer(const ir::Query&)> ask_solver;
};

struct Conclusions {
  std::vector<QuestionResult> questions;
  std::vector<ClaimResult> claims;
  /// The equalities that were not refuted, but depend on symbols and were tested only at the check values.
  std::vector<std::size_t> tested_at_one_point;
  /// For each question, the queries that it reads.
  std::vector<std::vector<std::size_t>> queries;
  /// The queries whose samples rule out an exact answer or a claim.
  std::set<std::size_t> witnesses;
};

/// Throws ModelError for a mistake in the arithmetic on answers.
Conclusions conclude(const Study& study);

/// The solution with each symbol replaced by its check value. Throws ModelError if it is not defined there.
exact::Solution at_check_values(exact::Solution solution);

/// "p = 1/3, n = 5", for the symbols among the parameters.
std::string describe_symbols(std::span<const ir::Parameter> parameters);

}  // namespace surely::compare
