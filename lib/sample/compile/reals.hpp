#pragma once
/// Doubles: whatever comes of a continuous draw, and exact numbers that fit no integer column.

#include "sample/compile/builder.hpp"

namespace surely::sample {

inline Form real(double value) { return Value::real(value); }
Form real_shape(Rounding rounding);
/// What the form would be as doubles, if it is known to hold only numbers that they can stand for.
std::optional<Rounding> rounding_of(const Form& form);
/// Any form of numbers as a column of doubles, or a constant's register.
Register real_column(Builder& builder, const Form& form);
/// A kernel on doubles, with no checks. Its result is a bool or Continuous.
Form real_map(Builder& builder, Operation operation, const Forms& operands);
/// A function of doubles that has no kernel, in each live lane. Its result is Continuous.
Form real_by_lane(Builder& builder, const Forms& operands, float cost,
                  std::function<double(Machine&, std::span<const double>)> compute);
/// Whole doubles as integers. The bounds are known; the rest is guessed.
Form to_integers(Builder& builder, const Form& reals, ir::Interval bounds);

std::optional<Form> real_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint);

}  // namespace surely::sample
