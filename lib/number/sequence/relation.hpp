#pragma once
/// Linear relations among lists of fractions.

#include <vector>

#include "number/rational.hpp"

namespace surely::sequence {

/// One value for each observation.
class Column {
 public:
  explicit Column(std::vector<Rational> values);

  const std::vector<Rational>& values() const { return values_; }
  /// The values modulo a prime, which show quickly that there is no relation.
  const std::vector<std::uint64_t>& residues() const { return residues_; }

 private:
  std::vector<Rational> values_;
  std::vector<std::uint64_t> residues_;
};

/// The coefficients under which the columns sum to zero in every row from `first_row` on, if there is just
/// one such list, up to scale.
std::optional<std::vector<Integer>> only_relation(const std::vector<const Column*>& columns,
                                                  std::size_t first_row);

/// The roots that are fractions of the polynomial with these coefficients, the constant first.
std::vector<Rational> rational_roots(const std::vector<Integer>& coefficients);

}  // namespace surely::sequence
