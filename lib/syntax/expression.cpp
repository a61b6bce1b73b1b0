/// Operators, from the loosest to the tightest.

#include <fmt/core.h>

#include <set>

#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

struct Infix {
  std::string_view sign;
  Operator op;
  int binding;
};

constexpr Infix infixes[] = {{"|", Operator::Bar, 1},          {"&", Operator::Ampersand, 2},
                             {"+", Operator::Add, 3},          {"-", Operator::Subtract, 3},
                             {"*", Operator::Multiply, 4},     {"/", Operator::Divide, 4},
                             {"//", Operator::FloorDivide, 4}, {"%", Operator::Modulo, 4}};

constexpr std::pair<std::string_view, Operator> relations[] = {
    {"==", Operator::Equal},     {"!=", Operator::NotEqual}, {"<", Operator::Less},
    {"<=", Operator::LessEqual}, {">", Operator::Greater},   {">=", Operator::GreaterEqual},
    {"in", Operator::In}};

const Infix* find_infix(const Token& token) {
  for (const Infix& infix : infixes) {
    if (token.is(infix.sign)) return &infix;
  }
  return nullptr;
}

/// Whether `op` followed by this exponent is a tower of powers with a `^` in it, which could be meant as XOR.
bool is_caret_tower(Operator op, const Expression& exponent) {
  if (exponent.bracketed) return false;
  if (exponent.form == Expression::Form::Unary) return is_caret_tower(op, exponent.parts[0]);
  return exponent.form == Expression::Form::Binary &&
         (op == Operator::Caret || exponent.operators[0] == Operator::Caret);
}

}  // namespace

Expression Parser::expression_list() {
  const Span start = token_.span;
  Expression first = at("*") ? element() : expression();
  if (!at(",")) {
    if (first.form == Form::Starred) unexpected("','");
    return first;
  }
  auto parts = parts_of(std::move(first));
  while (accept(",") && (at_operand() || at("*"))) parts.push_back(element());
  return node(Form::Tuple, start, std::move(parts));
}

Expression Parser::element() {
  const Span start = token_.span;
  return accept("*") ? node(Form::Starred, start, parts_of(arithmetic())) : named_expression();
}

Expression Parser::named_expression() {
  if (!at(Token::Form::Name) || !ahead_.is(":=")) return expression();
  const Token name = take();
  take();
  return node(Form::Walrus, name.span, parts_of(expression()), name.text);
}

Expression Parser::expression() {
  const auto level = nest();
  const Span start = token_.span;
  return at("lambda") ? lambda() : conditional(logical(Operator::Or), start);
}

Expression Parser::conditional(Expression then, Span start) {
  if (!accept("if")) return then;
  Expression condition = logical(Operator::Or);
  expect("else");
  Expression otherwise = expression();
  return node(Form::Conditional, start,
              parts_of(std::move(condition), std::move(then), std::move(otherwise)));
}

Expression Parser::lambda() {
  const Span start = take().span;
  if (at("=") || at(")") || at(",") || at(Token::Form::Newline)) {
    throw ModelError("'lambda' is a keyword of Python; call the variable lam or λ", start);
  }
  std::vector<Expression> parts = parameters(":");
  parts.push_back(expression());
  return node(Form::Lambda, start, std::move(parts));
}

std::vector<Expression> Parser::parameters(std::string_view closer) {
  std::vector<Expression> all;
  std::set<std::string> names;
  while (!at(closer)) {
    const Span start = token_.span;
    if (at("*") || at("**") || at("/")) {
      throw ModelError(
          fmt::format("'{}' among parameters is not supported; name each one, or take a list", token_.text),
          start);
    }
    std::string name = expect_name();
    if (!names.insert(name).second) {
      throw ModelError(fmt::format("there are two parameters called '{}'; rename one", name), start);
    }
    if (closer != ":" && accept(":")) expression();  // A type annotation has no effect.
    auto fallback = accept("=") ? parts_of(expression()) : parts_of();
    if (fallback.empty() && !all.empty() && !all.back().parts.empty()) {
      throw ModelError(fmt::format("'{}' has no default; put it before the parameters that have one", name),
                       start);
    }
    all.push_back(node(Form::Parameter, start, std::move(fallback), std::move(name)));
    if (!accept(",")) break;
  }
  expect(closer);
  return all;
}

Expression Parser::logical(Operator joint) {
  const Span start = token_.span;
  const std::string_view word = joint == Operator::Or ? "or" : "and";
  const auto operand = [&] { return joint == Operator::Or ? logical(Operator::And) : negation(); };
  Expression first = operand();
  if (!at(word)) return first;
  auto parts = parts_of(std::move(first));
  while (accept(word)) {
    parts.push_back(operand());
    if (joint == Operator::Or) refuse_bare_alternative(parts[parts.size() - 2], parts.back());
  }
  return operation(Form::Logical, start, joint, std::move(parts));
}

Expression Parser::negation() {
  const Span start = token_.span;
  if (!accept("not")) return comparison();
  const auto level = nest();
  return operation(Form::Unary, start, Operator::Not, parts_of(negation()));
}

Expression Parser::comparison() {
  const Span start = token_.span;
  Expression first = arithmetic();
  std::optional<Operator> op = take_comparison_operator();
  if (!op) return first;
  auto parts = parts_of(std::move(first));
  std::vector<Operator> operators;
  for (; op; op = take_comparison_operator()) {
    operators.push_back(*op);
    parts.push_back(arithmetic());
  }
  Expression chain = node(Form::Comparison, start, std::move(parts));
  chain.operators = std::move(operators);
  return chain;
}

std::optional<Operator> Parser::take_comparison_operator() {
  for (const auto& [sign, op] : relations) {
    if (accept(sign)) return op;
  }
  if (accept("is")) return accept("not") ? Operator::IsNot : Operator::Is;
  if (!accept("not")) return std::nullopt;
  expect("in");
  return Operator::NotIn;
}

Expression Parser::arithmetic(int least_binding) {
  const Span start = token_.span;
  Expression left = signed_power();
  while (const Infix* infix = find_infix(token_)) {
    if (infix->binding < least_binding || (infix->op == Operator::Bar && bar_is_given_)) break;
    const std::string_view number = last_written_;
    const Span sign = take().span;
    if (infix->op == Operator::Modulo && !at_operand() && (is_digit(number[0]) || number[0] == '.')) {
      throw ModelError(fmt::format("'%' gives a remainder; for a percentage write {}/100", number), sign);
    }
    Expression right = arithmetic(infix->binding + 1);
    left = operation(Form::Binary, start, infix->op, parts_of(std::move(left), std::move(right)));
  }
  return left;
}

Expression Parser::signed_power() {
  if (!at("-") && !at("+")) return power();
  const auto level = nest();
  const Token sign = take();
  return operation(Form::Unary, sign.span, sign.is("-") ? Operator::Negate : Operator::Plus,
                   parts_of(signed_power()));
}

Expression Parser::power() {
  const Span start = token_.span;
  Expression base = primary();
  if (!at("**") && !at("^")) return base;
  const auto level = nest();
  const Operator op = take().is("^") ? Operator::Caret : Operator::Power;
  Expression exponent = signed_power();
  if (is_caret_tower(op, exponent)) {
    throw ModelError("a^b^c is ambiguous; write a^(b^c) or (a^b)^c for a power, or a != b for XOR",
                     span_since(start));
  }
  return operation(Form::Binary, start, op, parts_of(std::move(base), std::move(exponent)));
}

}  // namespace surely::syntax
