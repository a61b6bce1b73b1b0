/// `all` and `any`. They stop at the first element that decides them, which takes a branch for each element.
/// Where going on would make no difference, they are a plain chain of `and` or `or`.

#include <algorithm>

#include "lower/library/library.hpp"

namespace surely::lower {
namespace {

using Test = std::function<Value(const Value&)>;

/// An element has to be left alone in the runs that are already decided.
struct MustStop {};

/// Whether it costs little and does no harm to run the instruction where Python would not.
bool is_harmless(Interpreter& self, const ir::Instruction& instruction) {
  const Builtin builtin = instruction.builtin;
  const bool is_cheap =
      builtin <= Builtin::IsNone && builtin != Builtin::Multiply && builtin != Builtin::Power;
  if (instruction.op != ir::Op::Apply || !is_cheap) return false;
  std::vector<const ir::Facts*> operands;
  for (const ir::Id id : instruction.operands) operands.push_back(&self.ir.facts(id));
  const auto is_plain = [](const ir::Facts* facts) {
    return facts->is(ir::rational_kinds | ir::Kinds{Kind::Str});
  };
  return std::all_of(operands.begin(), operands.end(), is_plain) && !ir::infer(builtin, operands).may_fail;
}

/// Joins the tests with And or Or, for as long as no run could tell that from stopping early.
class Chain {
 public:
  Chain(Interpreter& self, Builtin joint)
      : self_(self), joint_(joint), depth_(self.ir.depth()), checked_(self.ir.block().instructions.size()) {}

  /// Throws MustStop.
  void add_all(const Value& iterable, const Test& test) {
    const Cell is_open = self_.store.temporary(Value::boolean(true));
    const auto take = [&](const Value& element) {
      const Value holds = test(element);
      check_new_code();
      if (holds == Value::boolean(joint_ == Builtin::And)) return;
      result = is_random(holds) && is_random(result) ? operate(self_, joint_, {result, holds}) : holds;
      has_gone_on = has_gone_on || is_random(holds);
      if (!is_random(holds)) self_.store.set(is_open, Value::boolean(false));
    };
    result = Value::boolean(joint_ == Builtin::And);
    for_each(self_, iterable, {take, is_open});
    check_new_code();
  }

  Value result;
  /// Whether it has passed a point where some runs would have stopped.
  bool has_gone_on = false;

 private:
  void check_new_code() {
    if (self_.ir.depth() != depth_) throw MustStop{};
    for (const auto& code = self_.ir.block().instructions; checked_ < code.size(); ++checked_) {
      if (!is_harmless(self_, code[checked_])) throw MustStop{};
    }
  }

  Interpreter& self_;
  Builtin joint_;
  std::size_t depth_, checked_;
};

/// Gives nothing, and leaves no trace, if stopping early might show.
std::optional<Value> chain_of_tests(Interpreter& self, const Value& iterable, const Test& test,
                                    Builtin joint) {
  const Span span = self.ir.span;
  // A card costs as much as a draw, and is dealt only if it is read. A question cannot be taken back.
  if (self.has_shuffled || (self.in_answer && !self.in_question) || self.trace != nullptr ||
      self.stopping_tests.contains(site_of(span)))
    return {};
  Attempt attempt(self);
  Chain chain(self, joint);
  try {
    chain.add_all(iterable, test);
    const std::vector<Cell> changed = attempt.changed();
    if (std::none_of(changed.begin(), changed.end(), [&](Cell cell) { return self.store.is_visible(cell); }))
      return chain.result;
    self.stopping_tests.insert(site_of(span));
    if (!chain.has_gone_on) return chain.result;
  } catch (const ModelError&) {
    if (!chain.has_gone_on) throw;
  } catch (const DeadEnd&) {
    if (!chain.has_gone_on) throw;
  } catch (const MustStop&) {  // What stopped it is met again, in the runs that reach it.
  }
  self.stopping_tests.insert(site_of(span));
  attempt.abandon();
  self.ir.span = span;
  return {};
}

Value holds_of_all(Interpreter& self, const Value& iterable, const Test& test) {
  const Cell so_far = self.store.temporary(Value::boolean(true));
  for_each(self, iterable, {[&](const Value& element) { self.store.set(so_far, test(element)); }, so_far});
  return self.store[so_far].value;
}

/// Whether it is a list of bools that is one variable of the IR.
bool is_list_of_flags(Interpreter& self, const Value& iterable) {
  const Value inside = contents(self, iterable);
  if (!is_random(inside)) return false;
  const ir::Facts& facts = self.ir.facts(id_of(inside));
  return facts.is({Kind::List}) && ir::element_of(facts).is({Kind::Bool});
}

}  // namespace

Value holds_of_any(Interpreter& self, const Value& iterable, const Test& test) {
  if (const std::optional<Value> chain = chain_of_tests(self, iterable, test, Builtin::Or)) return *chain;
  const auto fails = [&](const Value& element) { return operate(self, Builtin::Not, {test(element)}); };
  return operate(self, Builtin::Not, {holds_of_all(self, iterable, fails)});
}

Value any_true(Interpreter& self, const Value& iterable) {
  if (is_list_of_flags(self, iterable))
    return operate(self, Builtin::Contains, {iterable, Value::boolean(true)});
  return holds_of_any(self, iterable, [&](const Value& element) { return truth_of(self, element); });
}

Value all_true(Interpreter& self, const Value& iterable) {
  if (is_list_of_flags(self, iterable))
    return operate(self, Builtin::Not, {operate(self, Builtin::Contains, {iterable, Value::boolean(false)})});
  const Test test = [&](const Value& element) { return truth_of(self, element); };
  if (const std::optional<Value> chain = chain_of_tests(self, iterable, test, Builtin::And)) return *chain;
  return holds_of_all(self, iterable, test);
}

}  // namespace surely::lower
