#include "ir/unroll.hpp"

#include "ir/substitution.hpp"

namespace surely::ir {
namespace {

/// The number of steps, or 0 if it is not the same in every run.
std::int64_t fixed_steps(const Program& program, const Instruction& loop) {
  if (loop.op != Op::Loop) return 0;
  const Value* count = program.constant(loop.operands[0]);
  const Value* goes_on = program.constant(loop.blocks[0].yields[0]);
  return count != nullptr && count->is_small() && goes_on != nullptr && truth(*goes_on) ? count->small() : 0;
}

/// Gives the last values of the carried variables.
Ids write_out(Program& program, const Instruction& loop, std::int64_t steps) {
  const Block& body = loop.blocks[0];
  Ids carried(loop.operands.begin() + 1, loop.operands.end());
  Substitution copies;
  for (std::int64_t step = 0; step < steps; ++step) {
    copies.set(body.parameters[0], program.add_constant(Value::integer(step)));
    for (std::size_t i = 0; i < carried.size(); ++i) copies.set(body.parameters[i + 1], carried[i]);
    for (const Instruction& each : body.instructions)
      program.body.instructions.push_back(copies.clone(program, each));
    for (std::size_t i = 0; i < carried.size(); ++i) carried[i] = copies.once(body.yields[i + 1]);
  }
  return carried;
}

}  // namespace

void unroll_counted_loops(Program& program, std::size_t most_instructions) {
  Substitution results;
  for (Instruction& instruction : std::exchange(program.body.instructions, {})) {
    results.apply(instruction);
    const std::int64_t steps = fixed_steps(program, instruction);
    std::size_t size = 1;
    if (steps > 0) for_each_instruction(instruction.blocks[0], [&](const Instruction&) { ++size; });
    if (steps <= 0 || static_cast<std::size_t>(steps) > most_instructions / size) {
      program.body.instructions.push_back(std::move(instruction));
      continue;
    }
    most_instructions -= static_cast<std::size_t>(steps) * size;
    const Ids last = write_out(program, instruction, steps);
    for (std::size_t i = 0; i < last.size(); ++i) results.set(instruction.results[i], last[i]);
  }
  for (Id& output : program.body.yields) output = results(output);
}

}  // namespace surely::ir
