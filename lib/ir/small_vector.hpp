#pragma once

// It moves its unused room along with its items, which GCC takes for a mistake.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <absl/container/inlined_vector.h>
#pragma GCC diagnostic pop

#include <algorithm>

namespace surely {

/// A vector that holds its first N items in place. Unlike std::vector's, those move when it does.
/// Its at() would make the program load one more library; operator[] asserts.
template <class Item, std::size_t N = 4>
using SmallVector = absl::InlinedVector<Item, N>;

/// As std::erase_if and std::erase.
template <class Item, std::size_t N, class Test>
std::size_t erase_if(SmallVector<Item, N>& items, const Test& test) {
  const std::size_t before = items.size();
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
  return before - items.size();
}
template <class Item, std::size_t N>
void erase(SmallVector<Item, N>& items, Item unwanted) {
  erase_if(items, [&](const Item& item) { return item == unwanted; });
}

}  // namespace surely
