#pragma once

#include <bit>
#include <memory>
#include <utility>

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
  /// Field by field, as they were written: one wide load would wait for those stores.
  void take_over(Column& other) {
    data = std::exchange(other.data, nullptr);
    lane = other.lane;
    shelf = other.shelf;
    stride = 1;
  }
};

/// Memory for columns. The one returned last is handed out first, while it is still in the cache.
class Pool {
 public:
  /// Boxed lanes start as None, others as anything. There is room for padding and one more block, and the
  /// size is a multiple of 512 bytes.
  [[gnu::always_inline]] void fill(Column& column, Lane lane, std::size_t lanes) {
    column.lanes = lanes;
    column.lane = lane;
    column.stride = 1;
    if (lane == Lane::Boxed) [[unlikely]]
      return fill_boxed(column);
    const std::size_t shelf = std::bit_width(((padded(lanes) * width(lane)) - (lanes != 0 ? 1 : 0)) >> 9);
    Line* header = shelves_[shelf] != nullptr ? shelves_[shelf] : allocate(shelf);
    shelves_[shelf] = header->next;
    column.data = header + 1;
    column.shelf = shelf;
  }
  Column take(Lane lane, std::size_t lanes) {
    Column column;
    fill(column, lane, lanes);
    return column;
  }
  /// Leaves the column empty.
  [[gnu::always_inline]] void give_back(Column& column) {
    if (column.data == nullptr) return;
    if (column.lane == Lane::Boxed) [[unlikely]]
      return give_back_boxed(column);
    Line* header = static_cast<Line*>(std::exchange(column.data, nullptr)) - 1;
    header->next = std::exchange(shelves_[column.shelf], header);
  }

 private:
  /// The line before a column links it into its shelf.
  struct alignas(64) Line {
    Line* next;
  };

  Line* allocate(std::size_t shelf);
  void fill_boxed(Column& column);
  void give_back_boxed(Column& column);

  std::array<Line*, 16> shelves_{};
  std::array<std::vector<Value*>, 20> boxed_shelves_;
  std::vector<std::unique_ptr<Line[]>> numbers_;
  std::vector<std::vector<Value>> values_;
};

}  // namespace surely::sample
