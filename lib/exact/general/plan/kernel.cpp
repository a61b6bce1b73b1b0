#include "exact/general/plan/kernel.hpp"

#include "exact/numbering.hpp"

namespace surely::exact::general {

std::size_t Kernel::hash() const {
  std::size_t hash = inputs.size();
  for (const Code& each : code) {
    hash = mix(hash, std::size_t{each.span.line} << 32 | each.span.column << 8 |
                         static_cast<unsigned>(each.builtin));
  }
  for (const std::uint32_t operand : operands) hash = mix(hash, operand);
  for (const Value& value : registers) hash = mix(hash, value.hash());
  for (const Port& port : outputs)
    hash = mix(mix(hash, port.classes.low), port.classes.high + std::size_t{port.place});
  for (const Classes& classes : draws) hash = mix(mix(hash, classes.low), classes.high);
  return hash;
}

void KernelBuilder::start(const Ids& inputs) {
  kernel_.code.clear();
  kernel_.operands.clear();
  kernel_.registers.clear();
  kernel_.inputs.clear();
  kernel_.outputs.clear();
  kernel_.draws.clear();
  kernel_.is_plain = true;
  holders_.clear();
  places_.resize(story_.variables.size());
  for (const ir::Id id : inputs) kernel_.inputs.push_back({place_of(id), story_[id].is_moment});
}

std::uint32_t KernelBuilder::place_of(ir::Id id) {
  std::uint32_t& place = places_[index(id)];
  if (place < holders_.size() && holders_[place] == id) return place;
  place = holders_.size();
  holders_.push_back(id);
  kernel_.is_plain &= !story_[id].holds_formulas;
  const Value* const constant = story_.program.constant(id);
  kernel_.registers.push_back(constant != nullptr ? *constant : Value());
  return place;
}

Kernel::Code& KernelBuilder::emit(Form form, const Ids& operands, Span span) {
  const std::uint32_t first = kernel_.operands.size();
  for (const ir::Id id : operands) kernel_.operands.push_back(place_of(id));
  return kernel_.code.emplace_back(Kernel::Code{
      .form = form, .first = first, .count = static_cast<std::uint32_t>(operands.size()), .span = span});
}

KernelBuilder::Form KernelBuilder::form_of(const ir::Instruction& instruction) const {
  switch (instruction.op) {
    case ir::Op::Observe: return Form::Observe;
    case ir::Op::Weigh: return Form::Weigh;
    case ir::Op::Fail: return Form::Fail;
    case ir::Op::Draw:
      if (instruction.builtin != ir::Instruction().builtin)
        return instruction.function == 0 ? Form::Match : Form::MatchReversed;
      return story_[instruction.results[0]].is_moment ? Form::Moments : Form::Draw;
    default:
      return story_[instruction.results[0]].is_moment && !instruction.is(Builtin::Select) ? Form::Polynomial
                                                                                          : Form::Apply;
  }
}

void KernelBuilder::add(std::span<const ir::Instruction> instructions) {
  for (const ir::Instruction& instruction : instructions) {
    if (instruction.op == ir::Op::If) {
      add_if(instruction);
      continue;
    }
    Kernel::Code& code = emit(form_of(instruction), instruction.operands, instruction.span);
    code.builtin = instruction.builtin;
    code.distribution = instruction.distribution;
    if (!instruction.results.empty()) code.result = place_of(instruction.results[0]);
    if (instruction.op != ir::Op::Draw) continue;
    code.draw = kernel_.draws.size();
    kernel_.is_plain &= !instruction.is(Distribution::Poisson);
    kernel_.draws.push_back(story_[instruction.results[0]].classes);
  }
}

void KernelBuilder::add_move(ir::Id source, ir::Id target) {
  const std::uint32_t place = place_of(target);
  emit(Form::Move, {source}).result = place;
}

void KernelBuilder::add_if(const ir::Instruction& choice) {
  std::size_t jump = kernel_.code.size();
  emit(Form::JumpUnless, choice.operands);
  for (const ir::Block& branch : choice.blocks) {
    add(branch.instructions);
    for (std::size_t i = 0; i < choice.results.size(); ++i) add_move(branch.yields[i], choice.results[i]);
    if (&branch == choice.blocks.data()) emit(Form::Jump, {});
    kernel_.code[jump].result = kernel_.code.size();
    jump = kernel_.code.size() - 1;
  }
}

void KernelBuilder::finish(const Ids& outputs) {
  for (const ir::Id id : outputs) {
    kernel_.is_plain &= story_[id].is_moment || story_[id].kinds.within(ir::whole_kinds);
    kernel_.outputs.push_back({place_of(id), story_[id].is_moment, story_[id].classes});
  }
}

}  // namespace surely::exact::general
