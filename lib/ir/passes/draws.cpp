#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {
namespace {

void shift_draws_in(Block& block, Program& program, const std::vector<std::uint32_t>& uses,
                    std::vector<Instruction*>& draws) {
  const auto is_whole = [&](Id id) {
    return program.constant(id) != nullptr && program.constant(id)->is(Kind::Int);
  };
  for (Instruction& instruction : block.instructions) {
    for (Block& inner : instruction.blocks) shift_draws_in(inner, program, uses, draws);
    const Ids& operands = instruction.operands;
    if (instruction.is(Distribution::Integer) && is_whole(operands[0]) && is_whole(operands[1]) &&
        uses[index(instruction.results[0])] == 1 &&
        order(*program.constant(operands[0]), *program.constant(operands[1])) < 0) {
      draws[index(instruction.results[0])] = &instruction;
    }
    if (!instruction.is(Builtin::Add) || index(operands[0]) >= draws.size() || !is_whole(operands[1]))
      continue;
    if (Instruction* draw = draws[index(operands[0])]) {
      for (Id& end : draw->operands)
        end = program.add_constant(
            apply(Builtin::Add, {*program.constant(end), *program.constant(operands[1])}));
      draw->results = std::exchange(instruction.results, {});
    }
  }
  std::erase_if(block.instructions,
                [](const Instruction& left) { return left.op == Op::Apply && left.results.empty(); });
}

}  // namespace

void shift_draws(Program& program) {
  std::vector<Instruction*> draws(program.size());
  shift_draws_in(program.body, program, count_uses(program), draws);
}

}  // namespace surely::ir::passes
