/// The students' models of recursions, queues and trade.

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/binomial_distribution.hpp>
#include <vector>

#include "../scalar.hpp"

namespace baseline {
namespace {

int descendants(Dice& dice) {
  int total = 0;
  for (int children = std::max(dice.below(5) - 2, 0); children > 0; --children)
    total += 1 + descendants(dice);
  return total;
}

int comparisons(Dice& dice, int n) {
  if (n < 2) return 0;
  const int pivot = dice.below(n);
  return n - 1 + comparisons(dice, pivot) + comparisons(dice, n - 1 - pivot);
}

int cars(Dice& dice, double length) {
  if (length < 1) return 0;
  const double left = dice.uniform() * (length - 1);
  return 1 + cars(dice, left) + cars(dice, length - 1 - left);
}

void add_recursions(Simulations& all) {
  all["family-tree"] = average([](Dice& dice) { return descendants(dice); });
  all["quicksort"] = average([](Dice& dice) { return comparisons(dice, 12); });
  all["parking"] = average([](Dice& dice) { return cars(dice, 20); });
}

void add_distributions(Simulations& all) {
  all["insurance"] = average([claims = Poisson(3)](Dice& dice) {
    double total = 0;
    for (int left = claims(dice.bits); left > 0; --left) total += 500 * dice.gamma(2);
    return total > 6000;
  });
  all["ab-test"] = average([](Dice& dice) {
    const auto successes = [&](double a, double b) {
      const double first = dice.gamma(a);
      return boost::random::binomial_distribution<>(50, first / (first + dice.gamma(b)))(dice.bits);
    };
    return successes(15, 28) > successes(12, 30);
  });
  all["queue"] = average([](Dice& dice) {
    double wait = 0;
    for (int i = 0; i < 20; ++i) wait = std::max(0.0, wait + 0.5 + 0.8 * dice.uniform() - dice.exponential());
    return wait;
  });
  all["epidemic"] = average([](Dice& dice) {
    using Binomial = boost::random::binomial_distribution<>;
    int peak = 3;
    for (int healthy = 200, ill = 3; ill > 0; peak = std::max(peak, ill)) {
      const int caught = Binomial(healthy, 1 - std::exp(-0.003 * ill))(dice.bits);
      healthy -= caught;
      ill += caught - Binomial(ill, 0.3)(dice.bits);
    }
    return peak;
  });
  all["stock"] = average([](Dice& dice) {
    double price = 100, peak = 100;
    for (int days = 1 + static_cast<int>(dice.exponential() / -std::log1p(-0.05)); days > 0; --days) {
      peak = std::max(peak, price *= std::exp(0.02 * dice.normal()));
    }
    return peak;
  });
}

void add_trade(Simulations& all) {
  all["inventory"] = average([demands = Poisson(4)](Dice& dice) {
    std::array<int, 45> arriving{};
    int lost = 0;
    for (int day = 0, stock = 20, ordered = 0; day < 40; ++day) {
      ordered -= arriving[day];
      stock += arriving[day] - demands(dice.bits);
      lost += std::max(-stock, 0);
      stock = std::max(stock, 0);
      if (stock + ordered >= 15) continue;
      arriving[day + 1 + std::popcount(dice.bits() % 16)] += 12;
      ordered += 12;
    }
    return lost;
  });
  all["sealed-bids"] =
      average([others = Poisson(4), bids = std::vector<std::pair<double, int>>()](Dice& dice) mutable {
        bids.clear();
        for (int name = 2 + others(dice.bits); name > 0; --name) bids.emplace_back(10 * dice.gamma(3), name);
        std::ranges::sort(bids, std::greater());
        return bids[1].first;
      });
}

}  // namespace

Simulations processes() {
  Simulations all;
  add_recursions(all);
  add_distributions(all);
  add_trade(all);
  return all;
}

}  // namespace baseline
