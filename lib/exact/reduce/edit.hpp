#pragma once

#include <functional>

#include "ir/builder.hpp"

namespace surely::exact::reduce {

/// Calls `change` on each instruction, those inside another before that one. It may change the instruction,
/// and build code to stand before it.
void edit(ir::Program& program, const std::function<void(ir::Instruction&, ir::Builder&)>& change);

/// Makes it an Apply with the same result.
void become(ir::Instruction& instruction, Builtin builtin, std::vector<ir::Id> operands);

}  // namespace surely::exact::reduce
