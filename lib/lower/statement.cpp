#include "lower/interpreter.hpp"

namespace surely::lower {
namespace {

using syntax::Statement;

/// One step of a loop's body, after which the runs that left by `continue` are back.
void execute_step(Interpreter& self, const Statement& loop, const FramePointer& frame) {
  contain(
      self, [&] { execute(self, loop.body, frame); }, only(Flow::Continue));
  rejoin(self, Flow::Continue);
}

/// Runs a loop's `else`, and brings back the runs that left by `break`.
void end_loop(Interpreter& self, const Statement& loop, const FramePointer& frame) {
  if (loop.otherwise.empty()) return rejoin(self, Flow::Break);
  // A `break` in the `else` belongs to an outer loop, so the `else` has to come after this loop's are back.
  const Cell finished = self.store.temporary(Value::boolean(false));
  contain(self, [&] {
    if (proceed(self)) self.store.set(finished, Value::boolean(true));
  });
  rejoin(self, Flow::Break);
  if (!proceed(self)) return;
  branch(self, Value(self.store[finished].value), [&] { execute(self, loop.otherwise, frame); });
}

void execute_for(Interpreter& self, const Statement& loop, const FramePointer& frame) {
  const auto take = [&](const Value& element) {
    assign_step(self, loop.parts[0], element, frame);
    execute_step(self, loop, frame);
  };
  for_each(self, evaluate(self, loop.parts[1], frame), {.take = take, .may_leave = true});
  end_loop(self, loop, frame);
}

void execute_while(Interpreter& self, const Statement& loop, const FramePointer& frame) {
  repeat(self, {.span = loop.span,
                .test = [&](const Value&) { return evaluate_condition(self, loop.parts[0], frame); },
                .body = [&](const Value&) { execute_step(self, loop, frame); }});
  end_loop(self, loop, frame);
}

void execute_forever(Interpreter& self, const Statement& loop, const FramePointer& frame) {
  const Override inside(self.in_forever, true);
  if (self.trace == nullptr) return repeat_forever(self, [&] { execute_step(self, loop, frame); });
  for (std::size_t step = 0; step < self.forever_steps; ++step) execute_step(self, loop, frame);
}

void execute_if(Interpreter& self, const Statement& statement, const FramePointer& frame) {
  const Value condition = evaluate_condition(self, statement.parts[0], frame);
  if (!is_random(condition))
    return execute(self, is_true(condition) ? statement.body : statement.otherwise, frame);
  branch_or_guard(
      self, condition, [&] { execute(self, statement.body, frame); },
      [&] { execute(self, statement.otherwise, frame); });
}

void execute_observe(Interpreter& self, const Statement& statement, const FramePointer& frame) {
  if (statement.parts[0].bracketed && names_function(self, *frame, "observe"))
    throw Refusal("'observe' is both a statement and a function here; rename the function");
  if (self.in_question) throw Refusal("a question cannot observe; put the condition after a bar: P(a | b)");
  if (self.in_forever) throw Refusal("observe cannot stand inside forever; put it below, or after a bar");
  ++self.observations;
  observe(self, evaluate_condition(self, statement.parts[0], frame));
}

void execute_one(Interpreter& self, const Statement& statement, const FramePointer& frame) {
  using enum Statement::Form;
  switch (statement.form) {
    case Evaluate: evaluate(self, statement.parts[0], frame); break;
    case Assign: {
      const Value value = evaluate(self, statement.parts.back(), frame);
      for (std::size_t i = 0; i + 1 < statement.parts.size(); ++i)
        assign(self, statement.parts[i], value, frame);
      break;
    }
    case Augmented: assign_augmented(self, statement, frame); break;
    case If: execute_if(self, statement, frame); break;
    case For: execute_for(self, statement, frame); break;
    case While: execute_while(self, statement, frame); break;
    case Forever: execute_forever(self, statement, frame); break;
    case Break: leave(self, Flow::Break); break;
    case Continue: leave(self, Flow::Continue); break;
    case Return: {
      Value value = evaluate(self, statement.parts[0], frame);
      self.store.set(self.result, std::move(value));
      leave(self, Flow::Return);
      break;
    }
    case Define:
      assign_name(self, *frame, statement.name,
                  make_closure(self, self.scope(statement), statement.parts, frame));
      break;
    case Observe: execute_observe(self, statement, frame); break;
    case Param:
    case Symbol: declare_parameter(self, statement); break;
    case Ask: ask(self, statement); break;
    case Claim: claim(self, statement); break;
    case Pass:
    case Global:
    case Nonlocal: break;
  }
}

}  // namespace

void execute(Interpreter& self, const std::vector<Statement>& statements, const FramePointer& frame) {
  const Span outer = self.ir.span;
  const auto level = self.nest();
  for (const Statement& statement : statements) {
    if (!proceed(self)) break;
    self.ir.span = statement.span;
    execute_one(self, statement, frame);
  }
  self.ir.span = outer;
}

void observe(Interpreter& self, const Value& condition) {
  if (is_true(condition)) return;
  if (self.trace != nullptr) throw Dropped{};
  ++self.effects;
  self.ir.add({.op = ir::Op::Observe, .operands = {emit(self, condition)}});
}

}  // namespace surely::lower
