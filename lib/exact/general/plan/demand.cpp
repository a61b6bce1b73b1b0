#include "exact/general/plan/demand.hpp"

#include <unordered_map>

namespace surely::exact::general {
namespace {

/// Carries demands from the end of a block to its start.
class DemandFlow {
 public:
  DemandFlow(const Story& story, std::vector<Demand>& demands, bool products)
      : story_(story), demands_(demands), products_(products) {}

  void want(ir::Id id, Demand demand) {
    if (of(id).is_everything()) return;
    if (demand.averaged && !story_[id].is_exact_number()) demand = Demand::everything();
    // A stand-in for a value must lie in the variable's range, on which the demands of others rely.
    const ir::Interval& range = story_[id].range;
    if (demand.has_window() && story_[id].kinds.meets(ir::number_kinds)) {
      demand.low = std::min(demand.low, std::floor(range.high));
      demand.high = std::max(demand.high, std::ceil(range.low));
    }
    of(id) = join(of(id), demand);
  }

  /// Whether any instruction of the block is needed.
  bool visit(const ir::Block& block) {
    bool is_needed = false;
    for (auto at = block.instructions.rbegin(); at != block.instructions.rend(); ++at)
      is_needed |= visit(*at);
    return is_needed;
  }

 private:
  /// A factor with more values than this is not worth keeping in the state.
  static constexpr double large_bits = 12;
  /// A draw with no more outcomes than this is listed, not summed up by its moments.
  static constexpr double few_bits = 5;

  Demand& of(ir::Id id) { return demands_[index(id)]; }

  bool visit(const ir::Instruction& instruction) {
    const Ids& results = instruction.results;
    const bool is_needed =
        has_own_effect(story_, instruction) ||
        std::any_of(results.begin(), results.end(), [&](ir::Id id) { return of(id).is_needed(); });
    switch (instruction.op) {
      case ir::Op::If: return visit_if(instruction, is_needed);
      case ir::Op::Loop:
      case ir::Op::Forever: return visit_loop(instruction, is_needed);
      case ir::Op::Recursion: visit_recursion(instruction); [[fallthrough]];
      case ir::Op::Call: visit_call(instruction); return true;
      case ir::Op::Apply:
        if (is_needed) visit_apply(instruction);
        return is_needed;
      default:
        if (instruction.op == ir::Op::Draw && !has_known_moments(instruction)) keep_if_averaged(results[0]);
        for (const ir::Id operand : instruction.operands)
          want(operand, is_needed ? Demand::everything() : Demand{});
        return is_needed;
    }
  }

  void keep_if_averaged(ir::Id id) {
    if (of(id).averaged) of(id) = Demand::everything();
  }

  bool has_known_moments(const ir::Instruction& draw) {
    if (story_[draw.results[0]].bits <= few_bits) return false;
    if (of(draw.results[0]).is_tested()) return has_few_classes(draw);
    return draw.is(Distribution::Integer) || draw.is(Distribution::Binomial) ||
           draw.is(Distribution::Poisson);
  }

  /// Whether it is a die of which the tests tell few faces apart. The moments of each class are then known.
  bool has_few_classes(const ir::Instruction& draw) {
    const Variable& die = story_[draw.results[0]];
    const Demand& demand = of(draw.results[0]);
    const auto is_short = [&](ir::Id end) {
      const Value* const value = story_.program.constant(end);
      return value != nullptr && value->is_small() && std::abs(value->to_double()) < 0x1p50;
    };
    const double classes = std::min(demand.high, die.range.high) - std::max(demand.low, die.range.low) + 1;
    return draw.is(Distribution::Integer) && !die.may_fail && demand.period == 0 &&
           std::all_of(draw.operands.begin(), draw.operands.end(), is_short) &&
           std::log2(classes) < die.bits - few_bits;
  }

  bool is_polynomial(const ir::Instruction& apply) const {
    const Ids& operands = apply.operands;
    const auto is_number = [&](ir::Id id) { return story_[id].is_exact_number(); };
    if (!std::all_of(operands.begin(), operands.end(), is_number)) return false;
    if (apply.is(Builtin::Power)) {
      const Value* const exponent = story_.program.constant(operands[1]);
      return may_multiply(operands[0]) && exponent != nullptr && exponent->is_small() &&
             exponent->small() >= 1 && exponent->small() <= 4;
    }
    return apply.is(Builtin::Add) || apply.is(Builtin::Subtract) || apply.is(Builtin::Negate) ||
           apply.is(Builtin::Multiply) || apply.is(Builtin::Divide) || apply.is(Builtin::Select);
  }

  /// Whether a moment may be multiplied by another, which raises the degree.
  bool may_multiply(ir::Id id) const { return products_ && loops_ == 0 && story_[id].bits > large_bits; }

  /// Whether the operand at `place` of a polynomial must stay in the state.
  bool is_coefficient(const ir::Instruction& apply, std::size_t place) const {
    if (apply.is(Builtin::Select)) return place == 0;
    if (apply.is(Builtin::Divide) || apply.is(Builtin::Power)) return place == 1;
    if (!apply.is(Builtin::Multiply)) return false;
    const auto bits = [&](ir::Id id) { return story_.is_constant(id) ? -1 : story_[id].bits; };
    const std::size_t smaller = bits(apply.operands[0]) < bits(apply.operands[1]) ? 0 : 1;
    return place == smaller &&
           (story_.is_constant(apply.operands[place]) || !may_multiply(apply.operands[place]));
  }

  void visit_apply(const ir::Instruction& apply) {
    if (of(apply.results[0]).averaged && !is_polynomial(apply)) of(apply.results[0]) = Demand::everything();
    const Demand result = of(apply.results[0]);
    const bool is_moment = story_[apply.results[0]].is_moment;
    for (std::size_t place = 0; place < apply.operands.size(); ++place) {
      const ir::Id operand = apply.operands[place];
      if (story_.is_constant(operand) || of(operand).is_everything()) continue;
      want(operand, is_moment ? Demand::everything() : operand_demand(story_, apply, place, result));
      if (result.averaged)
        want(operand, is_coefficient(apply, place) ? Demand::everything() : Demand::average());
    }
  }

  bool visit_if(const ir::Instruction& choice, bool is_needed) {
    for (const ir::Block& branch : choice.blocks) {
      for (std::size_t i = 0; i < choice.results.size(); ++i) want(branch.yields[i], of(choice.results[i]));
      is_needed |= visit(branch);
    }
    if (is_needed) want(choice.operands[0], Demand::everything());
    return is_needed;
  }

  /// Runs `pass` until the demands on `ids` settle. Those that keep growing are opened up.
  template <class Pass>
  void settle(const Ids& ids, const Pass& pass) {
    constexpr int patience = 3;
    std::vector<Demand> before(ids.size());
    std::vector<int> changes(ids.size());
    ++loops_;
    for (bool changed = true; changed;) {
      for (std::size_t i = 0; i < ids.size(); ++i) before[i] = of(ids[i]);
      changed = pass();
      for (std::size_t i = 0; i < ids.size(); ++i) {
        Demand& now = of(ids[i]);
        if (now == before[i]) continue;
        changed = true;
        if (++changes[i] <= patience) continue;
        if (now.low < before[i].low) now.low = -INFINITY;
        if (now.high > before[i].high) now.high = INFINITY;
        now = join(now, now);
      }
    }
    --loops_;
  }

  bool visit_loop(const ir::Instruction& loop, bool is_needed) {
    const ir::Block& body = loop.blocks[0];
    const std::size_t offset = loop.op == ir::Op::Loop ? 1 : 0;
    for (std::size_t i = 0; i < loop.results.size(); ++i) {
      if (loop.op == ir::Op::Forever) keep_if_averaged(loop.results[i]);
      want(body.parameters[i], of(loop.results[i]));
    }
    settle(body.parameters, [&] {
      for (std::size_t i = 0; i < loop.results.size(); ++i)
        want(body.yields[i + offset], of(body.parameters[i]));
      const bool was_needed = is_needed;
      if (is_needed && offset == 1) want(body.yields[0], Demand::everything());
      is_needed |= visit(body);
      return is_needed != was_needed;
    });
    for (std::size_t i = 0; i < loop.results.size(); ++i) {
      want(loop.operands[i + offset], of(body.parameters[i]));
      if (!of(body.parameters[i]).averaged) keep_if_averaged(loop.results[i]);
    }
    if (is_needed && offset == 1) want(loop.operands[0], Demand::everything());
    return is_needed;
  }

  void visit_recursion(const ir::Instruction& recursion) {
    functions_[recursion.function] = &recursion;
    const ir::Block& body = recursion.blocks[0];
    Ids signature = body.parameters;
    signature.insert(signature.end(), recursion.results.begin(), recursion.results.end());
    settle(signature, [&] {
      for (std::size_t i = 0; i < body.yields.size(); ++i) want(body.yields[i], of(recursion.results[i]));
      visit(body);
      for (const ir::Id parameter : body.parameters) keep_if_averaged(parameter);
      return false;
    });
  }

  /// All the calls of a function share the demands on its results.
  void visit_call(const ir::Instruction& call) {
    const ir::Instruction& function = *functions_.at(call.function);
    for (std::size_t i = 0; i < call.results.size(); ++i) {
      want(function.results[i], of(call.results[i]));
      of(call.results[i]) = of(function.results[i]);
    }
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
      keep_if_averaged(function.blocks[0].parameters[i]);
      want(call.operands[i], of(function.blocks[0].parameters[i]));
    }
  }

  const Story& story_;
  std::vector<Demand>& demands_;
  bool products_;
  int loops_ = 0;
  std::unordered_map<std::uint32_t, const ir::Instruction*> functions_;
};

}  // namespace

bool has_own_effect(const Story& story, const ir::Instruction& instruction) {
  switch (instruction.op) {
    case ir::Op::Apply:
    case ir::Op::Draw: return story[instruction.results[0]].may_fail;
    case ir::Op::If:
    case ir::Op::Forever: return false;
    case ir::Op::Loop: return story.is_unbounded(instruction);
    default: return true;
  }
}

Demands::Demands(const Story& story, const std::vector<Demand>& outputs, bool products)
    : of_variable(story.variables.size()) {
  DemandFlow flow(story, of_variable, products);
  for (std::size_t i = 0; i < outputs.size(); ++i) flow.want(story.program.body.yields[i], outputs[i]);
  flow.visit(story.program.body);
}

}  // namespace surely::exact::general
