#pragma once
/// Sets of small ints as bit masks. Only the words that can change take a column.

#include "sample/compile/builder.hpp"

namespace surely::sample {

/// How many words a set needs to hold any value of this form, if it can.
std::optional<std::size_t> words_needed(const Form& element);
std::optional<Form> bit_set_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

/// As in compile/shapes.hpp, where one of the two is a Bits form.
std::optional<Form> unify_bit_sets(const Form& a, const Form& b);
void conform_bit_set(Builder& builder, const Form& form, const Form& shape, std::vector<Register>& columns);
Form select_bit_sets(Builder& builder, const Form& condition, const Form& a, const Form& b,
                     const Form& shape);

}  // namespace surely::sample
