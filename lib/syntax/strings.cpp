/// Strings that stand side by side are joined, and f"a{x}" becomes "a" + str(x).

#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

void move_to(Expression& expression, Span span) {
  expression.span = span;
  for (Expression& part : expression.parts) move_to(part, span);
}

/// Moves the text before the next field of an f-string to `literal`. Returns whether there is a field.
bool read_up_to_field(std::string_view& rest, std::string& literal, Span span) {
  while (!rest.empty()) {
    const char byte = rest[0];
    rest.remove_prefix(1);
    if (byte == '{' || byte == '}') {
      if (byte == '{' && !rest.starts_with('{')) return true;
      if (!rest.starts_with(byte))
        throw ModelError("a '}' in an f-string closes nothing; write it as }}", span);
      rest.remove_prefix(1);
    }
    literal += byte;
  }
  return false;
}

}  // namespace

Expression Parser::strings() {
  const Span start = token_.span;
  std::optional<Expression> result;
  std::string literal;
  const auto append = [&](Expression piece) {
    result =
        result ? operation(Form::Binary, start, Operator::Add, parts_of(std::move(*result), std::move(piece)))
               : std::move(piece);
  };
  const auto append_literal = [&] {
    append({.span = span_since(start), .value = Value::str(std::exchange(literal, {}))});
  };
  while (at(Token::Form::String) || at(Token::Form::FormatString)) {
    const Token token = take();
    std::string_view rest = token.text;
    if (token.form == Token::Form::String) literal += std::exchange(rest, {});
    while (read_up_to_field(rest, literal, token.span)) {
      const std::size_t end = rest.find('}');
      if (!literal.empty()) append_literal();
      append(field(end == rest.npos ? "" : rest.substr(0, end), token.span));
      rest.remove_prefix(end + 1);
    }
  }
  if (!result || !literal.empty()) append_literal();
  result->bracketed = result->form != Form::Literal;
  return std::move(*result);
}

Expression Parser::field(std::string_view source, Span span) {
  const auto level = nest();
  try {
    Parser inner(source, {});
    inner.nesting_ = nesting_;
    Expression text = operation(Form::Unary, span, Operator::Text, parts_of(inner.lone_expression()));
    move_to(text, span);
    return text;
  } catch (const ModelError&) {
    throw ModelError("an f-string can hold only plain fields such as {x + 1}, without formats", span);
  }
}

}  // namespace surely::syntax
