/// A question becomes one or more queries. Each is lowered into a block of its own, which is then set aside,
/// so that the story goes on as if it had not been asked.

#include <fmt/core.h>

#include "lower/interpreter.hpp"

namespace surely::lower {
namespace {

using syntax::Expression;
using Outputs = std::function<std::vector<Value>()>;

/// Observes the conditions that are bools, and gives the others: the values that the rows of a table are for.
std::vector<Value> apply_conditions(Interpreter& self, std::span<const Expression> conditions,
                                    const FramePointer& frame) {
  std::vector<Value> keys;
  for (const Expression& condition : conditions) {
    Value value = evaluate(self, condition, frame);
    const Span outer = std::exchange(self.ir.span, condition.span);
    if (kinds_of(self, value).within({Kind::Bool})) {
      observe(self, value);
    } else {
      keys.push_back(std::move(value));
    }
    self.ir.span = outer;
  }
  return keys;
}

void refuse_changes(Interpreter& self, const Attempt& attempt) {
  for (const Cell cell : attempt.changed()) {
    if (!self.store.is_visible(cell)) continue;
    const std::string name = name_of_cell(self, cell);
    throw Refusal(
        fmt::format("a question cannot change {}; do that on a line of its own, and ask about the result",
                    name.empty() ? "a collection" : "'" + name + "'"));
  }
}

/// The block may read the story and its own variables, but nothing that is computed from answers.
void refuse_answers(Interpreter& self, const ir::Block& block, std::size_t first_id) {
  const auto check = [&](const ir::Ids& ids) {
    for (const ir::Id id : ids) {
      const bool is_beside = ir::index(id) >= self.story_ids && ir::index(id) < first_id;
      if ((is_beside && self.ir.program.constant(id) == nullptr) || self.answer_definitions.contains(id)) {
        throw Refusal("a question cannot depend on an answer, or on a draw outside its brackets");
      }
    }
  };
  check(block.yields);
  ir::for_each_instruction(block, [&](const ir::Instruction& instruction) {
    check(instruction.operands);
    for (const ir::Block& inner : instruction.blocks) check(inner.yields);
  });
}

/// Lowers the conditions and the outputs. Gives none for a traced run in which a condition fails.
std::optional<std::vector<Value>> lower_outputs(Interpreter& self, ir::Query& query,
                                                std::span<const Expression> conditions,
                                                const FramePointer& frame, const Outputs& outputs) {
  const Override inside(self.in_question, true);
  try {
    std::vector<Value> keys = apply_conditions(self, conditions, frame);
    std::vector<Value> values = outputs();
    query.conditioned = !conditions.empty();
    query.grouped = !keys.empty();
    if (query.grouped) values.push_back(keys.size() == 1 ? keys[0] : Value::tuple(std::move(keys)));
    for (Value& value : values) value = resolve(self, as_data(self, value));
    return values;
  } catch (const Dropped&) {
    self.ir.span = query.span;
    return std::nullopt;
  }
}

Value add_query(Interpreter& self, ir::Query query, std::span<const Expression> conditions,
                const FramePointer& frame, const Outputs& outputs, bool unless_constant = false) {
  if (self.in_question) throw Refusal("a question cannot stand inside another");
  query.span = self.ir.span;
  const std::size_t first_id = self.ir.program.size();
  Attempt attempt(self);
  self.ir.open();
  std::optional<std::vector<Value>> values = lower_outputs(self, query, conditions, frame, outputs);
  refuse_changes(self, attempt);
  ir::Ids yields;
  for (const Value& value : values.value_or(std::vector<Value>())) yields.push_back(emit(self, value));
  ir::Block block = self.ir.close();
  block.yields = std::move(yields);
  attempt.abandon();
  if (unless_constant && self.trace == nullptr && block.instructions.empty() &&
      !values->front().has_handles()) {
    return adopt(self, values->front());
  }
  if (query.grouped && query.statistic == ir::Statistic::Distribution) {
    throw Refusal("dist needs a condition that is true or false, such as dist(x | y == 3)");
  }
  refuse_answers(self, block, first_id);
  if (self.trace != nullptr) self.trace->outputs.push_back(std::move(values));

  const ir::Id number = self.ir.constant(Value::integer(std::ssize(self.draft.model.queries)));
  self.draft.model.queries.push_back(std::move(query));
  self.draft.askings.push_back({self.story_position, std::move(block)});
  const ir::Id answer = self.ir.variable({.kinds = ir::number_kinds});
  self.ir.add({.op = ir::Op::Answer, .operands = {number}, .results = {answer}});
  ++self.effects;
  return random_value(answer);
}

class Asker {
 public:
  Asker(Interpreter& self, const Expression& question, const FramePointer& frame)
      : self_(self),
        name_(question.text),
        subjects_(question.parts[0].parts),
        conditions_(question.parts[1].parts),
        frame_(frame) {}

  Value answer() {
    if (name_ == "P")
      return add({.statistic = ir::Statistic::Probability}, [&] { return std::vector{all_events()}; });
    expect(name_ == "Cov" || name_ == "Corr" || name_ == "quantile" ? 2
           : name_ == "dist"                                        ? subjects_.size()
                                                                    : 1);
    if (name_ == "E") return add({.statistic = ir::Statistic::Mean}, [&] { return std::vector{number(0)}; });
    if (name_ == "dist")
      return add({.statistic = ir::Statistic::Distribution}, [&] { return std::vector{outcome()}; });
    if (name_ == "quantile") {
      return add({.statistic = ir::Statistic::Quantile, .level = level()},
                 [&] { return std::vector{number(0)}; });
    }
    if (name_ == "Var") return variance(0);
    if (name_ == "SD") return operate(self_, Builtin::Sqrt, {variance(0)});
    Value covariance = add({.statistic = ir::Statistic::Covariance}, [&] {
      return std::vector{number(0), number(1)};
    });
    if (name_ == "Cov") return covariance;
    const Value product = operate(self_, Builtin::Multiply, {variance(0), variance(1)});
    return operate(self_, Builtin::Divide, {covariance, operate(self_, Builtin::Sqrt, {product})});
  }

 private:
  Value add(ir::Query query, const Outputs& outputs) {
    return add_query(self_, std::move(query), conditions_, frame_, outputs);
  }

  void expect(std::size_t count) const {
    if (subjects_.size() == count && count > 0) return;
    throw Refusal(fmt::format("{} takes {}", name_, count == 2 ? "two values" : "one value"));
  }

  Value all_events() {
    if (subjects_.empty()) expect(1);
    Value all = Value::boolean(true);
    for (const Expression& subject : subjects_) {
      all = choose(
          self_, all, [&] { return event(subject); }, [] { return Value::boolean(false); });
    }
    return all;
  }

  Value event(const Expression& subject) {
    const Value value = evaluate(self_, subject, frame_);
    if (is_random(value)) {
      const ir::Facts& facts = self_.ir.facts(id_of(value));
      const bool is_indicator =
          facts.kinds.within(ir::whole_kinds) && facts.range.low >= 0 && facts.range.high <= 1;
      if (!facts.kinds.has(Kind::Bool) && !is_indicator && facts.kinds.bits != 0) {
        throw Refusal("P takes something that is true or false, such as P(x == 1); for a table write dist(x)",
                      subject.span);
      }
    }
    return truth_of(self_, value);
  }

  Value number(std::size_t subject) {
    Value value = evaluate(self_, subjects_[subject], frame_);
    const ir::Kinds kinds = kinds_of(self_, value);
    if (kinds.within(ir::number_kinds)) return contents(self_, value);
    if (!kinds.meets(ir::number_kinds)) {
      throw Refusal(fmt::format("{} takes a number; for a table of other values write dist(x)", name_),
                    subjects_[subject].span);
    }
    if (kinds.has(Kind::None)) {
      fail_if(self_, operate(self_, Builtin::IsNone, {value}),
              "in some runs this is None; to leave those out write E[x | x is not None]");
    }
    return operate(self_, Builtin::Subtract,
                   {value, Value::integer(0)});  // It fails where there is no number.
  }

  Value outcome() {
    std::vector<Value> values;
    for (const Expression& subject : subjects_)
      values.push_back(as_data(self_, evaluate(self_, subject, frame_)));
    return values.size() == 1 ? values[0] : Value::tuple(std::move(values));
  }

  Value variance(std::size_t subject) {
    return add({.statistic = ir::Statistic::Covariance}, [&] { return std::vector(2, number(subject)); });
  }

  Rational level() {
    const Value level = evaluate(self_, subjects_[1], frame_);
    if (level.is(Kind::Formula) && level.to_formula().has_symbols()) throw CannotKeepSymbol{};
    if (!level.is_rational() || level.to_rational().sign() <= 0 || level.to_rational() > 1) {
      throw Refusal("the level of a quantile is a constant above 0 and at most 1, such as 0.5",
                    subjects_[1].span);
    }
    return level.to_rational();
  }

  Interpreter& self_;
  const std::string& name_;
  std::span<const Expression> subjects_, conditions_;
  const FramePointer& frame_;
};

}  // namespace

Value evaluate_question(Interpreter& self, const Expression& question, const FramePointer& frame) {
  return Asker(self, question, frame).answer();
}

Value evaluate_bare(Interpreter& self, const Expression& expression, const FramePointer& frame) {
  return add_query(
      self, {.statistic = ir::Statistic::Distribution}, {}, frame,
      [&] { return std::vector{evaluate(self, expression, frame)}; }, true);
}

}  // namespace surely::lower
