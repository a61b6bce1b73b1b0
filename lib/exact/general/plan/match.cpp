/// `binomial(n, p) == k` needs one mass, not n + 1 outcomes.

#include <unordered_map>

#include "exact/general/plan/story.hpp"
#include "ir/uses.hpp"

namespace surely::exact::general {
namespace {

bool has_mass_function(const ir::Instruction& draw) {
  return draw.is(Distribution::Integer) || draw.is(Distribution::Binomial) ||
         draw.is(Distribution::Poisson) || draw.is(Distribution::Geometric);
}

void match_in_block(Story& story, ir::Block& block, const std::vector<std::uint32_t>& uses) {
  std::unordered_map<ir::Id, ir::Instruction*> draws;
  for (ir::Instruction& instruction : block.instructions) {
    for (ir::Block& inner : instruction.blocks) match_in_block(story, inner, uses);
    if (has_mass_function(instruction) && uses[index(instruction.results[0])] == 1 &&
        !story[instruction.results[0]].may_fail) {
      draws[instruction.results[0]] = &instruction;
    }
    for (std::size_t side = 2; side-- > 0 && instruction.is(Builtin::Equal);) {
      const auto found = draws.find(instruction.operands[side]);
      const ir::Id other = instruction.operands[1 - side];
      if (found == draws.end() || !story[other].kinds.within(ir::whole_kinds)) continue;
      // The draw itself is left with no reader.
      instruction.op = ir::Op::Draw;
      instruction.distribution = found->second->distribution;
      instruction.operands = found->second->operands;
      instruction.operands.push_back(other);
    }
  }
}

}  // namespace

void match_draws(Story& story) { match_in_block(story, story.program.body, ir::count_uses(story.program)); }

}  // namespace surely::exact::general
