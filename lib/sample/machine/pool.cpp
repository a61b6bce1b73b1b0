#include "sample/machine/pool.hpp"

#include <algorithm>

namespace surely::sample {

void Pool::stock(std::size_t shelf) {
  const std::size_t bytes = std::size_t{512} << (shelf / 2);
  if (shelf % 2 == 1) {
    shelves_[shelf].push_back(values_.emplace_back(bytes / sizeof(Value)).data());
  } else {
    numbers_.push_back(std::make_unique_for_overwrite<Line[]>(bytes / sizeof(Line)));
    shelves_[shelf].push_back(numbers_.back().get());
  }
}

void Pool::clear(const Column& column) {
  for (Value& value : std::span(column.as<Value>(), column.lanes)) {
    value.~Value();
    std::construct_at(&value);
  }
}

}  // namespace surely::sample
