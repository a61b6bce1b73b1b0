/// The models of untuned/.

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/discrete_distribution.hpp>
#include <string_view>
#include <vector>

#include "scalar.hpp"

namespace baseline {
namespace {

int search_tree_height(Dice& dice, std::array<int, 20>& keys) {
  std::array<std::array<int, 2>, 20> children;
  children.fill({-1, -1});
  int root = -1, height = 0;
  for (int dealt = 0; dealt < 20; ++dealt) {
    const int key = dice.deal(keys, dealt);
    int* link = &root;
    int depth = 1;
    for (; *link >= 0; ++depth) link = &children[*link][key > *link ? 1 : 0];
    *link = key;
    height = std::max(height, depth);
  }
  return height;
}

Simulation scrabble() {
  static constexpr std::array counts{9, 2, 2, 4, 12, 2, 3, 2, 9, 1, 1, 4, 2,
                                     6, 8, 2, 1, 6,  4, 6, 4, 2, 2, 1, 2, 1};
  static constexpr std::array points{1, 3, 3, 2,  1, 4, 2, 4, 1, 8, 5, 1, 3,
                                     1, 1, 3, 10, 1, 1, 1, 1, 4, 4, 8, 4, 10};
  struct Word {
    std::vector<std::pair<int, int>> needs;
    int score = 0;
  };
  std::vector<Word> words;
  for (const std::string_view text : {"TEA", "RAIN", "NOTE", "SEED", "LION", "DOOR", "QUIT", "AXE"}) {
    Word& word = words.emplace_back();
    for (const char letter : text) {
      word.needs.emplace_back(letter - 'A', std::ranges::count(text, letter));
      word.score += points[letter - 'A'];
    }
  }
  std::vector<int> bag;
  for (int letter = 0; letter < 26; ++letter) bag.insert(bag.end(), counts[letter], letter);
  return average([words, bag](Dice& dice) mutable {
    std::array<std::int8_t, 26> rack{};
    for (int dealt = 0; dealt < 7; ++dealt) ++rack[dice.deal(bag, dealt)];
    int best = 0;
    for (const Word& word : words) {
      if (std::ranges::all_of(word.needs, [&](const auto& need) { return rack[need.first] >= need.second; }))
        best = std::max(best, word.score);
    }
    return best;
  });
}

void add_pastimes(Simulations& all) {
  all["scrabble"] = scrabble();
  all["secret-santa"] = average([gives = new_deck<10>()](Dice& dice) mutable {
    for (int giver = 0; giver < 10;) giver = dice.deal(gives, giver) == giver ? 0 : giver + 1;
    int circle = 1;
    for (int person = gives[0]; person != 0; person = gives[person]) ++circle;
    return circle;
  });
  all["yahtzee"] = average([](Dice& dice) {
    int face = 0, kept = 0;
    for (int roll = 0; roll < 3; ++roll) {
      std::array<int, 6> counts{};
      counts[face] = kept;
      for (int i = kept; i < 5; ++i) ++counts[dice.below(6)];
      face = static_cast<int>(std::ranges::max_element(counts) - counts.begin());
      kept = counts[face];
    }
    return kept == 5;
  });
}

void add_computing(Simulations& all) {
  all["search-tree"] =
      average([keys = new_deck<20>()](Dice& dice) mutable { return search_tree_height(dice, keys); });
  std::vector<double> popularity;
  for (int rank = 1; rank <= 12; ++rank) popularity.push_back(1.0 / rank);
  all["page-cache"] = average([pages = boost::random::discrete_distribution<>(popularity)](Dice& dice) {
    std::array cache{-1, -1, -1, -1};
    int misses = 0;
    for (int request = 0; request < 60; ++request) {
      const int page = pages(dice.bits);
      int moved = page;
      for (int& slot : cache) {
        std::swap(slot, moved);
        if (moved == page) break;
      }
      misses += moved != page ? 1 : 0;
    }
    return misses;
  });
}

void add_people(Simulations& all) {
  all["restaurant"] = average([](Dice& dice) {
    std::array<int, 30> sizes{}, table_of{};
    for (int guest = 0, tables = 0; guest < 30; ++guest) {
      const int neighbour = dice.below(guest + 2);
      ++sizes[table_of[guest] = neighbour < guest ? table_of[neighbour] : tables++];
    }
    return std::ranges::max(sizes);
  });
  all["lift"] = average([others = Poisson(7)](Dice& dice) {
    double weight = 0;
    unsigned stops = 0;
    for (int left = 1 + others(dice.bits); left > 0; --left) {
      weight += 75 + 12 * dice.normal();
      stops |= 1U << dice.below(15);
    }
    return 2 * static_cast<int>(std::bit_width(stops)) + 10 * std::popcount(stops) + (weight > 750 ? 60 : 0);
  });
  std::array<double, 120> dying{};
  for (int age = 0; age < 120; ++age) dying[age] = std::min(0.0005 + 0.00003 * std::exp(0.095 * age), 1.0);
  all["life-table"] = average([dying](Dice& dice) {
    double savings = 300;
    for (int age = 65; savings > 0 && dice.uniform() >= dying[age]; ++age)
      savings = savings * std::exp(0.03 + 0.1 * dice.normal()) - 20;
    return savings <= 0;
  });
}

void add_biology(Simulations& all) {
  all["mutations"] = average([changes = Poisson(8), gene = std::string()](Dice& dice) mutable {
    static constexpr std::string_view original = "GATTACAGATTACACATTAG";
    gene = original;
    for (int left = changes(dice.bits); left > 0; --left) gene[dice.below(20)] = "ACGT"[dice.below(4)];
    int differences = 0;
    for (std::size_t i = 0; i < original.size(); ++i) differences += gene[i] != original[i] ? 1 : 0;
    return differences;
  });
}

}  // namespace

Simulations untuned() {
  Simulations all;
  add_pastimes(all);
  add_computing(all);
  add_people(all);
  add_biology(all);
  return all;
}

}  // namespace baseline
