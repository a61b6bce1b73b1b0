#include "report/latex_formula.hpp"

#include <fmt/core.h>

#include "report/escape.hpp"
#include "report/layout.hpp"
#include "syntax/parse.hpp"

namespace surely::report {
namespace {

using syntax::Expression;
using syntax::Operator;

/// How tightly typeset mathematics holds together.
enum class Grip : std::uint8_t { Sum, Product, Power, Atom };

struct Typeset {
  std::string text;
  Grip grip = Grip::Atom;
};

Typeset typeset(const Expression& expression);

std::string typeset_at(const Expression& expression, Grip least = Grip::Sum) {
  const auto [text, grip] = typeset(expression);
  return grip >= least ? text : "\\left(" + text + "\\right)";
}

std::string typeset_name(const std::string& name) {
  if (name == "pi" || name == "Phi") return "\\" + name;
  if (name == "inf") return "\\infty";
  if (name == "Phi_inv") return "\\Phi^{-1}";
  if (name.size() == 1 && name != "_") return name;
  return (width_of(name) == 1 ? "\\text{" : "\\textit{") + escape_latex(name) + "}";
}

Typeset typeset_call(const Expression& call) {
  const std::string& function = call.parts[0].text;
  std::string arguments;
  for (std::size_t i = 1; i < call.parts.size(); ++i)
    arguments += (i > 1 ? ", " : "") + typeset_at(call.parts[i]);
  if (call.parts.size() == 2) {
    if (function == "sqrt") return {"\\sqrt{" + arguments + "}"};
    if (function == "exp") return {"e^{" + arguments + "}", Grip::Power};
    if (function == "factorial") return {typeset_at(call.parts[1], Grip::Atom) + "!", Grip::Power};
  }
  if (call.parts.size() == 3 && function == "comb") {
    return {fmt::format("\\binom{{{}}}{{{}}}", typeset_at(call.parts[1]), typeset_at(call.parts[2]))};
  }
  const std::string name =
      function.starts_with("Phi") ? typeset_name(function) : "\\text{" + escape_latex(function) + "}";
  return {name + "\\left(" + arguments + "\\right)"};
}

Typeset typeset_binary(Operator op, const Expression& left, const Expression& right) {
  switch (op) {
    case Operator::Add: return {typeset_at(left) + " + " + typeset_at(right), Grip::Sum};
    case Operator::Subtract: return {typeset_at(left) + " - " + typeset_at(right, Grip::Product), Grip::Sum};
    case Operator::Multiply: {
      const std::string second = typeset_at(right, Grip::Product);
      const bool needs_dot = (second[0] >= '0' && second[0] <= '9') || second.starts_with("\\frac");
      return {typeset_at(left, Grip::Product) + (needs_dot ? " \\cdot " : " \\, ") + second, Grip::Product};
    }
    case Operator::Divide:
      if (left.form == Expression::Form::Unary && left.operators[0] == Operator::Negate) {
        return {"-" + typeset_binary(op, left.parts[0], right).text, Grip::Sum};
      }
      return {fmt::format("\\frac{{{}}}{{{}}}", typeset_at(left), typeset_at(right)), Grip::Power};
    case Operator::Power:
    case Operator::Caret: return {typeset_at(left, Grip::Atom) + "^{" + typeset_at(right) + "}", Grip::Power};
    default: throw ModelError("not arithmetic");
  }
}

Typeset typeset(const Expression& expression) {
  using enum Expression::Form;
  const auto& parts = expression.parts;
  if (expression.form == Literal && !expression.text.empty()) return {expression.text};
  if (expression.form == Name) return {typeset_name(expression.text)};
  if (expression.form == Call && parts[0].form == Name) return typeset_call(expression);
  if (expression.form == Binary) return typeset_binary(expression.operators[0], parts[0], parts[1]);
  if (expression.form == Unary && expression.operators[0] == Operator::Negate) {
    return {"-" + typeset_at(parts[0], Grip::Product), Grip::Sum};
  }
  throw ModelError("not arithmetic");
}

}  // namespace

std::string latex_formula(std::string_view formula) {
  try {
    return typeset_at(syntax::parse_expression(formula));
  } catch (const ModelError&) {
    return "\\text{" + escape_latex(formula) + "}";
  }
}

}  // namespace surely::report
