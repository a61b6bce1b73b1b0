#include "lower/machine/shape.hpp"

#include <algorithm>

#include "lower/machine/heap.hpp"
#include "lower/machine/identities.hpp"

namespace surely::lower {
namespace {

using Form = Shape::Form;

/// A constant list longer than this is not taken apart when it meets another.
constexpr std::size_t most_parts = 64;

Shape fixed(Value value) { return {.form = Form::Fixed, .value = std::move(value)}; }

Origins aged(const Origins& origins, const Horizon& horizon) {
  Origins result;
  for (const Origin& origin : origins) unite(result, {{std::min(origin.cell, horizon.mark), origin.site}});
  return result;
}

Holdings held_by(Machine& machine, ir::Id id) {
  const auto found = machine.holdings.find(id);
  return found == machine.holdings.end() ? Holdings{} : found->second;
}

/// Whether nothing in the value goes out of reach at the end of the branch.
bool outlives(Machine& machine, const Value& value, const Horizon& horizon, std::size_t depth = 0) {
  const auto all_outlive = [&](std::span<const Value> values) {
    return std::all_of(values.begin(), values.end(),
                       [&](const Value& each) { return outlives(machine, each, horizon, depth + 1); });
  };
  if (is_random(value)) return ir::index(id_of(value)) < horizon.ids;
  if (is_object(value)) return number_of(value) < horizon.mark;
  if (!has_tag(value, Tag::Entity)) return !value.has_handles() || all_outlive(parts_of(value));
  if (number_of(value) < horizon.entities) return true;
  const Entity& entity = machine.entity(value);
  if (horizon.repeats || !entity.is_function() || depth > limits::nesting) return false;
  if (depth > 0)
    return !entity.frame || entity.frame->first < horizon.mark ? all_outlive(entity.parts) : false;
  for (const Frame* frame = entity.frame.get(); frame != nullptr && frame->first > horizon.mark;
       frame = frame->parent.get()) {
    for (Cell cell = frame->first; cell < frame->first + frame->size; ++cell) {
      const Content content = machine.store[cell];
      if (content.value != value && !all_outlive({{content.value, content.valid}})) return false;
    }
  }
  return all_outlive(entity.parts);
}

Shape describe_entity(Machine& machine, const Value& value, const Horizon& horizon) {
  if (outlives(machine, value, horizon)) return fixed(value);
  const Entity& entity = machine.entity(value);
  if (entity.form != Entity::Form::OneOf) return fixed(unusable());
  const std::vector<Value> options(entity.parts.begin() + 1, entity.parts.end());
  for (const Value& option : options) {
    if (!outlives(machine, option, horizon)) return fixed(unusable());
  }
  return {.form = Form::Functions, .value = Value::tuple(options)};
}

Shape describe_at(Machine& machine, const Value& value, const Horizon& horizon, std::size_t depth) {
  machine.spend(1);
  if (is_absent(value)) return {};
  if (!value.has_handles() || has_tag(value, Tag::Marker)) return fixed(value);
  if (has_tag(value, Tag::Entity)) return describe_entity(machine, value, horizon);
  if (is_random(value)) {
    if (ir::index(id_of(value)) < horizon.ids) return fixed(value);
    const Holdings held = held_by(machine, id_of(value));
    return {.form = Form::Hole,
            .facts = machine.ir.facts(id_of(value)),
            .objects = {aged(held.origins, horizon), held.repeats},
            .has_identities = has_identities(machine, value)};
  }
  Shape shape{.form = Form::Parts, .value = value};
  if (is_object(value)) {
    const Alias alias = alias_of(machine, number_of(value));
    const Content content = machine.store[number_of(value)];
    shape = {.form = Form::Object,
             .value = number_of(value) < horizon.mark ? value : Value(),
             .objects = {aged(alias.origins, horizon)}};
    for (const Value& part : {content.value, content.valid, alias.identity}) {
      shape.parts.push_back(describe_at(machine, part, horizon, depth));
    }
  } else {
    for (const Value& part : parts_of(value))
      shape.parts.push_back(describe_at(machine, part, horizon, deeper(depth)));
  }
  return shape;
}

bool is_data(const Shape& shape) {
  if (shape.form == Form::Functions) return false;
  if (shape.form == Form::Fixed) return !shape.value.is(Kind::Handle) || is_random(shape.value);
  return std::all_of(shape.parts.begin(), shape.parts.end(), is_data);
}

bool is_unknown(const Shape& identity) {
  return identity.form == Form::Fixed && identity.value.is(Kind::None);
}

bool carries_identities(const Shape& hole) { return hole.has_identities && !hole.objects.origins.empty(); }

Shape as_hole(Machine& machine, const Shape& shape);

/// Whether it is an object of known identity that holds no other.
bool is_plain_object(Machine& machine, const Shape& shape) {
  return shape.form == Form::Object && !is_unknown(shape.parts[2]) &&
         as_hole(machine, shape.parts[0]).objects.origins.empty();
}

/// The hole that covers a shape of data.
Shape as_hole(Machine& machine, const Shape& shape) {
  if (shape.form == Form::Hole) return shape;
  Shape hole{.form = Form::Hole,
             .has_identities = shape.form == Form::Fixed && has_identities(machine, shape.value)};
  if (shape.form == Form::Fixed && is_random(shape.value)) {
    hole.facts = machine.ir.facts(id_of(shape.value));
    hole.objects = held_by(machine, id_of(shape.value));
  } else if (shape.form == Form::Fixed) {
    hole.facts = ir::facts_of(shape.value);
  } else if (shape.form == Form::Object) {
    hole = as_hole(machine, shape.parts[0]);
    hole.has_identities = false;
    unite(hole.objects.origins, shape.objects.origins);
  } else if (shape.form == Form::Parts) {
    std::deque<ir::Facts> facts;
    hole.has_identities =
        machine.follows_identities && (shape.value.is(Kind::List) || shape.value.is(Kind::Dict));
    for (std::size_t i = 0; i < shape.parts.size(); ++i) {
      Shape part = as_hole(machine, shape.parts[i]);
      hole.has_identities =
          hole.has_identities && (part.objects.origins.empty() || is_plain_object(machine, shape.parts[i]));
      if (is_mapping(shape.value)) facts.push_back(ir::facts_of(shape.value.items()[i]));
      facts.push_back(std::move(part.facts));
      hole.objects.include(part.objects);
    }
    std::vector<const ir::Facts*> operands;
    for (const ir::Facts& each : facts) operands.push_back(&each);
    const Builtin make = is_mapping(shape.value)      ? Builtin::MakeDict
                         : shape.value.is(Kind::List) ? Builtin::MakeList
                                                      : Builtin::MakeTuple;
    hole.facts = ir::infer(make, operands).result;
    hole.facts.kinds = {shape.value.kind()};
  }
  return hole;
}

bool widen_hole(Machine& machine, Shape& shape, const Shape& other, const Horizon& horizon) {
  bool changed = shape.form != Form::Hole;
  if (changed) shape = as_hole(machine, shape);
  const Shape more = as_hole(machine, other);
  if (changed || !ir::covers(shape.facts, more.facts)) {
    const ir::Facts joined = ir::join(shape.facts, more.facts);
    const ir::Facts before = std::exchange(shape.facts, horizon.repeats ? ir::kinds_only(joined) : joined);
    if (joined.length.low == joined.length.high) shape.facts.length = joined.length;
    changed = changed || !ir::covers(before, shape.facts);
  }
  changed = unite(shape.objects.origins, more.objects.origins) || changed;
  if (more.objects.repeats && !shape.objects.repeats) changed = shape.objects.repeats = true;
  if (!more.has_identities && std::exchange(shape.has_identities, false)) changed = true;
  return changed;
}

bool widen_parts(Machine& machine, Shape& shape, Shape& other, const Horizon& horizon) {
  bool changed = false;
  for (std::size_t i = 0; i < shape.parts.size(); ++i) {
    changed = widen(machine, shape.parts[i], std::move(other.parts[i]), horizon) || changed;
  }
  return changed;
}

/// Lets a value that is no object, such as None, meet one.
void put_in_object(Shape& shape) {
  if (shape.form == Form::Object) return;
  Shape object{.form = Form::Object};
  object.parts.push_back(std::move(shape));
  object.parts.push_back(fixed(Value::boolean(true)));
  object.parts.push_back(fixed(no_identity()));
  shape = std::move(object);
}

bool widen_object(Machine& machine, Shape& shape, Shape& other, const Horizon& horizon) {
  bool changed = shape.form != Form::Object;
  put_in_object(shape);
  put_in_object(other);

  if (is_unknown(shape.parts[2]) || is_unknown(other.parts[2])) {
    changed = changed || !is_unknown(shape.parts[2]);
    shape.parts[2] = other.parts[2] = fixed({});
  }
  changed = widen_parts(machine, shape, other, horizon) || changed;
  changed = unite(shape.objects.origins, other.objects.origins) || changed;
  if (shape.value.is(Kind::None)) return changed;
  if (shape.value == other.value) return false;
  shape.value = {};
  return true;
}

/// The functions that a shape may be, or none if it may be anything else.
std::vector<Value> functions_in(Machine& machine, const Shape& shape) {
  if (shape.form == Form::Functions) return {shape.value.items().begin(), shape.value.items().end()};
  if (shape.form != Form::Fixed || !has_tag(shape.value, Tag::Entity)) return {};
  return machine.entity(shape.value).is_function() ? std::vector{shape.value} : std::vector<Value>();
}

bool widen_functions(Machine& machine, Shape& shape, const Shape& other) {
  std::vector<Value> options = functions_in(machine, shape);
  const std::vector<Value> more = functions_in(machine, other);
  Shape result = fixed(unusable());
  if (!options.empty() && !more.empty()) {
    for (const Value& option : more) {
      if (std::find(options.begin(), options.end(), option) == options.end()) options.push_back(option);
    }
    result = {.form = Form::Functions, .value = Value::tuple(std::move(options))};
  }
  return std::exchange(shape, result).value != result.value;
}

bool have_same_parts(const Shape& a, const Shape& b) {
  const auto can_split = [](const Shape& shape) {
    return shape.form == Form::Parts || (shape.form == Form::Fixed && !parts_of(shape.value).empty() &&
                                         parts_of(shape.value).size() <= most_parts);
  };
  if (!can_split(a) || !can_split(b) || a.value.kind() != b.value.kind()) return false;
  const auto first = a.value.items(), second = b.value.items();
  return first.size() == second.size() &&
         (is_array(a.value) || std::equal(first.begin(), first.end(), second.begin()));
}

void split(Shape& shape) {
  if (shape.form == Form::Parts) return;
  shape.form = Form::Parts;
  for (const Value& part : parts_of(shape.value)) shape.parts.push_back(fixed(part));
}

/// A stand-in for a value that is never read, chosen so as not to loosen the facts.
Value example(const ir::Facts& facts) {
  if (facts.kinds.has(Kind::Bool)) return Value::boolean(false);
  if (facts.kinds.meets(ir::number_kinds)) {
    const double near_zero = std::clamp(0.0, facts.range.low, std::max(facts.range.low, facts.range.high));
    return Value::integer(static_cast<std::int64_t>(std::clamp(near_zero, -1e15, 1e15)));
  }
  if (facts.kinds.has(Kind::Str)) return Value::str("");
  if (facts.kinds.has(Kind::List)) return Value::list({});
  if (facts.kinds.has(Kind::Set)) return Value::set({});
  if (facts.kinds.has(Kind::Dict)) return Value::dict({}, {});
  if (facts.kinds.has(Kind::Counter)) return Value::dict({}, {}, Kind::Counter);
  if (!facts.kinds.has(Kind::Tuple)) return {};
  std::vector<Value> fields;
  for (const ir::Facts& field : facts.fields) fields.push_back(example(field));
  return Value::tuple(std::move(fields));
}

ir::Id place_among(Machine& machine, std::span<const Value> options, const Value& function) {
  const auto place = [&](const Value& option) {
    return Value::integer(std::find(options.begin(), options.end(), option) - options.begin());
  };
  if (is_absent(function)) return machine.ir.constant(Value::integer(0));
  if (std::find(options.begin(), options.end(), function) != options.end())
    return machine.ir.constant(place(function));
  const std::vector<Value>& parts = machine.entity(function).parts;
  std::vector<Value> places;
  std::transform(parts.begin() + 1, parts.end(), std::back_inserter(places), place);
  return machine.ir.apply(Builtin::Item,
                          {machine.ir.constant(Value::list(std::move(places))), emit(machine, parts[0])});
}

bool has_holes(const Shape& shape) { return shape.form != Form::Object || shape.value.is(Kind::None); }

}  // namespace

Shape describe(Machine& machine, const Value& value, const Horizon& horizon) {
  return describe_at(machine, value, horizon, 0);
}

bool widen(Machine& machine, Shape& shape, Shape other, const Horizon& horizon) {
  if (other.form == Form::Any) return false;
  if (shape.form == Form::Any) {
    shape = std::move(other);
    return true;
  }
  if (shape.form == Form::Fixed && other.form == Form::Fixed && shape.value == other.value) return false;
  if (have_same_parts(shape, other)) {
    split(shape);
    split(other);
    return widen_parts(machine, shape, other, horizon);
  }
  const bool objects = shape.form == Form::Object && other.form == Form::Object;
  if (!objects && !(is_data(shape) && is_data(other))) return widen_functions(machine, shape, other);
  if (shape.form == Form::Object || other.form == Form::Object)
    return widen_object(machine, shape, other, horizon);
  return widen_hole(machine, shape, other, horizon);
}

void flatten_objects(Machine& machine, Shape& shape) {
  if (shape.form != Form::Object) {
    for (Shape& part : shape.parts) flatten_objects(machine, part);
    return;
  }
  Shape& inside = shape.parts[0];
  if (inside.form != Form::Parts || inside.value.has_handles() || !is_data(inside)) return;
  if (Shape hole = as_hole(machine, inside); hole.objects.origins.empty()) inside = std::move(hole);
}

void hole_facts(const Shape& shape, std::vector<ir::Facts>& into) {
  if (shape.form == Form::Hole) into.push_back(shape.facts);
  if (carries_identities(shape)) into.push_back(facts_of_identities(shape.facts));
  if (shape.form == Form::Functions) into.push_back({.kinds = {Kind::Int}, .denominator = 1});
  if (!has_holes(shape)) return;
  for (const Shape& part : shape.parts) hole_facts(part, into);
}

void extract(Machine& machine, const Shape& shape, const Value& value, ir::Ids& into) {
  if (shape.form == Form::Hole) {
    const Value given = is_absent(value) ? example(shape.facts) : value;
    into.push_back(emit(machine, given));
    if (carries_identities(shape)) into.push_back(identities_in(machine, given));
  } else if (shape.form == Form::Functions) {
    into.push_back(place_among(machine, shape.value.items(), value));
  } else if (shape.form == Form::Parts) {
    for (std::size_t i = 0; i < shape.parts.size(); ++i) {
      extract(machine, shape.parts[i], is_absent(value) ? value : parts_of(value)[i], into);
    }
  } else if (shape.form == Form::Object && has_holes(shape)) {
    Content content{value, is_absent(value) ? value : Value::boolean(true)};
    Value identity = is_absent(value) ? value : no_identity();
    if (is_object(value)) {
      content = machine.store[number_of(value)];
      identity = alias_of(machine, number_of(value)).identity;
    }
    extract(machine, shape.parts[0], content.value, into);
    extract(machine, shape.parts[1], content.valid, into);
    extract(machine, shape.parts[2], identity, into);
  }
}

Value instantiate(Machine& machine, const Shape& shape, std::span<const ir::Id>& ids, bool is_contents) {
  const auto take = [&] { return random_value(std::exchange(ids, ids.subspan(1)).front()); };
  switch (shape.form) {
    case Form::Any: return absent();
    case Form::Fixed: return shape.value;
    case Form::Hole: {
      Value hole = take();
      if (!shape.objects.origins.empty()) note_holdings(machine, id_of(hole), shape.objects);
      if (carries_identities(shape)) machine.identities[id_of(hole)] = id_of(take());
      return is_contents ? hole : wrap(machine, hole);
    }
    case Form::Functions: {
      std::vector<Value> parts{take()};
      parts.insert(parts.end(), shape.value.items().begin(), shape.value.items().end());
      return machine.add({.form = Entity::Form::OneOf, .parts = std::move(parts)});
    }
    case Form::Parts: {
      std::vector<Value> parts;
      for (const Shape& part : shape.parts) parts.push_back(instantiate(machine, part, ids));
      return with_parts(shape.value, std::move(parts));
    }
    case Form::Object: break;
  }
  if (!has_holes(shape)) return shape.value;
  Value inside = instantiate(machine, shape.parts[0], ids, true);
  Value valid = instantiate(machine, shape.parts[1], ids);
  Value identity = instantiate(machine, shape.parts[2], ids);
  return new_alias(machine, {std::move(inside), std::move(valid)},
                   {.origins = shape.objects.origins, .identity = std::move(identity)});
}

}  // namespace surely::lower
