#pragma once
/// Python's operations on values that may be random or hold objects: done now where they can be, else
/// emitted.

#include "lower/machine/heap.hpp"

namespace surely::lower {

/// Any builtin that leaves its operands as they are.
Value operate(Machine& machine, Builtin builtin, std::span<const Value> operands);
inline Value operate(Machine& machine, Builtin builtin, std::initializer_list<Value> operands) {
  return operate(machine, builtin, std::span(operands.begin(), operands.size()));
}
/// Replaces the contents of the object operands[0] by the builtin's result.
void mutate(Machine& machine, Builtin builtin, std::vector<Value> operands);
/// Replaces the contents of an object by those of another value.
void replace_contents(Machine& machine, const Value& object, const Value& source);

/// `bool(value)`.
Value truth_of(Machine& machine, const Value& value);
Value equals(Machine& machine, const Value& a, const Value& b);
Value length_of(Machine& machine, const Value& collection);
/// `collection[key]`.
Value item_of(Machine& machine, const Value& collection, const Value& key);
/// The element at a position that is known to be in range.
Value element_at(Machine& machine, const Value& sequence, const Value& position);
/// The elements of a tuple or list whose length is known now.
std::optional<std::vector<Value>> known_elements(Machine& machine, const Value& sequence);

/// Whether it is one of Machine::streams.
bool is_stream(Machine& machine, const Value& value);

Value draw(Machine& machine, Distribution distribution, std::vector<Value> arguments);

/// Adds a constant that was tested to Machine::progress.
void note_test(Machine& machine, const Value& tested);

}  // namespace surely::lower
