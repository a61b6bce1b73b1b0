#pragma once
/// The random numbers of one chunk of work. See docs/random-streams.md.

#include "sample/kernels/kernels.hpp"

namespace surely::sample {

/// Keys that differ in any field give independent streams.
struct StreamKey {
  std::uint64_t seed = 0, stream = 0, chunk = 0;
};

/// Interleaved generators for the kernels, and one more for draws made one at a time. All are pcg-cpp's
/// pcg64_once_insecure. It is a UniformRandomBitGenerator.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(StreamKey key = {});

  Generators& generators() { return generators_; }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }
  result_type operator()() { return advance(state_, increment_); }
  /// Exactly uniform on 0 to `bound` - 1.
  std::uint64_t below(std::uint64_t bound) {
    // Lemire's method.
    while (true) {
      const auto product = static_cast<__uint128_t>((*this)()) * bound;
      const auto leftover = static_cast<std::uint64_t>(product);
      if (leftover >= bound || leftover >= -bound % bound) return product >> 64;
    }
  }
  /// True with exactly this probability, however small.
  bool flip(double probability);
  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }
  double normal();

  static constexpr std::uint64_t multiplier = 6364136223846793005U;
  static constexpr std::uint64_t output_multiplier = 12605985483714917081U;
  /// Moves one generator on, and gives its output.
  static result_type advance(std::uint64_t& state, std::uint64_t increment) {
    std::uint64_t word = state;
    state = state * multiplier + increment;
    word = (word ^ (word >> (5 + (word >> 59)))) * output_multiplier;
    return word ^ (word >> 43);
  }

 private:
  Generators generators_;
  std::uint64_t state_, increment_;
};

}  // namespace surely::sample
