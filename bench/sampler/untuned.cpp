/// The models of untuned/, written as those of students/ are.

#include <algorithm>
#include <array>
#include <bit>
#include <boost/random/poisson_distribution.hpp>
#include <numeric>
#include <vector>

#include "scalar.hpp"

namespace baseline {
namespace {

using Poisson = boost::random::poisson_distribution<>;

int cars(Dice& dice, double length) {
  if (length < 1) return 0;
  const double left = dice.uniform() * (length - 1);
  return 1 + cars(dice, left) + cars(dice, length - 1 - left);
}

void add_games(Simulations& all) {
  all["baccarat"] = average([shoe = new_deck<52>()](Dice& dice) mutable {
    static constexpr std::array limits{3, 3, 4, 4, 5, 5, 6, 6, 2, 3};
    int dealt = 0;
    const auto card = [&] { return std::min(dice.deal(shoe, dealt++) / 4 + 1, 10) % 10; };
    int player = card(), banker = card(), limit = 5;
    player = (player + card()) % 10;
    banker = (banker + card()) % 10;
    if (player >= 8 || banker >= 8) return banker > player;
    if (player <= 5) {
      const int third = card();
      player = (player + third) % 10;
      limit = limits[third];
    }
    return (banker <= limit ? (banker + card()) % 10 : banker) > player;
  });
  all["bingo"] = average([numbers = new_deck<75>(), balls = new_deck<75>()](Dice& dice) mutable {
    std::array<std::int8_t, 75> row_of;
    row_of.fill(5);
    for (int place = 0; place < 25; ++place) row_of[dice.deal(numbers, place)] = place / 5;
    std::array<int, 6> marked{};
    for (int called = 0;; ++called) {
      const int row = row_of[dice.deal(balls, called)];
      if (++marked[row] == 5 && row < 5) return called + 1;
    }
  });
  all["clock-patience"] = average([deck = new_deck<52>()](Dice& dice) mutable {
    for (int dealt = 0; dealt < 51; ++dealt) dice.deal(deck, dealt);
    std::array<int, 13> taken{};
    int turned = 0;
    for (int pile = 12; taken[pile] < 4; ++turned) pile = deck[4 * pile + taken[pile]++] / 4;
    return turned;
  });
  std::vector<Poisson> goals;
  for (const double mean : {1.8, 1.4, 1.2, 1.0, 0.8}) goals.emplace_back(mean);
  all["league"] = average([goals](Dice& dice) {
    std::array<int, 5> points{};
    for (int home = 0; home < 5; ++home) {
      for (int away = 0; away < 5; ++away) {
        if (home == away) continue;
        const int lead = goals[home](dice.bits) - goals[away](dice.bits);
        points[home] += lead > 0 ? 3 : lead == 0 ? 1 : 0;
        points[away] += lead < 0 ? 3 : lead == 0 ? 1 : 0;
      }
    }
    return points[0] == std::ranges::max(points);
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

void add_texts(Simulations& all) {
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
  all["parking"] = average([](Dice& dice) { return cars(dice, 20); });
  all["sealed-bids"] =
      average([others = Poisson(4), bids = std::vector<std::pair<double, int>>()](Dice& dice) mutable {
        bids.clear();
        for (int name = 2 + others(dice.bits); name > 0; --name) bids.emplace_back(10 * dice.gamma(3), name);
        std::ranges::sort(bids, std::greater());
        return bids[1].first;
      });
}

}  // namespace

Simulations untuned() {
  Simulations all;
  add_games(all);
  add_grids_and_graphs(all);
  add_texts(all);
  add_trade(all);
  return all;
}

}  // namespace baseline
