#pragma once

#include <bit>
#include <memory>

#include "sample/kernels/kernels.hpp"
#include "value/value.hpp"

namespace surely::sample {

struct Column {
  void* data = nullptr;
  /// How many lanes it was made for.
  std::uint32_t lanes = 0;
  Lane lane = Lane::I8;
  std::uint8_t shelf = 0;
  std::uint8_t stride = 1;

  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
};

/// Memory for columns. The one returned last is handed out first, while it is still in the cache.
class Pool {
 public:
  /// Boxed lanes start as None, others as anything. There is room for padding and one more block.
  Column take(Lane lane, std::size_t lanes) {
    const std::size_t shelf = std::bit_width((padded(lanes) * width(lane)) >> 9) * 2 + (lane == Lane::Boxed);
    if (shelves_[shelf].empty()) stock(shelf);
    void* data = shelves_[shelf].back();
    shelves_[shelf].pop_back();
    return {data, static_cast<std::uint32_t>(lanes), lane, static_cast<std::uint8_t>(shelf)};
  }
  /// Leaves the column empty.
  void give_back(Column& column) {
    if (column.data == nullptr) return;
    if (column.lane == Lane::Boxed) clear(column);
    shelves_[column.shelf].push_back(std::exchange(column.data, nullptr));
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  void stock(std::size_t shelf);
  static void clear(const Column& column);

  std::array<std::vector<void*>, 32> shelves_;
  std::vector<std::unique_ptr<Line[]>> numbers_;
  std::vector<std::vector<Value>> values_;
};

}  // namespace surely::sample
