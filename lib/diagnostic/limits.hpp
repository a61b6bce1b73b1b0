#pragma once
/// The limits that docs/language.md states. Past one, a model is refused with a LimitError.

#include <cstddef>

namespace surely::limits {

inline constexpr std::size_t file_bytes = std::size_t{16} << 20;
/// Brackets, operators and blocks inside one another.
inline constexpr std::size_t nesting = 200;
/// Operators in a row, as in a long sum, or `elif`s in a row.
inline constexpr std::size_t chain = 5'000;
/// The power of ten in a number such as 1e-30.
inline constexpr std::size_t literal_exponent = 9'999;
/// Calls inside one another.
inline constexpr std::size_t recursion = 10'000;
/// Elements of one collection, or bytes of one string.
inline constexpr std::size_t collection = 10'000'000;
/// Bits of one number that a model computes.
inline constexpr std::size_t number_bits = std::size_t{1} << 24;
/// Steps spent on the parts of a model that are not random.
inline constexpr std::size_t constant_steps = 60'000'000;
/// Instructions that one model lowers to.
inline constexpr std::size_t instructions = 2'000'000;

}  // namespace surely::limits
