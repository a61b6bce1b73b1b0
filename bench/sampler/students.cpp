/// The models of students/, as a C++ programmer would write them: enums for names, arrays for small dicts,
/// and buffers that are reused from trial to trial.

#include <algorithm>
#include <array>
#include <bitset>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <numeric>
#include <vector>

#include "scalar.hpp"

namespace baseline {
namespace {

int one_of_three(Dice& dice, double first, double second) {
  const double u = dice.uniform();
  return (u >= first ? 1 : 0) + (u >= first + second ? 1 : 0);
}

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

template <class Item>
int add_if_new(std::vector<Item>& items, Item item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
  return static_cast<int>(items.size());
}

void add_strings_and_dicts(Simulations& all) {
  all["typing-monkey"] = average([text = std::string()](Dice& dice) mutable {
    for (text.clear(); !text.ends_with("abca");) text += "abc"[dice.below(3)];
    return static_cast<int>(text.size());
  });
  all["dna-motif"] = average([strand = std::string(30, ' ')](Dice& dice) mutable {
    for (char& base : strand) base = "ACGT"[dice.below(4)];
    return strand.find("GAT") != std::string::npos;
  });
  all["anagram"] = average([word = std::string("MISSISSIPPI")](Dice& dice) mutable {
    for (int dealt = 0; dealt < 10; ++dealt) dice.deal(word, dealt);
    return word.find("SS") == std::string::npos;
  });
  all["election"] = average([](Dice& dice) {
    std::array<int, 3> votes{};
    for (int voter = 0; voter < 25; ++voter) ++votes[one_of_three(dice, 0.4, 0.35)];
    return votes[0] >= std::max(votes[1], votes[2]);
  });
  all["weather"] = average([](Dice& dice) {
    static constexpr double tomorrow[3][2] = {{0.7, 0.2}, {0.3, 0.4}, {0.2, 0.3}};
    int wet = 0;
    for (int step = 0, day = 0; step < 30; ++step) {
      day = one_of_three(dice, tomorrow[day][0], tomorrow[day][1]);
      wet += day == 2 ? 1 : 0;
    }
    return wet;
  });
  all["lost-tourist"] = average([visited = std::vector<int>()](Dice& dice) mutable {
    static constexpr std::array steps{1, -1, 64, -64};
    visited.assign(1, 0);
    for (int step = 0, place = 0; step < 20; ++step) add_if_new(visited, place += steps[dice.below(4)]);
    return static_cast<int>(visited.size());
  });
}

void add_lists(Simulations& all) {
  all["first-repeat"] = average([rolls = std::vector<int>()](Dice& dice) mutable {
    rolls.clear();
    for (int size = 0;; ++size) {
      if (add_if_new(rolls, dice.die(20)) == size) return size;
    }
  });
  all["median-until-six"] = average([rolls = std::vector<int>()](Dice& dice) mutable {
    for (rolls.assign(1, dice.die()); rolls.back() != 6;) rolls.push_back(dice.die());
    std::sort(rolls.begin(), rolls.end());
    return rolls[rolls.size() / 2];
  });
  all["urn"] = average([](Dice& dice) {
    std::array<int, 23> is_red{1};
    for (int size = 3; size < 23; ++size) is_red[size] = is_red[dice.below(size)];
    return std::accumulate(is_red.begin(), is_red.end(), 0);
  });
  all["dice-pool"] = average([pool = std::vector<int>()](Dice& dice) mutable {
    pool.resize(dice.die() + 2);
    for (int& face : pool) face = dice.die(10);
    std::sort(pool.begin(), pool.end());
    return std::accumulate(pool.end() - 3, pool.end(), 0);
  });
  std::vector<int> stickers(40), cards(52);
  std::iota(stickers.begin(), stickers.end(), 0);
  all["stickers"] = average([stickers](Dice& dice) mutable {
    int packs = 0;
    for (std::bitset<40> album; !album.all(); ++packs) {
      for (int dealt = 0; dealt < 5; ++dealt) album[dice.deal(stickers, dealt)] = true;
    }
    return packs;
  });
  for (int card = 0; card < 52; ++card) cards[card] = std::min(card % 13 + 1, 10);
  all["blackjack"] = average([cards](Dice& dice) mutable {
    int total = 0;
    for (int dealt = 0; total < 17; ++dealt) total += dice.deal(cards, dealt);
    return total > 21;
  });
}

void add_recursion_and_tables(Simulations& all) {
  all["family-tree"] = average([](Dice& dice) { return descendants(dice); });
  all["quicksort"] = average([](Dice& dice) { return comparisons(dice, 12); });
  std::vector<double> weights;
  for (int k = 1; k <= 5000; ++k) weights.push_back(1.0 / k);
  all["zipf"] = average([word = boost::random::discrete_distribution<>(weights),
                         words = std::vector<int>()](Dice& dice) mutable {
    words.clear();
    for (int i = 0; i < 12; ++i) add_if_new(words, word(dice.bits));
    return static_cast<int>(words.size());
  });
  std::array<int, 206> jumps{};
  std::iota(jumps.begin(), jumps.end(), 0);
  for (int square = 7; square < 190; square += 9) jumps[square] = square * 37 % 199;
  all["board-game"] = average([jumps](Dice& dice) {
    int turns = 0;
    for (int square = 0; square < 200; ++turns) square = jumps[square + dice.die()];
    return turns;
  });
}

void add_distributions(Simulations& all) {
  all["insurance"] = average([claims = boost::random::poisson_distribution<>(3)](Dice& dice) {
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
  all["stock"] = average([](Dice& dice) {
    double price = 100, peak = 100;
    for (int days = 1 + static_cast<int>(dice.exponential() / -std::log1p(-0.05)); days > 0; --days) {
      peak = std::max(peak, price *= std::exp(0.02 * dice.normal()));
    }
    return peak;
  });
}

}  // namespace

Simulations students() {
  Simulations all;
  add_strings_and_dicts(all);
  add_lists(all);
  add_recursion_and_tables(all);
  add_distributions(all);
  return all;
}

}  // namespace baseline
