#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace surely::exact {

/// Folds a word into a hash.
inline std::size_t mix(std::size_t seed, std::size_t word) {
  seed = (seed ^ word) * 0x9E3779B97F4A7C15U;
  return seed ^ (seed >> 32);
}

/// Numbers distinct things from 0, while its user stores them: a hash table with linear probing.
class Numbering {
 public:
  /// The number of the thing with this hash for which `is_same(number)` holds. If there is none, the next
  /// number, which is then taken.
  template <class IsSame>
  std::uint32_t find_or_add(std::size_t whole_hash, const IsSame& is_same) {
    if (2 * size_ >= slots_.size()) grow();
    Slot& slot = slots_[place_of(whole_hash, is_same)];
    if (slot.number == none) slot = {static_cast<std::uint32_t>(whole_hash), size_++};
    return slot.number;
  }

  /// Forgets them all, and keeps the room.
  void clear() {
    std::fill(slots_.begin(), slots_.end(), Slot());
    size_ = 0;
  }

  /// The same number, if there is such a thing.
  template <class IsSame>
  std::optional<std::uint32_t> find(std::size_t whole_hash, const IsSame& is_same) const {
    if (slots_.empty()) return {};
    const std::uint32_t number = slots_[place_of(whole_hash, is_same)].number;
    return number == none ? std::nullopt : std::optional(number);
  }

 private:
  /// Of the thing's slot, or of the free one that it would take.
  template <class IsSame>
  std::size_t place_of(std::uint32_t hash, const IsSame& is_same) const {
    for (std::size_t place = hash;; ++place) {
      const Slot slot = slots_[place &= slots_.size() - 1];
      if (slot.number == none || (slot.hash == hash && is_same(slot.number))) return place;
    }
  }

  static constexpr std::uint32_t none = UINT32_MAX;

  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = none;
  };

  void grow() {
    std::vector<Slot> old(slots_.empty() ? 32 : 4 * slots_.size());
    old.swap(slots_);
    for (const Slot slot : old) {
      if (slot.number == none) continue;
      std::size_t place = slot.hash;
      while (slots_[place & (slots_.size() - 1)].number != none) ++place;
      slots_[place & (slots_.size() - 1)] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::uint32_t size_ = 0;
};

}  // namespace surely::exact
