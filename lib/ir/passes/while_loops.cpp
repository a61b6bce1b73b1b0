/// `while i < n: ...; i += 1` is `for i in range(n)`, and is given the same form: a Loop with a count, whose
/// counter is computed from its step.

#include <algorithm>
#include <utility>

#include "ir/builder.hpp"
#include "ir/passes/passes.hpp"
#include "ir/uses.hpp"

namespace surely::ir::passes {
namespace {

/// A carried variable that moves by a constant stride, until it passes a constant.
struct LoopCounter {
  std::size_t place;
  Id stride;
  Value steps;
};

const Instruction* operation_in(const Block& block, Id result) {
  const auto found =
      std::find_if(block.instructions.begin(), block.instructions.end(), [&](const Instruction& instruction) {
        return instruction.op == Op::Apply && instruction.results[0] == result;
      });
  return found == block.instructions.end() ? nullptr : &*found;
}

std::optional<LoopCounter> find_counter(const Program& program, const Instruction& loop) {
  const auto is_whole = [&](Id id) {
    return program.constant(id) != nullptr && program.constant(id)->is(Kind::Int);
  };
  const auto number = [&](Id id) { return program.constant(id)->to_rational(); };
  const Block& body = loop.blocks[0];
  const Instruction* test = operation_in(body, body.yields[0]);
  if (test == nullptr || !(test->is(Builtin::Less) || test->is(Builtin::LessEqual))) return {};

  const bool rises = is_whole(test->operands[1]);
  const Id next = test->operands[rises ? 0 : 1], bound = test->operands[rises ? 1 : 0];
  const Instruction* move = operation_in(body, next);
  if (!is_whole(bound) || move == nullptr || !move->is(Builtin::Add) || !is_whole(move->operands[1]))
    return {};
  const std::size_t place = place_of(move->operands[0], body.parameters);
  const Id stride = move->operands[1];
  if (place == body.parameters.size() || body.yields[place] != next || !is_whole(loop.operands[place]) ||
      number(stride).sign() != (rises ? 1 : -1))
    return {};

  // The test comes after each step, so there is at least one.
  const Rational strides = (number(bound) - number(loop.operands[place])) / number(stride);
  const Integer steps = test->is(Builtin::Less) ? strides.ceil() : strides.floor() + 1;
  return LoopCounter{place, stride, Value::number(std::max(steps, Integer(1)))};
}

void give_count(Program& program, Instruction& loop, const LoopCounter& counter) {
  Block& body = loop.blocks[0];
  Block start;
  Builder out(program, start, loop.span);
  out.apply(Builtin::Add, {out.apply(Builtin::Multiply, {body.parameters[0], counter.stride}),
                           loop.operands[counter.place]});
  std::swap(start.instructions.back().results[0], body.parameters[counter.place]);
  body.instructions.insert(body.instructions.begin(), start.instructions.begin(), start.instructions.end());
  body.yields[0] = out.boolean(true);
  loop.operands[0] = out.constant(counter.steps);
}

}  // namespace

bool count_loops(Program& program) {
  bool changed = false;
  for_each_instruction(program.body, [&](Instruction& loop) {
    const Value* count = loop.op == Op::Loop ? program.constant(loop.operands[0]) : nullptr;
    if (count == nullptr || !count->is(Kind::None)) return;
    const std::optional<LoopCounter> counter = find_counter(program, loop);
    if (!counter || !counter->steps.is_small()) return;
    give_count(program, loop, *counter);
    changed = true;
  });
  return changed;
}

}  // namespace surely::ir::passes
