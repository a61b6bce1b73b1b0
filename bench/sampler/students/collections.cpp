/// The students' models of strings, dicts, lists, grids and graphs.

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/discrete_distribution.hpp>
#include <numeric>
#include <vector>

#include "../scalar.hpp"

namespace baseline {
namespace {

int one_of_three(Dice& dice, double first, double second) {
  const double u = dice.uniform();
  return (u >= first ? 1 : 0) + (u >= first + second ? 1 : 0);
}

template <class Item>
int add_if_new(std::vector<Item>& items, Item item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
  return static_cast<int>(items.size());
}

void add_strings(Simulations& all) {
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
  all["common-subsequence"] = average([](Dice& dice) {
    std::array<int, 20> letters;
    for (int& letter : letters) letter = dice.below(4);
    int best[11][11] = {};
    for (int i = 0; i < 10; ++i) {
      for (int j = 0; j < 10; ++j)
        best[i + 1][j + 1] =
            letters[i] == letters[10 + j] ? best[i][j] + 1 : std::max(best[i][j + 1], best[i + 1][j]);
    }
    return best[10][10];
  });
  all["runs-of-letters"] = average([text = std::string()](Dice& dice) mutable {
    for (text.clear(); text.size() < 40;) text.append(1 + std::countr_zero(dice.bits()), "ab"[dice.below(2)]);
    int runs = 1;
    for (std::size_t i = 1; i < text.size(); ++i) runs += text[i] != text[i - 1] ? 1 : 0;
    return runs;
  });
}

void add_dicts(Simulations& all) {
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
  std::vector<double> weights;
  for (int k = 1; k <= 5000; ++k) weights.push_back(1.0 / k);
  all["zipf"] = average([word = boost::random::discrete_distribution<>(weights),
                         words = std::vector<int>()](Dice& dice) mutable {
    words.clear();
    for (int i = 0; i < 12; ++i) add_if_new(words, word(dice.bits));
    return static_cast<int>(words.size());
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
}

void add_grids_and_graphs(Simulations& all) {
  all["forest-fire"] = average([](Dice& dice) {
    bool is_burnt[11][11] = {};
    std::array<std::pair<int, int>, 121> queue{{{5, 5}}};
    is_burnt[5][5] = true;
    int burnt = 1;
    for (int next = 0; next < burnt; ++next) {
      const auto [x, y] = queue[next];
      for (const auto& [a, b] : {std::pair{x + 1, y}, {x - 1, y}, {x, y + 1}, {x, y - 1}}) {
        if (std::min(a, b) < 0 || std::max(a, b) > 10 || is_burnt[a][b] || dice.uniform() >= 0.4) continue;
        is_burnt[a][b] = true;
        queue[burnt++] = {a, b};
      }
    }
    return burnt;
  });
  all["rumour"] = average([others = new_deck<14>()](Dice& dice) mutable {
    std::array<unsigned, 15> friends{};
    for (int person = 0; person < 15; ++person) {
      for (int dealt = 0; dealt < 2; ++dealt) {
        const int other = dice.deal(others, dealt);
        friends[person] |= 1U << (other >= person ? other + 1 : other);
      }
    }
    unsigned knows = 1;
    for (unsigned told = 0; told != knows;) {
      const int person = std::countr_zero(knows & ~told);
      told |= 1U << person;
      knows |= friends[person];
    }
    return std::popcount(knows);
  });
  all["hash-table"] = average([](Dice& dice) {
    std::array<bool, 64> is_taken{};
    int probes = 0;
    for (int key = 0; key < 48; ++key) {
      int slot = dice.below(64);
      for (; is_taken[slot]; ++probes) slot = (slot + 1) % 64;
      is_taken[slot] = true;
    }
    return probes;
  });
}

}  // namespace

Simulations collections() {
  Simulations all;
  add_strings(all);
  add_dicts(all);
  add_lists(all);
  add_grids_and_graphs(all);
  return all;
}

}  // namespace baseline
