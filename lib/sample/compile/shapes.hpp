#pragma once
/// Where values from different places meet, after a branch or at the top of a loop, they need one shape: a
/// form with no columns yet that can hold them all.

#include "sample/compile/builder.hpp"

namespace surely::sample {

/// The narrowest shape that holds both.
Form unify(Builder& builder, const Form& a, const Form& b);
/// The Coded shape that holds both, if their values are few.
std::optional<Form> unify_coded(const Form& a, const Form& b);
bool same_shape(const Form& a, const Form& b);
/// The shape with new columns.
Form instantiate(Builder& builder, const Form& shape);
/// Appends the columns that hold the form in this shape, in the order of list_registers(). Some may be
/// constants. If the shape's bounds are the narrower, they are a guess about the builder's subject.
void conform(Builder& builder, const Form& form, const Form& shape, std::vector<Register>& columns);

/// `a` where the condition holds, else `b`. `side` is that of `a`, or 0: see Use::side.
Form select(Builder& builder, const Form& condition, const Form& a, const Form& b, std::uint32_t side = 0);
/// Several forms as integer columns of one shape, an Exact or a Coded. Codes are equal when the values are,
/// and follow their order().
struct Codes {
  Form shape;
  std::vector<Register> columns;
};
/// The lane also has room for one code more, and for the number `spare`.
std::optional<Codes> common_codes(Builder& builder, const Forms& forms, std::int64_t spare);
/// `choices[index]`, for an Exact index. It is anything where that is out of range.
Form pick(Builder& builder, const Form& index, const Forms& choices);

}  // namespace surely::sample
