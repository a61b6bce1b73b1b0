#include "sample/compile/collections.hpp"

#include <algorithm>

#include "sample/compile/bit_sets.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

/// A plan with more registers than this is spared the rules that add many.
constexpr std::size_t crowded_plan = 300'000;

bool is_mapping(Kind kind) { return kind == Kind::Dict || kind == Kind::Counter; }

bool holds_boxed(const Form& form) {
  return form.is(Layout::Boxed) ||
         (form.members && std::any_of(form.members->begin(), form.members->end(), [](const Member& member) {
            return holds_boxed(member.item) || holds_boxed(member.mapped);
          }));
}

std::optional<Form> making_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  Members members;
  if (builtin != Builtin::MakeDict) {
    for (const Form& operand : operands) members.push_back({operand});
    const Form made =
        collection(builtin == Builtin::MakeTuple ? Kind::Tuple : Kind::List, std::move(members));
    return builtin == Builtin::MakeSet ? builder.apply(Builtin::ToSet, {made}, hint) : made;
  }
  std::vector<Value> keys;
  for (std::size_t i = 0; i < operands.size(); i += 2) {
    if (!operands[i].is_constant() || ir::mutable_kinds.has(operands[i].value.kind())) return std::nullopt;
    keys.push_back(operands[i].value);
    members.push_back({operands[i], Value::boolean(true), operands[i + 1]});
  }
  if (Value::set(keys).items().size() != keys.size()) return std::nullopt;
  return collection(Kind::Dict, std::move(members));
}

/// Whether it only reads a constant or a table, which one more table does best.
bool is_table_read(Builder& builder, Builtin builtin, const Forms& operands) {
  using enum Builtin;
  constexpr std::array growing{Append, Extend, Insert, SetItem, Pop, Remove, AddTo, Discard, Slice};
  if (std::find(growing.begin(), growing.end(), builtin) != growing.end()) return false;
  return std::none_of(operands.begin(), operands.end(),
                      [](const Form& operand) { return operand.members != nullptr; }) &&
         Cases::of(builder, operands).has_value();
}

std::optional<Form> range_item(Builder& builder, const Forms& operands, Hint hint) {
  const Range range = operands[0].value.as_range();
  const auto index = as_exact(builder, operands[1]);
  if (!index || index->denominator != 1 || index->low < 0) return std::nullopt;
  if (hint.may_fail)
    check_applies(builder, is_outside(builder, *index, 0, range.size - 1), Builtin::Item, operands);
  const Form offset =
      builder.apply(Builtin::Multiply, {narrowed(*index, 0, range.size - 1), whole(range.step)});
  return builder.apply(Builtin::Add, {offset, whole(range.start)});
}

std::optional<Form> gather(Builder& builder, const Forms& operands, Hint hint) {
  if (!operands[1].is(Layout::Collection) && !(operands[0].members && operands[1].is_constant()))
    return std::nullopt;
  const auto indices = as_collection(operands[1]);
  if (!indices || !is_dense(*indices->members) || operands[0].is(Layout::Boxed)) return std::nullopt;
  Members members;
  for (const Member& index : *indices->members) {
    members.push_back({builder.apply(Builtin::Item, {operands[0], index.item}, {nullptr, hint.may_fail})});
  }
  return collection(Kind::List, std::move(members));
}

}  // namespace

Form collection(Kind kind, Members members) {
  std::erase_if(members, [](const Member& member) { return member.present.always(false); });
  Form form;
  form.layout = Layout::Collection;
  form.kind = kind;
  form.is_packed = is_dense(members);
  form.members = std::make_shared<const Members>(std::move(members));
  return form;
}

std::optional<Form> as_collection(const Form& form, std::size_t most) {
  if (form.is(Layout::Collection)) return form;
  if (!form.is(Layout::Coded) && !form.is_constant()) return std::nullopt;
  const Kind kind = form.is_constant() ? form.value.kind() : form.value.items()[0].kind();
  if (kind < Kind::Str || kind > Kind::Counter) return std::nullopt;
  std::vector<Value> entries = possible_values(form, ~std::size_t{0});
  std::size_t longest = 0;
  for (Value& entry : entries) {
    if (entry.kind() != kind || (kind == Kind::Str && entry.text().size() > 4 * most)) return std::nullopt;
    if (kind == Kind::Str) entry = apply(Builtin::ToList, {entry});
    longest = std::max(longest, entry.items().size());
  }
  if (longest > most) return std::nullopt;
  Members members;
  for (std::size_t i = 0; i < longest; ++i) {
    const Value& stand_in = *std::find_if(entries.begin(), entries.end(),
                                          [&](const Value& entry) { return i < entry.items().size(); });
    std::vector<Value> items, present, mapped;
    for (const Value& entry : entries) {
      const bool has = i < entry.items().size();
      items.push_back((has ? entry : stand_in).items()[i]);
      present.push_back(Value::boolean(has));
      mapped.push_back(is_mapping(kind) ? (has ? entry : stand_in).values()[i] : Value());
    }
    members.push_back(
        {coded(form, std::move(items)), coded(form, std::move(present)), coded(form, std::move(mapped))});
  }
  Form packed = collection(kind, std::move(members));
  packed.is_packed = true;
  return packed;
}

std::optional<Form> index_from_start(Builder& builder, const Form& index, const Form& length) {
  const auto exact = exact_shape(index);
  if (!exact || exact->denominator != 1 || exact->low < -largest_exact / 2) return std::nullopt;
  const Form number = builder.apply(Builtin::Add, {index, whole(0)});
  if (exact->low >= 0) return number;
  const Form is_negative = as_condition(builder, builder.apply(Builtin::Less, {number, whole(0)}));
  return select(builder, is_negative, builder.apply(Builtin::Add, {number, length}), number);
}

bool is_dense(const Members& members) {
  return std::all_of(members.begin(), members.end(),
                     [](const Member& member) { return member.present.always(true); });
}

Form length_of(Builder& builder, const Members& members) {
  const auto is_sure = [](const Member& member) { return member.present.always(true); };
  Form length = whole(std::count_if(members.begin(), members.end(), is_sure));
  for (const Member& member : members) {
    if (!is_sure(member)) length = builder.apply(Builtin::Add, {length, member.present});
  }
  return length;
}

void CollectionCall::require(const Form& is_fine) const {
  if (hint.may_fail) check_applies(builder, negation(builder, is_fine), builtin, operands);
}

Form CollectionCall::test(Builtin inner, const Forms& arguments) const {
  return as_condition(builder, apply(inner, arguments));
}

std::optional<Form> collection_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  if (builtin >= Builtin::MakeTuple && builtin <= Builtin::MakeDict)
    return making_rule(builder, builtin, operands, hint);
  if (builtin == Builtin::Gather) return gather(builder, operands, hint);
  if (builtin == Builtin::Item && operands[0].value.is(Kind::Range))
    return range_item(builder, operands, hint);
  if (builtin == Builtin::IsNone && operands[0].members) return Value::boolean(false);
  if (builder.plan.registers.size() > crowded_plan || is_table_read(builder, builtin, operands))
    return std::nullopt;
  if (auto result = bit_set_rule(builder, builtin, operands, hint)) return result;
  const auto first = operands[0].is(Layout::Bits) && reads_every_element(builtin)
                         ? spell_out_bits(builder, operands[0])
                         : as_collection(operands[0]);
  if (!first) return std::nullopt;
  const CollectionCall call{builder, builtin, operands, hint, first->kind, *first->members};
  if (builtin == Builtin::Item && is_dense(call.members) && operands[1].is_constant() &&
      first->kind <= Kind::List) {
    return sequence_rule(call);
  }
  if (std::any_of(operands.begin(), operands.end(), holds_boxed)) return std::nullopt;
  if (first->kind == Kind::Str) return text_rule(call);
  std::optional<Form> result = fold_rule(call);
  if (!result) result = keyed_rule(call);
  if (!result && first->kind <= Kind::List) result = sequence_rule(call);
  return result ? std::optional(narrowed(*result, hint.facts)) : result;
}

}  // namespace surely::sample
