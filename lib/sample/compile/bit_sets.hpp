#pragma once
/// Sets of small ints as bit masks. Only the words that can change take a column.

#include "sample/compile/builder.hpp"

namespace surely::sample {

/// How many words a set needs to hold any value of this form, if it can.
std::optional<std::size_t> words_needed(const Form& element);
/// A set of such elements, given the column of the word that starts at each multiple of 64.
Form bit_set_from(const Form& element, const std::function<Register(std::int64_t)>& word_from);
/// A Bits form of a few words, as a Collection with a member for each bit.
std::optional<Form> spell_out_bits(Builder& builder, const Form& set);
/// The columns of a Bits form's words, from the first in use to the last, and the element that starts them.
std::pair<std::int64_t, std::vector<Register>> word_columns(Builder& builder, const Form& set);
/// `sorted(set)[index]` for a Bits form, without the list.
std::optional<Form> item_of_bits(Builder& builder, const Form& set, const Form& index, Hint hint);
std::optional<Form> bit_set_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

/// As in compile/shapes.hpp, where one of the two is a Bits form.
std::optional<Form> unify_bit_sets(const Form& a, const Form& b);
void conform_bit_set(Builder& builder, const Form& form, const Form& shape, std::vector<Register>& columns);
Form select_bit_sets(Builder& builder, const Form& condition, const Form& a, const Form& b,
                     const Form& shape);

}  // namespace surely::sample
