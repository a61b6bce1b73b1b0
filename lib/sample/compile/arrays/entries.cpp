/// Dicts and Counters as two Arrays: the keys in order of insertion, and their values.

#include "sample/compile/arrays.hpp"
#include "sample/compile/arrays/scanner.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

std::optional<Form> rule_with_key(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const Kind kind = operands[0].kind;
  const Form &keys = operands[0].members->front().item, &values = operands[0].members->front().mapped;
  const auto wider = is_hashable(operands[1]) ? with_room(builder, keys, operands[1]) : std::nullopt;
  if (!wider || !cells_decide_equality(*wider->element)) return std::nullopt;
  const Register key = cell_column(builder, operands[1], *wider->element);
  const Form place = with_scanner(builder, keys, [&](const auto& scanner) { return scanner.find(key); });
  const Form has = builder.apply(Builtin::Less, {place, array_length(builder, keys)});
  const bool must_have = builtin == Builtin::Pop || (builtin == Builtin::Item && kind == Kind::Dict);
  if (must_have && hint.may_fail) check_applies(builder, negation(builder, has), builtin, operands);
  if (builtin == Builtin::Contains) return has;
  if (builtin == Builtin::Pop) {
    const auto erase = [&](const auto& scanner) { return scanner.erase(place); };
    return entries(kind, with_scanner(builder, keys, erase), with_scanner(builder, values, erase));
  }
  if (builtin == Builtin::SetItem) {
    const auto roomy = with_room(builder, values, operands[2]);
    if (!roomy) return std::nullopt;
    const Member added{operands[1], negation(builder, has)};
    return entries(
        kind, with_scanner(builder, *wider, [&](const auto& scanner) { return scanner.append(added); }),
        with_scanner(builder, *roomy, [&](const auto& scanner) { return scanner.put(place, operands[2]); }));
  }
  const Form found = with_scanner(builder, values, [&](const auto& scanner) { return scanner.item(place); });
  return must_have ? found : select(builder, has, found, builtin == Builtin::Get ? operands[2] : whole(0));
}

}  // namespace

Form entries(Kind kind, Form keys, Form values) {
  Form form = collection(kind, {{std::move(keys), Value::boolean(true), std::move(values)}});
  form.layout = Layout::Entries;
  return form;
}

std::optional<Member> keys_and_values(const Form& form) {
  if (form.is(Layout::Entries)) return form.members->front();
  const auto dict = as_collection(form);
  if (!dict || dict->kind < Kind::Dict) return std::nullopt;
  Members keys, values;
  for (const Member& member : *dict->members) {
    keys.push_back({member.item, member.present});
    values.push_back({member.mapped, member.present});
  }
  return Member{collection(Kind::List, std::move(keys)), Value::boolean(true),
                collection(Kind::List, std::move(values))};
}

std::optional<Form> unify_entries(Builder& builder, const Form& a, const Form& b) {
  const auto x = keys_and_values(a), y = keys_and_values(b);
  const auto kind_of = [&](const Form& form) { return as_collection(form).value_or(form).kind; };
  if (!x || !y || kind_of(a) != kind_of(b)) return std::nullopt;
  const auto keys = unify_arrays(builder, x->item, y->item),
             values = unify_arrays(builder, x->mapped, y->mapped);
  return keys && values ? std::optional(entries(kind_of(a), *keys, *values)) : std::nullopt;
}

std::optional<Form> as_entries(Builder& builder, const Form& form) {
  const auto shape = unify_entries(builder, form, form);
  if (!shape) return std::nullopt;
  const Member lists = keys_and_values(form).value();
  return entries(shape->kind, as_array(builder, lists.item).value(), as_array(builder, lists.mapped).value());
}

std::optional<Form> entries_rule(Builder& builder, Builtin builtin, const Forms& operands, Hint hint) {
  const Form &keys = operands[0].members->front().item, &values = operands[0].members->front().mapped;
  switch (builtin) {
    case Builtin::Keys: return keys;
    case Builtin::Values: return values;
    case Builtin::Copy:
      return entries(operands[0].kind, builder.apply(builtin, {keys}), builder.apply(builtin, {values}));
    case Builtin::Length:
    case Builtin::Truth:
    case Builtin::ToList:
    case Builtin::ToSet: return builder.apply(builtin, {keys}, hint);
    case Builtin::Contains:
    case Builtin::Item:
    case Builtin::Get:
    case Builtin::SetItem:
    case Builtin::Pop: return rule_with_key(builder, builtin, operands, hint);
    default: return std::nullopt;
  }
}

}  // namespace surely::sample
