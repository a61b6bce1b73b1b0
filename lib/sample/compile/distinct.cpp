/// Sets, dicts and Counters as members. A member is present if no earlier one has its key.

#include <algorithm>

#include "sample/compile/bit_sets.hpp"
#include "sample/compile/collections.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/shapes.hpp"
#include "sample/compile/tables.hpp"

namespace surely::sample {
namespace {

/// In lanes that the kernels over many columns take, and that can count the members.
std::optional<Codes> hashable_codes(Builder& builder, const Members& members) {
  Forms items;
  for (const Member& member : members) items.push_back(member.item);
  if (items.empty() || items.size() > most_members || !std::ranges::all_of(items, is_hashable))
    return std::nullopt;
  const auto codes = common_codes(builder, items, std::ssize(items));
  return codes && codes->shape.lane <= Lane::I32 ? codes : std::nullopt;
}

/// A mask costs about as much a word as ten comparisons, and a member is compared with half of the others.
bool suits_mask(const Members& members) {
  return is_dense(members) && std::ranges::all_of(members, [&](const Member& member) {
           const auto words = words_needed(member.item);
           return words && *words * 20 < members.size();
         });
}

/// The first of each value, mapped to how often it occurs.
std::optional<Members> first_occurrences(Builder& builder, const Members& members, bool counts) {
  auto codes = hashable_codes(builder, members);
  if (!codes) return std::nullopt;
  const std::int64_t size = std::ssize(members);
  const Lane lane = codes->shape.lane;
  std::vector<Register>& columns = codes->columns;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].present.always(true)) continue;
    columns[i] = builder.map(Operation::Select, lane, lane,
                             {column_of(builder, members[i].present, Lane::I8), columns[i],
                              builder.constant(lane, codes->shape.high + 1)});
  }
  const auto count_equal = [&](std::int64_t key, std::int64_t first, std::int64_t end) {
    std::vector<Register> operands{columns[key]};
    operands.insert(operands.end(), columns.begin() + first, columns.begin() + end);
    Form count = integer_shape(0, end - first);
    count.lane = lane;
    count.column = builder.map(Operation::CountEqual, lane, lane, operands);
    return narrowed(count, nullptr);
  };
  Members firsts;
  for (std::int64_t i = 0; i < size; ++i) {
    const Form is_new =
        as_condition(builder, builder.apply(Builtin::Equal, {count_equal(i, 0, i), whole(0)}));
    firsts.push_back({members[i].item, both(builder, members[i].present, is_new)});
    if (counts) firsts.back().mapped = narrowed(count_equal(i, i, size), 1, size);
  }
  return firsts;
}

std::optional<Form> to_set(const CollectionCall& call) {
  if (call.kind == Kind::Set) return collection(Kind::Set, call.members);
  if (suits_mask(call.members))
    return bit_set_rule(call.builder, Builtin::Union, {Value::set({}), collection(Kind::List, call.members)},
                        cannot_fail);
  const auto firsts = first_occurrences(call.builder, call.members, false);
  return firsts ? std::optional(collection(Kind::Set, *firsts)) : std::nullopt;
}

/// With a member for each value that might be added, a set keeps its shape through the steps of a loop.
std::optional<Members> add_among_constants(const CollectionCall& call, const Form& x) {
  Members members = call.members;
  const std::vector<Value> values = distinct(possible_values(x, 128));
  if (values.empty() || Value::set(values).items().size() != values.size() ||
      !std::all_of(members.begin(), members.end(),
                   [](const Member& member) { return member.item.is_constant(); })) {
    return std::nullopt;
  }
  for (const Value& value : values) {
    auto found = std::find_if(members.begin(), members.end(),
                              [&](const Member& member) { return equal(member.item.value, value); });
    if (found == members.end()) found = members.insert(found, {value, Value::boolean(false)});
    if (found->item.value != value) return std::nullopt;
    found->present = either(call.builder, found->present, call.test(Builtin::Equal, {x, value}));
  }
  return members;
}

/// How many different keys there can be among the members and `key`, if that is only a few.
std::optional<std::size_t> count_keys(const Members& members, const Form& key) {
  constexpr std::size_t few = 32;
  std::vector<Value> keys = possible_values(key, 4 * few);
  for (const Member& member : members) {
    const std::vector<Value> more = possible_values(member.item, 4 * few);
    if (keys.empty() || more.empty()) return std::nullopt;
    keys.insert(keys.end(), more.begin(), more.end());
  }
  const std::size_t count = distinct(keys).size();
  return count > 0 && count <= few ? std::optional(count) : std::nullopt;
}

/// Puts a new entry in the first place that is empty, so a dict needs only as many members as it has keys.
Form pack_entry(Builder& builder, Kind kind, Members members, const Member& entry, std::size_t keys) {
  if (members.size() < keys) members.push_back({entry.item, Value::boolean(false), entry.mapped});
  Form is_waiting = entry.present;
  for (Member& member : members) {
    const Form present = as_condition(builder, member.present);
    const Form takes = both(builder, is_waiting, negation(builder, present));
    member = {select(builder, present, member.item, entry.item), either(builder, present, takes),
              select(builder, present, member.mapped, entry.mapped)};
    is_waiting = both(builder, is_waiting, present);
  }
  Form packed = collection(kind, std::move(members));
  packed.is_packed = true;
  return packed;
}

/// AddTo and SetItem.
std::optional<Form> put(const CollectionCall& call) {
  const Form& key = call.operands[1];
  const bool is_set = call.kind == Kind::Set;
  if (is_set != (call.builtin == Builtin::AddTo) || call.members.size() >= most_members) return std::nullopt;
  if (const auto members = is_set ? add_among_constants(call, key) : std::nullopt)
    return collection(Kind::Set, *members);
  const Form mapped = is_set ? Form() : call.operands[2];
  Members members = call.members;
  Form is_known = Value::boolean(false);
  const Forms found = matches(call, key);
  for (std::size_t i = 0; i < members.size(); ++i) {
    members[i].mapped = select(call.builder, found[i], mapped, members[i].mapped);
    is_known = either(call.builder, is_known, found[i]);
  }
  const std::vector<Value> keys = possible_values(key);
  const bool is_always_known =
      !keys.empty() && std::all_of(keys.begin(), keys.end(), [&](const Value& value) {
        return std::any_of(members.begin(), members.end(), [&](const Member& member) {
          return member.present.always(true) && member.item.is_constant() && equal(member.item.value, value);
        });
      });
  const Member entry{key, is_always_known ? Value::boolean(false) : negation(call.builder, is_known), mapped};
  const auto key_count = as_collection(call.operands[0])->is_packed ? count_keys(members, key) : std::nullopt;
  if (key_count) return pack_entry(call.builder, call.kind, std::move(members), entry, *key_count);
  members.push_back(entry);
  return collection(call.kind, std::move(members));
}

/// Item and Get.
std::optional<Form> find(const CollectionCall& call) {
  const bool has_default = call.builtin == Builtin::Get || call.kind == Kind::Counter;
  if (!has_default && call.members.empty()) return std::nullopt;
  Form result = call.builtin == Builtin::Get ? call.operands[2]
                : has_default                ? whole(0)
                                             : call.members[0].mapped;
  Form is_known = Value::boolean(false);
  const Forms found = matches(call, call.operands[1]);
  for (std::size_t i = 0; i < found.size(); ++i) {
    result = select(call.builder, found[i], call.members[i].mapped, result);
    is_known = either(call.builder, is_known, found[i]);
  }
  if (!has_default) call.require(is_known);
  return result;
}

Form take_out(const CollectionCall& call) {
  Members members = call.members;
  Form is_known = Value::boolean(false);
  const Forms found = matches(call, call.operands[1]);
  for (std::size_t i = 0; i < found.size(); ++i) {
    members[i].present = both(call.builder, members[i].present, negation(call.builder, found[i]));
    is_known = either(call.builder, is_known, found[i]);
  }
  if (call.builtin != Builtin::Discard) call.require(is_known);
  return collection(call.kind, std::move(members));
}

std::optional<Form> listed(const CollectionCall& call) {
  std::optional<Members> members =
      call.kind == Kind::Set ? sorted_members(call.builder, call.members, false) : call.members;
  if (!members) return std::nullopt;
  for (Member& member : *members) {
    const Form mapped = std::exchange(member.mapped, {});
    if (call.builtin == Builtin::Values) member.item = mapped;
    if (call.builtin == Builtin::Items) member.item = collection(Kind::Tuple, {{member.item}, {mapped}});
  }
  return collection(call.builtin == Builtin::ToTuple ? Kind::Tuple : Kind::List, std::move(*members));
}

}  // namespace

bool is_hashable(const Form& form) {
  if (form.element || form.kind == Kind::Str) return form.kind == Kind::Str;
  if (form.members) {
    return form.kind == Kind::Tuple &&
           std::all_of(form.members->begin(), form.members->end(),
                       [](const Member& member) { return is_hashable(member.item); });
  }
  const ir::Facts facts = ir::facts_of(form.value);
  return !(facts.kinds | ir::nested_kinds(facts)).meets(ir::mutable_kinds);
}

std::optional<Form> count_distinct(Builder& builder, const Form& sequence) {
  if (!sequence.is(Layout::Collection) ||
      (sequence.kind != Kind::List && sequence.kind != Kind::Tuple && sequence.kind != Kind::Str) ||
      !is_dense(*sequence.members) || suits_mask(*sequence.members))
    return std::nullopt;
  const auto codes = hashable_codes(builder, *sequence.members);
  if (!codes) return std::nullopt;
  Form count = integer_shape(1, std::ssize(codes->columns));
  count.lane = codes->shape.lane;
  count.column = builder.map(Operation::CountDistinct, count.lane, count.lane, codes->columns);
  return count;
}

std::optional<Form> keyed_rule(const CollectionCall& call) {
  const bool is_set = call.kind == Kind::Set, is_mapping = call.kind > Kind::Set;
  const bool has_key = call.operands.size() > 1 && (is_set || is_mapping) && is_hashable(call.operands[1]);
  switch (call.builtin) {
    case Builtin::Copy: return call.kind == Kind::Tuple ? std::nullopt : std::optional(call.operands[0]);
    case Builtin::ToSet: return to_set(call);
    case Builtin::ToCounter: {
      const auto firsts =
          call.kind <= Kind::List ? first_occurrences(call.builder, call.members, true) : std::nullopt;
      return firsts ? std::optional(collection(Kind::Counter, *firsts)) : std::nullopt;
    }
    case Builtin::ToList:
    case Builtin::ToTuple: return listed(call);
    case Builtin::Keys:
    case Builtin::Values:
    case Builtin::Items: return is_mapping ? listed(call) : std::nullopt;
    case Builtin::Item:
    case Builtin::Get: return has_key && is_mapping ? find(call) : std::nullopt;
    case Builtin::AddTo:
    case Builtin::SetItem: return has_key ? put(call) : std::nullopt;
    case Builtin::Discard:
    case Builtin::Remove: return has_key && is_set ? std::optional(take_out(call)) : std::nullopt;
    case Builtin::Pop: return has_key && is_mapping ? std::optional(take_out(call)) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace surely::sample
