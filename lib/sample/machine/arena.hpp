#pragma once
/// Lists and strings of any length, for one batch. They are immutable slices of shared cells, so a column of
/// them is a column of integers, and nothing is freed until the batch ends. Appending takes the next cell if
/// no other slice has, and copies otherwise.

#include <algorithm>
#include <limits>

#include "sample/machine/plan.hpp"

namespace surely::sample {

/// The first cell, above the size. 0 is empty.
using Slice = std::uint64_t;
inline constexpr int size_bits = 24;
inline constexpr Slice size_mask = (Slice{1} << size_bits) - 1;

template <class T>
class Arena {
 public:
  /// Past this many cells the plan must hold its lists as Values, which are freed as it goes.
  static constexpr std::size_t most_cells = std::size_t{1} << 23;

  void clear() { used_ = 1; }
  std::size_t bytes() const { return used_ * sizeof(T); }
  /// It lasts until the next slice is made. Only a slice fresh from copy() may be written to.
  std::span<T> view(Slice slice) { return {cells_.data() + (slice >> size_bits), slice & size_mask}; }
  std::span<const T> view(Slice slice) const {
    return {cells_.data() + (slice >> size_bits), slice & size_mask};
  }

  Slice append(Slice slice, T item) {
    if (cells_[(slice >> size_bits) + (slice & size_mask)] != vacant)
      slice = copy(slice, (slice & size_mask) + 7);
    cells_[(slice >> size_bits) + (slice & size_mask)] = item;
    return slice + 1;
  }

  Slice copy(Slice slice, std::size_t room = 0) {
    const std::size_t size = slice & size_mask, first = used_;
    used_ += size + room + 1;
    if (used_ > most_cells) throw Surprise{Surprise::arrays};
    if (used_ > cells_.size()) cells_.resize(2 * used_);
    T* end = std::copy_n(view(slice).data(), size, cells_.data() + first);
    *std::fill_n(end, room, vacant) = 0;
    return first << size_bits | size;
  }

 private:
  static constexpr T vacant = std::numeric_limits<T>::lowest();

  std::vector<T> cells_{0};
  std::size_t used_ = 1;
};

}  // namespace surely::sample
