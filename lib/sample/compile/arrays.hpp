#pragma once
/// Collections that grow without a known bound, or that are too long to have a column for each member, as
/// slices of the machine's arenas. Their operations go lane by lane, but on plain numbers.

#include "sample/compile/builder.hpp"

namespace surely::sample {

/// The longest constant that becomes an Array.
inline constexpr std::size_t most_moved = 4096;

// Shapes: see arrays/cells.cpp.

/// The Array shape that holds both, if they are lists, sets or strings of suitable elements.
std::optional<Form> unify_arrays(Builder& builder, const Form& a, const Form& b);
/// The Array shape for what the facts describe, if that is a list of numbers.
std::optional<Form> array_from(Builder& builder, const ir::Facts& facts);
/// The column of slices for a form that went into this shape.
Register conform_array(Builder& builder, const Form& form, const Form& shape);
/// The same values as an Array, if they suit one.
std::optional<Form> as_array(Builder& builder, const Form& form);
/// An Array whose length has these bounds, as a Collection, if that is short enough.
std::optional<Form> spell_out_array(Builder& builder, const Form& array, ir::Interval length);

/// For operations whose first operand is an Array.
std::optional<Form> array_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);
/// `separator.join(words)`, for a constant and an Array.
std::optional<Form> join_array(Builder& builder, const Form& separator, const Form& words);

/// `text + word`, for an Array and a constant or a Coded.
std::optional<Form> append_word(Builder& builder, const Form& text, const Form& word);
/// Sorts, or finds the least or greatest, by comparing tuples, strings or keys: see arrays/ordering.cpp.
std::optional<Form> ordering_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

/// `str(number)`, for an int.
std::optional<Form> digits_of(Builder& builder, const Form& number);

// Sets: see arrays/sets.cpp.

/// A Bits form as an Array.
std::optional<Form> bits_as_array(Builder& builder, const Form& set);
/// Unions, intersections, differences and comparisons of sets in any forms but Boxed.
std::optional<Form> set_algebra_rule(Builder& builder, Builtin builtin, const Forms& operands);

// Arrays side by side: see arrays/parallel.cpp.

Form parallel(Kind kind, const Forms& arrays);
/// The lists that a Parallel form would hold: the keys and values of a dict or a Counter, or the fields of a
/// list of tuples. An empty list has as many as are `expected`.
std::optional<Forms> parallel_lists(const Form& form, std::size_t expected = 0);
/// The Parallel shape that holds both.
std::optional<Form> unify_parallel(Builder& builder, const Form& a, const Form& b);
std::optional<Form> as_parallel(Builder& builder, const Form& form);
/// For operations whose first operand is Parallel.
std::optional<Form> parallel_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

// Draws: see arrays/shuffles.cpp.

/// A Permutation whose size is large or varies. Checks the arguments.
std::optional<Form> draw_permutation(Builder& builder, const Forms& arguments, Hint hint);
/// A Categorical whose weights are an Array. Checks them.
std::optional<Form> draw_by_array(Builder& builder, const Form& weights, Hint hint);
/// `list(range(start, stop))`.
std::optional<Form> range_array(Builder& builder, const Form& start, const Form& stop);
/// `[items[i] for i in indices]`, where the indices are an Array.
std::optional<Form> gather_array(Builder& builder, const Form& items, const Form& indices, Hint hint);

}  // namespace surely::sample
