#pragma once
/// Mutable objects: making them, reading them, and turning values that hold them into variables of the IR.

#include "lower/machine/machine.hpp"

namespace surely::lower {

Value new_object(Machine& machine, Value contents);
/// An object that may be one of the existing `alias.origins`.
Value new_alias(Machine& machine, Content content, Alias alias);
/// The result of an operation as a variable may hold it: inside a new object, if it may be or hold a mutable
/// one.
Value wrap(Machine& machine, Value result);
/// A constant from outside the model, with an object for each list, set and dict in it.
Value adopt(Machine& machine, const Value& constant);

/// An object's contents; any other value as it is.
Value contents(Machine& machine, const Value& value);
/// The value with each object in it, at any depth, replaced by its contents.
Value resolve(Machine& machine, const Value& value);
/// The variable of the IR that holds the value as it is now.
ir::Id emit(Machine& machine, const Value& value);
/// Emits an operation, and notes which objects its result may hold.
ir::Id emit_apply(Machine& machine, Builtin builtin, std::span<const Value> operands);
void note_holdings(Machine& machine, ir::Id id, Holdings holdings);
ir::Kinds kinds_of(Machine& machine, const Value& value);

/// The record of an object, which is made up on the spot for one that has never had an alias.
Alias alias_of(Machine& machine, Cell object);
/// Sets a cell, with no effect on aliases.
void put(Machine& machine, Cell cell, Content content);
/// Passes a change of an object's contents on to its aliases and to the collections that hold it.
void propagate_change(Machine& machine, Cell object, bool is_append = false);
/// The objects that the value is or holds, at any depth.
Origins objects_in(Machine& machine, const Value& value);
/// Whether there are any; and whether there are any besides the value itself.
bool has_objects(Machine& machine, const Value& value);
bool holds_objects(Machine& machine, const Value& value);
/// Makes these objects unreadable, after a change that lowering cannot follow.
void spoil(Machine& machine, const Origins& objects);

/// Emits a Fail for the runs where the bool `condition` holds, or throws if it is simply True.
void fail_if(Machine& machine, const Value& condition, const std::string& message);
void fail_unless(Machine& machine, const Value& condition, const std::string& message);

/// Counts one level of nesting of a value, and refuses a collection that holds itself.
std::size_t deeper(std::size_t depth);

}  // namespace surely::lower
