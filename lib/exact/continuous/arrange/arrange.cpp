#include "exact/continuous/arrange/arrange.hpp"

#include <algorithm>

#include "ir/dead_code.hpp"
#include "ir/uses.hpp"

namespace surely::exact::continuous {
namespace {

void absorb(ir::Program& program, ir::Instruction& sum, const ir::Instruction& term, bool subtracts) {
  ir::Ids ends = term.operands;
  if (subtracts) {
    std::reverse(ends.begin(), ends.end());
    for (ir::Id& end : ends) end = program.add_constant(Value::number(-program.constant(end)->to_rational()));
  }
  sum.operands.insert(sum.operands.end(), ends.begin(), ends.end());
}

void fuse_in_block(ir::Program& program, ir::Block& block, const std::vector<std::uint32_t>& uses) {
  const auto has_plain_ends = [&](const ir::Instruction& draw) {
    const Value* low = program.constant(draw.operands[0]);
    const Value* high = program.constant(draw.operands[1]);
    return low != nullptr && high != nullptr && low->is_rational() && high->is_rational() &&
           order(*low, *high) < 0;
  };
  const ir::Id zero = program.add_constant(Value::integer(0));
  // For a value that is read once: a uniform draw that is a term of it, and of nothing else.
  std::unordered_map<ir::Id, ir::Instruction*> term_of;
  for (ir::Instruction& instruction : block.instructions) {
    for (ir::Block& inner : instruction.blocks) fuse_in_block(program, inner, uses);
    ir::Instruction* term =
        instruction.is(Distribution::Uniform) && has_plain_ends(instruction) ? &instruction : nullptr;
    if (instruction.is(Builtin::Add) || instruction.is(Builtin::Subtract)) {
      ir::Instruction* other = term_of[instruction.operands[1]];
      term = term_of[instruction.operands[0]];
      if (term != nullptr && other != nullptr) {
        absorb(program, *term, *other, instruction.is(Builtin::Subtract));
        *other = {
            .op = ir::Op::Apply, .builtin = Builtin::Negate, .operands = {zero}, .results = other->results};
      }
      if (term == nullptr && instruction.is(Builtin::Add)) term = other;
    }
    if (term != nullptr && uses[ir::index(instruction.results[0])] == 1)
      term_of[instruction.results[0]] = term;
  }
}

}  // namespace

void fuse_uniform_sums(ir::Program& program) {
  fuse_in_block(program, program.body, ir::count_uses(program));
}

void arrange(ir::Program& program) {
  clamp_roundings(program);
  share_sorts(program);
  distribute_thresholds(program);
  ir::remove_dead_code(program);
  short_circuit(program);
  schedule(program);
  fuse_uniform_sums(program);
}

}  // namespace surely::exact::continuous
