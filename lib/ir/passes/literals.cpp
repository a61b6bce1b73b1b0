/// The simplifier's rules for reading tuples and lists whose elements are known.

#include <algorithm>

#include "ir/passes/simplifier.hpp"

namespace surely::ir::passes {

std::optional<Ids> Simplifier::elements_of(Id id) {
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
  if (const Rewritten read = hand_identity(builtin, operands)) return read;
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
  if (const Rewritten key = key_of_sorted(*maker, position)) return key;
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

// `sorted(cards, key=lambda c: c[0])[i][0]` is a sorted key, whatever else the cards hold.
Simplifier::Rewritten Simplifier::key_of_sorted(const Instruction& item, Id field) {
  const Instruction* sorting =
      item.is(Builtin::Item) ? made_by(item.operands[0], Builtin::SortedBy) : nullptr;
  if (sorting == nullptr || value_of(field) == nullptr) return {};
  const auto place = static_cast<std::size_t>(value_of(field)->small());
  const std::optional<Ids> items = elements_of(sorting->operands[0]),
                           keys = elements_of(sorting->operands[1]);
  const auto has_key = [&](Id tuple, Id key) {
    const Instruction* const fields = made_by(tuple, Builtin::MakeTuple);
    return fields != nullptr && place < fields->operands.size() && fields->operands[place] == key;
  };
  if (!items || !keys || !std::ranges::equal(*items, *keys, has_key)) return {};
  return emit(Builtin::Item,
              {emit(Builtin::Sorted, {sorting->operands[1], sorting->operands[2]}), item.operands[1]});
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

}  // namespace surely::ir::passes
