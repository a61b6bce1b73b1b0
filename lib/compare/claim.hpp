#pragma once
/// Decides claims at the check values: by the solver's answer where that settles them, else by the sample.

#include "compare/quantity.hpp"

namespace surely::compare {

struct Ruling {
  Verdict verdict = Verdict::Undecided;
  std::string detail;
  std::optional<double> sigmas;
  /// Whether the verdict rests on the sample ruling something out.
  bool is_ruled_out = false;
};

/// Throws ModelError for sides that cannot be compared.
Ruling decide(const ir::Claim& claim, const Quantity& left, const Quantity& right, double sigmas);

/// Two numbers that a claim relates: for tables, those of one row.
struct Sides {
  std::optional<Value> outcome;
  Cell left, right;
};
/// An outcome that a table of claimed probabilities leaves out is claimed to be impossible.
std::vector<Sides> pair_up(const Quantity& left, const Quantity& right);

}  // namespace surely::compare
