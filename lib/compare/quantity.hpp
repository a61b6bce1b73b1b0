#pragma once
/// A number or a table of numbers, as each engine sees it.

#include <map>
#include <set>

#include "compare/result.hpp"
#include "ir/interval.hpp"

namespace surely::compare {

/// An estimate's error, as a combination of independent errors of size 1.
struct Noise {
  /// A query and a row of it.
  using Source = std::pair<std::size_t, std::size_t>;

  std::map<Source, double> parts;
  /// By query. The shares in one distribution sum to 1, which takes the square of this off the variance.
  std::map<std::size_t, double> overlaps;

  void add(const Noise& other, double factor);
  double size() const;
};

struct Sampled {
  sample::Figure figure;
  Noise noise;
  /// All that the sample cannot rule out, allowing for the values that it could have missed.
  ir::Interval possible;
  /// What other than rare values could explain a gap, or empty.
  std::string excuse;
};

struct Cell {
  exact::Answer exact;
  std::optional<Sampled> sampled;
};

struct Quantity {
  struct Row {
    Value outcome;
    Cell cell;
  };

  /// For a table, only the reason why it has no exact rows.
  Cell cell;
  bool is_table = false, is_distribution = false, is_binned = false;
  /// Whether the solver vouches that the rows, with the rest, are all that there are.
  bool is_complete = false;
  /// In the order() of their outcomes.
  std::vector<Row> rows;
  std::optional<Cell> rest;
  /// For a distribution: an outcome that has no row.
  Cell unlisted;
  /// What it was computed from. A constant has none.
  std::set<std::size_t> queries;

  const Cell* find(const Value& outcome) const;
};

/// A constant, which the sample knows as well as the solver.
Cell constant_cell(const Value& value);
/// A constant dict as a table; anything else as it is.
Quantity as_table(const Quantity& quantity);

/// The answer, or no answer if it is a formula whose value cannot be computed.
exact::Answer if_computable(exact::Answer answer);

bool has_symbols(const Value& value);
Value at_check_values(const Value& value);

/// Whether the solver gave one number, exactly or in digits.
bool is_number(const exact::Answer& answer);
/// Where the solver puts a number, rounded outward: everywhere, if it does not know.
ir::Interval interval_of(const exact::Answer& answer);
/// "[0.5, 1)", or "below 0" for the first bin.
std::string bin_label(const Value& bin);
/// A number or its bounds in a few digits, for messages.
std::string describe(const exact::Answer& answer, int digits = 6);

}  // namespace surely::compare
