#pragma once

#include "exact/continuous/algebra/rewrite.hpp"
#include "exact/continuous/numeric/interval.hpp"

namespace surely::exact::continuous {

/// low < form < high. The form has no offset, and its first coefficient is 1.
struct Constraint {
  Expression form;
  std::optional<Formula> low;
  std::optional<Formula> high;

  /// The variable, if the form is just that.
  std::optional<std::size_t> variable() const;
  /// The one or two expressions that it makes positive.
  std::vector<Expression> sides() const;
  bool operator==(const Constraint&) const = default;
};

/// An open set of points. Its affine constraints always leave something; with the others it may be empty.
class Domain {
 public:
  /// In a fixed order, with one for each form.
  const std::vector<Constraint>& constraints() const { return constraints_; }
  /// The expressions that it makes positive.
  std::vector<Expression> sides() const;
  Variables variables() const;
  bool is_affine() const;

  /// Cuts away where the expression is not positive. Something must be left: see may_be_positive().
  void require_positive(const Expression& expression);
  /// False only if it is positive nowhere. Exact when everything is affine.
  bool may_be_positive(const Expression& expression) const;
  /// The sign that it is plain to see the expression has almost everywhere.
  std::optional<int> sign_throughout(const Expression& expression) const;

  /// Takes out and returns the constraints that have any of the variables.
  Domain extract(const Variables& variables);
  /// Drops the affine constraints that follow from the rest.
  void drop_redundant();
  /// The substitution must be one to one on the variables here.
  void substitute(Substitution& substitution);

  /// For each of the variables, an interval that holds it, at the symbols' check values.
  std::vector<Interval> box(const std::vector<std::size_t>& variables) const;
  Interval range(const Expression& expression) const;
  bool has_symbols() const;

  std::size_t hash() const;
  bool operator==(const Domain& other) const {
    return keys_ == other.keys_ && constraints_ == other.constraints_;
  }

 private:
  void insert(const Constraint& constraint);
  bool admits(const Constraint& constraint) const;

  std::vector<Constraint> constraints_;
  /// The number of each form.
  std::vector<std::size_t> keys_;
};

}  // namespace surely::exact::continuous
