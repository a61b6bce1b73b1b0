/// `param`, `symbol`, `ask` and `claim`. Arithmetic on answers is lowered like any other, into blocks that
/// are no part of the story, and then read off as terms.

#include <fmt/core.h>

#include <algorithm>

#include "ir/uses.hpp"
#include "lower/interpreter.hpp"

namespace surely::lower {
namespace {

using syntax::Expression;
using syntax::Operator;
using syntax::Statement;

bool mentions_answer(Interpreter& self, const Expression& expression) {
  if (expression.form == Expression::Form::Question) return true;
  if (expression.form == Expression::Form::Name && self.answers.contains(expression.text)) return true;
  return std::any_of(expression.parts.begin(), expression.parts.end(),
                     [&](const Expression& part) { return mentions_answer(self, part); });
}

std::size_t term_of(Interpreter& self, ir::Id id);

ir::Term read_term(Interpreter& self, ir::Id id) {
  if (const Value* constant = self.ir.program.constant(id))
    return {.constant = *constant, .span = self.ir.span};
  const auto found = self.answer_definitions.find(id);
  const ir::Op op = found == self.answer_definitions.end() ? ir::Op::Draw : found->second->op;
  if (op != ir::Op::Answer && op != ir::Op::Apply && op != ir::Op::If) {
    if (self.trace == nullptr && !std::exchange(self.suspects.hidden_constant, true)) throw StartOver{};
    throw Refusal("this is random, so it belongs inside a question: P(...), E[...] or dist(...)");
  }
  const ir::Instruction& definition = *found->second;
  if (op == ir::Op::Answer) {
    const auto query = static_cast<std::size_t>(self.ir.program.constant(definition.operands[0])->small());
    return {.form = ir::Term::Form::Answer, .query = query, .span = definition.span};
  }
  ir::Term term{.form = ir::Term::Form::Apply,
                .builtin = op == ir::Op::If ? Builtin::Select : definition.builtin,
                .span = definition.span};
  for (const ir::Id operand : definition.operands) term.operands.push_back(term_of(self, operand));
  const std::size_t result = ir::place_of(id, definition.results);
  for (const ir::Block& arm : definition.blocks) term.operands.push_back(term_of(self, arm.yields[result]));
  return term;
}

std::size_t term_of(Interpreter& self, ir::Id id) {
  if (const auto found = self.terms.find(id); found != self.terms.end()) return found->second;
  const auto level = self.nest();
  ir::Term term = read_term(self, id);
  self.draft.model.terms.push_back(std::move(term));
  return self.terms[id] = self.draft.model.terms.size() - 1;
}

struct Answer {
  Value value;
  std::size_t term = 0;
};

Answer lower_answer(Interpreter& self, const Expression& expression, bool may_be_bare) {
  self.story_position = self.ir.block().instructions.size();
  self.story_ids = self.ir.program.size();
  const Span outer = std::exchange(self.ir.span, expression.span);
  const Override inside(self.in_answer, true);
  const Attempt attempt(self);
  self.ir.open();
  const bool is_bare = may_be_bare && !mentions_answer(self, expression);
  Value value =
      is_bare ? evaluate_bare(self, expression, self.asking) : evaluate(self, expression, self.asking);
  value = as_data(self, value);
  const ir::Id id = emit(self, value);
  for (const Cell cell : attempt.changed()) {
    const Value& changed = self.store[cell].value;
    if (!changed.is(Kind::Handle) ? resolve(self, changed).has_handles() : !is_absent(changed)) {
      throw Refusal("an ask or a claim cannot store what it finds; name it instead: ask name = ...");
    }
  }
  ir::for_each_instruction(self.answer_code.emplace_back(self.ir.close()),
                           [&](const ir::Instruction& instruction) {
                             for (const ir::Id result : instruction.results)
                               self.answer_definitions[result] = &instruction;
                           });
  const std::size_t term = term_of(self, id);
  self.ir.span = outer;
  return {std::move(value), term};
}

const Expression& without_sign(const Expression& expression) {
  const bool is_signed =
      expression.form == Expression::Form::Unary && expression.operators[0] < Operator::Not;
  return is_signed ? expression.parts[0] : expression;
}

bool is_written_number(const Expression& expression) {
  const Expression& digits = without_sign(expression);
  return digits.form == Expression::Form::Literal && digits.value.is_rational() &&
         !digits.value.is(Kind::Bool);
}

/// The size of the last digit of a number as written: 1/100 for "0.50", and 1000 for "1.2e4".
Rational last_digit(std::string text) {
  const std::size_t end = std::min(text.find_first_of("eE"), text.size());
  for (std::size_t i = 0; i < end; ++i) text[i] = text[i] == '.' ? '.' : '0';
  text[text.find_last_of('0', end - 1)] = '1';
  return Rational::parse(text).value_or(1);
}

ir::Relation relation_of(Operator op) {
  switch (op) {
    case Operator::Rounds: return ir::Relation::Rounds;
    case Operator::NotEqual: return ir::Relation::NotEqual;
    case Operator::Less: return ir::Relation::Less;
    case Operator::LessEqual: return ir::Relation::LessEqual;
    case Operator::Greater: return ir::Relation::Greater;
    case Operator::GreaterEqual: return ir::Relation::GreaterEqual;
    default: return ir::Relation::Equal;
  }
}

std::size_t side_of_claim(Interpreter& self, const Expression& side) {
  if (side.form != Expression::Form::Name || !side.text.empty()) return lower_answer(self, side, false).term;
  if (self.draft.model.questions.empty())
    throw Refusal("there is no question to compare this with; add an ask");
  return self.draft.model.questions.front().term;
}

}  // namespace

void declare_parameter(Interpreter& self, const Statement& statement) {
  const bool is_symbol = statement.form == Statement::Form::Symbol;
  auto& parameters = self.draft.model.parameters;
  if (std::any_of(parameters.begin(), parameters.end(),
                  [&](const auto& known) { return known.name == statement.name; })) {
    throw Refusal(fmt::format("'{}' is declared twice", statement.name));
  }
  const auto given = self.settings.overrides.find(statement.name);
  const std::uint64_t effects = self.effects;
  Value value = given != self.settings.overrides.end() ? adopt(self, given->second)
                                                       : evaluate(self, statement.parts[0], self.module);
  Value constant = resolve(self, value);
  if (constant.has_handles() || self.effects != effects) {
    throw Refusal(fmt::format("a {} is a constant; for a random value write {} = ...",
                              is_symbol ? "symbol" : "param", statement.name));
  }
  if (constant.is(Kind::Formula)) constant = Value::number(constant.to_formula().at_check_values());
  if (is_symbol && (!constant.is_rational() || constant.is(Kind::Bool))) {
    throw Refusal(fmt::format("a symbol is checked at a fraction, as in: symbol {} = 1/3", statement.name));
  }
  if (is_symbol)
    value = self.settings.keep_symbols
                ? Value::number(Formula::symbol(statement.name, constant.to_rational()))
                : constant;
  parameters.push_back({statement.name, constant, is_symbol});
  assign_name(self, *self.module, statement.name, std::move(value));
}

void ask(Interpreter& self, const Statement& statement) {
  Answer answer = lower_answer(self, statement.parts[0], true);
  const bool is_named = !statement.name.empty();
  self.draft.model.questions.push_back(
      {is_named ? statement.name : statement.text, statement.text, statement.span, answer.term});
  if (is_named) self.answers[statement.name] = std::move(answer.value);
}

void claim(Interpreter& self, const Statement& statement) {
  ir::Claim claim{.text = statement.text, .span = statement.span, .relation = relation_of(statement.op)};
  claim.left = side_of_claim(self, statement.parts[0]);
  claim.right = side_of_claim(self, statement.parts[1]);
  if (claim.relation == ir::Relation::Rounds) {
    const bool is_backward = !is_written_number(statement.parts[1]);
    if (is_backward && !is_written_number(statement.parts[0])) {
      throw Refusal("~= needs a number written in digits, such as 0.333; to compare with a formula write ==",
                    statement.parts[1].span);
    }
    if (is_backward) std::swap(claim.left, claim.right);
    claim.unit = last_digit(without_sign(statement.parts[is_backward ? 0 : 1]).text);
  }
  self.draft.model.claims.push_back(std::move(claim));
}

}  // namespace surely::lower
