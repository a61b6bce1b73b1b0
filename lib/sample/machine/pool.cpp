#include "sample/machine/pool.hpp"

#include <algorithm>

namespace surely::sample {

Pool::Line* Pool::allocate(std::size_t shelf) {
  // With little to spare, columns fall evenly on the sets of the cache.
  const std::size_t bytes = (std::size_t{512} << shelf) + 512;
  numbers_.push_back(std::make_unique_for_overwrite<Line[]>(1 + bytes / sizeof(Line)));
  numbers_.back()[0].next = nullptr;
  return numbers_.back().get();
}

void Pool::fill_boxed(Column& column) {
  column.shelf = std::bit_width(column.lanes);
  std::vector<Value*>& shelf = boxed_shelves_[column.shelf];
  if (shelf.empty()) shelf.push_back(values_.emplace_back(std::size_t{1} << column.shelf).data());
  column.data = shelf.back();
  shelf.pop_back();
}

void Pool::give_back_boxed(Column& column) {
  std::fill_n(column.as<Value>(), column.lanes, Value());
  boxed_shelves_[column.shelf].push_back(static_cast<Value*>(std::exchange(column.data, nullptr)));
}

}  // namespace surely::sample
