#pragma once
/// Where variables are defined and read.

#include "ir/program.hpp"

namespace surely::ir {

/// Calls `visit` on each id that an instruction or a block reads, at any depth. Yields are reads.
template <class Code, class Visit>
void for_each_use(Code& code, const Visit& visit) {
  if constexpr (std::is_same_v<std::remove_const_t<Code>, Block>) {
    for (auto& instruction : code.instructions) for_each_use(instruction, visit);
    for (auto& id : code.yields) visit(id);
  } else {
    for (auto& id : code.operands) visit(id);
    for (auto& block : code.blocks) for_each_use(block, visit);
  }
}

/// Calls `visit` on each result and parameter of an instruction or a block, at any depth.
template <class Code, class Visit>
void for_each_definition(Code& code, const Visit& visit) {
  if constexpr (std::is_same_v<std::remove_const_t<Code>, Block>) {
    for (auto& id : code.parameters) visit(id);
    for (auto& instruction : code.instructions) for_each_definition(instruction, visit);
  } else {
    for (auto& block : code.blocks) for_each_definition(block, visit);
    for (auto& id : code.results) visit(id);
  }
}

/// By index of id: how often it is read.
std::vector<std::uint32_t> count_uses(const Program& program);
/// By index of id: the instruction that has it as a result; null for constants and parameters.
std::vector<const Instruction*> find_definitions(const Program& program);
/// The variables that the code reads and does not define, in order of first use, without constants.
Ids free_variables(const Program& program, const Block& block);
Ids free_variables(const Program& program, const Instruction& instruction);
/// Where `id` stands in `ids`, or their number.
std::size_t place_of(Id id, std::span<const Id> ids);

}  // namespace surely::ir
