/// Python's statements, and the rules on where each may stand.

#include <fmt/core.h>

#include "diagnostic/limits.hpp"
#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

constexpr std::pair<std::string_view, Operator> augmented_signs[] = {
    {"+=", Operator::Add},          {"-=", Operator::Subtract}, {"*=", Operator::Multiply},
    {"/=", Operator::Divide},       {"%=", Operator::Modulo},   {"**=", Operator::Power},
    {"//=", Operator::FloorDivide}, {"|=", Operator::Bar},      {"&=", Operator::Ampersand}};

bool is_single_target(const Expression& target) {
  using enum Expression::Form;
  return target.form == Name || target.form == Index || target.form == Slice;
}

}  // namespace

void Parser::line(Statements& into) {
  const auto add = [&](Statement statement) {
    if (at_top_level_) names_.learn(statement);
    into.push_back(std::move(statement));
  };
  if (at("if")) return add(if_statement());
  if (at("for") || at("while")) return add(loop_statement());
  if (at("def")) return add(definition());
  if (token_.text == "forever" && at_own_statement()) return add(own_statement());
  do {
    add(simple_statement());
  } while (accept(";") && !at(Token::Form::Newline));
  if (!at(Token::Form::Newline)) unexpected("the end of the line");
  take();
}

Parser::Statements Parser::block() {
  expect(":");
  const auto level = nest();
  const Override inside(at_top_level_, false);
  Statements body;
  if (!at(Token::Form::Newline)) {
    if (at("if") || at("for") || at("while") || at("def")) unexpected("a new line");
    line(body);
    return body;
  }
  if (ahead_.form != Token::Form::Indent) {
    throw ModelError("this ':' has no block; indent the lines below it", last_span_);
  }
  take();
  take();
  while (!at(Token::Form::Dedent)) line(body);
  take();
  return body;
}

Parser::Statements Parser::loop_body(Loop kind) {
  const Override inside(loop_, kind);
  const Override endless(in_forever_, in_forever_ || kind == Loop::Forever);
  return block();
}

Statement Parser::if_statement() {
  const Override outside(elifs_, elifs_);
  Statement first;
  for (Statement* branch = &first;; branch = &branch->otherwise.emplace_back()) {
    const Span start = take().span;
    if (++elifs_ > limits::chain) {
      throw LimitError(fmt::format("there are more than {} branches in a row; use a dict", limits::chain),
                       start);
    }
    branch->form = Statement::Form::If;
    branch->parts.push_back(named_expression());
    branch->span = span_since(start);
    branch->body = block();
    if (at("elif")) continue;
    if (accept("else")) branch->otherwise = block();
    return first;
  }
}

Statement Parser::loop_statement() {
  const Token word = take();
  Statement loop{.form = word.is("for") ? Statement::Form::For : Statement::Form::While};
  if (word.is("for")) loop.parts.push_back(targets());
  loop.parts.push_back(word.is("for") ? expression_list() : named_expression());
  loop.span = span_since(word.span);
  loop.body = loop_body(Loop::Plain);
  if (accept("else")) loop.otherwise = block();
  return loop;
}

Statement Parser::definition() {
  const Span start = take().span;
  Statement function{.form = Statement::Form::Define, .name = expect_name()};
  function.span = span_since(start);
  if (!in_function_) names_.learn_function(function.name);
  expect("(");
  function.parts = parameters(")");
  if (accept("->")) expression();
  const Override inside(in_function_, true);
  function.body = loop_body(Loop::None);
  return function;
}

Statement Parser::simple_statement() {
  transcript_.clear();
  refuse_foreign_statement();
  if (at_own_statement()) return own_statement();
  if (at("pass")) return {.span = take().span};
  if (at("break") || at("continue") || at("return")) return jump();
  if (at("global") || at("nonlocal")) return declaration();
  return assignment_or_expression();
}

Statement Parser::jump() {
  const Token word = take();
  if (word.is("return")) {
    if (!in_function_)
      throw ModelError("'return' is outside a function; to see a value, use 'ask'", word.span);
    const bool is_bare = at(Token::Form::Newline) || at(";");
    auto value = parts_of(is_bare ? Expression{.span = word.span} : expression_list());
    return {.form = Statement::Form::Return, .span = span_since(word.span), .parts = std::move(value)};
  }
  if (loop_ == Loop::None) throw ModelError(fmt::format("'{}' is outside a loop", word.text), word.span);
  if (loop_ == Loop::Forever && word.is("break")) {
    throw ModelError("'break' cannot leave 'forever'; for a loop that ends, write 'while True:'", word.span);
  }
  return {.form = word.is("break") ? Statement::Form::Break : Statement::Form::Continue, .span = word.span};
}

Statement Parser::declaration() {
  const Token word = take();
  if (word.is("nonlocal") && !in_function_) throw ModelError("'nonlocal' is outside a function", word.span);
  Statement statement{.form = word.is("global") ? Statement::Form::Global : Statement::Form::Nonlocal};
  do {
    statement.parts.push_back({.form = Form::Name, .span = token_.span, .text = expect_name()});
  } while (accept(","));
  statement.span = span_since(word.span);
  return statement;
}

Statement Parser::assignment_or_expression() {
  const Span start = token_.span;
  const bool may_ask = ask_last_expression_ && at_top_level_;
  const std::size_t questions_before = questions_read_;
  questions_allowed_ = may_ask;
  Expression first = expression_list();
  questions_allowed_ = false;
  if (!at(Token::Form::Newline) && !at(";")) return assignment(std::move(first), start);
  if (may_ask && (questions_read_ > questions_before || ahead_.form <= Token::Form::Newline)) {
    return inline_question(std::move(first), start);
  }
  return {.form = Statement::Form::Evaluate, .span = span_since(start), .parts = parts_of(std::move(first))};
}

Statement Parser::assignment(Expression first, Span start) {
  Statement statement{.form = Statement::Form::Assign, .parts = parts_of(std::move(first))};
  for (const auto& [sign, op] : augmented_signs) {
    if (!at(sign)) continue;
    if (!is_single_target(statement.parts[0])) {
      throw ModelError(fmt::format("'{}' changes one variable or element; put one on its left", sign),
                       statement.parts[0].span);
    }
    take();
    auto parts = parts_of(std::move(statement.parts[0]), expression_list());
    return {
        .form = Statement::Form::Augmented, .span = span_since(start), .op = op, .parts = std::move(parts)};
  }
  if (statement.parts[0].form == Form::Name && accept(":")) {
    expression();  // A type annotation has no effect.
    if (!at("=")) unexpected("'='");
  }
  if (!at("=")) unexpected("the end of the line");
  while (accept("=")) {
    check_target(statement.parts.back());
    // `p = 0,5` would make a pair.
    const std::string_view comma = ahead_.decimal_comma;
    if (statement.parts.back().form == Form::Name && comma.starts_with("0,") && comma != "0,0" &&
        comma != "0,1") {
      take();
      refuse_decimal_comma();
    }
    statement.parts.push_back(expression_list());
  }
  statement.span = span_since(start);
  return statement;
}

void Parser::check_target(const Expression& target) const {
  if (is_single_target(target)) return;
  if (target.form != Form::Tuple && target.form != Form::List) {
    throw ModelError("only a name or an element can be assigned to; to compare, write '=='", target.span);
  }
  bool has_star = false;
  for (const Expression& part : target.parts) {
    const bool is_star = part.form == Form::Starred;
    if (is_star && std::exchange(has_star, true)) {
      throw ModelError("only one target can have a '*'", part.span);
    }
    check_target(is_star ? part.parts[0] : part);
  }
}

}  // namespace surely::syntax
