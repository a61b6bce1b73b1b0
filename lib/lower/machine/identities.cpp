#include "lower/machine/identities.hpp"

#include <algorithm>

#include "lower/machine/heap.hpp"

namespace surely::lower {
namespace {

/// A letter for each operand: a Collection that may be a dict, a Sequence, an Element, or anything else.
std::string_view roles_of(Builtin builtin) {
  switch (builtin) {
    case Builtin::Copy:
    case Builtin::Values: return "C";
    case Builtin::Item:
    case Builtin::Pop: return "C-";
    case Builtin::SetItem: return "C-E";
    case Builtin::ToList:
    case Builtin::Reversed: return "S";
    case Builtin::Multiply:
    case Builtin::Gather: return "S-";
    case Builtin::SortedBy: return "S--";
    case Builtin::Slice: return "S---";
    case Builtin::Add:
    case Builtin::Extend: return "SS";
    case Builtin::Append: return "SE";
    case Builtin::Insert: return "S-E";
    default: return "";
  }
}

/// None if it is not known, or if there are more objects inside.
Value identity_of(Machine& machine, const Value& element) {
  if (holds_objects(machine, element)) return {};
  return is_object(element) ? alias_of(machine, number_of(element)).identity : no_identity();
}

}  // namespace

bool has_identities(Machine& machine, const Value& collection) {
  if (!machine.follows_identities) return false;
  if (is_random(collection)) {
    const ir::Id id = id_of(collection);
    return machine.holdings.contains(id) ? machine.identities.contains(id)
                                         : machine.ir.facts(id).is({Kind::List});
  }
  const auto parts = parts_of(collection);
  return (collection.is(Kind::List) || collection.is(Kind::Dict)) &&
         std::none_of(parts.begin(), parts.end(),
                      [&](const Value& part) { return identity_of(machine, part).is(Kind::None); });
}

ir::Id identities_in(Machine& machine, const Value& collection) {
  if (!is_random(collection)) {
    std::vector<Value> identities;
    for (const Value& part : parts_of(collection)) identities.push_back(identity_of(machine, part));
    return emit(machine, with_parts(collection, std::move(identities)));
  }
  if (machine.holdings.contains(id_of(collection))) return machine.identities.at(id_of(collection));
  const ir::Id length = machine.ir.apply(Builtin::Length, {id_of(collection)});
  return machine.ir.apply(Builtin::Multiply, {machine.ir.constant(Value::list({no_identity()})), length});
}

ir::Facts facts_of_identities(ir::Facts collection) {
  const ir::Facts number = ir::integers({});
  const ir::Facts in_loop{
      .kinds = {Kind::Tuple}, .length = ir::non_negative, .element = std::make_shared<ir::Facts>(number)};
  const auto identity = std::make_shared<ir::Facts>(ir::join(number, in_loop));
  collection.fields.clear();
  if (collection.kinds.has(Kind::Dict)) collection.mapped = identity;
  if (collection.kinds.has(Kind::List)) collection.element = identity;
  return collection;
}

void move_identities(Machine& machine, Builtin builtin, std::span<const Value> operands, ir::Ids ids,
                     ir::Id result) {
  const std::string_view roles = roles_of(builtin);
  if (!machine.follows_identities || roles.empty()) return;
  for (std::size_t i = 0; i < roles.size(); ++i) {
    if (roles[i] == 'E') {
      const Value identity = identity_of(machine, operands[i]);
      if (identity.is(Kind::None)) return;
      ids[i] = emit(machine, identity);
    } else if (roles[i] != '-') {
      const Value collection = contents(machine, operands[i]);
      if (!has_identities(machine, collection) ||
          (roles[i] == 'S' && kinds_of(machine, collection).has(Kind::Dict)))
        return;
      ids[i] = identities_in(machine, collection);
    }
  }
  machine.identities[result] = machine.ir.apply(builtin, std::move(ids));
}

ir::Id replace_by_identity(Machine& machine, ir::Id collection, const Value& identity, const Value& element) {
  Emitter& out = machine.ir;
  const ir::Id identities = machine.identities.at(collection);
  const ir::Id wanted = emit(machine, identity), replacement = emit(machine, element);
  const ir::Id count = out.apply(Builtin::Length, {collection});
  const ir::Id step = out.variable(ir::integers(ir::non_negative)),
               before = out.variable(out.facts(collection));

  out.open({.parameters = {step, before}});
  const ir::Id key = out.facts(collection).is({Kind::List})
                         ? step
                         : out.apply(Builtin::Item, {out.apply(Builtin::Keys, {collection}), step});
  const ir::Id matches = out.apply(Builtin::Equal, {out.apply(Builtin::Item, {identities, key}), wanted});
  const ir::Id chosen =
      out.apply(Builtin::Select, {matches, replacement, out.apply(Builtin::Item, {collection, key})});
  const ir::Id after = out.apply(Builtin::SetItem, {before, key, chosen});
  ir::Block body = out.close();
  body.yields = {out.constant(Value::boolean(true)), after};

  const ir::Id result = out.variable(ir::join(out.facts(collection), out.facts(after)));
  out.add({.op = ir::Op::Loop,
           .operands = {count, collection},
           .results = {result},
           .blocks = {std::move(body)}});
  machine.identities[result] = identities;
  note_holdings(machine, result, machine.holdings.at(collection));
  return result;
}

}  // namespace surely::lower
