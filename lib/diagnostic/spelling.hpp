#pragma once

#include <string_view>
#include <vector>

namespace surely {

/// The candidate that `word` is a slip for, or "".
std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& candidates);

}  // namespace surely
