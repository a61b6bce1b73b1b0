#pragma once

#include <string>

#include "diagnostic/spelling.hpp"

namespace surely::app {

/// "did you mean 'x'?" if `word` is the start of one of `names` or a slip for one, else `otherwise`.
inline std::string suggestion(std::string_view word, const std::vector<std::string_view>& names,
                              const std::string& otherwise) {
  std::string_view meant = nearest_name(word, names);
  for (const std::string_view name : names) {
    if (meant.empty() && word.size() > 3 && name.starts_with(word)) meant = name;
  }
  return meant.empty() ? otherwise : "did you mean '" + std::string(meant) + "'?";
}

}  // namespace surely::app
