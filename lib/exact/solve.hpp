#pragma once
/// The exact solver: answers a query without drawing a random number.

#include "diagnostic/budget.hpp"
#include "exact/answer.hpp"
#include "ir/model.hpp"

namespace surely::exact {

/// Ways to shrink the work. None changes an answer, and tests switch each off to show that.
enum class Reduction : std::uint8_t {
  Order,
  Moments,
  Saturation,
  Linearity,
  Convolution,
  Decks,
  Pools,
  Symmetry,
};

struct Options {
  /// How many rows to list of a table with endless support, unless less than 1e-9 is left sooner.
  std::size_t rows = 1000;
  unsigned threads = 1;
  /// One bit for each Reduction.
  std::uint32_t switched_off = 0;
  /// Whether Solution::plan must be whole.
  bool explains = true;

  bool uses(Reduction reduction) const {
    return (switched_off >> static_cast<unsigned>(reduction) & 1U) == 0;
  }
};

struct Solution {
  struct Row {
    Value outcome;
    Answer answer;
  };

  /// The answer to a query that is not a table. For a table: None, with the reason, if there are no rows.
  Answer answer;
  /// In the order() of their outcomes.
  std::vector<Row> rows;
  /// Present when a table has more outcomes than rows: the probability of those.
  std::optional<Answer> rest;
  /// The probability (or density) of the observations and the condition, if there are any.
  std::optional<Answer> evidence;
  /// The chance that a run never ends, unless that is known to be zero.
  std::optional<Answer> never_ends;
  /// How it went about it, in a student's words: a sentence for each reduction, and the state that it kept.
  std::vector<std::string> plan;
};

/// Throws ModelError for a mistake that some run reaches, and CannotKeepSymbol. Past the budget, the answer
/// is None with the reason.
Solution solve(const ir::Query& query, const Options& options, Budget& budget);

}  // namespace surely::exact
