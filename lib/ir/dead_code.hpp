#pragma once
/// Removes instructions, and the results and parameters of Ifs, loops and recursions, that nothing needs.

#include <functional>

#include "ir/facts.hpp"

namespace surely::ir {

/// Keeps what the outputs and the effects need. Returns whether anything was removed.
bool remove_dead_code(Program& program, const Analysis& analysis);
inline bool remove_dead_code(Program& program) { return remove_dead_code(program, Analysis(program)); }

/// Keeps what the outputs and the chosen instructions need, and each Fail of a block that stays.
/// A Recursion that stays keeps its Calls. `is_chosen` is asked in the order of for_each_instruction.
bool slice(Program& program, const std::function<bool(const Instruction&)>& is_chosen);

}  // namespace surely::ir
