#pragma once
/// One operation on large values can take a second, so every budget counts that apart.

#include "value/builtin.hpp"

namespace surely {

/// The 64-bit words in a boxed Int or a Fraction; 0 for anything else.
std::size_t words_of_number(const Value& value);

/// About the nanoseconds that formulas, long numbers or the making of a long collection added to this
/// thread's last apply(), which gave `result`. It is 0 for ordinary values.
std::uint64_t surcharge(Builtin builtin, const Value& result);

}  // namespace surely
