#include "ir/effects.hpp"

#include <algorithm>

namespace surely::ir {
namespace {

void add_effects(const Instruction& instruction, const Analysis& analysis,
                 std::vector<std::uint32_t>& functions, Effects& effects) {
  const bool is_own_call = instruction.op == Op::Call && std::find(functions.begin(), functions.end(),
                                                                   instruction.function) != functions.end();
  if (!is_own_call) effects |= own_effects(instruction, analysis);
  if (instruction.op == Op::Recursion) functions.push_back(instruction.function);
  for (const Block& block : instruction.blocks) {
    for (const Instruction& inner : block.instructions) add_effects(inner, analysis, functions, effects);
  }
  if (instruction.op == Op::Recursion) functions.pop_back();
}

bool weighing_may_fail(const Instruction& weigh, const Analysis& analysis) {
  std::vector<const Facts*> arguments;
  for (const Id id : weigh.operands) arguments.push_back(&analysis[id]);
  arguments.pop_back();
  return infer(weigh.distribution, arguments).may_fail;
}

}  // namespace

Effects& Effects::operator|=(Effects other) {
  return *this = {observes || other.observes, may_fail || other.may_fail, may_not_end || other.may_not_end,
                  draws || other.draws};
}

Effects own_effects(const Instruction& instruction, const Analysis& analysis) {
  switch (instruction.op) {
    case Op::Apply: return {.may_fail = analysis.may_fail(instruction.results[0])};
    case Op::Draw: return {.may_fail = analysis.may_fail(instruction.results[0]), .draws = true};
    case Op::Observe: return {.observes = true};
    case Op::Weigh: return {.observes = true, .may_fail = weighing_may_fail(instruction, analysis)};
    case Op::Fail: return {.may_fail = true};
    case Op::Loop: return {.may_not_end = !analysis.ends(instruction)};
    case Op::Forever: return {.draws = true};
    case Op::Recursion: return {.may_not_end = true};
    case Op::Call: return {true, true, true, true};
    default: return {};
  }
}

Effects effects_of(const Instruction& instruction, const Analysis& analysis) {
  std::vector<std::uint32_t> functions;
  Effects effects;
  add_effects(instruction, analysis, functions, effects);
  return effects;
}

Effects effects_of(const Block& block, const Analysis& analysis) {
  std::vector<std::uint32_t> functions;
  Effects effects;
  for (const Instruction& instruction : block.instructions)
    add_effects(instruction, analysis, functions, effects);
  return effects;
}

}  // namespace surely::ir
