#include "exact/reduce/graph/interpret.hpp"

namespace surely::exact::reduce {
namespace {

struct Interpreter {
  static constexpr std::uint64_t work_per_instruction = 60;

  const ir::Program& program;
  std::vector<Value>& variables;
  Budget& budget;
  int steps_left = 20'000;
  std::vector<Value> scratch;

  const Value& read(ir::Id id) const {
    const Value* constant = program.constant(id);
    return constant != nullptr ? *constant : variables[index(id)];
  }

  /// Assigns all at once, as the two lists may overlap.
  void assign(std::span<const ir::Id> targets, std::span<const ir::Id> sources) {
    scratch.clear();
    for (const ir::Id source : sources) scratch.push_back(read(source));
    for (std::size_t i = 0; i < targets.size(); ++i) variables[index(targets[i])] = std::move(scratch[i]);
  }

  void run(const ir::Block& block) {
    budget.spend(work_per_instruction * (block.instructions.size() + 1));
    for (const ir::Instruction& instruction : block.instructions) run(instruction);
  }

  void run_loop(const ir::Instruction& loop) {
    const ir::Block& body = loop.blocks[0];
    const auto carried = std::span(body.parameters).subspan(1);
    const Value count = read(loop.operands[0]);
    assign(carried, std::span(loop.operands).subspan(1));
    for (std::int64_t step = 0; count.is(Kind::None) || order(Value::integer(step), count) < 0; ++step) {
      if (--steps_left < 0) throw LimitError("the loop runs too long");
      variables[index(body.parameters[0])] = Value::integer(step);
      run(body);
      const bool goes_on = truth(read(body.yields[0]));
      assign(carried, std::span(body.yields).subspan(1));
      if (!goes_on) break;
    }
    assign(loop.results, carried);
  }

  void run_apply(const ir::Instruction& instruction) {
    scratch.clear();
    for (const ir::Id operand : instruction.operands) scratch.push_back(read(operand));
    try {
      variables[index(instruction.results[0])] = surely::apply(instruction.builtin, std::span(scratch));
    } catch (ModelError& error) {
      error.locate(instruction.span);
      throw;
    }
  }

  void run(const ir::Instruction& instruction) {
    if (instruction.op == ir::Op::Apply) return run_apply(instruction);
    if (instruction.op == ir::Op::Loop) return run_loop(instruction);
    if (instruction.op == ir::Op::Fail)
      throw ModelError(read(instruction.operands[0]).text(), instruction.span);
    const ir::Block& branch = instruction.blocks[truth(read(instruction.operands[0])) ? 0 : 1];
    run(branch);
    assign(instruction.results, branch.yields);
  }
};

}  // namespace

std::vector<Value> interpret(const ir::Program& program, const ir::Instruction& instruction,
                             std::vector<Value>& variables, Budget& budget) {
  Interpreter interpreter{program, variables, budget};
  interpreter.run(instruction);
  std::vector<Value> results;
  for (const ir::Id result : instruction.results) results.push_back(interpreter.read(result));
  return results;
}

}  // namespace surely::exact::reduce
