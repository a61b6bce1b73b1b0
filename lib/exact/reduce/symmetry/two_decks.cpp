/// Symmetry, for two decks. If their cards are only compared with each other, the cards may be renamed so
/// that the first deck is in order.

#include <algorithm>
#include <map>
#include <set>

#include "exact/reduce/rewriting.hpp"
#include "ir/prepare.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

/// Whether the instruction gives each of a deck's cards a name of its own.
bool names_cards(const ir::Program& program, const ir::Instruction& step, const Value& cards) {
  const Value* constant = program.constant(step.operands[0]);
  if (step.is(Builtin::Add)) {
    if (constant == nullptr) constant = program.constant(step.operands[1]);
    return constant != nullptr && constant->is_rational();
  }
  if (!step.is(Builtin::Item) || constant == nullptr ||
      !(constant->is(Kind::List) || constant->is(Kind::Tuple)))
    return false;
  const Value names = Value::set({constant->items().begin(), constant->items().end()});
  return names.items().size() == constant->items().size() &&
         Value::integer(std::ssize(names.items())) == cards;
}

bool are_only_compared(const ir::Program& program, const std::set<ir::Id>& decks, const Value& cards) {
  // For each card, the constant that has named it, or None.
  std::map<ir::Id, Value> names;
  std::vector<std::uint32_t> uses = ir::count_uses(program);
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::Apply || instruction.operands.size() != 2) return;
    ir::Id first = instruction.operands[0];
    ir::Id second = instruction.operands[1];
    if (instruction.is(Builtin::Item) && decks.contains(first)) {
      names[instruction.results[0]] = {};
    } else if (instruction.is(Builtin::Equal) || instruction.is(Builtin::NotEqual)) {
      if (!names.contains(first) || !names.contains(second) || names[first] != names[second]) return;
      --uses[index(second)];
    } else {
      if (!names.contains(first)) std::swap(first, second);
      if (!names.contains(first) || !names[first].is(Kind::None) || !names_cards(program, instruction, cards))
        return;
      names[instruction.results[0]] = *program.constant(second);
    }
    --uses[index(first)];
  });
  const auto is_accounted_for = [&](ir::Id id) { return uses[index(id)] == 0; };
  return std::all_of(decks.begin(), decks.end(), is_accounted_for) &&
         std::all_of(names.begin(), names.end(),
                     [&](const auto& card) { return is_accounted_for(card.first); });
}

}  // namespace

void put_one_deck_in_order(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  ir::Instruction* first = nullptr;
  std::set<ir::Id> decks;
  for (ir::Instruction& draw : program.body.instructions) {
    if (!draw.is(Distribution::Permutation)) continue;
    if (first == nullptr) first = &draw;
    if (draw.operands[0] == first->operands[0]) decks.insert(draw.results[0]);
  }
  if (decks.size() < 2) return;
  const Value* cards = program.constant(first->operands[0]);
  const Value* dealt = program.constant(first->operands[1]);
  if (cards == nullptr || dealt == nullptr || !dealt->is_small() ||
      !are_only_compared(program, decks, *cards))
    return;
  first->op = ir::Op::Apply;
  first->builtin = Builtin::ToList;
  first->operands = {program.add_constant(Value::range({.size = dealt->small()}))};
  ir::optimise(program);
  rewriting.tell("The decks are only compared with each other, so I left the first in order.");
}

}  // namespace surely::exact::reduce
