#pragma once
/// Case analysis on a row. Code that works on a Case asks for signs and values as if the row had one of each.
/// Where it has several, the row is split and the code runs again from its start on the other parts. So it
/// must ask all its questions before it changes the row.

#include "exact/continuous/integral/integrator.hpp"
#include "exact/continuous/walk/row.hpp"

namespace surely::exact::continuous {

/// Drops what is left of something endless once that is negligible, and keeps account.
class Truncation {
 public:
  /// A count is cut at `last_value` however much is left.
  Truncation(Integrator& integrator, double cutoff, std::int64_t last_value = INT64_MAX)
      : last_value(last_value), integrator_(integrator), cutoff_(cutoff) {}

  Ball mass(std::span<const Row> rows);
  /// Whether these rows are negligible beside `whole`. If so they count as lost, and the caller drops them.
  bool cut(std::span<const Row> rows, const Ball& whole);
  /// An upper bound on all that was cut. Null if nothing was.
  const std::optional<Rational>& lost() const { return lost_; }
  /// Whether that bound is a proof.
  bool is_proven() const { return is_proven_; }
  /// The least share of its whole that anything had when it was cut.
  double least_share() const { return least_share_; }
  void lose(const Ball& mass) { lost_ = lost_.value_or(0) + mass.high(); }

  const std::int64_t last_value;

 private:
  Integrator& integrator_;
  double cutoff_;
  std::optional<Rational> lost_;
  bool is_proven_ = true;
  double least_share_ = 1;
};

class Case {
 public:
  /// Runs `work` on each part of the row. A ModelError gets out only from a part that has some probability.
  static void for_each(const Row& row, Truncation& truncation, const std::function<void(Case&)>& work);

  /// The sign almost everywhere.
  int sign(const Expression& expression);
  bool is_zero(const Expression& expression);
  Integer floor(const Expression& expression);
  /// Returns only once the value has no Counts in it.
  void settle_counts(const Value& value);
  /// Throws ModelError with this message if the expression may be negative, or with `strictly`, zero.
  void require_positive(const Expression& expression, bool strictly, const std::string& message);

  Row row;

 private:
  Case(const Row& whole, Truncation& truncation) : whole_(whole), truncation_(truncation) {}

  /// Makes two rows, in one of which the count has this value, and starts again on each.
  [[noreturn]] void split(Count count, std::int64_t value);
  /// Splits off the least value of one of these counts. Unless `is_finite`, there may be no end to that.
  [[noreturn]] void peel(const Variables& among, bool is_finite = false);
  /// Abandons the row if it is negligible.
  void try_to_cut();

  const Row& whole_;
  std::optional<Ball> whole_mass_;
  Truncation& truncation_;
  std::vector<Row> open_;
};

}  // namespace surely::exact::continuous
