#include "ir/builder.hpp"

namespace surely::ir {

Instruction& Builder::add(Op op, Ids operands, std::size_t results) {
  return block_.instructions.emplace_back(Instruction{
      .op = op, .span = span, .operands = std::move(operands), .results = block(results).parameters});
}

Id Builder::apply(Builtin builtin, Ids operands) {
  Instruction& instruction = add(Op::Apply, std::move(operands), 1);
  instruction.builtin = builtin;
  return instruction.results[0];
}

Id Builder::draw(Distribution distribution, Ids arguments) {
  Instruction& instruction = add(Op::Draw, std::move(arguments), 1);
  instruction.distribution = distribution;
  return instruction.results[0];
}

void Builder::observe(Id condition) { add(Op::Observe, {condition}, 0); }

void Builder::weigh(Distribution distribution, Ids arguments, Id value) {
  arguments.push_back(value);
  add(Op::Weigh, std::move(arguments), 0).distribution = distribution;
}

Ids Builder::branch(Id condition, Block then, Block otherwise) {
  Instruction& instruction = add(Op::If, {condition}, then.yields.size());
  instruction.blocks.push_back(std::move(then));
  instruction.blocks.push_back(std::move(otherwise));
  return instruction.results;
}

Ids Builder::loop(Id count, Ids initial, Block body) {
  initial.insert(initial.begin(), count);
  Instruction& instruction = add(Op::Loop, std::move(initial), body.yields.size() - 1);
  instruction.blocks.push_back(std::move(body));
  return instruction.results;
}

Block Builder::block(std::size_t parameters) {
  Block made;
  for (std::size_t i = 0; i < parameters; ++i) made.parameters.push_back(program_.add_variable());
  return made;
}

}  // namespace surely::ir
