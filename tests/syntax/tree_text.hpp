#pragma once
/// Syntax trees as text in prefix form, for comparing with what the grammar says.

#include "syntax/parse.hpp"

namespace surely::testing {

inline std::string sign_of(syntax::Operator op) {
  constexpr const char* signs[] = {
      "+",   "-",  "*",  "/",  "//", "%",  "**", "^",  "|",  "&",      "neg", "pos",    "not", "text",
      "and", "or", "==", "!=", "<",  "<=", ">",  ">=", "in", "not-in", "is",  "is-not", "~="};
  return signs[static_cast<int>(op)];
}

inline std::string tree_text(const syntax::Expression& expression) {
  constexpr const char* forms[] = {"",       "",        "",     "",       "",       "",          "if",
                                   ":=",     "tuple",   "list", "set",    "dict",   "star",      "index",
                                   "slice",  "call",    "key",  "method", "lambda", "parameter", "list-of",
                                   "set-of", "dict-of", "each", "for",    "when",   "?"};
  if (expression.form == syntax::Expression::Form::Literal) return repr(expression.value);
  if (expression.form == syntax::Expression::Form::Name) return expression.text;
  std::string text = forms[static_cast<int>(expression.form)];
  for (const syntax::Operator op : expression.operators) text += (text.empty() ? "" : ",") + sign_of(op);
  if (!expression.text.empty()) text += " " + expression.text;
  for (const auto& part : expression.parts) text += " " + tree_text(part);
  return "(" + text + ")";
}

inline std::string tree_text(const std::vector<syntax::Statement>& statements) {
  using enum syntax::Statement::Form;
  constexpr const char* forms[] = {"do",       "assign",  "update",  "if",     "for",    "while",    "break",
                                   "continue", "pass",    "def",     "return", "global", "nonlocal", "param",
                                   "symbol",   "observe", "forever", "ask",    "claim"};
  std::string text;
  for (const auto& statement : statements) {
    text += std::string(text.empty() ? "" : "; ") + forms[static_cast<int>(statement.form)];
    if (statement.form == Augmented || statement.form == Claim) text += " " + sign_of(statement.op);
    if (!statement.name.empty()) text += " " + statement.name;
    for (const auto& part : statement.parts) text += " " + tree_text(part);
    if (!statement.body.empty()) text += " {" + tree_text(statement.body) + "}";
    if (!statement.otherwise.empty()) text += " else {" + tree_text(statement.otherwise) + "}";
  }
  return text;
}

}  // namespace surely::testing
