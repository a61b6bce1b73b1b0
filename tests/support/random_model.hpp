#pragma once

#include <cstdint>
#include <string>

namespace surely::testing {

/// A small model with aliasing, closures, recursion, loops, observations and now and then a mistake. Every
/// run of it ends. Without `draws` it is plain Python that has no questions, and leaves its outcome in
/// `result`.
std::string random_model(std::uint32_t seed, bool draws = true);

}  // namespace surely::testing
