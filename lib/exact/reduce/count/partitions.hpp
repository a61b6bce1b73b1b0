#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "diagnostic/budget.hpp"
#include "exact/numbering.hpp"

namespace surely::exact::reduce {

/// A label for each card.
using Labels = std::u16string;

/// Ways to sort a deck's cards into kinds, each stored once. Number 0 has one kind.
class Partitions {
 public:
  struct Partition {
    Labels kind_of;
    /// By kind: how many cards, and one of them.
    std::vector<int> sizes;
    std::vector<std::uint16_t> samples;
  };

  Partitions(std::size_t cards, Budget& budget) : budget_(budget) { add(Labels(cards, 0)); }

  const Partition& operator[](std::uint32_t number) const { return partitions_[number]; }
  /// The partition with a kind for each label.
  std::uint32_t add(const Labels& labels);
  /// The one in which cards are of a kind if they are in both.
  std::uint32_t meet(std::uint32_t a, std::uint32_t b);

 private:
  /// Whether cards of a kind in `a` are always of a kind in `b`.
  bool refines(std::uint32_t a, std::uint32_t b) const;
  std::uint32_t common_refinement(const Labels& a, const Labels& b);

  Budget& budget_;
  /// Of the partition that is being made.
  Numbering kinds_;
  std::deque<Partition> partitions_;
  std::unordered_map<Labels, std::uint32_t> numbers_;
  std::unordered_map<std::uint64_t, std::uint32_t> meets_;
};

}  // namespace surely::exact::reduce
