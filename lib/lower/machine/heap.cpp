#include "lower/machine/heap.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/limits.hpp"
#include "lower/machine/identities.hpp"
#include "value/operand_use.hpp"

namespace surely::lower {
namespace {

constexpr const char* spoiled_message =
    "this collection may have been changed through another name, inside a collection of random shape; "
    "change it by its index, as in rows[i].append(x), or work on a copy";

const Holdings* holdings_of(Machine& machine, const Value& value) {
  if (!is_random(value) || machine.holdings.empty()) return nullptr;
  const auto found = machine.holdings.find(id_of(value));
  return found == machine.holdings.end() ? nullptr : &found->second;
}

void mark_aliased(Machine& machine, const Origins& origins) {
  for (const Origin& origin : origins) machine.store.label(origin.cell).aliased = true;
}

[[noreturn]] void refuse_as_data(Machine& machine, const Value& value) {
  if (has_tag(value, Tag::Entity) && !machine.entity(value).is_function()) {
    throw Refusal("an iterator or a view of a dict cannot be used here; write list(...) around it");
  }
  throw Refusal("a function cannot be used as a value here; to call it, add brackets: f()");
}

/// Finds the objects inside a value; with `itself`, the value too.
void collect_holdings(Machine& machine, const Value& value, bool itself, Holdings& into,
                      std::size_t depth = 0) {
  if (!value.has_handles()) return;
  if (is_object(value)) {
    Holdings inside;
    machine.spend(1);
    collect_holdings(machine, contents(machine, value), true, inside, depth);
    if (itself) unite(inside.origins, alias_of(machine, number_of(value)).origins);
    into.include(inside);
  } else if (const Holdings* held = holdings_of(machine, value)) {
    into.include(*held);
  } else {
    for (const Value& part : parts_of(value)) collect_holdings(machine, part, true, into, deeper(depth));
  }
}

ir::Id emit_resolved(Machine& machine, const Value& value) {
  if (is_random(value)) return id_of(value);
  if (!value.has_handles()) {
    const std::size_t known = machine.ir.program.size();
    const ir::Id id = machine.ir.constant(value);
    if (ir::index(id) >= known) machine.spend(value.items().size() / 2);
    return id;
  }
  if (value.is(Kind::Handle)) refuse_as_data(machine, value);
  ir::Ids operands;
  const auto parts = parts_of(value);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (is_mapping(value)) operands.push_back(machine.ir.constant(value.items()[i]));
    operands.push_back(emit_resolved(machine, parts[i]));
  }
  if (is_array(value)) {
    return machine.ir.apply(value.is(Kind::List) ? Builtin::MakeList : Builtin::MakeTuple,
                            std::move(operands));
  }
  const ir::Id dict = machine.ir.apply(Builtin::MakeDict, std::move(operands));
  return value.is(Kind::Counter) ? machine.ir.apply(Builtin::ToCounter, {dict}) : dict;
}

Value resolve_at(Machine& machine, const Value& value, std::size_t depth) {
  if (is_object(value)) return resolve_at(machine, contents(machine, value), depth);
  if (!value.has_handles() || is_random(value)) return value;
  if (value.is(Kind::Handle)) refuse_as_data(machine, value);
  std::vector<Value> parts;
  machine.spend(parts_of(value).size());
  for (const Value& part : parts_of(value)) parts.push_back(resolve_at(machine, part, deeper(depth)));
  return with_parts(value, std::move(parts));
}

bool may_repeat_elements(Builtin builtin) {
  return builtin == Builtin::Multiply || builtin == Builtin::Product || builtin == Builtin::Permutations ||
         builtin == Builtin::Combinations;
}

/// Sets `other` to the contents of `object` in the runs where they are the same.
void write_through(Machine& machine, Cell object, const Value& identity, Cell other,
                   const Value& other_identity) {
  const Value changed = machine.store[object].value;
  const Content old = machine.store[other];
  if (identity == other_identity) return put(machine, other, {changed, Value::boolean(true)});
  if (is_absent(old.value) || !(identity.has_handles() || other_identity.has_handles())) return;
  const ir::Id same =
      machine.ir.apply(Builtin::Equal, {emit(machine, identity), emit(machine, other_identity)});
  const ir::Id selected =
      machine.ir.apply(Builtin::Select, {same, emit(machine, changed), emit(machine, old.value)});
  Holdings held, held_before;
  collect_holdings(machine, changed, true, held);
  collect_holdings(machine, old.value, true, held_before);
  unite(held.origins, held_before.origins);
  held.repeats = held.repeats || held_before.repeats;
  if (!held.origins.empty() && has_identities(machine, changed) && has_identities(machine, old.value)) {
    machine.identities[selected] = machine.ir.apply(
        Builtin::Select, {same, identities_in(machine, changed), identities_in(machine, old.value)});
  }
  note_holdings(machine, selected, std::move(held));
  put(machine, other, {random_value(selected), old.valid});
}

/// Whether a change to the object can be written to wherever its identity stands in the collection.
bool can_follow(Machine& machine, Cell object, const Value& identity, const Value& collection) {
  if (identity.is(Kind::None) || holdings_of(machine, collection) == nullptr ||
      !has_identities(machine, collection))
    return false;
  const ir::Facts& facts = machine.ir.facts(id_of(collection));
  return (facts.is({Kind::List}) || facts.is({Kind::Dict})) &&
         !has_objects(machine, machine.store[object].value);
}

/// Writes a changed element back into the collections that it was read from, and lists them, itself first.
std::vector<Cell> write_to_parents(Machine& machine, Cell object) {
  std::vector<Cell> chain{object};
  while (const auto parent = alias_of(machine, chain.back()).parent) {
    const Content collection = machine.store[parent->cell];
    const Holdings* held = holdings_of(machine, collection.value);
    if (held == nullptr || held->repeats || alias_of(machine, parent->cell).changed > parent->time ||
        machine.ir.facts(id_of(collection.value)).kinds.has(Kind::Tuple) ||
        can_follow(machine, chain.back(), alias_of(machine, chain.back()).identity, collection.value)) {
      break;
    }
    const Value element = machine.store[chain.back()].value;
    Holdings now = *held, inside;
    collect_holdings(machine, element, true, inside);
    unite(now.origins, inside.origins);
    now.repeats = inside.repeats;
    const ir::Id changed = machine.ir.apply(
        Builtin::SetItem, {id_of(collection.value), emit(machine, parent->key), emit(machine, element)});
    note_holdings(machine, changed, std::move(now));
    put(machine, parent->cell, {random_value(changed), collection.valid});
    chain.push_back(parent->cell);
  }
  return chain;
}

/// Updates or spoils every object, but those in `exempt`, that may be the changed one or hold it.
void update_others(Machine& machine, Cell object, const Alias& changed, const std::vector<Cell>& exempt) {
  std::vector<Cell> others;
  for (const auto& [cell, alias] : machine.aliases) others.push_back(cell);
  for (const Origin& origin : changed.origins) {
    if (machine.store.label(origin.cell).site != 0 && !machine.aliases.contains(origin.cell)) {
      others.push_back(origin.cell);
    }
  }
  machine.spend(others.size());
  for (const Cell other : others) {
    if (std::find(exempt.begin(), exempt.end(), other) != exempt.end()) continue;
    const Alias alias = alias_of(machine, other);
    const Content content = machine.store[other];
    const Holdings* held = holdings_of(machine, content.value);
    const bool may_hold = held != nullptr && overlap(held->origins, changed.origins);
    const bool may_be_same = overlap(alias.origins, changed.origins);
    if (may_be_same && !may_hold && !alias.identity.is(Kind::None) && !changed.identity.is(Kind::None)) {
      write_through(machine, object, changed.identity, other, alias.identity);
      if (machine.aliases.contains(other)) machine.aliases[other].changed = machine.clock;
    } else if (!may_be_same && may_hold && can_follow(machine, object, changed.identity, content.value)) {
      const ir::Id updated = replace_by_identity(machine, id_of(content.value), changed.identity,
                                                 Value(machine.store[object].value));
      put(machine, other, {random_value(updated), content.valid});
    } else if (may_be_same || may_hold) {
      machine.store.edit(other) = {};
    }
  }
}

void emit_failure(Machine& machine, const Value& condition, bool when, const std::string& message) {
  if (!is_random(condition)) {
    if (is_true(condition) == when) throw ModelError(message);
    return;
  }
  ir::Instruction test{.op = ir::Op::If, .operands = {id_of(condition)}, .blocks = {{}, {}}};
  test.blocks[when ? 0 : 1].instructions.push_back(
      {.op = ir::Op::Fail, .span = machine.ir.span, .operands = {machine.ir.constant(Value::str(message))}});
  machine.ir.add(std::move(test));
}

}  // namespace

std::size_t deeper(std::size_t depth) {
  if (depth >= limits::nesting) {
    throw LimitError(
        fmt::format("this collection holds itself, or is nested more than {} deep", limits::nesting));
  }
  return depth + 1;
}

void note_holdings(Machine& machine, ir::Id id, Holdings holdings) {
  if (holdings.origins.empty()) return;
  mark_aliased(machine, holdings.origins);
  machine.holdings[id] = std::move(holdings);
}

Value new_object(Machine& machine, Value contents) {
  const Span span = machine.ir.span;
  machine.spend(4 + (contents.is(Kind::List) || contents.is(Kind::Set) ? contents.items().size() / 2 : 0));
  const Cell cell = machine.store.allocate({.site = span.line * 512 + span.column + 1});
  put(machine, cell, {std::move(contents), Value::boolean(true)});
  return make_handle(Tag::Object, cell);
}

Value new_alias(Machine& machine, Content content, Alias alias) {
  Value object = new_object(machine, {});
  mark_aliased(machine, alias.origins);
  machine.store.label(number_of(object)).aliased = true;
  machine.aliases[number_of(object)] = std::move(alias);
  put(machine, number_of(object), std::move(content));
  return object;
}

Value wrap(Machine& machine, Value result) {
  if (is_object(result)) return result;
  const bool is_mutable =
      is_random(result) ? kinds_of(machine, result).meets(ir::mutable_kinds) || holdings_of(machine, result)
                        : ir::mutable_kinds.has(result.kind());
  return is_mutable ? new_object(machine, std::move(result)) : result;
}

Value adopt(Machine& machine, const Value& constant) {
  if (parts_of(constant).empty()) return wrap(machine, constant);
  std::vector<Value> parts;
  for (const Value& part : parts_of(constant)) parts.push_back(adopt(machine, part));
  return wrap(machine, with_parts(constant, std::move(parts)));
}

Value contents(Machine& machine, const Value& value) {
  if (!is_object(value)) return value;
  const Content& content = machine.store[number_of(value)];
  if (is_true(content.valid)) return content.value;
  if (!std::exchange(machine.suspects.needs_identities, true)) throw StartOver{};
  throw Refusal(spoiled_message);
}

Value resolve(Machine& machine, const Value& value) { return resolve_at(machine, value, 0); }

ir::Id emit(Machine& machine, const Value& value) { return emit_resolved(machine, resolve(machine, value)); }

ir::Id emit_apply(Machine& machine, Builtin builtin, std::span<const Value> operands) {
  ir::Ids ids;
  for (const Value& operand : operands) ids.push_back(emit(machine, operand));
  const ir::Id result = machine.ir.apply(builtin, ids);
  const ir::Facts& facts = machine.ir.facts(result);
  const bool is_element = builtin == Builtin::Item || builtin == Builtin::Get;
  if (ir::nested_kinds(facts).meets(ir::mutable_kinds) ||
      (is_element && facts.kinds.meets(ir::mutable_kinds))) {
    Holdings held{.repeats = may_repeat_elements(builtin)};
    // The keys of a sort are not in its result.
    for (std::size_t i = 0; i < (builtin == Builtin::SortedBy ? 1 : operands.size()); ++i) {
      collect_holdings(machine, operands[i], use_of(builtin, i, {}) == Use::Stores, held);
    }
    if (!held.origins.empty()) move_identities(machine, builtin, operands, std::move(ids), result);
    note_holdings(machine, result, std::move(held));
  }
  return result;
}

ir::Kinds kinds_of(Machine& machine, const Value& value) {
  const Value inside = contents(machine, value);
  return is_random(inside) ? machine.ir.facts(id_of(inside)).kinds : ir::Kinds{inside.kind()};
}

Alias alias_of(Machine& machine, Cell object) {
  if (const auto found = machine.aliases.find(object); found != machine.aliases.end()) return found->second;
  // An object made in a loop is a different one at each step, and a later loop may use its cell again.
  std::vector<Value> identity{Value::integer(object)};
  for (const auto& [mark, step] : machine.loops) {
    if (mark < object) identity.insert(identity.end(), {Value::integer(mark), step});
  }
  return {.origins = {{object, machine.store.label(object).site}},
          .identity = identity.size() == 1 ? identity[0] : Value::tuple(std::move(identity))};
}

void put(Machine& machine, Cell cell, Content content) {
  if (holdings_of(machine, content.value) != nullptr && machine.store.label(cell).site != 0) {
    machine.aliases.emplace(cell, alias_of(machine, cell));
    machine.store.label(cell).aliased = true;
  }
  machine.store.edit(cell) = std::move(content);
}

void propagate_change(Machine& machine, Cell object, bool is_append) {
  if (object < machine.loop_start)
    ++(is_append && !machine.suspects.needs_elements ? machine.appends : machine.bookkeeping);
  if (!machine.store.label(object).aliased) return;
  ++machine.clock;
  const std::vector<Cell> chain = write_to_parents(machine, object);
  for (const Cell changed : chain) update_others(machine, changed, alias_of(machine, changed), chain);
  if (machine.aliases.contains(object)) machine.aliases[object].changed = machine.clock;
}

Origins objects_in(Machine& machine, const Value& value) {
  Holdings held;
  collect_holdings(machine, value, true, held);
  return held.origins;
}

bool has_objects(Machine& machine, const Value& value) {
  if (!value.has_handles()) return false;
  const auto parts = parts_of(value);
  return is_object(value) || holdings_of(machine, value) != nullptr ||
         std::any_of(parts.begin(), parts.end(),
                     [&](const Value& part) { return has_objects(machine, part); });
}

bool holds_objects(Machine& machine, const Value& value) {
  return has_objects(machine, contents(machine, value));
}

void spoil(Machine& machine, const Origins& objects) { update_others(machine, 0, {.origins = objects}, {}); }

void fail_if(Machine& machine, const Value& condition, const std::string& message) {
  emit_failure(machine, condition, true, message);
}

void fail_unless(Machine& machine, const Value& condition, const std::string& message) {
  emit_failure(machine, condition, false, message);
}

}  // namespace surely::lower
