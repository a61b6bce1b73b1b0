/// The students' models of cards, dice and boards.

#include <algorithm>
#include <array>
#include <bitset>
#include <numeric>
#include <vector>

#include "../scalar.hpp"

namespace baseline {
namespace {

void add_cards(Simulations& all) {
  std::vector<int> stickers(40);
  std::iota(stickers.begin(), stickers.end(), 0);
  all["stickers"] = average([stickers](Dice& dice) mutable {
    int packs = 0;
    for (std::bitset<40> album; !album.all(); ++packs) {
      for (int dealt = 0; dealt < 5; ++dealt) album[dice.deal(stickers, dealt)] = true;
    }
    return packs;
  });
  std::vector<int> cards(52);
  for (int card = 0; card < 52; ++card) cards[card] = std::min(card % 13 + 1, 10);
  all["blackjack"] = average([cards](Dice& dice) mutable {
    int total = 0;
    for (int dealt = 0; total < 17; ++dealt) total += dice.deal(cards, dealt);
    return total > 21;
  });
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
}

void add_dice_and_scores(Simulations& all) {
  all["dice-pool"] = average([pool = std::vector<int>()](Dice& dice) mutable {
    pool.resize(dice.die() + 2);
    for (int& face : pool) face = dice.die(10);
    std::sort(pool.begin(), pool.end());
    return std::accumulate(pool.end() - 3, pool.end(), 0);
  });
  std::array<int, 206> jumps{};
  std::iota(jumps.begin(), jumps.end(), 0);
  for (int square = 7; square < 190; square += 9) jumps[square] = square * 37 % 199;
  all["board-game"] = average([jumps](Dice& dice) {
    int turns = 0;
    for (int square = 0; square < 200; ++turns) square = jumps[square + dice.die()];
    return turns;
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

}  // namespace

Simulations games() {
  Simulations all;
  add_cards(all);
  add_dice_and_scores(all);
  return all;
}

}  // namespace baseline
