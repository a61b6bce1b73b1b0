#pragma once

#include <functional>
#include <utility>

#include "exact/numbering.hpp"

namespace surely::exact {

/// A hash map that only grows, with its entries in one array. Adding a key may move them all.
template <class Key, class Mapped, class Hash = std::hash<Key>>
class FlatMap {
 public:
  /// What the key maps to, and whether the key is new, in which case that is `mapped`.
  std::pair<Mapped&, bool> try_add(const Key& key, Mapped mapped = {}) {
    const std::uint32_t number = numbers_.find_or_add(mix(0, Hash()(key)), is_entry_of(key));
    const bool is_new = number == entries_.size();
    if (entries_.empty()) entries_.reserve(first_room);
    if (is_new) entries_.emplace_back(key, std::move(mapped));
    return {entries_[number].second, is_new};
  }
  Mapped& operator[](const Key& key) { return try_add(key).first; }

  /// Null if there is no such key.
  const Mapped* find(const Key& key) const {
    const auto number = numbers_.find(mix(0, Hash()(key)), is_entry_of(key));
    return number ? &entries_[*number].second : nullptr;
  }
  Mapped* find(const Key& key) { return const_cast<Mapped*>(std::as_const(*this).find(key)); }

  std::size_t size() const { return entries_.size(); }

 private:
  static constexpr std::size_t first_room = 16;

  auto is_entry_of(const Key& key) const {
    return [this, &key](std::uint32_t number) { return entries_[number].first == key; };
  }

  std::vector<std::pair<Key, Mapped>> entries_;
  Numbering numbers_;
};

}  // namespace surely::exact
