#pragma once
/// Logarithms, exponentials and sines, good to a few units in the last place. They have no branches, so
/// that they vectorise, and use only operations that IEEE 754 defines, so that every processor agrees.

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

namespace surely::sample::elementary {

/// Adding this rounds a double below 2^51 to an integer, which it leaves in the low bits.
inline constexpr double rounder = 0x1.8p52;
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double log_two_high = 0x1.62e42feep-1, log_two_low = 0x1.a39ef35793c76p-33;

[[gnu::always_inline]] inline std::uint64_t bits(double x) { return __builtin_bit_cast(std::uint64_t, x); }
[[gnu::always_inline]] inline double from_bits(std::uint64_t word) {
  return __builtin_bit_cast(double, word);
}
[[gnu::always_inline]] inline std::uint64_t to_whole(double x) { return bits(x + rounder) - bits(rounder); }

/// The coefficients sign^k / (first + step * k)! for k from 0.
template <std::size_t size>
constexpr std::array<double, size> taylor(int first, int step, double sign) {
  std::array<double, size> coefficients{};
  double factorial = 1, signed_one = 1;
  for (int k = 0, n = 1; k < static_cast<int>(size); ++k, signed_one *= sign) {
    for (; n <= first + step * k; ++n) factorial *= n;
    coefficients[k] = signed_one / factorial;
  }
  return coefficients;
}

/// Horner's rule on the even and the odd terms apart, which halves the chain of dependent operations.
template <std::size_t size>
[[gnu::always_inline]] inline double polynomial(const std::array<double, size>& coefficients, double x) {
  static_assert(size % 2 == 0);
  const double square = x * x;
  double even = coefficients[size - 2], odd = coefficients[size - 1];
#pragma GCC unroll 8
  for (std::size_t k = size - 2; k > 0; k -= 2) {
    even = even * square + coefficients[k - 2];
    odd = odd * square + coefficients[k - 1];
  }
  return even + odd * x;
}

/// With x = 2^k * m and m near 1, log(x) = k * log(2) + 2 * atanh(s), where s = (m - 1) / (m + 1).
struct ReducedLog {
  double whole_part, s;
};

/// For finite x of at least 2^-1022.
[[gnu::always_inline]] inline ReducedLog reduce_log(double x) {
  constexpr std::uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
  const std::uint64_t shifted = bits(x) + (one - root_half);
  const double k = from_bits((shifted >> 52) | bits(0x1p52)) - (0x1p52 + 1023);
  const double m = from_bits((shifted & 0xfffffffffffff) + root_half);
  return {k * (log_two_high + log_two_low), (m - 1) / (m + 1)};
}

[[gnu::always_inline]] inline double finish_log(ReducedLog reduced) {
  // The minimax fit of fdlibm.
  constexpr std::array<double, 8> series{2,
                                         6.666666666666735130e-01,
                                         3.999999999940941908e-01,
                                         2.857142874366239149e-01,
                                         2.222219843214978396e-01,
                                         1.818357216161805012e-01,
                                         1.531383769920937332e-01,
                                         1.479819860511658591e-01};
  return reduced.whole_part + reduced.s * polynomial(series, reduced.s * reduced.s);
}

[[gnu::always_inline]] inline double log_of_ordinary(double x) { return finish_log(reduce_log(x)); }

[[gnu::always_inline]] inline double log(double x) {
  const bool is_tiny = x < 0x1p-1000;
  const double result =
      log_of_ordinary(x * (is_tiny ? 0x1p100 : 1.0)) - (is_tiny ? 100 * (log_two_high + log_two_low) : 0.0);
  const double above_zero = x < infinity ? result : x;
  return x <= 0 ? -infinity : above_zero;
}

[[gnu::always_inline]] inline double exp(double x) {
  constexpr auto series = taylor<14>(0, 1, 1);
  x = x < -750 ? -750 : x;
  x = x > 750 ? 750 : x;
  const double k = (x * 1.4426950408889634 + rounder) - rounder;
  const double rest = polynomial(series, (x - k * log_two_high) - k * log_two_low);
  // Two factors, since 2^k itself may be out of range.
  const std::uint64_t half = to_whole(k * 0.5), other = to_whole(k) - half;
  return rest * from_bits((half + 1023) << 52) * from_bits((other + 1023) << 52);
}

struct Direction {
  double cosine, sine;
};

/// The direction of `quarters` right angles plus `angle`, which is at most half of one.
[[gnu::always_inline]] inline Direction turn(std::uint64_t quarters, double angle) {
  constexpr auto sine_series = taylor<8>(1, 2, -1), cosine_series = taylor<8>(0, 2, -1);
  const double square = angle * angle;
  const double sine = angle * polynomial(sine_series, square), cosine = polynomial(cosine_series, square);
  const bool is_odd = (quarters & 1) != 0;
  return {from_bits(bits(is_odd ? sine : cosine) ^ (((quarters + 1) & 2) << 62)),
          from_bits(bits(is_odd ? cosine : sine) ^ ((quarters & 2) << 62))};
}

inline constexpr double largest_angle = 1e6;

/// For angles up to `largest_angle`, by Cody and Waite's reduction.
[[gnu::always_inline]] inline Direction direction(double x) {
  const double k = (x * 0.6366197723675814 + rounder) - rounder;
  return turn(to_whole(k), ((x - k * 0x1.921fb544p0) - k * 0x1.0b4611a6p-34) - k * 0x1.3198a2e037073p-69);
}

}  // namespace surely::sample::elementary
