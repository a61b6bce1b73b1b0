#pragma once

#include "exact/general/ending.hpp"

namespace surely::exact::general {

/// How the program ends, if all that it does is pick a row of a table, which is often what a reduction
/// leaves.
std::optional<Ending> ending_of_lone_draw(const ir::Program& program, Budget& budget);

}  // namespace surely::exact::general
