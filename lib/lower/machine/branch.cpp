#include "lower/machine/branch.hpp"

#include <algorithm>
#include <bit>

#include "lower/machine/carried.hpp"
#include "lower/machine/heap.hpp"

namespace surely::lower {
namespace {

Value flow_code(Flow flow) { return Value::integer(static_cast<int>(flow)); }

bool has_left(const Arm& arm) { return arm.flows != 0 && (arm.flows & only(Flow::Normal)) == 0; }

Fork new_fork(Machine& machine, const Value& condition) {
  return {.condition = id_of(condition), .span = machine.ir.span, .horizon = machine.horizon(false)};
}

/// Goes into an arm, at the point where it was set aside.
void enter_arm(Machine& machine, Fork& fork, int side) {
  Arm& arm = fork.arms[side];
  fork.current = side;
  fork.checkpoint = machine.store.checkpoint(fork.horizon.mark);
  for (auto& [cell, content] : arm.changes) machine.store.edit(cell) = std::move(content);
  machine.aliases.merge(arm.young_aliases);
  machine.ir.open(std::move(arm.block));
  machine.flows = arm.flows;
}

void set_aside(Machine& machine, Fork& fork) {
  Arm& arm = fork.arms[fork.current];
  arm = {.block = machine.ir.close(), .flows = machine.flows};
  for (const Cell cell : machine.store.changed(fork.checkpoint))
    arm.changes.emplace_back(cell, machine.store[cell]);
  machine.store.undo(fork.checkpoint);
  for (auto young = machine.aliases.upper_bound(fork.horizon.mark); young != machine.aliases.end();) {
    arm.young_aliases.insert(machine.aliases.extract(young++));
  }
}

void within_arm(Machine& machine, Fork& fork, int side, const Action& action) {
  enter_arm(machine, fork, side);
  action();
  set_aside(machine, fork);
}

void lower_arm(Machine& machine, Fork& fork, int side, const Action& action) {
  within_arm(machine, fork, side, [&] { contain_failure(machine, action); });
}

void emit_if(Machine& machine, Fork& fork, ir::Ids results) {
  ir::Instruction test{
      .op = ir::Op::If, .span = fork.span, .operands = {fork.condition}, .results = std::move(results)};
  for (Arm& arm : fork.arms) test.blocks.push_back(std::move(arm.block));
  machine.ir.add(std::move(test));
}

/// Every run of the other arm fails, so the code of this one can simply follow the If.
void join_with_dead_arm(Machine& machine, Fork& fork, int live) {
  ir::Block code = std::exchange(fork.arms[live].block, {});
  emit_if(machine, fork, {});
  auto& instructions = machine.ir.block().instructions;
  std::move(code.instructions.begin(), code.instructions.end(), std::back_inserter(instructions));
  enter_arm(machine, fork, live);
  machine.ir.close();
  machine.store.commit(fork.checkpoint);
}

/// Both arms have been set aside.
void join(Machine& machine, Fork& fork) {
  const Flows flows = fork.arms[0].flows | fork.arms[1].flows;
  if (fork.arms[0].flows == 0 || fork.arms[1].flows == 0) {
    return join_with_dead_arm(machine, fork, fork.arms[0].flows == 0 ? 1 : 0);
  }
  std::vector<Cell> cells;
  for (const Arm& arm : fork.arms) {
    for (const auto& change : arm.changes) cells.push_back(change.first);
  }
  Carried carried(machine, fork.horizon);
  const auto yield = [&] {
    ir::Ids ids = carried.extract();
    machine.ir.block().yields = std::move(ids);
  };
  within_arm(machine, fork, 0, [&] { carried.absorb(cells); });
  within_arm(machine, fork, 1, [&] {
    carried.absorb();
    yield();
  });
  within_arm(machine, fork, 0, yield);
  emit_if(machine, fork, carried.install_fresh());
  set_flows(machine, flows);
}

void join_or_end(Machine& machine, Fork& fork) {
  join(machine, fork);
  if (machine.flows == 0) throw DeadEnd{};
}

void keep_open(Machine& machine, Fork fork, int side) {
  enter_arm(machine, fork, side);
  machine.guards.push_back(std::move(fork));
}

Value flow_is(Machine& machine, Flow flow) {
  const ir::Id code = emit(machine, machine.store[Store::flow].value);
  return random_value(machine.ir.apply(Builtin::Equal, {code, machine.ir.constant(flow_code(flow))}));
}

}  // namespace

void branch(Machine& machine, const Value& condition, const Action& then, const Action& otherwise) {
  if (!is_random(condition)) return is_true(condition) ? then() : otherwise();
  Fork fork = new_fork(machine, condition);
  lower_arm(machine, fork, 0, then);
  lower_arm(machine, fork, 1, otherwise);
  join_or_end(machine, fork);
}

void branch_or_guard(Machine& machine, const Value& condition, const Action& then, const Action& otherwise) {
  Fork fork = new_fork(machine, condition);
  lower_arm(machine, fork, 0, then);
  if (has_left(fork.arms[0])) {
    keep_open(machine, std::move(fork), 1);
    return otherwise();
  }
  lower_arm(machine, fork, 1, otherwise);
  if (has_left(fork.arms[1]) && fork.arms[0].flows != 0) return keep_open(machine, std::move(fork), 0);
  join_or_end(machine, fork);
}

Value choose(Machine& machine, const Value& condition, const std::function<Value()>& then,
             const std::function<Value()>& otherwise) {
  if (!is_random(condition)) return is_true(condition) ? then() : otherwise();
  const Cell result = machine.store.temporary(absent());
  branch(
      machine, condition, [&] { machine.store.set(result, then()); },
      [&] { machine.store.set(result, otherwise()); });
  return machine.store[result].value;
}

void guard(Machine& machine, const Value& condition) { keep_open(machine, new_fork(machine, condition), 0); }

void leave(Machine& machine, Flow flow) { set_flows(machine, only(flow)); }

bool proceed(Machine& machine) {
  const Flows flows = machine.flows;
  if (flows == only(Flow::Normal) || (flows & only(Flow::Normal)) == 0) return flows == only(Flow::Normal);
  Fork fork = new_fork(machine, flow_is(machine, Flow::Normal));
  within_arm(machine, fork, 1, [&] { set_flows(machine, flows & ~only(Flow::Normal)); });
  keep_open(machine, std::move(fork), 0);
  leave(machine, Flow::Normal);
  return true;
}

void rejoin(Machine& machine, Flow flow) {
  if ((machine.flows & only(flow)) == 0) return;
  const Flows flows = (machine.flows & ~only(flow)) | only(Flow::Normal);
  if (flows != only(Flow::Normal)) {
    const ir::Id code = machine.ir.apply(
        Builtin::Select, {id_of(flow_is(machine, flow)), machine.ir.constant(flow_code(Flow::Normal)),
                          emit(machine, machine.store[Store::flow].value)});
    machine.store.set(Store::flow, random_value(code));
  }
  set_flows(machine, flows);
}

void set_flows(Machine& machine, Flows flows) {
  machine.flows = flows;
  if (std::has_single_bit(flows)) machine.store.set(Store::flow, Value::integer(std::countr_zero(flows)));
}

bool absorb_failure(Machine& machine, ModelError& error) {
  if (dynamic_cast<const Refusal*>(&error) != nullptr || dynamic_cast<const LimitError*>(&error) != nullptr)
    return false;
  error.locate(machine.ir.span);
  machine.ir.add({.op = ir::Op::Fail,
                  .span = error.span(),
                  .operands = {machine.ir.constant(Value::str(error.what()))}});
  machine.last_failure = error;
  machine.flows = 0;
  return true;
}

void close_guards(Machine& machine, std::size_t depth, Flows closing) {
  const auto stays = [&](const Fork& fork) { return (fork.arms[1 - fork.current].flows & closing) == 0; };
  while (depth < machine.guards.size() && stays(machine.guards[depth])) ++depth;
  while (machine.guards.size() > depth) {
    Fork fork = std::move(machine.guards.back());
    machine.guards.pop_back();
    set_aside(machine, fork);
    join(machine, fork);
  }
  if (machine.flows == 0) throw DeadEnd{};
}

void contain_failure(Machine& machine, const Action& body) {
  try {
    contain(machine, body);
  } catch (ModelError& error) {
    if (!absorb_failure(machine, error)) throw;
  } catch (const DeadEnd&) {
    machine.flows = 0;
  }
}

}  // namespace surely::lower
