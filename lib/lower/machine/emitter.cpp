#include "lower/machine/emitter.hpp"

#include <fmt/core.h>

namespace surely::lower {

ir::Id Emitter::constant(const Value& value) {
  const ir::Id id = program.add_constant(value);
  if (ir::index(id) == facts_.size()) facts_.push_back(ir::facts_of(value));
  return id;
}

ir::Id Emitter::variable(ir::Facts facts) {
  if (facts_.size() > 2 * most_instructions_ || count > most_instructions_) {
    throw LimitError(
        fmt::format("the model is too large: it unfolds to more than {} operations", most_instructions_));
  }
  facts_.push_back(std::move(facts));
  return program.add_variable();
}

ir::Ids Emitter::variables(std::vector<ir::Facts> facts) {
  ir::Ids ids;
  for (ir::Facts& each : facts) ids.push_back(variable(std::move(each)));
  return ids;
}

ir::Id Emitter::apply(Builtin builtin, ir::Ids operands) {
  return define({.op = ir::Op::Apply, .builtin = builtin, .operands = std::move(operands)});
}

ir::Id Emitter::draw(Distribution distribution, ir::Ids arguments) {
  return define({.op = ir::Op::Draw, .distribution = distribution, .operands = std::move(arguments)});
}

ir::Id Emitter::define(ir::Instruction instruction) {
  std::vector<const ir::Facts*> known;
  known.reserve(instruction.operands.size());
  for (const ir::Id operand : instruction.operands) known.push_back(&facts(operand));
  const ir::Id result =
      variable(instruction.op == ir::Op::Draw ? ir::infer(instruction.distribution, known).result
                                              : ir::infer(instruction.builtin, known).result);
  instruction.results = {result};
  add(std::move(instruction));
  return result;
}

void Emitter::add(ir::Instruction instruction) {
  if (!instruction.span) instruction.span = span;
  count += 1 + instruction.operands.size() / 8;
  block().instructions.push_back(std::move(instruction));
}

ir::Block Emitter::close() {
  ir::Block closed = std::move(blocks_.back());
  blocks_.pop_back();
  return closed;
}

}  // namespace surely::lower
