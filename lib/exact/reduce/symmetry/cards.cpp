/// Symmetry, for cards that are only compared with each other. If only their order matters, the cards that
/// are dealt may as well be the whole deck. If only sameness matters, they may be renamed so that the first
/// of two decks is in order.

#include <algorithm>
#include <map>
#include <set>

#include "exact/reduce/edit.hpp"
#include "exact/reduce/rewriting.hpp"
#include "ir/prepare.hpp"
#include "ir/uses.hpp"

namespace surely::exact::reduce {
namespace {

enum class Comparison : std::uint8_t { Sameness, Order };

/// Whether the instruction gives each of a deck's cards a name of its own, and keeps their order if need be.
bool names_cards(const ir::Instruction& step, const Value& constant, const Value& cards,
                 Comparison comparison) {
  if (step.is(Builtin::Add)) return constant.is_rational();
  if (!step.is(Builtin::Item) || comparison == Comparison::Order ||
      !(constant.is(Kind::List) || constant.is(Kind::Tuple)))
    return false;
  const Value names = Value::set({constant.items().begin(), constant.items().end()});
  return names.items().size() == constant.items().size() &&
         Value::integer(std::ssize(names.items())) == cards;
}

bool are_only_compared(const ir::Program& program, const std::set<ir::Id>& decks, const Value& cards,
                       Comparison comparison) {
  using enum Builtin;
  // For each card, the constant that has named it, or None.
  std::map<ir::Id, Value> names;
  std::vector<std::uint32_t> uses = ir::count_uses(program);
  ir::for_each_instruction(program.body, [&](const ir::Instruction& instruction) {
    if (instruction.op != ir::Op::Apply || instruction.operands.size() != 2) return;
    ir::Id first = instruction.operands[0];
    ir::Id second = instruction.operands[1];
    const bool is_ordered = comparison == Comparison::Order;
    const bool chooses = is_ordered && (instruction.is(Lesser) || instruction.is(Greater));
    if (instruction.is(Item) && decks.contains(first)) {
      names[instruction.results[0]] = {};
    } else if (chooses || instruction.is(Equal) || instruction.is(NotEqual) ||
               (is_ordered && (instruction.is(Less) || instruction.is(LessEqual)))) {
      if (!names.contains(first) || !names.contains(second) || names[first] != names[second]) return;
      if (chooses) names[instruction.results[0]] = names[first];
      --uses[index(second)];
    } else {
      if (instruction.is(Item) || !names.contains(first)) std::swap(first, second);
      const Value* constant = program.constant(second);
      if (!names.contains(first) || !names[first].is(Kind::None) || constant == nullptr ||
          !names_cards(instruction, *constant, cards, comparison)) {
        return;
      }
      names[instruction.results[0]] = *constant;
    }
    --uses[index(first)];
  });
  const auto is_accounted_for = [&](ir::Id id) { return uses[index(id)] == 0; };
  return std::all_of(decks.begin(), decks.end(), is_accounted_for) &&
         std::all_of(names.begin(), names.end(),
                     [&](const auto& card) { return is_accounted_for(card.first); });
}

}  // namespace

void simplify_compared_cards(Rewriting& rewriting) {
  ir::Program& program = rewriting.query.program;
  ir::Instruction* first = nullptr;
  std::set<ir::Id> decks;
  for (ir::Instruction& draw : program.body.instructions) {
    if (!draw.is(Distribution::Permutation)) continue;
    if (first == nullptr) first = &draw;
    if (draw.operands[0] == first->operands[0]) decks.insert(draw.results[0]);
  }
  if (first == nullptr) return;
  const Value* cards = program.constant(first->operands[0]);
  const Value* dealt = program.constant(first->operands[1]);
  if (cards == nullptr || dealt == nullptr || !dealt->is_small()) return;
  if (decks.size() > 1 && are_only_compared(program, decks, *cards, Comparison::Sameness)) {
    become(*first, Builtin::ToList, {program.add_constant(Value::range({.size = dealt->small()}))});
    ir::optimise(program);
    rewriting.tell("The decks are only compared with each other, so I left the first in order.");
  } else if (std::is_lt(order(*dealt, *cards)) &&
             are_only_compared(program, {first->results[0]}, *cards, Comparison::Order)) {
    first->operands[0] = first->operands[1];
    rewriting.tell(
        "Only the order of the cards that are dealt matters, so I left the others out of the deck.");
  }
}

}  // namespace surely::exact::reduce
