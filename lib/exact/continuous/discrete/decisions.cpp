/// A decision is a few continuous draws, made together, and the arithmetic on them, from which only discrete
/// values come out: `uniform() < 0.3`, or which of two exponential clocks rings first. Its table of outcomes
/// is solved as a query of its own, and a draw from that table takes its place.

#include <algorithm>
#include <map>
#include <numeric>

#include "exact/continuous/discrete/rewrite.hpp"
#include "exact/continuous/symbolic.hpp"
#include "ir/builder.hpp"
#include "ir/facts.hpp"
#include "ir/print.hpp"

namespace surely::exact::continuous {
namespace {

using ir::Id;
using ir::Ids;
using ir::Instruction;

constexpr std::size_t longest_decision = 60;

struct Decision {
  /// In the program's order. The first is a draw.
  std::vector<const Instruction*> instructions;
  Ids outcomes;
  const ir::Block* block = nullptr;
  /// Whether all its other operands are constants, and nothing else reads its continuous values.
  bool is_closed = true;
  bool escapes = false;
};

class DecisionFinder {
 public:
  explicit DecisionFinder(const ir::Program& program)
      : program_(program), analysis_(program), leaders_(program.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    ir::for_each_instruction(program.body, [&](const Instruction& instruction) {
      if (!takes_part(instruction)) return;
      for (const Id id : instruction.operands) {
        if (is_real(id)) leaders_[leader(id)] = leader(instruction.results[0]);
      }
    });
    visit(program.body);
  }

  std::map<std::size_t, Decision> found;

 private:
  bool is_real(Id id) const {
    return program_.constant(id) == nullptr &&
           (analysis_[id].kinds | ir::nested_kinds(analysis_[id])).has(Kind::Real);
  }

  bool takes_part(const Instruction& instruction) const {
    if (instruction.op == ir::Op::Draw) return is_continuous(instruction.distribution);
    const auto& operands = instruction.operands;
    return instruction.op == ir::Op::Apply &&
           std::any_of(operands.begin(), operands.end(), [&](Id id) { return is_real(id); });
  }

  std::size_t leader(Id id) {
    std::size_t at = ir::index(id);
    while (leaders_[at] != at) at = leaders_[at] = leaders_[leaders_[at]];
    return at;
  }

  void let_escape(const Ids& ids) {
    for (const Id id : ids) {
      if (is_real(id)) found[leader(id)].escapes = true;
    }
  }

  void visit(const ir::Block& block) {
    let_escape(block.parameters);
    let_escape(block.yields);
    for (const Instruction& instruction : block.instructions) {
      for (const ir::Block& inner : instruction.blocks) visit(inner);
      if (!takes_part(instruction)) {
        let_escape(instruction.operands);
        let_escape(instruction.results);
        continue;
      }
      const Id result = instruction.results[0];
      Decision& decision = found[leader(result)];
      if (decision.instructions.empty()) decision.block = &block;
      decision.instructions.push_back(&instruction);
      if (!is_real(result)) decision.outcomes.push_back(result);
      // What stands in another block is moved, so it must not fail, and must not be a draw that a loop
      // repeats.
      const bool is_away = decision.block != &block;
      decision.escapes |= analysis_.may_fail(result) || (is_away && instruction.op == ir::Op::Draw);
      for (const Id id : instruction.operands)
        decision.is_closed &= is_real(id) || program_.constant(id) != nullptr;
    }
  }

  const ir::Program& program_;
  ir::Analysis analysis_;
  std::vector<std::size_t> leaders_;
};

class DecisionReplacer {
 public:
  DecisionReplacer(ir::Program& program, Budget& budget) : program_(program), budget_(budget) {}

  bool run() {
    const DecisionFinder finder(program_);
    for (const auto& [leader, decision] : finder.found) {
      if (decision.escapes || decision.outcomes.empty() || decision.instructions.size() > longest_decision)
        continue;
      decision.is_closed ? plan_table(decision) : plan_threshold(decision);
    }
    const bool any = !replacements_.empty();
    rebuild(program_.body);
    return any;
  }

 private:
  /// The decision alone, as a query for the distribution of its outcomes.
  ir::Query isolate(const Decision& decision) const {
    ir::Query query{.statistic = ir::Statistic::Distribution};
    std::unordered_map<Id, Id> renamed;
    for (const Instruction* original : decision.instructions) {
      Instruction& copy = query.program.body.instructions.emplace_back(*original);
      for (Id& id : copy.operands)
        id = renamed.contains(id) ? renamed[id] : query.program.add_constant(*program_.constant(id));
      copy.results[0] = renamed[original->results[0]] = query.program.add_variable();
    }
    Ids outcomes;
    for (const Id id : decision.outcomes) outcomes.push_back(renamed[id]);
    const Id all = ir::Builder(query.program, query.program.body).apply(Builtin::MakeTuple, outcomes);
    query.program.body.yields = {all};
    return query;
  }

  /// No rows unless all are exact.
  const Solution& table_of(const Decision& decision) {
    const ir::Query query = isolate(decision);
    const auto [at, is_new] = tables_.try_emplace(ir::to_string(query.program));
    Solution& table = at->second;
    try {
      Budget share = budget_.share(0.02);
      if (is_new) table = solve_symbolically(query, {}, share);
    } catch (const GaveUp&) {
      return table;
    }
    const auto is_exact = [](const Solution::Row& row) { return row.answer.kind == Answer::Kind::Exact; };
    if (!std::all_of(table.rows.begin(), table.rows.end(), is_exact)) table.rows.clear();
    return table;
  }

  void plan_table(const Decision& decision) {
    const std::vector<Solution::Row>& rows = table_of(decision).rows;
    if (rows.empty()) return;
    for (const Instruction* instruction : decision.instructions) replacements_[instruction->results[0]];
    ir::Block& code = replacements_[decision.instructions[0]->results[0]];
    ir::Builder emit(program_, code, decision.instructions[0]->span);
    const auto column = [&](const auto& of_row) {
      std::vector<Value> values;
      std::transform(rows.begin(), rows.end(), std::back_inserter(values), of_row);
      return emit.constant(Value::list(std::move(values)));
    };
    const Id chosen =
        emit.draw(Distribution::Categorical, {column([](auto& row) { return row.answer.value; })});
    for (std::size_t i = 0; i < decision.outcomes.size(); ++i) {
      emit.apply(Builtin::Item, {column([&](auto& row) { return row.outcome.items()[i]; }), chosen});
      code.instructions.back().results[0] = decision.outcomes[i];
    }
  }

  /// A uniform draw that is compared, once and in its own block, with a random discrete value is a flip.
  void plan_threshold(const Decision& decision) {
    using enum Builtin;
    if (decision.instructions.size() != 2) return;
    const Instruction& draw = *decision.instructions[0];
    const Instruction& test = *decision.instructions[1];
    const auto is_test = [&](const Instruction& one) { return &one == &test; };
    if (!draw.is(Distribution::Uniform) || !(test.is(Less) || test.is(LessEqual)) ||
        test.operands[0] == test.operands[1] ||
        std::none_of(decision.block->instructions.begin(), decision.block->instructions.end(), is_test)) {
      return;
    }
    replacements_[draw.results[0]];
    ir::Block& code = replacements_[test.results[0]];
    ir::Builder emit(program_, code, test.span);
    const bool is_below = test.operands[0] == draw.results[0];
    const Id low = draw.operands[0];
    const Id high = draw.operands[1];
    const Id level = emit.apply(Lesser, {emit.apply(Greater, {test.operands[is_below ? 1 : 0], low}), high});
    const Id length = is_below ? emit.apply(Subtract, {level, low}) : emit.apply(Subtract, {high, level});
    emit.draw(Distribution::Flip, {emit.apply(Divide, {length, emit.apply(Subtract, {high, low})})});
    code.instructions.back().results = test.results;
  }

  void rebuild(ir::Block& block) {
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      for (ir::Block& inner : instruction.blocks) rebuild(inner);
      const auto found =
          instruction.results.empty() ? replacements_.end() : replacements_.find(instruction.results[0]);
      if (found == replacements_.end()) {
        block.instructions.push_back(std::move(instruction));
      } else {
        for (Instruction& part : found->second.instructions) block.instructions.push_back(std::move(part));
      }
    }
  }

  ir::Program& program_;
  Budget& budget_;
  std::unordered_map<std::string, Solution> tables_;
  /// By its result, the code that takes an instruction's place.
  std::unordered_map<Id, ir::Block> replacements_;
};

}  // namespace

bool replace_decisions(ir::Program& program, Budget& budget) {
  return DecisionReplacer(program, budget).run();
}

}  // namespace surely::exact::continuous
