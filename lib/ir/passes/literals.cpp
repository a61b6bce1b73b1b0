/// The simplifier's rules for reading tuples and lists whose elements are known.

#include <algorithm>

#include "ir/passes/simplifier.hpp"

namespace surely::ir::passes {

std::optional<Simplifier::Ids> Simplifier::elements_of(Id id) {
  if (!facts(id).is(array_kinds)) return spell_out(id);
  if (made_by(id, Builtin::MakeList) != nullptr || made_by(id, Builtin::MakeTuple) != nullptr)
    return variable(id).definition->operands;
  if (value_of(id) == nullptr) return {};
  const Value whole = *value_of(id);
  Ids elements;
  for (const Value& item : whole.items()) elements.push_back(constant(item));
  return elements;
}

Simplifier::Rewritten Simplifier::collection_identity(Builtin builtin, const Ids& operands) {
  const Id xs = operands.front();
  const Instruction* maker = variable(xs).definition;
  if (const Rewritten read = facts(xs).is({Kind::Str}) ? text_identity(builtin, operands) : std::nullopt)
    return read;
  switch (builtin) {
    case Builtin::Copy: return facts(xs).is(mutable_kinds) ? Rewritten(xs) : std::nullopt;
    case Builtin::ToList: return facts(xs).is({Kind::List}) ? Rewritten(xs) : std::nullopt;
    case Builtin::ToTuple: return facts(xs).is({Kind::Tuple}) ? Rewritten(xs) : std::nullopt;
    case Builtin::ToStr: return facts(xs).is({Kind::Str}) ? Rewritten(xs) : std::nullopt;
    case Builtin::ToSet:
      if (maker == nullptr || !maker->is(Builtin::MakeList) || maker->operands.size() != 1) return {};
      return hashable(facts(maker->operands[0])) ? Rewritten(emit(Builtin::MakeSet, maker->operands))
                                                 : std::nullopt;
    case Builtin::Slice:
      if (maker == nullptr || !maker->is(builtin) ||
          !std::equal(operands.begin() + 1, operands.end(), maker->operands.begin() + 1))
        return {};
      return facts(operands[1]).is(whole_kinds) && facts(operands[1]).range.high < 0 &&
                     facts(operands[2]).is({Kind::None}) && facts(operands[3]).is({Kind::None})
                 ? Rewritten(xs)
                 : std::nullopt;
    case Builtin::Length:
      if (maker == nullptr || !maker->is(Builtin::MakeRange) || !is_constant(maker->operands[2], 1))
        return {};
      return emit(Builtin::Greater,
                  {emit(Builtin::Subtract, {maker->operands[1], maker->operands[0]}), integer(0)});
    case Builtin::Mean:
      if (!facts(xs).length.is_point() || infer_now(builtin, operands).may_fail) return {};
      return emit(Builtin::Divide, {emit(Builtin::Sum, {xs}), emit(Builtin::Length, {xs})});
    case Builtin::Item: break;
    default: return {};
  }
  const Id position = operands[1];
  if (value_of(xs) != nullptr) return simplify_lookup(xs, position);
  if (maker == nullptr || maker->op != Op::Apply) return {};
  if (maker->is(Builtin::Gather) && !infer_now(Builtin::Gather, maker->operands).may_fail) {
    return facts(maker->operands[1]).is({Kind::List})
               ? Rewritten(emit(builtin, {maker->operands[0], emit(builtin, {maker->operands[1], position})}))
               : std::nullopt;
  }
  const bool is_literal = maker->is(Builtin::MakeList) || maker->is(Builtin::MakeTuple);
  if (is_literal && value_of(position) == nullptr)
    return maker->is(Builtin::MakeList) ? item_of_cards(maker->operands, position) : std::nullopt;
  if (infer_now(builtin, operands).may_fail) return {};
  if (is_literal) {
    const std::int64_t place = value_of(position)->small();
    return resolve(maker->operands[place < 0 ? place + maker->operands.size() : place]);
  }
  const bool converts =
      maker->is(Builtin::Unpack) || maker->is(Builtin::ToList) || maker->is(Builtin::ToTuple);
  if (converts && facts(maker->operands[0]).is(sequence_kinds))
    return emit(builtin, {maker->operands[0], position});
  return {};
}

// `xs + [x]`, `seen | {x}` and the like.
Simplifier::Rewritten Simplifier::change_by_one(Builtin builtin, Id collection, Id literal) {
  const Instruction* maker = variable(literal).definition;
  if (maker == nullptr || maker->operands.size() != 1) return {};
  const Ids operands{collection, maker->operands[0]};
  if (facts(collection).is({Kind::List}) && maker->is(Builtin::MakeList) &&
      (builtin == Builtin::Add || builtin == Builtin::Extend))
    return emit(Builtin::Append, operands);
  if (!facts(collection).is({Kind::Set}) || !hashable(facts(operands[1]))) return {};
  const bool is_set = maker->is(Builtin::MakeSet);
  if (is_set && builtin == Builtin::Subtract) return emit(Builtin::Discard, operands);
  const bool unites = builtin == Builtin::Union || builtin == Builtin::Update;
  return (is_set && builtin == Builtin::BitOr) || (unites && (is_set || maker->is(Builtin::MakeList)))
             ? Rewritten(emit(Builtin::AddTo, operands))
             : std::nullopt;
}

Simplifier::Rewritten Simplifier::compare_elements(Id a, Id b) {
  const bool is_word = facts(a).is({Kind::Str}) && facts(a).length.low > 1;
  if (!(is_word || facts(a).kinds.meets(array_kinds)) || facts(a).kinds != facts(b).kinds ||
      facts(a).length != facts(b).length)
    return {};
  const std::optional<Ids> left = elements_of(a);
  const std::optional<Ids> right = left ? elements_of(b) : std::nullopt;
  if (!right) return {};
  Id all = boolean(true);
  for (std::size_t i = 0; i < left->size(); ++i)
    all = emit(Builtin::And, {all, emit(Builtin::Equal, {(*left)[i], (*right)[i]})});
  return all;
}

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

// `[f(deck[3]), f(deck[4]), ...][i]` is `f(deck[[3, 4, ...][i]])`, which deals one card and not all.
Simplifier::Rewritten Simplifier::item_of_cards(const Ids& cards, Id position) {
  constexpr int most_depth = 6;
  const Rewritten first = cards.empty() ? std::nullopt : card_in(cards[0], most_depth);
  if (!first) return {};
  const Id deck = variable(*first).definition->operands[0];
  std::vector<Value> places;
  bool is_whole_deck =
      facts(deck).length == Interval{static_cast<double>(cards.size()), static_cast<double>(cards.size())};
  for (const Id element : cards) {
    const Rewritten card = card_in(element, most_depth);
    if (!card || variable(*card).definition->operands[0] != deck ||
        !is_alike(cards[0], *first, element, *card))
      return {};
    const Id place = variable(*card).definition->operands[1];
    is_whole_deck = is_whole_deck && is_constant(place, static_cast<std::int64_t>(places.size()));
    places.push_back(*value_of(place));
  }
  const Id place =
      is_whole_deck ? position : emit(Builtin::Item, {constant(Value::list(std::move(places))), position});
  return with_card(cards[0], *first, emit(Builtin::Item, {deck, place}));
}

}  // namespace surely::ir::passes
