#include "exact/continuous/arrange/arrange.hpp"

#include <algorithm>

#include "ir/dead_code.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

void fuse_in_block(const ir::Program& program, ir::Block& block, const std::vector<std::uint32_t>& uses) {
  std::unordered_map<ir::Id, ir::Instruction*> uniforms;
  const auto is_fraction = [&](ir::Id id) {
    return program.constant(id) != nullptr && program.constant(id)->is_rational();
  };
  for (ir::Instruction& instruction : block.instructions) {
    for (ir::Block& inner : instruction.blocks) fuse_in_block(program, inner, uses);
    std::vector<ir::Id>& operands = instruction.operands;
    if (instruction.is(Builtin::Add) && uniforms.contains(operands[0]) && uniforms.contains(operands[1])) {
      for (const ir::Id term : std::exchange(operands, {})) {
        const std::vector<ir::Id> ends = std::exchange(uniforms[term]->operands, {});
        operands.insert(operands.end(), ends.begin(), ends.end());
      }
      instruction.op = ir::Op::Draw;
      instruction.distribution = Distribution::Uniform;
    }
    if (!instruction.is(Distribution::Uniform) || uses[ir::index(instruction.results[0])] != 1) continue;
    if (is_fraction(operands[0]) && is_fraction(operands[1]) &&
        order(*program.constant(operands[0]), *program.constant(operands[1])) < 0) {
      uniforms[instruction.results[0]] = &instruction;
    }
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
