#pragma once
/// What the hand-written baselines share: pcg32 with Lemire's bounded draw, and a loop that averages trials.
/// They are written as a C++ programmer would: numbers for names, arrays for small dicts, and buffers that
/// are reused from trial to trial.

#include <array>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <pcg_random.hpp>
#include <string>

namespace baseline {

using Poisson = boost::random::poisson_distribution<>;

struct Dice {
  pcg32 bits{42};

  int below(std::uint32_t bound) {
    std::uint64_t product = std::uint64_t{bits()} * bound;
    if (static_cast<std::uint32_t>(product) < bound) {
      while (static_cast<std::uint32_t>(product) < -bound % bound) product = std::uint64_t{bits()} * bound;
    }
    return static_cast<int>(product >> 32);
  }
  int die(int sides = 6) { return 1 + below(sides); }
  double uniform() { return (bits() + 0.5) * 0x1p-32; }
  /// Boost's are ziggurats.
  double normal() { return boost::random::normal_distribution<>()(bits); }
  double exponential() { return boost::random::exponential_distribution<>()(bits); }
  /// Marsaglia and Tsang's method, which is quicker than Boost's.
  double gamma(double shape) {
    const double d = shape - 1.0 / 3, c = 1 / std::sqrt(9 * d);
    while (true) {
      const double z = normal(), root = 1 + c * z, v = root * root * root, u = uniform();
      if (v > 0 && (u < 1 - 0.0331 * z * z * z * z || std::log(u) < z * z / 2 + d * (1 - v + std::log(v))))
        return d * v;
    }
  }

  /// One step of a lazy shuffle. The deck need not be put back in order between trials.
  template <class Deck>
  auto deal(Deck& deck, int dealt) {
    std::swap(deck[dealt], deck[dealt + below(deck.size() - dealt)]);
    return deck[dealt];
  }
};

template <std::size_t size>
std::array<int, size> new_deck() {
  std::array<int, size> deck{};
  std::iota(deck.begin(), deck.end(), 0);
  return deck;
}

/// Gives the mean of so many trials.
using Simulation = std::function<double(std::int64_t)>;
using Simulations = std::map<std::string, Simulation>;

template <class Trial>
Simulation average(Trial trial) {
  return [trial = std::move(trial)](std::int64_t trials) mutable {
    Dice dice;
    decltype(trial(dice) + std::int64_t{0}) total = 0;
    for (std::int64_t i = 0; i < trials; ++i) total += trial(dice);
    return static_cast<double>(total) / static_cast<double>(trials);
  };
}

Simulations workloads();
Simulations games();
Simulations collections();
Simulations processes();
Simulations untuned();

}  // namespace baseline
