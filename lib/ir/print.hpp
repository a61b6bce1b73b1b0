#pragma once

#include "ir/program.hpp"

namespace surely::ir {

/// The program as text, one instruction a line, with variables numbered in order of appearance.
std::string to_string(const Program& program);

}  // namespace surely::ir
