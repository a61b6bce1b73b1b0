#pragma once
/// FLINT aborts on a division by zero and cannot be interrupted, so these checks come before its calls.

namespace surely {

[[noreturn]] void fail_division_by_zero();
/// Throws LimitError if a number of this many bits is past limits::number_bits.
void require_bits(double bits);

}  // namespace surely
