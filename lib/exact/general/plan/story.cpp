#include "exact/general/plan/story.hpp"

#include <cmath>

#include "ir/substitution.hpp"

namespace surely::exact::general {
namespace {

/// The logarithm of how many values fit the facts.
double bits_of(const ir::Facts& facts) {
  double count = facts.kinds.has(Kind::None) ? 1 : 0;
  if (facts.kinds.meets({Kind::Formula, Kind::Real, Kind::Range})) return INFINITY;
  if (facts.kinds.meets(ir::number_kinds)) {
    const auto steps = facts.kinds.has(Kind::Fraction) ? static_cast<double>(facts.denominator) : 1;
    count += steps == 0 ? INFINITY : (facts.range.high - facts.range.low) * steps + 1;
  }
  double bits = 0;
  if (!facts.fields.empty()) {
    for (const ir::Facts& field : facts.fields) bits += bits_of(field);
  } else if (facts.kinds.has(Kind::Str)) {
    bits = 2 * std::sqrt(facts.length.high);
  } else if (facts.element != nullptr) {
    bits = facts.length.high * (bits_of(*facts.element) + (facts.mapped ? bits_of(*facts.mapped) : 0) + 0.1);
  }
  return std::max(bits, std::log2(std::max(count, 1.0)));
}

Variable variable_of(const ir::Facts& facts) {
  return {.kinds = facts.kinds,
          .range = facts.range,
          .bits = bits_of(facts),
          .holds_formulas = (facts.kinds | ir::nested_kinds(facts)).has(Kind::Formula)};
}

}  // namespace

ir::Instruction make_apply(Builtin builtin, Ids operands, ir::Id result, Span span) {
  return {.builtin = builtin, .span = span, .operands = std::move(operands), .results = {result}};
}

Story::Story(ir::Program source, const ir::Analysis& analysis) : program(std::move(source)) {
  variables.reserve(program.size());
  for (std::size_t i = 0; i < program.size(); ++i) variables.push_back(variable_of(analysis[ir::Id(i)]));
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::Apply && instruction.op != ir::Op::Draw) return;
    (*this)[instruction.results[0]].may_fail = analysis.may_fail(instruction.results[0]);
  });
  // Names start above those in use, so that a call never meets its old name on another function.
  std::uint32_t functions = 0;
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    functions = std::max(functions, instruction.function + 1);
  });
  make_uniform(program.body, functions);
}

ir::Id Story::add(Variable variable) {
  variables.push_back(variable);
  return program.add_variable();
}

ir::Id Story::add_like(ir::Id model) {
  const ir::Id id = add((*this)[model]);
  (*this)[id].may_fail = false;
  if (const std::string name = program.name(model); !name.empty()) program.set_name(id, name);
  return id;
}

ir::Id Story::constant(const Value& value) {
  const ir::Id id = program.add_constant(value);
  if (index(id) == variables.size()) variables.push_back(variable_of(ir::facts_of(value)));
  return id;
}

bool is_endless_loop(const ir::Program& program, const ir::Instruction& instruction) {
  if (instruction.op != ir::Op::Loop) return false;
  const Value* const count = program.constant(instruction.operands[0]);
  return count != nullptr && count->is(Kind::None);
}

void Story::make_uniform(ir::Block& block, std::uint32_t& functions) {
  for (ir::Instruction& instruction : block.instructions) {
    if (instruction.op == ir::Op::Loop) carry_step(instruction);
    if (instruction.op == ir::Op::Recursion) close_function(instruction, functions++);
    for (ir::Block& inner : instruction.blocks) make_uniform(inner, functions);
  }
}

void Story::carry_step(ir::Instruction& loop) {
  ir::Block& body = loop.blocks[0];
  const ir::Id step = body.parameters[0];
  (*this)[step].kinds = {Kind::Int};
  (*this)[step].range = {0, std::max(0.0, (*this)[step].range.high) + 1};
  const ir::Id next = add_like(step);
  body.instructions.push_back(make_apply(Builtin::Add, {step, constant(Value::integer(1))}, next, loop.span));
  body.yields.insert(body.yields.begin() + 1, next);
  loop.operands.insert(loop.operands.begin() + 1, constant(Value::integer(0)));
  loop.results.insert(loop.results.begin(), add_like(step));
}

void Story::close_function(ir::Instruction& recursion, std::uint32_t name) {
  ir::Block& body = recursion.blocks[0];
  const Ids captured = ir::free_variables(program, body);
  const std::uint32_t old_name = recursion.function;
  const auto pass_captured = [&](ir::Instruction& call) {
    call.function = name;
    call.operands.insert(call.operands.end(), captured.begin(), captured.end());
  };
  pass_captured(recursion);
  ir::for_each_instruction(body, [&](ir::Instruction& call) {
    if (call.op == ir::Op::Call && call.function == old_name) pass_captured(call);
  });
  ir::Substitution parameters;
  for (const ir::Id id : captured) parameters.set(id, body.parameters.emplace_back(add_like(id)));
  parameters.apply(body);
}

}  // namespace surely::exact::general
