#pragma once

#include <map>
#include <vector>

#include "diagnostic/budget.hpp"
#include "number/integer.hpp"

namespace surely::exact::reduce {

/// Counts ordered draws, of dice or from a deck.
class Ways {
 public:
  Ways(std::size_t most, bool from_deck, Budget& budget)
      : most_(most), from_deck_(from_deck), budget_(budget) {}

  /// The weight that is left of some faces once one has been drawn.
  Integer after_one(const Integer& weight) const { return from_deck_ ? weight - 1 : weight; }

  /// For each count up to the most, how many ways there are to draw so many from faces of this total weight.
  const std::vector<Integer>& to_draw(const Integer& weight) {
    const auto [found, is_new] = ways_.try_emplace(weight, 1, Integer(1));
    for (std::int64_t drawn = 0; is_new && drawn < static_cast<std::int64_t>(most_); ++drawn) {
      pay_for(found->second.back());
      found->second.push_back(found->second.back() * (from_deck_ ? weight - drawn : weight));
    }
    return found->second;
  }

  /// For each count, how many ways there are to fill so many of `free` places with those faces.
  const std::vector<Integer>& to_fill(const Integer& weight, std::int64_t free) {
    const auto [found, is_new] = fillings_.try_emplace({weight, free});
    Integer placements = 1;
    for (std::int64_t count = 0; is_new && count <= free && !to_draw(weight)[count].is_zero(); ++count) {
      pay_for(found->second.emplace_back(placements * to_draw(weight)[count]));
      placements = floor_divide(placements * (free - count), count + 1);
    }
    return found->second;
  }

 private:
  void pay_for(const Integer& entry) {
    budget_.spend(150 + entry.bits() / 4);
    bytes_ += 32 + entry.bits() / 8;
    budget_.require_memory(4 * bytes_);
  }

  std::uint64_t bytes_ = 0;
  std::size_t most_;
  bool from_deck_;
  Budget& budget_;
  std::map<Integer, std::vector<Integer>> ways_;
  std::map<std::pair<Integer, std::int64_t>, std::vector<Integer>> fillings_;
};

}  // namespace surely::exact::reduce
