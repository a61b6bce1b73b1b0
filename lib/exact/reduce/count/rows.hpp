#pragma once

#include <string>

#include "exact/reduce/count/outcomes.hpp"

namespace surely::exact::reduce {

/// The runs that are in one state, by what is remembered of the cards that are gone.
class Rows {
 public:
  using Key = std::u16string;
  using Row = std::pair<Key, Mass>;

  /// It starts at zero.
  Mass& operator[](const Key& key) {
    const auto is_same = [&](std::uint32_t row) { return rows_[row].first == key; };
    // Most states have one row, which is not worth hashing.
    if (!rows_.empty() && is_same(0)) return rows_[0].second;
    const std::size_t row =
        rows_.empty() ? 0 : 1 + later_.find_or_add(std::hash<Key>()(key), [&](std::uint32_t other) {
          return is_same(other + 1);
        });
    return row < rows_.size() ? rows_[row].second : rows_.emplace_back(key, Mass()).second;
  }

  std::size_t size() const { return rows_.size(); }
  bool empty() const { return rows_.empty(); }
  auto begin() const { return rows_.begin(); }
  auto end() const { return rows_.end(); }

 private:
  std::vector<Row> rows_;
  Numbering later_;
};

/// The work of finding a row among so many, which grows once they no longer fit the processor's caches.
inline std::uint64_t work_per_row(std::uint64_t rows) { return rows < 20'000 ? 60 : 300; }

}  // namespace surely::exact::reduce
