#pragma once
/// Guesses the formula behind a table of exact values.

#include <vector>

#include "number/rational.hpp"

namespace surely {

/// A value at one or two coordinates.
struct Observation {
  std::vector<Rational> point;
  Rational value;
};

struct SequenceGuess {
  /// In the model language. A recurrence is an equation in a(n).
  std::string formula;
  /// How many values it matches beyond those needed to fix its coefficients.
  std::size_t confirmed = 0;
  /// How many of the first values it does not cover.
  std::size_t skipped = 0;
};

/// The simplest formula in the named coordinates that gives the values, with at least two of them to spare.
std::optional<SequenceGuess> guess_sequence(const std::vector<std::string>& names,
                                            const std::vector<Observation>& observations);

}  // namespace surely
