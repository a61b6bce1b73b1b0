#pragma once

#include <optional>

#include "ir/program.hpp"

namespace surely::exact::reduce {

/// If most of the program is one stretch of code many times over, as an unrolled loop is: the same program
/// with a Loop in its place.
std::optional<ir::Program> reroll(const ir::Program& program);

}  // namespace surely::exact::reduce
