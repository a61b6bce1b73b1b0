#include "spelling.hpp"

#include <algorithm>
#include <numeric>

namespace surely::app {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string_view>& names,
                       const std::string& otherwise) {
  std::string result = otherwise;
  std::size_t least = 3;
  for (const std::string_view name : names) {
    const std::size_t distance = word.size() > 3 && name.starts_with(word) ? 1 : edit_distance(word, name);
    if (distance >= least) continue;
    least = distance;
    result = "did you mean '" + std::string(name) + "'?";
  }
  return result;
}

}  // namespace surely::app
