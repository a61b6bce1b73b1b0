/// The ways into the parser, and its handling of tokens and nodes.

#include <fmt/core.h>

#include <algorithm>

#include "diagnostic/limits.hpp"
#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

/// A docstring without the indentation of its lines, or blank lines around it.
std::string tidy_description(std::string_view text) {
  std::string tidy;
  for (const char byte : text) {
    const bool at_line_start = tidy.empty() || tidy.back() == '\n';
    if (at_line_start && (byte == ' ' || byte == '\t' || (tidy.empty() && byte == '\n'))) continue;
    tidy += byte;
  }
  tidy.erase(tidy.find_last_not_of(" \t\n") + 1);
  return tidy;
}

bool is_docstring(const Statement& statement) {
  return statement.form == Statement::Form::Evaluate && statement.parts[0].value.is(Kind::Str);
}

}  // namespace

Module parse(std::string_view source, const ParseOptions& options) {
  return Parser(source, options).module();
}

Expression parse_expression(std::string_view source) { return Parser(source, {}).lone_expression(); }

Statement parse_claim(std::string_view source, const Module& model, std::uint32_t line) {
  OwnNames names;
  for (const Statement& statement : model.statements) names.learn(statement);
  return Parser(source, {.first_line = line}, std::move(names)).lone_claim();
}

std::string_view line_of(std::string_view source, std::uint32_t line) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  for (; line > 0; --line) {
    const std::size_t end = source.find_first_of("\r\n");
    if (line == 1) return source.substr(0, end);
    if (end == source.npos) break;
    source.remove_prefix(end + (source.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  return {};
}

Parser::Parser(std::string_view source, const ParseOptions& options, OwnNames names)
    : lexer_(source, options.first_line),
      token_(lexer_.next()),
      ahead_(lexer_.next()),
      ask_last_expression_(options.ask_last_expression),
      names_(std::move(names)) {}

Module Parser::module() {
  Module module;
  while (!at(Token::Form::End)) line(module.statements);
  if (!module.statements.empty() && is_docstring(module.statements[0])) {
    module.description = tidy_description(module.statements[0].parts[0].value.text());
    module.statements.erase(module.statements.begin());
  }
  return module;
}

Expression Parser::lone_expression() {
  Expression value = expression();
  expect_end();
  return value;
}

Statement Parser::lone_claim() {
  Statement statement{.span = token_.span};
  if (token_.text == "claim" && at_own_statement()) take();
  transcript_.clear();
  claim(statement, true);
  statement.span = span_since(statement.span);
  expect_end();
  return statement;
}

bool Parser::at_operand() const {
  if (at(Token::Form::Sign)) return token_.text.size() == 1 && token_.text.find_first_of("([{+-") == 0;
  if (at(Token::Form::Keyword)) return at("True") || at("False") || at("None") || at("not") || at("lambda");
  return token_.form >= Token::Form::Name;
}

Token Parser::take() {
  Token taken = std::exchange(token_, std::move(ahead_));
  ahead_ = lexer_.next();
  if (taken.form < Token::Form::Name) return taken;
  const bool touches = last_written_.data() + last_written_.size() == taken.written.data();
  if (!touches && !transcript_.empty()) transcript_ += ' ';
  transcript_ += last_written_ = taken.written;
  last_span_ = taken.span;
  return taken;
}

bool Parser::accept(std::string_view spelling) {
  if (!at(spelling)) return false;
  take();
  return true;
}

void Parser::expect(std::string_view spelling) {
  if (!accept(spelling)) unexpected(fmt::format("'{}'", spelling));
}

std::string Parser::expect_name() {
  if (at(Token::Form::Keyword)) {
    throw ModelError(fmt::format("'{}' is a keyword of Python; choose another name", token_.text),
                     token_.span);
  }
  if (!at(Token::Form::Name)) unexpected("a name");
  return take().text;
}

void Parser::expect_end() {
  if (at(Token::Form::Newline)) take();
  if (!at(Token::Form::End)) unexpected("nothing more");
}

Span Parser::span_since(Span start) const {
  if (last_span_.line == start.line && last_span_.column >= start.column) {
    start.length = last_span_.column + last_span_.length - start.column;
  }
  return start;
}

Expression Parser::node(Form form, Span start, std::vector<Expression> parts, std::string text) const {
  std::uint16_t below = 0;
  for (const Expression& part : parts) below = std::max(below, part.height);
  if (below >= limits::chain) {
    throw LimitError(
        fmt::format("there are more than {} operations in a row; use a list with sum() or a loop",
                    limits::chain),
        last_span_);
  }
  return {.form = form,
          .span = span_since(start),
          .text = std::move(text),
          .parts = std::move(parts),
          .height = static_cast<std::uint16_t>(below + 1)};
}

Expression Parser::operation(Form form, Span start, Operator op, std::vector<Expression> parts) const {
  Expression result = node(form, start, std::move(parts));
  result.operators = {op};
  return result;
}

Override<std::size_t> Parser::nest() {
  if (nesting_ >= limits::nesting) {
    throw LimitError(
        fmt::format("this is nested more than {} deep; give the inner parts names", limits::nesting),
        token_.span);
  }
  return {nesting_, nesting_ + 1};
}

}  // namespace surely::syntax
