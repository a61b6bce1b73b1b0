#pragma once

#include "ir/program.hpp"

namespace surely::ir {

/// The first way in which the program breaks the IR's rules of scope and shape, or "" if it keeps them.
std::string verify(const Program& program);

}  // namespace surely::ir
