#include "sample/random.hpp"

#include <algorithm>
#include <cmath>
#include <pcg_random.hpp>

#include "sample/kernels/elementary.hpp"

namespace surely::sample {

Random::Random(StreamKey key) {
  // Each field is hashed into the next state: PCG streams that start from related states are related.
  pcg64 seeder(key.seed);
  for (const std::uint64_t field : {key.stream, key.chunk}) {
    const pcg_extras::pcg128_t high = seeder();
    seeder.seed(high << 64 | (seeder() ^ field));
    seeder.discard(2);
  }
  for (std::uint64_t& state : generators_.state) state = seeder();
  for (std::uint64_t& increment : generators_.increment) increment = seeder() | 1;
  state_ = seeder();
  increment_ = seeder() | 1;
}

bool Random::flip(double probability) {
  // Compares an endless random binary fraction with the probability, 32 digits at a time.
  while (probability > 0) {
    if (probability >= 1) return true;
    probability = probability * 0x1p32 - static_cast<double>((*this)() >> 32);
  }
  return false;
}

double Random::normal() {
  // Marsaglia's polar method.
  while (true) {
    const double x = 2 * uniform() - 1, y = 2 * uniform() - 1, square = x * x + y * y;
    if (square < 1) return x * std::sqrt(-2 * elementary::log_of_ordinary(square) / square);
  }
}

}  // namespace surely::sample
