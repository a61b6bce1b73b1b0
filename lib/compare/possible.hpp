#pragma once
/// What a sample cannot rule out. An error bar describes only the values that were seen; this also allows for
/// the ones that were missed and for the trials that were cut off.

#include "compare/quantity.hpp"
#include "compare/study.hpp"

namespace surely::compare {

/// Whether its result on doubles may differ from that on reals.
bool is_rounding(Builtin builtin);

/// What is known about one query's trials, apart from their results.
class Allowance {
 public:
  Allowance(const Study& study, std::size_t query, std::size_t rows);

  /// For the query's figure or that of one of its rows.
  ir::Interval possible(const sample::Figure& figure) const;
  /// The same for a mean that lies too far from its exact value, narrowed by the solver's variance.
  ir::Interval possible_given_variance(const sample::Figure& figure) const;
  /// What other than rare values could explain a gap, or empty.
  std::string excuse() const;
  double sigmas() const { return sigmas_; }

 private:
  ir::Interval possible_quantile(const sample::Figure& figure) const;
  double unseen_share(const sample::Figure& figure) const;

  const Study& study_;
  const ir::Query& query_;
  const sample::Estimate& estimate_;
  double sigmas_;
  /// Of what is averaged.
  ir::Interval range_;
  /// The share of the evidence that may lie with heavily weighted runs that no trial met.
  double unseen_weight_ = 0;
  /// Why the trials may have settled far from the truth with no sign of it, or empty.
  std::string unseen_bias_;
};

}  // namespace surely::compare
