#include "exact/reduce/sums/repeated_sum.hpp"

#include <unordered_set>

#include "exact/reduce/part.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// Follows the variables that are a running total plus something that does not depend on it.
struct Totals {
  std::unordered_set<ir::Id> ids;

  /// False if the block does anything else with them.
  bool follow(const ir::Block& block) {
    return std::all_of(block.instructions.begin(), block.instructions.end(),
                       [&](const ir::Instruction& instruction) { return follow(instruction); });
  }

  bool follow(const ir::Instruction& instruction) {
    std::string pattern;
    for (const ir::Id operand : instruction.operands) pattern += ids.contains(operand) ? 't' : '-';
    if (instruction.op == ir::Op::If) return pattern == "-" && follow_branches(instruction);
    if ((instruction.is(Builtin::Add) && (pattern == "t-" || pattern == "-t")) ||
        (instruction.is(Builtin::Subtract) && pattern == "t-") ||
        (instruction.is(Builtin::Select) && pattern == "-tt")) {
      ids.insert(instruction.results[0]);
      return true;
    }
    bool reads_total = false;
    ir::for_each_use(instruction, [&](ir::Id id) { reads_total = reads_total || ids.contains(id); });
    return !reads_total;
  }

  bool follow_branches(const ir::Instruction& branch) {
    if (!follow(branch.blocks[0]) || !follow(branch.blocks[1])) return false;
    for (std::size_t i = 0; i < branch.results.size(); ++i) {
      const bool is_total = ids.contains(branch.blocks[0].yields[i]);
      if (is_total != ids.contains(branch.blocks[1].yields[i])) return false;
      if (is_total) ids.insert(branch.results[i]);
    }
    return true;
  }
};

}  // namespace

std::optional<RepeatedSum> as_repeated_sum(const ir::Program& program, const ir::Instruction& loop) {
  if (loop.op != ir::Op::Loop || loop.results.size() != 1 || holds(loop, ir::Op::Observe) ||
      holds(loop, ir::Op::Weigh) || holds(loop, ir::Op::Call)) {
    return {};
  }
  const ir::Block& body = loop.blocks[0];
  const Value* count = program.constant(loop.operands[0]);
  const Value* goes_on = program.constant(body.yields[0]);
  if (count == nullptr || !count->is_small() || count->small() < 1 || goes_on == nullptr || !truth(*goes_on))
    return {};
  bool reads_step = false;
  ir::for_each_use(body, [&](ir::Id id) { reads_step = reads_step || id == body.parameters[0]; });
  Totals totals{{body.parameters[1]}};
  if (reads_step || !ir::free_variables(program, body).empty() || !totals.follow(body) ||
      !totals.ids.contains(body.yields[1])) {
    return {};
  }
  Part part{.outputs = {body.yields[1], body.parameters[1]}};
  for (const ir::Instruction& instruction : body.instructions) part.instructions.push_back(&instruction);
  RepeatedSum sum{excerpt(program, part), count->small(), loop.operands[1]};
  const ir::Id total = sum.term.body.yields[1];
  const ir::Id zero = sum.term.add_constant(Value::integer(0));
  sum.term.body.yields.pop_back();
  ir::for_each_use(sum.term.body, [&](ir::Id& id) { id = id == total ? zero : id; });
  return sum;
}

}  // namespace surely::exact::reduce
