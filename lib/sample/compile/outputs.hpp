#pragma once
/// Puts a program's outputs in the forms that a Tally reads.

#include "sample/compile/builder.hpp"

namespace surely::sample {

/// A Real column. If only its spread matters, it may be shifted by a constant; a Boxed form then stays as it
/// is, for the tally to shift.
Form for_averaging(Builder& builder, const Form& output, bool is_shift_free);
/// A form whose exact values can be read, in one integer column if they are few.
Form for_counting(Builder& builder, const Form& output, bool must_be_number);

}  // namespace surely::sample
