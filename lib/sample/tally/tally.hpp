#pragma once
/// What is kept of any number of trials, in bounded memory.

#include <unordered_map>

#include "sample/machine/machine.hpp"
#include "sample/tally/moments.hpp"

namespace surely::sample {

/// What to keep, and how. Tallies that are merged have the same.
struct Gauge {
  ir::Statistic statistic = ir::Statistic::Probability;
  bool grouped = false, conditioned = false, observes = false;
  double level = 0;
  /// Whether outcomes go in narrow bins, which are narrowest around `centre` and in proportion to `spread`.
  bool binned = false;
  double centre = 0, spread = 1;
  /// Subtracted exactly from numbers too large for doubles to tell apart, for a Covariance. Else None.
  std::array<Value, 2> origin;

  explicit Gauge(const ir::Query& query);
};

/// All but `keys` is plain data, and so is each element of `masses` and `moments`.
struct Tally {
  /// Keys that come after this many are counted in the totals only.
  static constexpr std::size_t most_rows = 200'000;
  /// Counted nanoseconds to make a row, and to merge it.
  static constexpr double row_work = 150;

  struct Totals {
    std::uint64_t trials = 0;
    double work = 0;
    /// Weights are held divided by the exponential of this.
    double log_scale = -std::numeric_limits<double>::infinity();
    /// Whether the weights differ.
    bool is_weighted = false;
    Mass kept, unfinished;
  };

  Totals totals;
  /// A row for each key seen, or one row with the key None if the query has no keys. A key is an outcome, or
  /// the number of its bin, or the value of the group; or, for a grouped Quantile, a group and an outcome.
  std::vector<Value> keys;
  /// For each row: its trials. For a Probability, two: its trials, then those where the event held.
  std::vector<Mass> masses;
  /// For each row of a Mean or a Covariance.
  std::vector<Moments> moments;

  /// Adds a batch that has run to its end.
  void add(const Gauge& gauge, Machine& machine);
  /// The result depends on the order of merging, in the last bits.
  void merge(const Gauge& gauge, const Tally& other);
  Estimate estimate(const Gauge& gauge) const;
  /// Whether there are too many outcomes for any number of trials to give an estimate.
  bool overflows(const Gauge& gauge) const {
    return gauge.statistic >= ir::Statistic::Quantile && keys.size() >= most_rows;
  }

 private:
  class Batch;

  void raise_scale(double log_scale);
  std::uint32_t row_of(const Gauge& gauge, const Value& key);

  /// Where each key is, as far as this tally has been added or merged to.
  std::unordered_map<Value, std::uint32_t, ValueHash> rows_;
  /// One more than the row of each small code, or 0.
  std::vector<std::uint32_t> coded_rows_;
  std::size_t key_bytes_ = 0;
};

}  // namespace surely::sample
