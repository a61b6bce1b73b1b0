/// Works out a graph's operations on known values.

#include "exact/quick.hpp"
#include "exact/reduce/graph/graph.hpp"
#include "value/cost.hpp"

namespace surely::exact::reduce {
namespace {

constexpr std::uint64_t work_per_operation = 25;
constexpr std::uint64_t work_per_throw = 3000;

std::uint64_t work_to_make(const Value& value) {
  if (value.is_small()) return work_per_operation;
  if (value.is(Kind::Int)) return 4 * work_per_operation + 8 * words_of_number(value);
  if (value.is(Kind::Str)) return 4 * work_per_operation + value.text().size();
  const bool has_items = value.kind() >= Kind::Tuple && value.kind() <= Kind::Counter;
  return work_per_operation * (4 + (has_items ? value.items().size() : 0));
}

/// Runs a loop that holds only Apply, If, Loop and Fail. Throws LimitError if it runs long.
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
    for (std::int64_t step = 0; count.is(Kind::None) || std::is_lt(order(Value::integer(step), count));
         ++step) {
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
      Value& result = variables[index(instruction.results[0])];
      result = surely::apply(instruction.builtin, std::span(scratch));
      budget.spend(surcharge(instruction.builtin, result));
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

Value Graph::compute(const Operation& operation, std::span<Value> operands) {
  if (operation.form == Form::Check) {
    if (!is_fault(operands[0])) return Value::boolean(true);
    Fault placed = fault(operands[0]);
    if (!placed.span) placed.span = spans_[operation.detail];
    return add_fault(placed);
  }
  if (!operation.is_lazy()) return compute_strictly(operation, operands);
  if (is_fault(operands[0])) return operands[0];
  if (operation.is(Builtin::And) || operation.is(Builtin::Or)) {
    return operands[truth(operands[0]) == operation.is(Builtin::Or) ? 0 : 1];
  }
  return std::move(operands[operation.form == Form::Then || truth(operands[0]) ? 1 : 2]);
}

std::vector<Value> Graph::compute_table(const Cell& cell, std::uint32_t faces) {
  struct Column {
    const Value* first;
    std::size_t stride;
    const Value& operator[](std::uint32_t face) const { return first[face * stride]; }
  };
  SmallVector<Column> columns;
  for (const Node operand : cell.operands) {
    const Value* const known = value(operand);
    columns.push_back(known != nullptr ? Column{known, 0} : Column{table((*this)[operand].detail).data(), 1});
  }
  const bool may_be_quick = cell.form == Form::Apply && columns.size() <= 2;
  std::vector<Value> entries(faces), operands;
  std::size_t bytes = 0;
  for (std::uint32_t face = 0; face < faces; ++face) {
    Value& entry = entries[face];
    if (may_be_quick && apply_quickly(cell.builtin, columns.front()[face], columns.back()[face], entry))
      continue;
    operands.clear();
    for (const Column& column : columns) operands.push_back(column[face]);
    entry = compute(cell, operands);
    if (!entry.is_small())
      budget_.require_memory(bytes += 8 * words_of_number(entry) + sizeof(Value) * entry.items().size());
  }
  return entries;
}

Value Graph::compute_strictly(const Operation& operation, std::span<Value> operands) {
  for (const Value& operand : operands) {
    if (is_fault(operand)) return operand;
  }
  Value quick;
  if (operation.form == Form::Apply && (operands.size() == 1 || operands.size() == 2) &&
      apply_quickly(operation.builtin, operands.front(), operands.back(), quick)) {
    return quick;
  }
  try {
    if (operation.form == Form::Apply) {
      Value result = surely::apply(operation.builtin, operands);
      budget_.spend(work_to_make(result) + surcharge(operation.builtin, result));
      return result;
    }
    const Loop& loop = loops_[operation.detail];
    variables_.resize(program_.size());
    for (std::size_t i = 0; i < operands.size(); ++i) variables_[index(loop.inputs[i])] = operands[i];
    Interpreter{program_, variables_, budget_}.run(*loop.instruction);
    std::vector<Value> results;
    for (const ir::Id result : loop.instruction->results) results.push_back(variables_[index(result)]);
    return Value::tuple(std::move(results));
  } catch (const LimitError&) {
    budget_.spend(work_per_throw);
  } catch (const CannotKeepSymbol&) {
    budget_.spend(work_per_throw);
  } catch (const ModelError& error) {
    budget_.spend(work_per_throw);
    return add_fault({Fault::Cause::Mistake, error.what(), error.span()});
  }
  return add_fault({Fault::Cause::Unknown});
}

}  // namespace surely::exact::reduce
