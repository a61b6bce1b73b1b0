#pragma once
/// Lists and strings of any length, for one batch. They are slices of shared cells, so a column of them is a
/// column of integers, and nothing is freed until the batch ends. Appending takes the next cell if no other
/// slice has, and copies otherwise.
///
/// A list is seldom read again after a changed one has been made from it, so changes are made in place. Each
/// raises a version number, which the slice has and so does the cell before it. To read a slice whose version
/// is out of date is a Surprise, after which the plan copies instead.

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "sample/machine/plan.hpp"

namespace surely::sample {

/// From the top: a version, the first cell and the size. 0 is empty. Cells of version 0 never change.
using Slice = std::uint64_t;
inline constexpr int size_bits = 24;
inline constexpr Slice size_mask = (Slice{1} << size_bits) - 1;

inline std::size_t size_of(Slice slice) { return slice & size_mask; }

template <class T>
class Arena {
 public:
  /// Past this many cells the plan must hold its lists as Values, which are freed as it goes.
  static constexpr std::size_t most_cells = std::size_t{1} << 23;

  Arena(const Kernels& kernels, bool overwrites) : kernels_(kernels), overwrites_(overwrites) {}

  const Kernels& kernels() const { return kernels_; }
  void clear() { used_ = 1; }
  std::size_t bytes() const { return used_ * sizeof(T); }

  /// It lasts until the next slice is made. A block may be read past its end.
  std::span<const T> view(Slice slice) const {
    const T* first = cells_.data() + first_of(slice);
    if (version_of(slice) != 0 && first[-1] != version_of(slice)) throw Surprise{Surprise::sharing};
    return {first, size_of(slice)};
  }
  /// The cells of a slice that is fresh from allocate(), copy() or own().
  T* write(Slice slice) { return cells_.data() + first_of(slice); }

  /// Empty, with room for this many cells.
  Slice allocate(std::size_t room) {
    const std::size_t first = reserve(room);
    leave_room(first, room);
    return first << size_bits;
  }

  Slice copy(Slice slice, std::size_t room = 0) {
    const std::size_t size = size_of(slice), first = reserve(size + room);
    const T* from = view(slice).data();
    for (std::size_t i = 0; i < size; i += block_cells) {
      std::array<T, block_cells> block;
      std::memcpy(&block, from + i, sizeof block);
      std::memcpy(&cells_[first + i], &block, sizeof block);
    }
    leave_room(first + size, room);
    return first << size_bits | size;
  }

  /// The same cells, in a slice that may be written to.
  Slice own(Slice slice) {
    if (version_of(slice) == 0 || version_of(slice) == last_version) {
      if (!overwrites_) return copy(slice);
      slice = copy(slice, 7);
    } else {
      view(slice);
    }
    slice += Slice{1} << 2 * size_bits;
    write(slice)[-1] = version_of(slice);
    return slice;
  }

  /// The same cells, in a slice that no change to this one will put out of date.
  Slice lasting(Slice slice) { return version_of(slice) == 0 ? slice : copy(slice); }

  Slice append(Slice slice, T item) {
    if (write(slice)[size_of(slice)] != vacant) slice = copy(slice, size_of(slice) + block_cells - 1);
    write(slice)[size_of(slice)] = item;
    return slice + 1;
  }

  /// `first + size` is at most the slice's size.
  Slice part(Slice slice, std::size_t first, std::size_t size) {
    return (first_of(lasting(slice)) + first) << size_bits | size;
  }

  Slice erase(Slice slice, std::size_t place) {
    const std::size_t last = size_of(slice) - 1;
    if (place == 0 && version_of(slice) == 0) return part(slice, 1, last);
    if (place == last && !overwrites_) return slice - 1;
    slice = own(slice);
    T* cells = write(slice);
    if (place != last) std::copy(cells + place + 1, cells + last + 1, cells + place);
    cells[last] = vacant;
    return slice - 1;
  }

 private:
  static constexpr T vacant = std::numeric_limits<T>::lowest();
  static constexpr Cell last_version = 0xffff;

  static std::size_t first_of(Slice slice) { return slice >> size_bits & size_mask; }
  static Cell version_of(Slice slice) { return static_cast<Cell>(slice >> 2 * size_bits); }

  /// Returns the first of the cells. One more ends them, and holds the version of the next slice.
  std::size_t reserve(std::size_t size) {
    const std::size_t first = std::exchange(used_, used_ + size + 1);
    if (used_ > most_cells) throw Surprise{Surprise::arrays};
    if (used_ + block_cells > cells_.size()) cells_.resize(2 * used_ + block_cells);
    return first;
  }

  void leave_room(std::size_t first, std::size_t room) {
    for (std::size_t i = 0; i < room; i += block_cells) std::fill_n(&cells_[first + i], block_cells, vacant);
    cells_[first + room] = 0;
  }

  const Kernels& kernels_;
  bool overwrites_;
  std::vector<T> cells_ = std::vector<T>(1 + block_cells);
  std::size_t used_ = 1;
};

}  // namespace surely::sample
