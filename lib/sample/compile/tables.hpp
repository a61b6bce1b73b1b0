#pragma once
/// Functions of values from a small set, computed once for each case by the same code that the solver uses.
/// A function of one column is just a new table for that column, and costs nothing until it is needed.

#include "sample/compile/builder.hpp"

namespace surely::sample {

inline constexpr std::size_t largest_table = 4096;

/// Every way that some forms can turn out together.
class Cases {
 public:
  /// Absent if there are more than `limit`, or more than the builder has time for.
  static std::optional<Cases> of(Builder& builder, Forms forms, std::size_t limit = largest_table);

  std::size_t size() const { return size_; }
  /// How many columns they depend on.
  std::size_t columns() const { return axes_.size(); }
  /// The values of the forms in one case. Some cases may never occur.
  std::vector<Value> values(std::size_t which) const;
  /// An Exact that is its `low` plus the number of each trial's case.
  Form index(Builder& builder) const;

 private:
  bool add_axes(const Form& form);

  Forms forms_, axes_;
  std::size_t size_ = 1;
  /// Whether a member may be absent. Its column is then meaningless, and must not upset the others' digits.
  bool has_gaps_ = false;
};

/// `compute` of the operands. Where it throws, so does a trial that gets there, unless the hint rules it out.
std::optional<Form> tabulate(Builder& builder, const Cases& cases, const Forms& operands,
                             const std::function<Value(std::span<Value>)>& compute, Hint hint);

/// The integers in the column of an Exact or a Coded.
Form index_column(const Form& form);
/// The form that stands for `entries[i - index.low]` where the integer column of `index` holds `i`.
Form coded(const Form& index, std::vector<Value> entries);
/// The column of those entries. For F64 they are the bits of doubles.
Register look_up(Builder& builder, const Form& index, const std::vector<std::int64_t>& entries, Lane lane);
/// The values that a constant, a Coded or a small Exact may have, with repeats. Empty for other forms.
std::vector<Value> possible_values(const Form& form, std::size_t limit = largest_table);
/// The place of each trial's value among `entries`, which has them all, counting from `first`.
Form codes_among(const Form& form, std::span<const Value> entries, std::int64_t first = 0);
/// A Coded form with many repeats, such as the rank of a card, with a column of its own. Any other as it is.
Form without_repeats(Builder& builder, const Form& form);
/// Drops repeats, and keeps the order.
std::vector<Value> distinct(const std::vector<Value>& values);

}  // namespace surely::sample
