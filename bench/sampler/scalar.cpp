/// `scalar NAME TRIALS` prints the estimate of a hand-written simulation. Here are those of workloads/.

#include "scalar.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdio>

namespace baseline {
namespace {

double max_of_rolls(std::int64_t trials) {
  Dice dice;
  std::int64_t kept = 0, sum = 0;
  for (std::int64_t i = 0; i < trials; ++i) {
    int total = 0, largest = 0;
    for (int roll = 0; roll < 50; ++roll) {
      const int face = dice.below(100);
      total += face;
      largest = std::max(largest, face);
    }
    kept += largest == 99 ? 1 : 0;
    sum += largest == 99 ? total : 0;
  }
  return static_cast<double>(sum) / 50 / static_cast<double>(kept);
}

}  // namespace

Simulations workloads() {
  Simulations all;
  all["max-of-rolls"] = max_of_rolls;
  all["pi-darts"] = average([](Dice& dice) {
    const double x = dice.uniform(), y = dice.uniform();
    return x * x + y * y <= 1;
  });
  all["card-run"] = average([deck = new_deck<52>()](Dice& dice) mutable {
    int total = 0;
    for (int dealt = 0, last = 0; dealt < 52; ++dealt) {
      const int card = dice.deal(deck, dealt) + 1;
      if (card < last) break;
      total += last = card;
    }
    return total;
  });
  all["craps"] = average([](Dice& dice) {
    const int point = dice.die() + dice.die();
    if (point == 7 || point == 11) return true;
    if (point == 2 || point == 3 || point == 12) return false;
    while (true) {
      const int roll = dice.die() + dice.die();
      if (roll == point || roll == 7) return roll == point;
    }
  });
  all["ruin"] = average([](Dice& dice) {
    int money = 10;
    while (money > 0 && money < 20) money += static_cast<int>(dice.bits() >> 31) * 2 - 1;
    return money == 20;
  });
  all["birthday"] = average([](Dice& dice) {
    std::bitset<365> seen;
    for (int person = 0; person < 23; ++person) {
      const int day = dice.below(365);
      if (seen[day]) return true;
      seen[day] = true;
    }
    return false;
  });
  all["full-house"] = average([deck = new_deck<52>()](Dice& dice) mutable {
    std::array<std::uint8_t, 13> counts{};
    int pairs = 0;
    for (int dealt = 0; dealt < 5; ++dealt) pairs += counts[dice.deal(deck, dealt) / 4]++;
    return pairs == 4;
  });
  all["exponentials"] = average([](Dice& dice) {
    double total = 0;
    for (int i = 0; i < 10; ++i) total += dice.exponential();
    return total > 12;
  });
  all["normals"] = average([](Dice& dice) {
    double total = 0;
    for (int i = 0; i < 10; ++i) total += dice.normal();
    return total > 2;
  });
  return all;
}

}  // namespace baseline

int main(int argc, char** argv) {
  baseline::Simulations all = baseline::workloads();
  all.merge(baseline::games());
  all.merge(baseline::collections());
  all.merge(baseline::processes());
  all.merge(baseline::untuned());
  if (argc != 3 || !all.contains(argv[1])) return std::fputs("usage: scalar NAME TRIALS\n", stderr), 2;
  std::printf("%.12g\n", all[argv[1]](std::stoll(argv[2])));
}
