#pragma once

#include <string>
#include <vector>

namespace surely::app {

/// "did you mean 'x'?" if one of `names` is close to `word`, else `otherwise`.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& names,
                       const std::string& otherwise);

}  // namespace surely::app
