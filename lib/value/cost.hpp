#pragma once
/// What long numbers cost. One operation on them can take a second, so every budget counts it apart.

#include "value/builtin.hpp"

namespace surely {

/// The 64-bit words in a boxed Int or a Fraction; 0 for anything else.
std::size_t words_of_number(const Value& value);

/// About the nanoseconds that long numbers added to an apply() that has just given `result`. It is 0 if
/// none has more than a few hundred digits.
std::uint64_t work_on_long_numbers(Builtin builtin, std::span<const Value> operands, const Value& result);

}  // namespace surely
