#include "exact/continuous/arrange/arrange.hpp"

#include <algorithm>

#include "ir/dead_code.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

void fuse_in_block(ir::Program& program, ir::Block& block, const std::vector<std::uint32_t>& uses) {
  const auto has_plain_ends = [&](const ir::Instruction& draw) {
    const Value* low = program.constant(draw.operands[0]);
    const Value* high = program.constant(draw.operands[1]);
    return low != nullptr && high != nullptr && low->is_rational() && high->is_rational() &&
           order(*low, *high) < 0;
  };
  // For a value that is read once: a uniform draw that is a term of it, and of nothing else.
  std::unordered_map<ir::Id, ir::Instruction*> term_of;
  for (ir::Instruction& instruction : block.instructions) {
    for (ir::Block& inner : instruction.blocks) fuse_in_block(program, inner, uses);
    ir::Instruction* term =
        instruction.is(Distribution::Uniform) && has_plain_ends(instruction) ? &instruction : nullptr;
    for (ir::Id& operand : instruction.operands) {
      if (!instruction.is(Builtin::Add) || !term_of.contains(operand)) continue;
      ir::Instruction* other = term_of[operand];
      if (term == nullptr) term = other;
      if (term == other || other->results[0] != operand) continue;
      const std::vector<ir::Id> ends = std::exchange(other->operands, {});
      term->operands.insert(term->operands.end(), ends.begin(), ends.end());
      operand = program.add_constant(Value::integer(0));
    }
    if (term != nullptr && uses[ir::index(instruction.results[0])] == 1)
      term_of[instruction.results[0]] = term;
  }
  std::erase_if(block.instructions,
                [](auto& one) { return one.is(Distribution::Uniform) && one.operands.empty(); });
}

}  // namespace

void fuse_uniform_sums(ir::Program& program) {
  fuse_in_block(program, program.body, ir::count_uses(program));
}

void arrange(ir::Program& program) {
  share_sorts(program);
  distribute_thresholds(program);
  ir::remove_dead_code(program);
  schedule(program);
  fuse_uniform_sums(program);
}

}  // namespace surely::exact::continuous
