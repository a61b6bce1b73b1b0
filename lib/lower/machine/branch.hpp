#pragma once
/// Random branches, and leaving them early by break, continue, return or an error.
///
/// When one arm of an `if` leaves, the other stays open as a guard, and what follows is lowered inside it
/// with all its constants intact. contain() closes guards where the runs that left come back.

#include "lower/machine/machine.hpp"

namespace surely::lower {

using Action = std::function<void()>;

/// No run gets past this point: each has met a Fail.
struct DeadEnd {};

/// Runs one of the actions if the bool `condition` is constant, and else both, as the arms of an If.
void branch(
    Machine& machine, const Value& condition, const Action& then, const Action& otherwise = [] {});
/// The same for a statement: an arm that leaves makes the other a guard.
void branch_or_guard(Machine& machine, const Value& condition, const Action& then, const Action& otherwise);
/// The same for an expression.
Value choose(Machine& machine, const Value& condition, const std::function<Value()>& then,
             const std::function<Value()>& otherwise);
/// Goes on only in the runs where the random `condition` holds; the others skip to the end of contain().
void guard(Machine& machine, const Value& condition);

void leave(Machine& machine, Flow flow);
/// Goes on only in the runs that have not left, and says whether there may be any.
bool proceed(Machine& machine);
/// Lets the runs that left by `flow` go on as normal.
void rejoin(Machine& machine, Flow flow);
/// Sets the possible flows, and the flow variable if that leaves it no choice.
void set_flows(Machine& machine, Flows flows);

/// Whether the error is a failure of the runs that get here, and if so emits it.
bool absorb_failure(Machine& machine, ModelError& error);
/// Closes the guards above `depth`, as far out as the first whose runs left by one of `closing`.
void close_guards(Machine& machine, std::size_t depth, Flows closing);

/// Runs `body`, and then closes the guards that it opened.
template <class Body>
void contain(Machine& machine, const Body& body, Flows closing = any_flow) {
  const std::size_t depth = machine.guards.size();
  try {
    body();
  } catch (ModelError& error) {
    if (machine.guards.size() == depth || !absorb_failure(machine, error)) throw;
  } catch (const DeadEnd&) {
    if (machine.guards.size() == depth) throw;
    machine.flows = 0;
  }
  if (machine.guards.size() > depth) close_guards(machine, depth, closing);
}

/// The same for code that only some runs may reach: an error becomes a Fail, and leaves no flows.
void contain_failure(Machine& machine, const Action& body);

}  // namespace surely::lower
