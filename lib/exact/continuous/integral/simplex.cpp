/// The general simplex method of Dutertre and de Moura, in exact numbers and with Bland's rule. A strict
/// bound is a closed one moved inward by an infinitesimal.

#include "exact/continuous/integral/simplex.hpp"

namespace surely::exact::continuous {
namespace {

/// real + steps * (an infinitesimal).
struct Nudged {
  Formula real;
  Formula steps;

  void add(const Nudged& other, const Formula& times) {
    real += other.real * times;
    steps += other.steps * times;
  }
  bool is_below(const Nudged& other) const {
    return (real == other.real ? steps - other.steps : real - other.real).sign() < 0;
  }
};

class Tableau {
 public:
  explicit Tableau(const std::vector<Constraint>& constraints) {
    Variables all;
    for (const Constraint& constraint : constraints) all |= constraint.form.variables();
    std::unordered_map<std::size_t, std::size_t> column_of;
    for (const std::size_t variable : members(all)) {
      free_.push_back(column_of[variable] = unknowns_.size());
      unknowns_.emplace_back();
    }
    for (const Constraint& constraint : constraints) {
      if (const auto variable = constraint.variable())
        unknowns_[column_of[*variable]] = bounded_by(constraint);
    }
    for (const Constraint& constraint : constraints) {
      if (constraint.variable()) continue;
      Unknown slack = bounded_by(constraint);
      slack.value = {};
      std::vector<Formula>& row = rows_.emplace_back(free_.size());
      for (const Term& term : constraint.form.terms()) {
        const std::size_t column = column_of[term.factors[0].atom->number];
        slack.value.add(unknowns_[column].value, row[column] = term.coefficient);
      }
      basic_.push_back(unknowns_.size());
      unknowns_.push_back(std::move(slack));
    }
  }

  bool solve() {
    for (;;) {
      Workspace::budget().spend(500 + 60 * rows_.size() * free_.size());
      const auto row = first_of(basic_, [&](std::size_t i) { return unknowns_[basic_[i]].must_move() != 0; });
      if (!row) return true;
      const Unknown& stray = unknowns_[basic_[*row]];
      const int direction = stray.must_move();
      const auto column = first_of(free_, [&](std::size_t j) {
        return !rows_[*row][j].is_zero() && unknowns_[free_[j]].can_move(direction * rows_[*row][j].sign());
      });
      if (!column) return false;
      pivot(*row, *column, direction > 0 ? *stray.low : *stray.high);
    }
  }

 private:
  struct Unknown {
    std::optional<Nudged> low, high;
    Nudged value;

    int must_move() const { return low && value.is_below(*low) ? 1 : high && high->is_below(value) ? -1 : 0; }
    bool can_move(int direction) const {
      return direction > 0 ? !high || value.is_below(*high) : !low || low->is_below(value);
    }
  };

  static Unknown bounded_by(const Constraint& constraint) {
    Unknown unknown;
    if (constraint.high) unknown.value = unknown.high.emplace(Nudged{*constraint.high, -1});
    if (constraint.low) unknown.value = unknown.low.emplace(Nudged{*constraint.low, 1});
    return unknown;
  }

  /// The place, among those that pass the test, that holds the least unknown.
  template <class Test>
  static std::optional<std::size_t> first_of(const std::vector<std::size_t>& places, const Test& test) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if ((!best || places[i] < places[*best]) && test(i)) best = i;
    }
    return best;
  }

  /// Moves the row's unknown to `target` by means of the column's, and swaps their roles.
  void pivot(std::size_t row, std::size_t column, Nudged target) {
    const Formula inverse = 1 / rows_[row][column];
    target.add(unknowns_[basic_[row]].value, -1);
    unknowns_[free_[column]].value.add(target, inverse);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (!rows_[i][column].is_zero()) unknowns_[basic_[i]].value.add(target, rows_[i][column] * inverse);
    }
    for (Formula& entry : rows_[row]) {
      if (!entry.is_zero()) entry *= -inverse;
    }
    rows_[row][column] = inverse;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (i == row || rows_[i][column].is_zero()) continue;
      const Formula times = std::exchange(rows_[i][column], 0);
      for (std::size_t j = 0; j < free_.size(); ++j) {
        if (!rows_[row][j].is_zero()) rows_[i][j] += times * rows_[row][j];
      }
    }
    std::swap(basic_[row], free_[column]);
  }

  std::vector<Unknown> unknowns_;
  /// unknowns_[basic_[i]] is the sum over j of rows_[i][j] * unknowns_[free_[j]].
  std::vector<std::size_t> basic_, free_;
  std::vector<std::vector<Formula>> rows_;
};

}  // namespace

bool is_feasible(const std::vector<Constraint>& constraints) { return Tableau(constraints).solve(); }

}  // namespace surely::exact::continuous
