#pragma once
/// The statistics of a table whose values are a query's outputs.

#include "exact/answer.hpp"
#include "exact/continuous/walk/case.hpp"

namespace surely::exact::continuous {

/// Exact if it can be, else digits. Throws CannotKeepSymbol if it has symbols and is not exact.
Answer answer_of(const Expression& constant);

/// Some rows, taken as a distribution.
class Population {
 public:
  /// `total` is the rows' mass.
  Population(std::vector<Row> rows, Expression total, Integrator& integrator, Truncation& truncation)
      : rows_(std::move(rows)), total_(std::move(total)), integrator_(integrator), truncation_(truncation) {}

  /// Of the first value, or of the first two.
  Answer mean();
  Answer covariance();
  Answer quantile(const Rational& level);

 private:
  /// A mean whose positive part, negative part or both may be infinite.
  struct Moment {
    Expression value;
    bool is_infinite[2] = {false, false};

    bool is_finite() const { return !is_infinite[0] && !is_infinite[1]; }
    Answer answer() const;
  };

  Moment moment(const std::function<Expression(const Row&)>& quantity);

  std::vector<Row> rows_;
  Expression total_;
  Integrator& integrator_;
  Truncation& truncation_;
};

/// A row's value as a number. Throws ModelError if it is none, and GaveUp if it is infinite.
Expression number_at(const Row& row, std::size_t place);

}  // namespace surely::exact::continuous
