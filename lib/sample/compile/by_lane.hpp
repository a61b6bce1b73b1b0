#pragma once
/// What has no kernel goes through Values, one trial at a time.

#include "sample/compile/builder.hpp"

namespace surely::sample {

using LaneFunction = std::function<Value(Machine&, std::span<Value>)>;

Form boxed_shape();
/// The narrowest form, with no column yet, that is known or guessed to hold what the facts describe.
Form shape_from(const Builder& builder, const ir::Facts* facts, std::uint32_t guessed);
/// Whether some part of it is a double that stands for an exact number, which cannot be had back.
bool holds_rounded(const Form& form);
/// Counted nanoseconds to go once through the value.
double handling_cost(const Value& value);

/// Runs `compute` in each live lane, and keeps the results in a column of this shape: Boxed, Real or Exact.
/// It may move from the values. Throws Surprise if an operand holds_rounded().
Form by_lane(Builder& builder, const Forms& operands, const Form& shape, float cost, LaneFunction compute,
             Step::Role role = Step::Role::Effect);
Form apply_by_lane(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);
/// The same values in a Boxed, Real or Exact column.
Form convert_by_lane(Builder& builder, const Form& form, const Form& shape);
/// A Boxed column of `a` where the condition holds, else `b`. `side` is that of `a`, or 0.
Form select_boxed(Builder& builder, const Form& condition, const Form& a, const Form& b, std::uint32_t side);

/// Where `bad` holds, raises the error that the operation has there.
void check_applies(Builder& builder, const Form& bad, Builtin builtin, const Forms& operands);

}  // namespace surely::sample
