/// The simplifier's rules for branches and loops.
///
/// A result that both arms take from outside becomes a Select. That also threads jumps: the test of a `break`
/// flag folds to the condition that set it, and then two Ifs on one condition merge.

#include <algorithm>

#include "ir/passes/simplifier.hpp"
#include "ir/substitution.hpp"

namespace surely::ir::passes {
namespace {

constexpr std::size_t most_merged_flips = 4;

}  // namespace

void Simplifier::inline_block(Block block, std::span<const Id> results, std::size_t skipped) {
  changed_ = true;
  visit_all(std::move(block.instructions));
  for (std::size_t i = 0; i < results.size(); ++i) replace(results[i], resolve(block.yields[skipped + i]));
}

void Simplifier::merge_branches(Instruction& first, Instruction& second) {
  changed_ = true;
  for (const std::size_t side : {0, 1}) {
    Block& arm = first.blocks[side];
    Block& sequel = second.blocks[side];
    Substitution yielded;
    for (std::size_t i = 0; i < first.results.size(); ++i) yielded.set(first.results[i], arm.yields[i]);
    yielded.apply(sequel);
    std::move(sequel.instructions.begin(), sequel.instructions.end(), std::back_inserter(arm.instructions));
    arm.yields.insert(arm.yields.end(), sequel.yields.begin(), sequel.yields.end());
  }
  first.results.insert(first.results.end(), second.results.begin(), second.results.end());
}

void Simplifier::visit_if(Instruction branch) {
  Id& condition = branch.operands[0];
  if (const Instruction* negation = made_by(condition, Builtin::Not)) {
    condition = resolve(negation->operands[0]);
    std::swap(branch.blocks[0], branch.blocks[1]);
    changed_ = true;
  }
  if (value_of(condition) != nullptr)
    return inline_block(std::move(branch.blocks[condition == boolean(true) ? 0 : 1]), branch.results);
  if (drop_impossible_arm(branch)) return;
  visit_block(branch.blocks[0], condition, true);
  visit_block(branch.blocks[1], condition, false);
  fold_by_facts(branch.results);
  if (tabulate_branch(branch)) return;
  if (speculate_) {
    const std::size_t hoistable[] = {mark_hoistable(branch.blocks[0]), mark_hoistable(branch.blocks[1])};
    const std::size_t left = branch.blocks[0].instructions.size() - hoistable[0];
    const auto is_left_with_flips = [&](std::size_t side) {
      const std::vector<Instruction>& code = branch.blocks[side].instructions;
      const auto is_flip = [&](const Instruction& draw) {
        return draw.is(Distribution::Flip) && is_outside(draw.operands[0]);
      };
      return code.size() == hoistable[side] + left &&
             static_cast<std::size_t>(std::count_if(code.begin(), code.end(), is_flip)) == left;
    };
    const bool flattens = left <= most_merged_flips && is_left_with_flips(0) && is_left_with_flips(1);
    for (const std::size_t side : {0, 1}) {
      // A longer calculation on values from outside would keep them all live until the branch.
      if (flattens || hoistable[side] >= 3) hoist(branch.blocks[side]);
      for_each_definition(branch.blocks[side], [&](Id id) { variable(id).depth = depth_ + 1; });
    }
    span_ = branch.span;
    mark_ = branch.function;
    if (flattens) merge_flips(branch);
  }
  select_outer_results(branch);
  if (!branch.results.empty() || !branch.blocks[0].instructions.empty() ||
      !branch.blocks[1].instructions.empty())
    append(std::move(branch));
}

bool Simplifier::drop_impossible_arm(Instruction& branch) {
  for (const std::size_t side : {0, 1}) {
    const std::vector<Instruction>& code = branch.blocks[side].instructions;
    if (code.empty() || code[0].op != Op::Observe || resolve(code[0].operands[0]) != boolean(false)) continue;
    const Id avoids = side == 1 ? branch.operands[0] : emit(Builtin::Not, branch.operands);
    visit_observe({.op = Op::Observe, .span = code[0].span, .operands = {avoids}});
    inline_block(std::move(branch.blocks[1 - side]), branch.results);
    return true;
  }
  return false;
}

void Simplifier::select_outer_results(Instruction& branch) {
  Ids& first = branch.blocks[0].yields;
  Ids& second = branch.blocks[1].yields;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < branch.results.size(); ++i) {
    const Id result = branch.results[i];
    if (variable(result).replacement != result) continue;
    std::size_t twin = kept > 64 ? kept : 0;
    while (twin < kept && (first[twin] != first[i] || second[twin] != second[i])) ++twin;
    if (twin < kept) {
      replace(result, branch.results[twin]);
    } else if (first[i] == second[i] ||
               (is_outside(first[i]) && is_outside(second[i]) &&
                (speculate_ || (value_of(first[i]) != nullptr && value_of(second[i]) != nullptr)))) {
      replace(result, emit(Builtin::Select, {branch.operands[0], first[i], second[i]}));
    } else {
      first[kept] = first[i];
      second[kept] = second[i];
      branch.results[kept++] = result;
    }
  }
  changed_ = changed_ || kept < branch.results.size();
  for (Ids* ids : {&first, &second, &branch.results}) ids->resize(kept);
}

void Simplifier::merge_flips(Instruction& branch) {
  for (std::size_t i = 0; i < branch.blocks[0].instructions.size(); ++i) {
    const Instruction& first = branch.blocks[0].instructions[i];
    const Instruction& second = branch.blocks[1].instructions[i];
    const Id chance = emit(Builtin::Select, {branch.operands[0], first.operands[0], second.operands[0]});
    const Id outcome = fresh(infer(Distribution::Flip, std::initializer_list<const Facts*>{&facts(chance)}));
    append({.op = Op::Draw,
            .span = analysis_.may_fail(first.results[0]) ? first.span : second.span,
            .operands = {chance},
            .results = {outcome}});
    for (Block& arm : branch.blocks)
      std::replace(arm.yields.begin(), arm.yields.end(), arm.instructions[i].results[0], outcome);
    changed_ = true;
  }
  for (Block& arm : branch.blocks) arm.instructions.clear();
}

// Marks by depth. What was known of an operation under its condition is forgotten.
std::size_t Simplifier::mark_hoistable(const Block& block) {
  std::size_t count = 0;
  for (const Instruction& instruction : block.instructions) {
    if (instruction.op != Op::Apply || !std::all_of(instruction.operands.begin(), instruction.operands.end(),
                                                    [&](Id id) { return is_outside(id); }))
      continue;
    const Builtin builtin = instruction.builtin;
    const bool reads_table = builtin == Builtin::Item && value_of(instruction.operands[0]) != nullptr;
    const bool is_square = builtin == Builtin::Power && is_constant(instruction.operands[1], 2);
    const bool is_scalar = std::all_of(instruction.operands.begin(), instruction.operands.end(), [&](Id id) {
      return facts(id).is(number_kinds) && !facts(id).symbolic;
    });
    if (!reads_table && builtin != Builtin::Select &&
        !(is_scalar && builtin <= Builtin::IsNone && (builtin != Builtin::Power || is_square)))
      continue;
    Inference inference = infer_now(builtin, instruction.operands);
    if (inference.may_fail) continue;
    analysis_.record(instruction.results[0], std::move(inference));
    variable(instruction.results[0]).depth = depth_;
    ++count;
  }
  return count;
}

void Simplifier::hoist(Block& block) {
  const auto stays = [&](const Instruction& instruction) {
    return instruction.op != Op::Apply || !is_outside(instruction.results[0]);
  };
  const auto first = std::stable_partition(block.instructions.begin(), block.instructions.end(), stays);
  if (first == block.instructions.end()) return;
  changed_ = true;
  std::vector<Instruction> hoisted(std::make_move_iterator(first),
                                   std::make_move_iterator(block.instructions.end()));
  block.instructions.erase(first, block.instructions.end());
  visit_all(std::move(hoisted));
  for_each_use(block, [&](Id& id) { id = variable(id).replacement; });
  for (const Instruction& instruction : block.instructions) {
    for (const Id id : instruction.results) variable(id).definition = &instruction;
  }
}

void Simplifier::visit_loop(Instruction loop) {
  Block& body = loop.blocks[0];
  const std::size_t skipped = loop.op == Op::Loop ? 1 : 0;
  if (loop.op == Op::Loop) {
    const Facts& count = facts(loop.operands[0]);
    const bool is_counted = count.is(whole_kinds);
    if (is_counted && count.range.high <= 0) return inline_block({.yields = loop.operands}, loop.results, 1);
    if ((is_counted ? count.range.low >= 1 : count.is({Kind::None})) &&
        (body.yields[0] == boolean(false) || (is_counted && count.range.high == 1))) {
      loop.operands[0] = integer(0);
      for (std::size_t i = 0; i < loop.operands.size(); ++i) replace(body.parameters[i], loop.operands[i]);
      return inline_block(std::move(body), loop.results, 1);
    }
  }
  for (std::size_t i = skipped; i < loop.operands.size(); ++i) {
    if (body.yields[i] != body.parameters[i] && resolve(body.yields[i]) != loop.operands[i]) continue;
    replace(body.parameters[i], loop.operands[i]);
    replace(loop.results[i - skipped], loop.operands[i]);
    changed_ = true;
  }
  visit_block(body);
  if (speculate_ && mark_hoistable(body) > 0) hoist(body);
  fold_by_facts(loop.results);
  append(std::move(loop));
}

}  // namespace surely::ir::passes
