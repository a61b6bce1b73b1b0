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

void Changes::replace(std::span<const std::uint32_t> places, std::uint32_t place, ir::Block code) {
  for (const std::uint32_t removed : places) {
    if (removed >= is_removed_.size()) is_removed_.resize(2 * removed + 1);
    is_removed_[removed] = true;
  }
  code_[place] = std::move(code);
}

void Changes::apply(ir::Block& block) {
  if (empty()) return;
  std::vector<ir::Instruction> old = std::exchange(block.instructions, {});
  for (std::uint32_t place = 0; place < old.size(); ++place) {
    if (!removes(place)) {
      block.instructions.push_back(std::move(old[place]));
    } else if (code_.contains(place)) {
      for (ir::Instruction& instruction : code_[place].instructions)
        block.instructions.push_back(std::move(instruction));
    }
  }
}

void become(ir::Instruction& instruction, Builtin builtin, ir::Ids operands) {
  instruction.op = ir::Op::Apply;
  instruction.builtin = builtin;
  instruction.operands = std::move(operands);
}

}  // namespace surely::exact::reduce
