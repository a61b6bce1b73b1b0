/// Ifs and calls. A branch is a block that runs where its condition holds; what it yields is then selected.

#include <algorithm>
#include <set>

#include "sample/compile/arrays.hpp"
#include "sample/compile/by_lane.hpp"
#include "sample/compile/compiler.hpp"
#include "sample/compile/integers.hpp"
#include "sample/compile/reals.hpp"
#include "sample/compile/shapes.hpp"

namespace surely::sample {
namespace {

constexpr std::int64_t most_calls = 1 << 29;

/// The shapes of a Fate's members after a call. Those that the function cannot change are constants.
Forms effect_shapes(const Builder& builder, const ir::Instruction& recursion) {
  bool weighs = false, observes = false;
  ir::for_each_instruction(recursion.blocks[0], [&](const ir::Instruction& inner) {
    const bool calls_other = inner.op == ir::Op::Call && inner.function != recursion.function;
    weighs = weighs || inner.op == ir::Op::Weigh || calls_other;
    observes = observes || inner.op == ir::Op::Observe;
  });
  const Form truths = integer_shape(0, 1, Kind::Bool);
  const bool cuts = builder.may_cut_off();
  return {weighs || observes || cuts ? truths : Value::boolean(true), cuts ? truths : Value::boolean(false),
          weighs ? real_shape(Rounding::Continuous) : real(0),
          cuts ? integer_shape(0, most_calls) : whole(0)};
}

/// A parameter's shape cannot wait for the body to be compiled, so it comes from the facts alone.
Form signature_shape(Builder& builder, const ir::Facts& facts, ir::Id id) {
  if (const auto array = array_from(builder, facts)) return *array;
  const bool is_mixed = facts.kinds.has(Kind::Real) && facts.kinds.within({Kind::Int, Kind::Real}) &&
                        facts.kinds.has(Kind::Int);
  return is_mixed ? real_shape(Rounding::Whole) : shape_from(builder, &facts, ir::index(id));
}

void list_borrowed(const Plan& plan, const std::vector<Step>& steps, Register first,
                   std::set<Register>& borrowed) {
  for (const Step& step : steps) {
    list_borrowed(plan, step.body, first, borrowed);
    for (const Use& use : step.uses) {
      if (use.column < first && !plan.registers[use.column].constant) borrowed.insert(use.column);
    }
  }
}

/// A call reads whatever its procedure borrows, so that the branches around it pack those columns too.
void complete_calls(std::vector<Step>& steps, Register first, Register end,
                    const std::set<Register>& borrowed) {
  for (Step& step : steps) {
    complete_calls(step.body, first, end, borrowed);
    if (step.role != Step::Role::Call) continue;
    for (const Register column : borrowed) step.uses.push_back({column});
    if (step.first_inner == first) step.end_inner = end;
  }
}

Form has_run_out(Builder& builder, const Form& calls) {
  const Register result = builder.add_register(Lane::I8);
  builder.emit(
      Step::Role::Careful, 0.03F, {column_of(builder, calls, Lane::I32)}, {result},
      [](Machine& machine, const Step& step) {
        alignas(64) std::array<std::int32_t, block_lanes> limit;
        limit.fill(static_cast<std::int32_t>(std::min<std::uint64_t>(machine.call_limit(), most_calls)));
        const std::array inputs{Input{limit.data(), 0}, machine.input(step.uses[0].column)};
        machine.kernels().map(Operation::LessEqual, Lane::I32)(machine.make(step.results[0]), inputs,
                                                               machine.lanes());
      });
  return bool_form(result);
}

}  // namespace

Forms Compiler::branch(const Form& condition, std::uint32_t side, const std::function<Forms()>& fill,
                       Fate& inner) {
  const Form reached = both(builder_, builder_.fate.alive, condition);
  Forms yields;
  Fragment fragment = builder_.collect([&] { yields = fill(); });
  inner = fragment.fate;
  builder_.place(std::move(fragment), reached, side);
  return yields;
}

void Compiler::absorb(const Form& condition, const Fate& taken, const Fate& other) {
  const auto choose = [&](Form Fate::*member) {
    return select(builder_, condition, taken.*member, other.*member);
  };
  Fate& fate = builder_.fate;
  add_log_weight(choose(&Fate::log_weight));
  fate.cut_off = either(builder_, fate.cut_off,
                        both(builder_, fate.alive, as_condition(builder_, choose(&Fate::cut_off))));
  fate.alive = both(builder_, fate.alive, as_condition(builder_, choose(&Fate::alive)));
  fate.calls = choose(&Fate::calls);
}

void Compiler::compile_if(const ir::Instruction& instruction) {
  const Form condition = as_condition(builder_, form(instruction.operands[0]));
  const std::uint32_t side = builder_.add_sides();
  std::array<Fate, 2> fates;
  std::array<Forms, 2> yields;
  for (std::size_t arm = 0; arm < 2; ++arm) {
    if (condition.always(arm == 1)) {
      fates[arm].alive = Value::boolean(false);
      continue;
    }
    const auto fill = [&] { return compile(instruction.blocks[arm]); };
    yields[arm] = branch(arm == 0 ? condition : negation(builder_, condition), side ^ arm, fill, fates[arm]);
  }
  absorb(condition, fates[0], fates[1]);
  Forms results(instruction.results.size());
  const bool has_first = !fates[0].alive.always(false), has_second = !fates[1].alive.always(false);
  for (std::size_t i = 0; i < results.size() && (has_first || has_second); ++i) {
    builder_.subject = ir::index(instruction.results[i]);
    results[i] = has_first && has_second ? select(builder_, condition, yields[0][i], yields[1][i], side)
                                         : yields[has_first ? 0 : 1][i];
  }
  define(instruction.results, results);
}

void Compiler::compile_recursion(const ir::Instruction& instruction) {
  const ir::Block& block = instruction.blocks[0];
  builder_.plan.has_loops = true;
  Callee& callee = callees_[instruction.function] = {std::make_shared<Procedure>()};
  Procedure& procedure = *callee.procedure;
  for (const ir::Id id : block.parameters) {
    callee.parameters.push_back(signature_shape(builder_, analysis_[id], id));
    callee.parameter_subjects.push_back(ir::index(id));
  }
  for (const ir::Id id : instruction.results)
    callee.results.push_back(signature_shape(builder_, analysis_[id], id));
  callee.effects = effect_shapes(builder_, instruction);
  procedure.may_cut_off = builder_.may_cut_off();
  const std::size_t first_nested = builder_.plan.procedures.size();

  Fragment fragment = builder_.collect([&] {
    procedure.first = builder_.plan.registers.size();
    Forms parameters;
    for (const Form& shape : callee.parameters) parameters.push_back(instantiate(builder_, shape));
    parameters.push_back(builder_.fate.calls = instantiate(builder_, callee.effects.back()));
    for (const Form& parameter : parameters) list_registers(parameter, procedure.parameters);
    define(block.parameters, parameters);
    ++recursions_;
    const Forms yields = compile(block);
    --recursions_;
    for (std::size_t i = 0; i < yields.size(); ++i) {
      builder_.subject = ir::index(instruction.results[i]);
      conform(builder_, yields[i], callee.results[i], procedure.yields);
    }
    const Fate fate = builder_.fate;
    const Forms effects{fate.alive, fate.cut_off, fate.log_weight, fate.calls};
    for (std::size_t i = 0; i < effects.size(); ++i)
      conform(builder_, effects[i], callee.effects[i], procedure.yields);
    // Each result needs a column that nothing else holds.
    std::set<Register> taken;
    for (Register& yield : procedure.yields) {
      const bool is_own =
          yield >= procedure.first && !builder_.plan.registers[yield].constant && taken.insert(yield).second;
      if (!is_own) yield = builder_.copy(yield);
    }
  });
  procedure.body = std::move(fragment.steps);
  builder_.plan.procedures.push_back(callee.procedure);

  std::set<Register> borrowed;
  const auto nested = std::span(builder_.plan.procedures).subspan(first_nested);
  for (const auto& inner : nested) list_borrowed(builder_.plan, inner->body, procedure.first, borrowed);
  for (const auto& inner : nested) complete_calls(inner->body, procedure.first, fragment.end, borrowed);
  callee.borrowed.assign(borrowed.begin(), borrowed.end());
  callee.end = fragment.end;

  const Form outer_calls = builder_.fate.calls;
  compile_call(instruction);
  if (outer_calls.is_constant()) builder_.fate.calls = outer_calls;
}

void Compiler::compile_call(const ir::Instruction& instruction) {
  const Callee& callee = callees_.at(instruction.function);
  const bool counts = builder_.may_cut_off();
  const Form may_call =
      counts ? negation(builder_, has_run_out(builder_, builder_.fate.calls)) : Value::boolean(true);
  const Forms arguments = forms(instruction.operands);
  const auto call = [&] {
    std::vector<Register> uses;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      builder_.subject = callee.parameter_subjects[i];
      conform(builder_, arguments[i], callee.parameters[i], uses);
    }
    if (counts) {
      const Form calls = builder_.apply(Builtin::Add, {builder_.fate.calls, whole(1)});
      uses.push_back(column_of(builder_, narrowed(calls, 0, most_calls), Lane::I32));
    }
    uses.insert(uses.end(), callee.borrowed.begin(), callee.borrowed.end());
    Step step{Step::Role::Call, 0.05F,
              [procedure = callee.procedure.get()](Machine& machine, const Step& self) {
                machine.run_call(self, *procedure);
              }};
    for (const Register column : uses) step.uses.push_back({column});
    Forms results = callee.results;
    results.insert(results.end(), callee.effects.begin(), callee.effects.end());
    for (Form& result : results) list_registers(result = instantiate(builder_, result), step.results);
    step.first_inner = callee.procedure->first;
    step.end_inner = callee.end;
    builder_.emit(std::move(step));
    const Form* effects = &results[callee.results.size()];
    builder_.fate = {effects[0], effects[1], effects[2], effects[3]};
    return results;
  };
  Fate called;
  const Forms results = branch(may_call, 0, call, called);
  absorb(may_call, called, {Value::boolean(false), Value::boolean(true), real(0), builder_.fate.calls});
  define(instruction.results, results);
}

}  // namespace surely::sample
