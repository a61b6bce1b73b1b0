/// Acts on the demands: code that is not needed goes, and each variable learns which of its values are alike.

#include <unordered_map>

#include "exact/general/plan/demand.hpp"

namespace surely::exact::general {
namespace {

class Sweeper {
 public:
  Sweeper(const Story& story, const Demands& demands) : story_(story), demands_(demands) {}

  void sweep(ir::Block& block) {
    for (ir::Instruction& instruction : block.instructions) trim(instruction);
    std::erase_if(block.instructions,
                  [&](const ir::Instruction& instruction) { return !is_needed(instruction); });
  }

 private:
  bool is_needed(const ir::Instruction& instruction) const {
    const auto is_wanted = [&](ir::Id id) { return demands_[id].is_needed(); };
    const auto has_code = [](const ir::Block& block) { return !block.instructions.empty(); };
    return has_own_effect(story_, instruction) ||
           std::any_of(instruction.results.begin(), instruction.results.end(), is_wanted) ||
           std::any_of(instruction.blocks.begin(), instruction.blocks.end(), has_code);
  }

  /// Removes the elements of `ids`, from `offset` on, whose counterparts in `deciding` are not needed.
  void keep_needed(Ids& ids, const Ids& deciding, std::size_t offset = 0) const {
    std::size_t kept = offset;
    for (std::size_t i = 0; i < deciding.size(); ++i) {
      if (demands_[deciding[i]].is_needed()) ids[kept++] = ids[i + offset];
    }
    ids.resize(kept);
  }

  void trim(ir::Instruction& instruction) {
    if (instruction.blocks.empty() && instruction.op != ir::Op::Call) return;
    Ids results = instruction.results;
    if (instruction.op == ir::Op::Loop || instruction.op == ir::Op::Forever) {
      const std::size_t offset = instruction.op == ir::Op::Loop ? 1 : 0;
      ir::Block& body = instruction.blocks[0];
      results = body.parameters;
      keep_needed(instruction.operands, results, offset);
      keep_needed(body.yields, results, offset);
      keep_needed(body.parameters, results);
    } else if (instruction.op == ir::Op::If || instruction.op == ir::Op::Recursion) {
      for (ir::Block& block : instruction.blocks) keep_needed(block.yields, results);
    }
    if (instruction.op == ir::Op::Recursion) {
      parameters_[instruction.function] = instruction.blocks[0].parameters;
      keep_needed(instruction.blocks[0].parameters, parameters_[instruction.function]);
    }
    if (instruction.op == ir::Op::Recursion || instruction.op == ir::Op::Call) {
      keep_needed(instruction.operands, parameters_[instruction.function]);
    }
    keep_needed(instruction.results, results);
    for (ir::Block& block : instruction.blocks) sweep(block);
  }

  const Story& story_;
  const Demands& demands_;
  /// Of each function, before they were trimmed.
  std::unordered_map<std::uint32_t, Ids> parameters_;
};

/// Representatives stay within the variable's range, on which the demands of others rely.
void set_classes(Variable& variable, const Demand& demand) {
  if (!variable.kinds.has(Kind::Int) || variable.is_moment || demand.is_everything()) return;
  const double least = std::ceil(variable.range.low);
  const double most = std::floor(variable.range.high);
  const double anchor = std::max(least, std::min(0.0, most));
  const double low = std::min(demand.has_window() ? demand.low : anchor, most);
  const double high = std::max(demand.has_window() ? demand.high : anchor, least);
  constexpr double largest = 0x1p52;
  Classes& classes = variable.classes;
  if (low > least && std::abs(low) < largest) classes.low = static_cast<std::int64_t>(low);
  if (high < most && std::abs(high) < largest) classes.high = static_cast<std::int64_t>(high);
  if (!classes.merges()) return;
  classes.period = demand.period;
  if (variable.kinds.within(ir::whole_kinds | ir::Kinds{Kind::None})) {
    const double count = std::min(high, most) - std::max(low, least) + 1 + static_cast<double>(demand.period);
    variable.bits = std::min(variable.bits, std::log2(count));
  }
}

}  // namespace

void keep_what_matters(Story& story, bool saturate, const ir::Interval& window) {
  std::vector<Demand> outputs(story.program.body.yields.size(), Demand::everything());
  outputs.back() = {window.low, window.high};
  const Demands demands(story, outputs);
  Sweeper(story, demands).sweep(story.program.body);
  if (!saturate) return;
  for (std::size_t i = 0; i < story.variables.size(); ++i) {
    if (demands.of_variable[i].is_tested()) set_classes(story.variables[i], demands.of_variable[i]);
  }
}

}  // namespace surely::exact::general
