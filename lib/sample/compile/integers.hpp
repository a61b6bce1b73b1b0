#pragma once
/// Bools, integers and fractions of a known denominator, in the narrowest lanes that their bounds allow.

#include "sample/compile/builder.hpp"

namespace surely::sample {

using Wide = __int128_t;
/// No Exact form goes beyond these.
inline constexpr std::int64_t largest_exact = std::int64_t{1} << 62,
                              largest_denominator = std::int64_t{1} << 50;

inline Form whole(std::int64_t value) { return Value::integer(value); }
Lane lane_for(std::int64_t low, std::int64_t high);
/// A form with no column yet.
Form integer_shape(std::int64_t low, std::int64_t high, Kind kind = Kind::Int);
Form bool_form(Register column);

/// The bounds and the denominator that the form would have as an Exact. The kind is Bool if every value is a
/// bool, and None if only some are.
std::optional<Form> exact_shape(const Form& form);
/// Whether all its values are ints, within the bounds of an Exact.
bool is_whole_number(const Form& form);
/// The form as an Exact, in which `low == high` stands for a constant.
std::optional<Form> as_exact(Builder& builder, const Form& form);
/// The numerators of a form for which exact_shape() holds, in this lane. It may be a constant's register.
Register column_of(Builder& builder, const Form& form, Lane lane);
/// The same numbers over a multiple of the denominator.
std::optional<Form> over(Builder& builder, Form exact, std::int64_t denominator);
/// Tightens the bounds of an Exact. One with a single value becomes a constant.
Form narrowed(Form form, const ir::Facts* facts);
Form narrowed(Form form, std::int64_t low, std::int64_t high);

/// A bool in any form, as a constant or an Exact.
Form as_condition(Builder& builder, const Form& form);
Form both(Builder& builder, const Form& a, const Form& b);
Form either(Builder& builder, const Form& a, const Form& b);
Form negation(Builder& builder, const Form& a);
/// Whether the numerator of an Exact lies outside these bounds.
Form is_outside(Builder& builder, const Form& exact, std::int64_t low, std::int64_t high);

std::optional<Form> exact_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

}  // namespace surely::sample
