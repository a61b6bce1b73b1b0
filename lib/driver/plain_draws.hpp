#pragma once

#include <random>

#include "value/distribution.hpp"

namespace surely::driver {

/// Draws one at a time from the standard library, for runs that are only looked at. No estimate rests on
/// them.
class PlainDraws {
 public:
  explicit PlainDraws(std::uint64_t seed) : bits_(seed) {}

  /// The arguments have been checked. Throws GaveUp for ones too large to draw from.
  Value draw(Distribution distribution, std::span<const Value> arguments);

 private:
  Integer below(const Integer& bound);
  Value permutation(std::int64_t size, std::int64_t count);
  double gamma(double shape) { return std::gamma_distribution(shape)(bits_); }

  std::mt19937_64 bits_;
};

}  // namespace surely::driver
