#include "exact/reduce/edit.hpp"

namespace surely::exact::reduce {

void edit(ir::Program& program, const std::function<void(ir::Instruction&, ir::Builder&)>& change) {
  const std::function<void(ir::Block&)> rebuild = [&](ir::Block& block) {
    for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
      for (ir::Block& inner : instruction.blocks) rebuild(inner);
      ir::Builder builder(program, block, instruction.span);
      change(instruction, builder);
      block.instructions.push_back(std::move(instruction));
    }
  };
  rebuild(program.body);
}

void become(ir::Instruction& instruction, Builtin builtin, std::vector<ir::Id> operands) {
  instruction.op = ir::Op::Apply;
  instruction.builtin = builtin;
  instruction.operands = std::move(operands);
}

}  // namespace surely::exact::reduce
