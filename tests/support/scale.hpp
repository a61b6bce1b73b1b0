#pragma once

#include <cmath>
#include <cstdlib>

namespace surely::testing {

/// How many random cases to try in place of the usual number: SURELY_TEST_SCALE times as many, if that is
/// set.
inline unsigned scaled(unsigned usual) {
  const char* const scale = std::getenv("SURELY_TEST_SCALE");
  return scale == nullptr ? usual : static_cast<unsigned>(std::ceil(usual * std::atof(scale)));
}

}  // namespace surely::testing
