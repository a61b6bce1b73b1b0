#include "exact/reduce/flow.hpp"

#include <algorithm>

#include "ir/uses.hpp"

namespace surely::exact::reduce {

bool is_update(const ir::Instruction& instruction) {
  using enum Builtin;
  return instruction.is(AddTo) || instruction.is(Discard) || instruction.is(Remove) ||
         instruction.is(Append) || instruction.is(SetItem);
}

Flow::Flow(const ir::Program& program)
    : definitions_(ir::find_definitions(program)), variables_(program.size()) {
  survey(program.body, nullptr);
  for (const ir::Id output : program.body.yields) at(output).escapes = true;
}

void Flow::link(ir::Id source, ir::Id target) {
  at(target).sources.push_back(source);
  at(source).targets.push_back(target);
}

void Flow::define(std::span<const ir::Id> ids, const ir::Block* loop) {
  for (const ir::Id id : ids) {
    at(id).loop = loop;
    at(id).rank = ++rank_;
  }
}

void Flow::survey(const ir::Block& block, const ir::Block* loop) {
  define(block.parameters, loop);
  for (const ir::Instruction& instruction : block.instructions) {
    for (const ir::Block& inner : instruction.blocks) {
      const bool is_branch = instruction.op == ir::Op::If;
      if (is_branch) conditions_.emplace_back(instruction.operands[0], &inner == instruction.blocks.data());
      survey(inner, is_branch ? loop : &inner);
      if (is_branch) conditions_.pop_back();
    }
    define(instruction.results, loop);
    survey(instruction);
  }
}

void Flow::survey(const ir::Instruction& instruction) {
  const ir::Ids& operands = instruction.operands;
  const ir::Ids& results = instruction.results;
  if (instruction.op == ir::Op::If || instruction.is(Builtin::Select)) at(operands[0]).escapes = true;
  if (instruction.op == ir::Op::If) {
    for (const ir::Block& arm : instruction.blocks) {
      for (std::size_t i = 0; i < results.size(); ++i) link(arm.yields[i], results[i]);
    }
  } else if (instruction.op == ir::Op::Loop) {
    survey_loop(instruction);
  } else if (instruction.is(Builtin::Select) || instruction.is(Builtin::Copy)) {
    for (std::size_t i = operands.size() / 2; i < operands.size(); ++i) link(operands[i], results[0]);
  } else if (instruction.op == ir::Op::Apply) {
    if (is_update(instruction)) link(operands[0], results[0]);
    if (instruction.is(Builtin::Remove)) at(results[0]).is_guarded = is_known_present(operands);
    for (const ir::Id operand : operands) at(operand).readers.push_back(&instruction);
  } else {
    for (const ir::Id operand : operands) at(operand).escapes = true;
    for (const ir::Block& inner : instruction.blocks) {
      for (const ir::Id yield : inner.yields) at(yield).escapes = true;
    }
  }
}

void Flow::survey_loop(const ir::Instruction& loop) {
  const ir::Block& body = loop.blocks[0];
  at(loop.operands[0]).escapes = true;
  at(body.yields[0]).escapes = true;
  for (std::size_t i = 1; i < loop.operands.size(); ++i) {
    link(loop.operands[i], body.parameters[i]);
    link(body.yields[i], body.parameters[i]);
    link(body.parameters[i], loop.results[i - 1]);
    at(body.parameters[i]).carrier = &loop;
    at(loop.operands[i]).passed_in = at(loop.results[0]).loop;
    at(body.yields[i]).passed_in = &body;
  }
}

bool Flow::is_known_present(const ir::Ids& operands) const {
  return std::any_of(conditions_.begin(), conditions_.end(), [&](std::pair<ir::Id, bool> condition) {
    const ir::Instruction* test = definitions_[index(condition.first)];
    const bool is_negated = test != nullptr && test->is(Builtin::Not);
    if (is_negated) test = definitions_[index(test->operands[0])];
    return test != nullptr && condition.second != is_negated && test->is(Builtin::Contains) &&
           test->operands == operands;
  });
}

}  // namespace surely::exact::reduce
