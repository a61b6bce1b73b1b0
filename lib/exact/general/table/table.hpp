#pragma once

#include "exact/general/table/keys.hpp"
#include "exact/general/table/weight.hpp"
#include "ir/program.hpp"

namespace surely::exact::general {

using ir::Ids;
/// Places of columns in a row.
using Places = SmallVector<std::uint32_t, 8>;

inline bool contains(const Ids& ids, ir::Id id) { return std::find(ids.begin(), ids.end(), id) != ids.end(); }

/// Copies the words at `places` to the start of `target`.
inline void gather(const Word* row, const Places& places, Word* target) {
  for (const std::uint32_t place : places) *target++ = row[place];
}

/// Distinct states, each with a weight. A row's true weight is its own over the table's denominator, so that
/// merging rows takes no gcd.
struct Table {
  Ids columns;
  Keys keys;
  std::vector<Weight> weights;
  Integer denominator = 1;
  /// Whether round() has been called. The denominator then stays 1.
  bool is_rounded = false;

  explicit Table(Ids names = {}) : columns(std::move(names)), keys(columns.size()) {}
  /// One row, of weight 1.
  static Table certain(Ids names, const Word* key);

  std::size_t size() const { return weights.size(); }
  bool empty() const { return weights.empty(); }
  std::uint32_t place_of(ir::Id column) const;
  Places places_of(const Ids& names) const;

  /// The weight of a state, which starts at zero.
  Weight& operator[](const Word* key) {
    const std::size_t row = keys.add(key);
    return row < weights.size() ? weights[row] : weights.emplace_back();
  }
  /// Adds a state that is known to be new.
  void add_new(const Word* key, Weight weight) {
    keys.add_new(key);
    weights.push_back(std::move(weight));
  }
  void reserve(std::size_t rows) {
    keys.reserve(rows);
    weights.reserve(rows);
  }
  /// What to multiply a weight over `divisor` by before adding it here. Enlarges the denominator if need be.
  Weight factor_for(const Integer& divisor);
  /// Adds the rows of a table that has at least these columns, in any order.
  void add(const Table& other);
  /// Divides every true weight by `divisor`.
  void divide(const Integer& divisor);
  /// Makes fractions whole, by enlarging the denominator.
  void clear_fractions();
  /// Cancels what the denominator has in common with all the weights.
  void cancel();
  /// Turns the weights into enclosures.
  void round();
  void clear();
};

/// The weight that left the table on the way.
struct Leaks {
  /// What last ended some runs for good.
  struct Cause {
    Span span;
    bool is_loop = false;
  };

  /// Of the runs that never end.
  Weight never;
  /// Of the runs that were not followed, in an endless state space.
  Weight lost;
  std::optional<Cause> cause;
  /// Whether an observation dropped any run.
  bool drops = false;
  /// Whether a call gave less than its whole answer, so that the outcome holds only for now.
  bool is_provisional = false;

  bool has_weight() const { return !never.is_zero() || !lost.is_zero(); }
  bool any() const { return cause || is_provisional || has_weight(); }
  /// Adds the leaks of other runs through the same code, which have the weight `share`.
  void add(const Leaks& other, const Weight& share = 1);
  /// Adds the leaks of the code that follows.
  void add_later(const Leaks& other, const Weight& share = 1);
};

}  // namespace surely::exact::general
