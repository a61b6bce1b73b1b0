/// The simplifier's rules for lists and sets of cards from one deck.

#include <algorithm>

#include "ir/passes/simplifier.hpp"

namespace surely::ir::passes {

/// The card at a fixed place of a deck that `id` is computed from, if there is one.
Simplifier::Rewritten Simplifier::card_in(Id id, int depth) {
  const Instruction* definition = variable(id).definition;
  if (definition == nullptr || definition->op != Op::Apply || definition->operands.empty() ||
      definition->operands.size() > most_fields || depth == 0)
    return {};
  if (is_card(*definition, variable(definition->operands[0]).definition))
    return value_of(definition->operands[1]) != nullptr ? Rewritten(id) : std::nullopt;
  Rewritten found;
  for (const Id operand : definition->operands) {
    if (value_of(operand) != nullptr) continue;
    const Rewritten card = card_in(operand, depth - 1);
    if (!card || (found && found != card)) return {};
    found = card;
  }
  return found;
}

bool Simplifier::is_alike(Id a, Id card_a, Id b, Id card_b) {
  if (a == card_a || b == card_b) return a == card_a && b == card_b;
  if (value_of(a) != nullptr || value_of(b) != nullptr) return a == b;
  const Instruction& left = *variable(a).definition;
  const Instruction& right = *variable(b).definition;
  return left.builtin == right.builtin &&
         std::equal(left.operands.begin(), left.operands.end(), right.operands.begin(), right.operands.end(),
                    [&](Id x, Id y) { return is_alike(x, card_a, y, card_b); });
}

Id Simplifier::with_card(Id id, Id old_card, Id card) {
  if (id == old_card) return card;
  if (value_of(id) != nullptr) return id;
  const Instruction& definition = *variable(id).definition;
  Ids operands;
  for (const Id operand : definition.operands) operands.push_back(with_card(operand, old_card, card));
  return emit(definition.builtin, std::move(operands));
}

std::optional<Simplifier::Hand> Simplifier::hand_of(const Ids& elements) {
  constexpr int most_depth = 6;
  const Rewritten first = elements.empty() ? std::nullopt : card_in(elements[0], most_depth);
  if (!first) return {};
  Hand hand{.deck = variable(*first).definition->operands[0], .first_card = *first};
  for (const Id element : elements) {
    const Rewritten card = card_in(element, most_depth);
    if (!card || variable(*card).definition->operands[0] != hand.deck ||
        !is_alike(elements[0], *first, element, *card))
      return {};
    hand.places.push_back(*value_of(variable(*card).definition->operands[1]));
  }
  return hand;
}

// `[f(deck[3]), f(deck[4]), ...][i]` is `f(deck[[3, 4, ...][i]])`, which deals one card and not all.
Simplifier::Rewritten Simplifier::item_of_cards(const Ids& cards, Id position) {
  const std::optional<Hand> hand = hand_of(cards);
  if (!hand) return {};
  const auto size = static_cast<double>(cards.size());
  const Value places = Value::list(hand->places);
  const bool is_whole_deck = facts(hand->deck).length == Interval{size, size} &&
                             places == apply(Builtin::ToList, {Value::range({0, 1, std::ssize(cards)})});
  const Id place = is_whole_deck ? position : emit(Builtin::Item, {constant(places), position});
  return with_card(cards[0], hand->first_card, emit(Builtin::Item, {hand->deck, place}));
}

Simplifier::Rewritten Simplifier::unlike_cards(Id set) {
  const Instruction* conversion = made_by(set, Builtin::ToSet);
  const Instruction* list =
      conversion != nullptr ? made_by(conversion->operands[0], Builtin::MakeList) : nullptr;
  const std::optional<Hand> hand = list != nullptr ? hand_of(list->operands) : std::nullopt;
  if (!hand || !is_small(hand->first_card) || analysis_.may_fail(set)) return {};
  const auto are_unlike = [](const std::vector<Value>& values) {
    Value list[] = {Value::list(values)};
    const std::optional<Value> kept = try_apply(Builtin::ToSet, list);
    return kept && kept->items().size() == values.size();
  };
  const auto is_from_top = [](const Value& place) { return place.is_small() && place.small() >= 0; };
  if (!std::ranges::all_of(hand->places, is_from_top) || !are_unlike(hand->places)) return {};
  std::vector<Value> faces;
  for (const Value& card : domain_of(hand->first_card)) {
    Bindings bindings{{hand->first_card, card}};
    const std::optional<Value> face = evaluate(list->operands[0], bindings);
    if (!face || face->is(Kind::Real)) return {};
    faces.push_back(*face);
  }
  return are_unlike(faces) ? Rewritten(list->results[0]) : std::nullopt;
}

// A set of unlike cards reads as their list does, and how two such sets stand follows from their overlap.
Simplifier::Rewritten Simplifier::hand_identity(Builtin builtin, Ids operands) {
  using enum Builtin;
  if (!facts(operands[0]).is({Kind::Set})) return {};
  const Instruction* maker = variable(operands[0]).definition;
  const bool counts_combination =
      builtin == Length && maker != nullptr && (maker->is(BitOr) || maker->is(Union) || maker->is(Subtract));
  if (counts_combination || builtin == LessEqual) {
    const Ids sets = counts_combination ? maker->operands : operands;
    const Rewritten left = unlike_cards(sets[0]);
    const Rewritten right = left ? unlike_cards(sets[1]) : std::nullopt;
    if (!right) return {};
    const Id left_only = emit(Subtract, {emit(Length, {*left}), emit(Length, {emit(BitAnd, sets)})});
    if (builtin == LessEqual) return emit(Equal, {left_only, integer(0)});
    return maker->is(Subtract) ? left_only : emit(Add, {left_only, emit(Length, {*right})});
  }
  const bool ignores_order = builtin == Length || builtin == Sorted || builtin == Sum || builtin == Median;
  const Rewritten list = ignores_order ? unlike_cards(operands[0]) : std::nullopt;
  if (!list) return {};
  operands[0] = *list;
  return emit(builtin, std::move(operands));
}

}  // namespace surely::ir::passes
