#pragma once
/// Lists and strings that grow without a known bound, as slices of the machine's arenas. Their operations go
/// lane by lane, but on plain numbers.

#include "sample/compile/builder.hpp"

namespace surely::sample {

/// The Array shape that holds both, if they are lists or strings of suitable elements.
std::optional<Form> unify_arrays(Builder& builder, const Form& a, const Form& b);
/// The Array shape for what the facts describe, if that is a list of numbers.
std::optional<Form> array_from(Builder& builder, const ir::Facts& facts);
/// The column of slices for a form that went into this shape.
Register conform_array(Builder& builder, const Form& form, const Form& shape);

/// For operations whose first operand is an Array.
std::optional<Form> array_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

}  // namespace surely::sample
