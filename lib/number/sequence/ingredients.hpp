#pragma once
/// The sequences that a guess may be made of, each times a ratio of polynomials.

#include "number/formula.hpp"
#include "number/sequence.hpp"

namespace surely::sequence {

struct Ingredient {
  /// In symbols that are named by their own text, such as `factorial(n)`.
  Formula formula;
  /// One for each observation.
  std::vector<Rational> values;
  /// For an earlier value of the sequence itself: how far back it is.
  std::size_t lag = 0;
};

/// Powers, factorials, binomial coefficients and harmonic sums of the coordinates that are counts.
std::vector<Ingredient> special_sequences(const std::vector<std::string>& names,
                                          const std::vector<Observation>& observations);

/// a(n - 1), a(n - 2)..., if the observations are at consecutive counts. Each starts with `lag` zeros.
std::vector<Ingredient> earlier_values(const std::vector<std::string>& names,
                                       const std::vector<Observation>& observations);

/// The powers that solve the shortest recurrence with constant coefficients that the values obey.
std::vector<Ingredient> characteristic_powers(const std::vector<std::string>& names,
                                              const std::vector<Observation>& observations);

}  // namespace surely::sequence
