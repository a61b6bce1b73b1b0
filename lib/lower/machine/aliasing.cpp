#include "lower/machine/aliasing.hpp"

#include <algorithm>

namespace surely::lower {

bool overlap(const Origins& a, const Origins& b) {
  if (a.size() > b.size()) return overlap(b, a);
  return std::any_of(a.begin(), a.end(),
                     [&](const Origin& origin) { return std::binary_search(b.begin(), b.end(), origin); });
}

bool unite(Origins& into, const Origins& more) {
  const std::size_t before = into.size();
  for (const Origin& origin : more) {
    const auto place = std::lower_bound(into.begin(), into.end(), origin);
    if (place == into.end() || *place != origin) into.insert(place, origin);
  }
  return into.size() > before;
}

}  // namespace surely::lower
