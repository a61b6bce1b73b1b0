#pragma once
/// Short collections, with a column for each member. A member that only some trials have is marked present
/// there, so filtering, removing and taking the distinct values move nothing.

#include "sample/compile/builder.hpp"

namespace surely::sample {

using Members = std::vector<Member>;

/// Past this size an operation that visits every member costs more than Values do.
inline constexpr std::size_t most_members = 400;

/// Leaves out the members that are never present.
Form collection(Kind kind, Members members);
/// Also takes apart a constant, or a Coded whose entries are all of one kind, with up to `most` members.
std::optional<Form> as_collection(const Form& form, std::size_t most = most_members);
bool is_dense(const Members& members);
Form length_of(Builder& builder, const Members& members);

/// An index or a slice's bound, with a negative one counted from the end.
std::optional<Form> index_from_start(Builder& builder, const Form& index, const Form& length);

std::optional<Form> collection_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

/// One operation whose first operand is a collection.
struct CollectionCall {
  Builder& builder;
  Builtin builtin;
  const Forms& operands;
  Hint hint;
  Kind kind;
  const Members& members;

  /// Raises the operation's error where `is_fine` does not hold.
  void require(const Form& is_fine) const;
  /// An operation that cannot fail on members, and one that gives a bool.
  Form apply(Builtin inner, const Forms& arguments) const {
    return builder.apply(inner, arguments, cannot_fail);
  }
  Form test(Builtin inner, const Forms& arguments) const;
};

/// See sequences.cpp, folds.cpp, sorting.cpp, distinct.cpp and texts.cpp.
std::optional<Form> sequence_rule(const CollectionCall& call);
std::optional<Form> fold_rule(const CollectionCall& call);
std::optional<Form> sorting_rule(const CollectionCall& call);
std::optional<Form> keyed_rule(const CollectionCall& call);
std::optional<Form> text_rule(const CollectionCall& call);

/// Which of two short sequences comes first: see sorting.cpp.
std::optional<Form> lexicographic_rule(Builder& builder, Builtin builtin, const Forms& operands);

/// Whether it goes through its first operand, and makes no set of it.
inline bool reads_every_element(Builtin builtin) {
  return builtin == Builtin::ToList || (builtin >= Builtin::Sorted && builtin <= Builtin::Variance);
}
bool is_hashable(const Form& form);
/// `len(set(xs))` in one step, for a list or a tuple.
std::optional<Form> count_distinct(Builder& builder, const Form& sequence);
bool are_numbers(const Members& members);
/// Whether these are constant ints, each above the last.
bool are_rising_constants(const Members& members);
std::optional<Members> sorted_members(Builder& builder, const Members& members, bool is_reversed);
/// For each member, whether it is present and equal to `x`.
Forms matches(const CollectionCall& call, const Form& x);

}  // namespace surely::sample
