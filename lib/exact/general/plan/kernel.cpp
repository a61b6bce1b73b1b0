#include "exact/general/plan/kernel.hpp"

namespace surely::exact::general {

void KernelBuilder::start(const Ids& inputs) {
  kernel_.code.clear();
  kernel_.operands.clear();
  kernel_.registers.clear();
  kernel_.inputs.clear();
  kernel_.outputs.clear();
  kernel_.draws.clear();
  kernel_.is_plain = true;
  signature_.clear();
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
  if (constant != nullptr) sign({place, static_cast<std::int64_t>(index(id))});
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

void KernelBuilder::sign(std::initializer_list<std::int64_t> numbers) {
  signature_.append(reinterpret_cast<const char*>(numbers.begin()), numbers.size() * sizeof(std::int64_t));
}

void KernelBuilder::finish(const Ids& outputs) {
  for (const ir::Id id : outputs) {
    kernel_.is_plain &= story_[id].is_moment || story_[id].kinds.within(ir::whole_kinds);
    kernel_.outputs.push_back({place_of(id), story_[id].is_moment, story_[id].classes});
  }
  const auto length = [](const auto& list) { return static_cast<std::int64_t>(list.size()); };
  const auto sign_classes = [&](const Classes& classes) {
    sign({classes.low, classes.high, classes.period});
  };
  for (const Kernel::Code& code : kernel_.code) {
    const int what = static_cast<int>(code.form) << 16 | static_cast<int>(code.builtin) << 8 |
                     static_cast<int>(code.distribution);
    sign({what, code.result, code.count, std::int64_t{code.span.line} << 31 | code.span.column});
  }
  for (const std::uint32_t operand : kernel_.operands) sign({operand});
  for (const Kernel::Port& port : kernel_.inputs) sign({port.is_moment});
  for (const Kernel::Port& port : kernel_.outputs) {
    sign({port.place, port.is_moment});
    sign_classes(port.classes);
  }
  for (const Classes& classes : kernel_.draws) sign_classes(classes);
  sign({length(kernel_.code), length(kernel_.operands), length(kernel_.inputs), length(outputs),
        kernel_.is_plain});
}

}  // namespace surely::exact::general
