#include "lower/machine/operations.hpp"

#include <algorithm>

#include "lower/machine/shape.hpp"
#include "value/cost.hpp"
#include "value/operand_use.hpp"

namespace surely::lower {
namespace {

/// Longer random lists are not taken apart into a variable for each element.
constexpr double most_known_elements = 2'000;
constexpr std::uint64_t nanoseconds_per_step = 32;
constexpr std::size_t elements_copied_per_step = 32, elements_shifted_per_step = 256;

/// The operands as apply() takes them, if it can be called now.
std::optional<std::vector<Value>> operands_now(Machine& machine, Builtin builtin,
                                               std::span<const Value> operands) {
  std::vector<Value> now;
  now.reserve(operands.size());
  const Value first = operands.empty() ? Value() : contents(machine, operands[0]);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Use use = use_of(builtin, i, first);
    if (use == Use::Stores) {
      now.push_back(operands[i]);
      continue;
    }
    Value operand = contents(machine, operands[i]);
    if (use == Use::Reads || operand.is(Kind::Handle)) operand = resolve(machine, operand);
    if (use == Use::Reads ? operand.has_handles() : is_random(operand)) return std::nullopt;
    now.push_back(std::move(operand));
  }
  return now;
}

std::size_t size_of(const Value& value) {
  if (value.is(Kind::Str)) return value.text().size() / 8;
  return value.items().size();
}

bool takes_constant_time(Builtin builtin, const Value& first) {
  return builtin == Builtin::Item || builtin == Builtin::Length || builtin == Builtin::Get ||
         builtin == Builtin::Truth || builtin == Builtin::Slice || builtin >= Builtin::SetItem ||
         (builtin == Builtin::Contains && !is_array(first));
}

/// About how many elements a change in place moves along.
std::size_t elements_shifted(Builtin builtin, std::span<const Value> operands) {
  const std::span<const Value> items = operands[0].items();
  if (builtin < Builtin::Insert || builtin == Builtin::Update || items.empty()) return 0;
  const bool is_at_end = operands[0].is(Kind::Set)
                             ? order(operands[1], items.back()) >= 0
                             : builtin == Builtin::Pop && operands[1] == Value::integer(-1);
  return is_at_end ? 0 : items.size();
}

Value apply_now(Machine& machine, Builtin builtin, std::span<Value> operands) {
  const bool is_test = (builtin >= Builtin::Equal && builtin <= Builtin::LessEqual) ||
                       builtin == Builtin::Truth || builtin == Builtin::Contains ||
                       builtin == Builtin::StartsWith || builtin == Builtin::EndsWith ||
                       builtin == Builtin::Pop;
  const bool is_quick = operands.empty() || takes_constant_time(builtin, operands[0]);
  std::size_t read = 0;
  for (const Value& operand : operands) {
    if (is_test) note_test(machine, operand);
    if (!is_quick && !operand.is_small()) read += size_of(operand);
  }
  machine.spend(read / 8);
  Value result = apply(builtin, operands);
  if ((is_quick && builtin != Builtin::Slice) ||
      (result.is_small() && operands.front().is_small() && operands.back().is_small()))
    return result;
  // Counting what is made bounds the memory too. A list or a set is counted as it becomes an object.
  const std::size_t made = result.is(Kind::List) || result.is(Kind::Set) ? 0 : size_of(result);
  machine.spend((made - std::min(made, read)) / 2 + surcharge(builtin, result) / nanoseconds_per_step);
  return result;
}

/// The element that an emitted Item or Get gave. If it is mutable, changes to it are written back.
Value element_object(Machine& machine, ir::Id element, const Value& collection, std::optional<Value> key) {
  const auto held = machine.holdings.find(element);
  if (held == machine.holdings.end()) return wrap(machine, random_value(element));
  Alias alias{.origins = held->second.origins};
  if (auto identity = machine.identities.extract(element)) alias.identity = random_value(identity.mapped());
  if (key && is_object(collection)) alias.parent = {number_of(collection), std::move(*key), machine.clock};
  if (!ir::nested_kinds(machine.ir.facts(element)).meets(ir::mutable_kinds)) machine.holdings.erase(held);
  return new_alias(machine, {random_value(element), Value::boolean(true)}, std::move(alias));
}

/// `options[index]`, keeping what the options have in common: of (rank, suit) pairs, a pair of table lookups.
Value pick(Machine& machine, std::span<const Value> options, const Value& index, Kind kind) {
  const Horizon horizon = machine.horizon(false);
  Shape shape;
  for (const Value& option : options) widen(machine, shape, describe(machine, option, horizon), horizon);
  flatten_objects(machine, shape);
  std::vector<std::vector<Value>> columns;
  for (const Value& option : options) {
    ir::Ids ids;
    extract(machine, shape, option, ids);
    columns.resize(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Value* constant = machine.ir.program.constant(ids[i]);
      columns[i].push_back(constant != nullptr ? *constant : random_value(ids[i]));
    }
  }
  // Options that are all alike still need their index checked.
  if (columns.empty()) columns.emplace_back(options.size(), Value::integer(0));
  ir::Ids picked;
  for (std::vector<Value>& column : columns) {
    const Value table =
        kind == Kind::Tuple ? Value::tuple(std::move(column)) : Value::list(std::move(column));
    picked.push_back(machine.ir.apply(Builtin::Item, {emit(machine, table), emit(machine, index)}));
  }
  std::span<const ir::Id> ids = picked;
  return instantiate(machine, shape, ids);
}

bool has_structure(std::span<const Value> values) {
  return std::any_of(values.begin(), values.end(), [](const Value& value) {
    return value.is(Kind::Tuple) || (value.is(Kind::Handle) && !is_random(value));
  });
}

/// Of a list that is kept as its elements, the engines need not draw those that nothing reads.
bool reads_part_of_stream(Machine& machine, Builtin builtin, std::span<const Value> operands) {
  const bool reads_part = builtin == Builtin::Slice ||
                          (builtin == Builtin::Item && operands[1].is_small() && operands[1].small() != -1);
  return reads_part && is_stream(machine, operands[0]);
}

/// The start, stop and step of a range.
std::optional<std::vector<Value>> range_parts(Machine& machine, const Value& value) {
  if (value.is(Kind::Range)) {
    return std::vector{Value::integer(value.as_range().start), Value(),
                       Value::integer(value.as_range().step)};
  }
  const auto found = is_random(value) ? machine.ranges.find(id_of(value)) : machine.ranges.end();
  if (found == machine.ranges.end()) return std::nullopt;
  return found->second;
}

/// `xs == sorted(xs)` as a test of each pair of neighbours, if `other` is that sorting of `list`.
std::optional<Value> is_in_order(Machine& machine, const Value& list, const Value& other) {
  if (other.items().empty() || !is_random(other.items().front())) return {};
  const auto found = machine.sortings.find(id_of(other.items().front()));
  if (found == machine.sortings.end()) return {};
  const auto& [source, result, is_backward] = found->second;
  const std::span<const Value> items = list.items();
  const auto all_are = [&](ir::Kinds kinds) {
    return std::ranges::all_of(items, [&](const Value& x) { return kinds_of(machine, x).within(kinds); });
  };
  if (!is_array(source) || !std::ranges::equal(source.items(), items) ||
      !std::ranges::equal(result, other.items()) || !(all_are(ir::number_kinds) || all_are({Kind::Str})))
    return {};
  Value all = Value::boolean(true);
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Value &low = items[is_backward ? i : i - 1], &high = items[is_backward ? i - 1 : i];
    all = operate(machine, Builtin::And, {all, operate(machine, Builtin::LessEqual, {low, high})});
  }
  return all;
}

}  // namespace

bool is_stream(Machine& machine, const Value& value) {
  const Value list = contents(machine, value);
  return is_random(list) && machine.streams.contains(id_of(list));
}

void note_test(Machine& machine, const Value& tested) {
  const std::size_t size = size_of(tested);
  const std::uint64_t hash = size > 0 ? size : tested.hash();
  machine.progress += (hash ^ hash >> 29U) * 0x9e3779b97f4a7c15U + hash * hash;
}

Value operate(Machine& machine, Builtin builtin, std::span<const Value> operands) {
  if (operands.size() == 2 && operands[0].is_small() && operands[1].is_small() && builtin < Builtin::BitOr) {
    Value numbers[] = {operands[0], operands[1]};
    return apply_now(machine, builtin, numbers);
  }
  if (auto now = operands_now(machine, builtin, operands))
    return wrap(machine, apply_now(machine, builtin, *now));
  if (reads_part_of_stream(machine, builtin, operands)) {
    machine.suspects.needs_elements = true;
    throw StartOver{};
  }
  const ir::Id result = emit_apply(machine, builtin, operands);
  if (builtin == Builtin::MakeRange) machine.ranges[result] = {operands.begin(), operands.end()};
  if (builtin == Builtin::Item) return element_object(machine, result, operands[0], operands[1]);
  if (builtin == Builtin::Get) return element_object(machine, result, operands[0], std::nullopt);
  return wrap(machine, random_value(result));
}

void mutate(Machine& machine, Builtin builtin, std::vector<Value> operands) {
  if (!is_object(operands[0])) {
    operate(machine, builtin, operands);  // Nothing else can be changed, so this raises the error.
    return;
  }
  const Cell object = number_of(operands[0]);
  Value changed;
  if (auto now = operands_now(machine, builtin, operands)) {
    // With the cell emptied, the operand is the only holder of the contents, and they change in place.
    Value old = std::exchange(machine.store.edit(object).value, {});
    if (use_of(builtin, 0, old) == Use::Rearranges || !old.has_handles()) old = {};
    const Value* const storage = now->front().items().data();
    const std::size_t size = now->front().items().size(), shifted = elements_shifted(builtin, *now);
    try {
      changed = apply_now(machine, builtin, *now);
    } catch (const ModelError&) {
      machine.store.edit(object).value = old.is(Kind::None) ? now->front() : old;
      throw;
    }
    if (changed.items().data() != storage) {
      machine.copied += changed.items().size();
      machine.spend(changed.items().size() / elements_copied_per_step);
    } else if (changed.items().size() != size) {
      machine.spend(shifted / elements_shifted_per_step);
    }
  } else {
    changed = random_value(emit_apply(machine, builtin, operands));
  }
  put(machine, object, {std::move(changed), Value::boolean(true)});
  propagate_change(machine, object, builtin == Builtin::Append);
}

void replace_contents(Machine& machine, const Value& object, const Value& source) {
  put(machine, number_of(object), {contents(machine, source), Value::boolean(true)});
  propagate_change(machine, number_of(object));
}

Value truth_of(Machine& machine, const Value& value) {
  if (value.is(Kind::Bool)) return value;
  if (has_tag(value, Tag::Entity) && machine.entity(value).is_function()) {
    throw Refusal("a function is not a condition; to call it, add brackets: f()");
  }
  if (is_random(value) && kinds_of(machine, value) == ir::Kinds{Kind::Bool}) return value;
  return operate(machine, Builtin::Truth, {value});
}

Value equals(Machine& machine, const Value& a, const Value& b) {
  if (a.has_handles() || b.has_handles()) {
    const Value left = contents(machine, a), right = contents(machine, b);
    if (is_array(left) && is_array(right) &&
        (resolve(machine, left).has_handles() || resolve(machine, right).has_handles())) {
      if (left.kind() != right.kind() || left.items().size() != right.items().size())
        return Value::boolean(false);
      if (auto in_order = is_in_order(machine, left, right)) return *in_order;
      if (auto in_order = is_in_order(machine, right, left)) return *in_order;
      Value all = Value::boolean(true);
      for (std::size_t i = 0; i < left.items().size(); ++i) {
        const Value same = equals(machine, left.items()[i], right.items()[i]);
        if (is_false(same)) return same;
        if (is_random(same)) all = is_true(all) ? same : operate(machine, Builtin::And, {all, same});
      }
      return all;
    }
  }
  return operate(machine, Builtin::Equal, {a, b});
}

Value length_of(Machine& machine, const Value& collection) {
  const Value inside = contents(machine, collection);
  if (!is_random(inside)) return operate(machine, Builtin::Length, {inside});
  if (const auto range = range_parts(machine, inside); range && (*range)[2] == Value::integer(1)) {
    const Value span = operate(machine, Builtin::Subtract, {(*range)[1], (*range)[0]});
    return operate(machine, Builtin::Greater, {span, Value::integer(0)});
  }
  const ir::Facts& facts = machine.ir.facts(id_of(inside));
  if (facts.length.low == facts.length.high && !facts.kinds.meets(ir::number_kinds | ir::Kinds{Kind::None})) {
    return Value::integer(static_cast<std::int64_t>(facts.length.low));
  }
  return operate(machine, Builtin::Length, {inside});
}

Value item_of(Machine& machine, const Value& collection, const Value& key) {
  const Value inside = contents(machine, collection);
  if (is_array(inside) && key.is_small() && key.small() >= 0 &&
      std::cmp_less(key.small(), inside.items().size())) {
    return inside.items()[key.small()];
  }
  if (key.has_handles() && has_structure(parts_of(inside)) && resolve(machine, key).has_handles()) {
    if (is_array(inside)) return pick(machine, inside.items(), key, inside.kind());
    std::vector<Value> places;
    for (std::size_t i = 0; i < inside.items().size(); ++i)
      places.push_back(Value::integer(static_cast<std::int64_t>(i)));
    const Value place = operate(machine, Builtin::Item, {with_parts(inside, std::move(places)), key});
    if (inside.is(Kind::Dict)) return pick(machine, inside.values(), place, Kind::List);
  }
  return operate(machine, Builtin::Item, {collection, key});
}

Value element_at(Machine& machine, const Value& sequence, const Value& position) {
  const auto range = range_parts(machine, sequence);
  if (!range) return item_of(machine, sequence, position);
  Value offset = position;
  if ((*range)[2] != Value::integer(1)) offset = operate(machine, Builtin::Multiply, {position, (*range)[2]});
  return (*range)[0] == Value::integer(0) ? offset : operate(machine, Builtin::Add, {(*range)[0], offset});
}

std::optional<std::vector<Value>> known_elements(Machine& machine, const Value& sequence) {
  const Value inside = contents(machine, sequence);
  if (is_array(inside)) return std::vector(inside.items().begin(), inside.items().end());
  if (!is_random(inside)) return std::nullopt;
  const ir::Facts& facts = machine.ir.facts(id_of(inside));
  if (!facts.kinds.within({Kind::List, Kind::Tuple}) || facts.length.low != facts.length.high ||
      facts.length.low > most_known_elements) {
    return std::nullopt;
  }
  std::vector<Value> elements;
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(facts.length.low); ++i) {
    elements.push_back(item_of(machine, sequence, Value::integer(i)));
  }
  return elements;
}

Value draw(Machine& machine, Distribution distribution, std::vector<Value> arguments) {
  ++machine.effects;
  if (distribution == Distribution::Permutation) machine.has_shuffled = true;
  for (Value& argument : arguments) argument = resolve(machine, argument);
  if (std::none_of(arguments.begin(), arguments.end(), std::mem_fn(&Value::has_handles))) {
    check_arguments(distribution, arguments);
    if (machine.chooser != nullptr) return wrap(machine, (*machine.chooser)(distribution, arguments));
  }
  ir::Ids ids;
  for (const Value& argument : arguments) ids.push_back(emit(machine, argument));
  return wrap(machine, random_value(machine.ir.draw(distribution, std::move(ids))));
}

}  // namespace surely::lower
