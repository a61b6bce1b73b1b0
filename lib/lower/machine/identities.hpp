#pragma once
/// Following objects into collections of random shape.
///
/// Such a collection is one variable of the IR, which holds copies of its objects' contents. Beside it goes a
/// second variable of the same shape, with each object's identity in its place, and whatever moves the
/// elements of one moves those of the other. An element that is read then has an identity, and a change to an
/// object can be written to wherever its identity stands.
///
/// That makes the engines' states larger, so it is done only while Machine::follows_identities is set. It
/// goes one level deep: the objects must not hold others.

#include <optional>

#include "lower/machine/machine.hpp"

namespace surely::lower {

/// Stands in the place of an element that is no object.
inline Value no_identity() { return Value::integer(-1); }

/// Whether identities_in() can give the identities in these contents of an object.
bool has_identities(Machine& machine, const Value& collection);
ir::Id identities_in(Machine& machine, const Value& collection);
/// The facts of the identities in a collection that has these facts.
ir::Facts facts_of_identities(ir::Facts collection);

/// Does to the identities what an operation, which has been emitted with these ids, did to the elements.
/// For an Item, what it notes for the result is the element's own identity.
void move_identities(Machine& machine, Builtin builtin, std::span<const Value> operands, ir::Ids ids,
                     ir::Id result);

/// A copy of a collection that has identities, with `element` wherever `identity` stands.
ir::Id replace_by_identity(Machine& machine, ir::Id collection, const Value& identity, const Value& element);

}  // namespace surely::lower
