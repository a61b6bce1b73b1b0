#pragma once
/// A quick look for the signs of a deck or a pool. It decides only what is worth trying, never an answer.

#include "exact/reduce/part.hpp"

namespace surely::exact::reduce {

/// Whether it sorts some values, or makes a set or a Counter of them.
bool gathers(const ir::Instruction& instruction);
/// Whether it may compare one draw with another.
bool compares_draws(const ir::Program& program, const ir::Instruction& instruction);
/// The instructions that shuffle, or that may show some dice to be a pool.
Places find_leads(const ir::Program& program, const ir::Block& block);

}  // namespace surely::exact::reduce
