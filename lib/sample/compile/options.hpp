#pragma once
/// Variables that start as None, like the best so far. An option is a Collection of the kind None, whose one
/// member is absent where the value is None.
///
/// Only tests of a value are done on an option. Any other use guesses that it is not None.

#include "sample/compile/builder.hpp"

namespace surely::sample {

inline bool is_option(const Form& form) { return form.is(Layout::Collection) && form.kind == Kind::None; }
/// Whether the two can meet as options, and in no Coded form.
bool meet_as_options(const Builder& builder, const Form& a, const Form& b);
Form as_option(const Form& form);
/// The value itself, of an option or of any other form.
Form unwrapped(Builder& builder, const Form& form);
/// For operations of which some operand is an option.
Form option_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

}  // namespace surely::sample
