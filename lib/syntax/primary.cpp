/// Names, literals and brackets, and the calls, subscripts and methods that follow them.

#include <fmt/core.h>

#include <set>

#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

bool is_plainly_a_number(const Expression& expression) {
  return expression.value.is_number() || expression.form == Expression::Form::Binary ||
         expression.form == Expression::Form::Unary;
}

void check_keywords(const std::vector<Expression>& parts) {
  std::set<std::string_view> seen;
  for (const Expression& part : parts) {
    if (part.form == Expression::Form::Keyword) {
      if (seen.insert(part.text).second) continue;
      throw ModelError(fmt::format("'{}' is given twice; delete one", part.text), part.span);
    }
    if (!seen.empty())
      throw ModelError("an argument without a name must come before the named ones", part.span);
  }
}

}  // namespace

Expression Parser::primary() {
  const Span start = token_.span;
  const std::size_t written_before = transcript_.size();
  const Override inside_brackets(bar_is_given_, false);
  Expression result = at_question() ? question() : atom();
  while (at("(") || at("[") || at(".")) {
    result = at("(")   ? call(std::move(result), start)
             : at("[") ? subscript(std::move(result), start)
                       : method(std::move(result), start);
  }
  if (at("!")) {
    const std::string operand = transcript_.substr(transcript_.find_first_not_of(' ', written_before));
    throw ModelError(fmt::format("there is no '!' sign; write factorial{}",
                                 result.bracketed ? operand : "(" + operand + ")"),
                     token_.span);
  }
  return result;
}

Expression Parser::atom() {
  if (at("(")) return round_brackets();
  if (at("[")) return square_brackets();
  if (at("{")) return braces();
  if (at(Token::Form::String) || at(Token::Form::FormatString)) return strings();
  if (at("True") || at("False")) return {.span = token_.span, .value = Value::boolean(take().is("True"))};
  if (at("None")) return {.span = take().span};
  if (!at(Token::Form::Name) && !at(Token::Form::Number)) unexpected("a value");
  Token token = take();
  return {.form = token.form == Token::Form::Name ? Form::Name : Form::Literal,
          .span = token.span,
          .text = std::move(token.text),
          .value = std::move(token.value)};
}

Expression Parser::round_brackets() {
  const Span start = take().span;
  if (accept(")")) return node(Form::Tuple, start);
  Expression inner = element();
  if (at("for")) {
    inner = comprehension(Form::Generator, std::move(inner), start, ")");
  } else if (at(",") || inner.form == Form::Starred) {
    inner = collection(Form::Tuple, std::move(inner), start, ")");
  } else {
    expect(")");
  }
  inner.bracketed = true;
  return inner;
}

Expression Parser::square_brackets() {
  const Span start = take().span;
  if (accept("]")) return node(Form::List, start);
  Expression first = element();
  return at("for") ? comprehension(Form::ListComprehension, std::move(first), start, "]")
                   : collection(Form::List, std::move(first), start, "]");
}

Expression Parser::braces() {
  const Span start = take().span;
  if (accept("}")) return node(Form::Dict, start);
  Expression first = element();
  if (first.form == Form::Starred || !accept(":")) {
    return at("for") ? comprehension(Form::SetComprehension, std::move(first), start, "}")
                     : collection(Form::Set, std::move(first), start, "}");
  }
  auto parts = parts_of(std::move(first), expression());
  if (at("for")) {
    return comprehension(Form::DictComprehension, node(Form::Tuple, start, std::move(parts)), start, "}");
  }
  while (at(",")) {
    const Token comma = take();
    if (at("}")) break;
    if (!comma.decimal_comma.empty() && (ahead_.is(",") || ahead_.is("}"))) {
      throw ModelError(describe_decimal_comma(comma.decimal_comma), comma.span);
    }
    parts.push_back(expression());
    expect(":");
    parts.push_back(expression());
  }
  expect("}");
  return node(Form::Dict, start, std::move(parts));
}

Expression Parser::collection(Form form, Expression first, Span start, std::string_view closer) {
  auto parts = parts_of(std::move(first));
  while (accept(",") && !at(closer)) parts.push_back(element());
  expect(closer);
  return node(form, start, std::move(parts));
}

Expression Parser::comprehension(Form form, Expression first, Span start, std::string_view closer) {
  if (first.form == Form::Starred) {
    throw ModelError("'*' cannot unpack in a comprehension; add a second 'for'", first.span);
  }
  const Override outside(nesting_, nesting_);
  auto parts = parts_of(std::move(first));
  while (at("for") || at("if")) {
    ++nesting_;  // Each clause holds the later ones.
    const auto level = nest();
    const Token word = take();
    auto clause = word.is("for") ? parts_of(targets()) : parts_of();
    clause.push_back(logical(Operator::Or));
    parts.push_back(node(word.is("for") ? Form::ForClause : Form::IfClause, word.span, std::move(clause)));
  }
  if (!closer.empty()) expect(closer);
  return node(form, start, std::move(parts));
}

Expression Parser::targets() {
  const Span start = token_.span;
  const auto target = [&] { return at("*") ? element() : primary(); };
  Expression result = target();
  if (at(",")) {
    auto parts = parts_of(std::move(result));
    while (accept(",") && !at("in")) parts.push_back(target());
    result = node(Form::Tuple, start, std::move(parts));
  }
  check_target(result);
  expect("in");
  return result;
}

Expression Parser::call(Expression function, Span start) {
  if (is_plainly_a_number(function)) {
    throw ModelError("a product needs its sign; write '*' before this bracket", token_.span);
  }
  take();
  auto parts = parts_of(std::move(function));
  Token decimal_comma;
  while (!at(")")) {
    parts.push_back(argument());
    if (!at(",")) break;
    if (parts.back().form == Form::Keyword) refuse_decimal_comma();
    if (Token comma = take(); !comma.decimal_comma.empty()) decimal_comma = std::move(comma);
  }
  expect(")");
  check_keywords(parts);
  Expression result = node(Form::Call, start, std::move(parts));
  refuse_surplus_argument(result, decimal_comma);
  refuse_hidden_question(result);
  return result;
}

Expression Parser::argument() {
  const Span start = token_.span;
  if (at(Token::Form::Name) && ahead_.is("=")) {
    std::string name = take().text;
    take();
    const Override key(key_start_, name == "key" ? token_.span : Span{});
    return node(Form::Keyword, start, parts_of(expression()), std::move(name));
  }
  if (accept("*")) return node(Form::Starred, start, parts_of(expression()));
  Expression value = named_expression();
  return at("for") ? comprehension(Form::Generator, std::move(value), start, "") : std::move(value);
}

Expression Parser::subscript(Expression collection, Span start) {
  take();
  const auto bound = [&] {
    return at(":") || at("]") ? Expression{.span = token_.span} : named_expression();
  };
  if (at("]")) unexpected("an index");
  const Span inner = token_.span;
  auto parts = parts_of(std::move(collection), bound());
  if (accept(":")) {
    parts.push_back(bound());
    parts.push_back(accept(":") ? bound() : Expression{.span = token_.span});
    expect("]");
    return node(Form::Slice, start, std::move(parts));
  }
  if (at(",")) {
    parts[1] = this->collection(Form::Tuple, std::move(parts[1]), inner, "]");
  } else {
    expect("]");
  }
  return node(Form::Index, start, std::move(parts));
}

Expression Parser::method(Expression object, Span start) {
  take();
  refuse_module(object);
  std::string name = expect_name();
  if (object.form == Form::Name && object.span == key_start_ && (at(")") || at(","))) {
    // `key=d.get` is `key=lambda x: d.get(x)`, with a name that no variable can have.
    const std::string parameter = "the element";
    Expression callee = node(Form::Method, start, parts_of(std::move(object)), std::move(name));
    Expression body =
        node(Form::Call, start, parts_of(std::move(callee), node(Form::Name, start, {}, parameter)));
    return node(Form::Lambda, start, parts_of(node(Form::Parameter, start, {}, parameter), std::move(body)));
  }
  if (!at("(")) {
    throw ModelError(fmt::format("attributes are not supported; if it is a method, call it: .{}()", name),
                     last_span_);
  }
  return node(Form::Method, start, parts_of(std::move(object)), std::move(name));
}

}  // namespace surely::syntax
