#pragma once
/// From the last table to the answers.

#include "exact/general/growth.hpp"
#include "exact/general/table/table.hpp"
#include "exact/solve.hpp"

namespace surely::exact::general {

/// How all the runs of a query ended.
struct Ending {
  struct Row {
    /// The query's outputs; for a moment, the power of it that the weight carries.
    SmallVector<Value, 2> outputs;
    Weight weight;
  };

  std::vector<Row> rows;
  /// For each output.
  std::vector<bool> is_moment;
  /// Of the rows' weights and of the leaks alike.
  Integer denominator = 1;
  Leaks leaks;
  /// Whether the lost weight is an estimate rather than a bound.
  bool is_estimate = false;
  /// Whether some of the lost runs might never end.
  bool may_not_end = false;
  /// Whether runs were dropped that might not have ended.
  bool may_hide_endless_runs = false;
  /// If it is set, rows whose last output is not strictly inside stand for all the outcomes beyond.
  std::optional<ir::Interval> window;
};

/// What is known of an output in the runs that were lost.
struct Reach {
  ir::Interval range;
  std::optional<Growth> growth;
};

struct Summary {
  Solution solution;
  /// Whether a wider window would add to it.
  bool wants_window = false;
  /// Whether the lost weight, rather than rounding, is what limits its digits.
  bool wants_horizon = true;
};

inline std::uint64_t work_to_summarise(std::size_t rows, const Integer& denominator) {
  return rows * (500 + denominator.bits() / 2);
}

/// `reach` has an entry for each output, and is read only if weight was lost. There must be a row.
Summary summarise(const ir::Query& query, Ending ending, const std::vector<Reach>& reach,
                  std::size_t most_rows);

}  // namespace surely::exact::general
