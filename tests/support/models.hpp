#pragma once

#include <string_view>

#include "lower/lower.hpp"
#include "syntax/parse.hpp"

namespace surely::testing {

inline ir::Model lower_source(std::string_view source, const lower::Settings& settings = {}) {
  return lower::lower(syntax::parse(source), settings);
}

}  // namespace surely::testing
