#pragma once
/// Recursive descent over Python's grammar, with the model's own statements and questions. Only this stage
/// includes it; the rest call parse.hpp.

#include <map>

#include "diagnostic/override.hpp"
#include "syntax/lexer.hpp"
#include "syntax/parse.hpp"

namespace surely::syntax {

/// The top-level names that a model has given a meaning of its own so far. They decide whether `P[i]` or
/// `E(n)` is a question.
class OwnNames {
 public:
  void learn(const Statement& statement);
  void learn_function(const std::string& name) { is_function_[name] = true; }
  bool is_function(const std::string& name) const { return has(name) && is_function_.at(name); }
  bool is_data(const std::string& name) const { return has(name) && !is_function_.at(name); }
  bool has(const std::string& name) const { return is_function_.contains(name); }

 private:
  void learn_target(const Expression& target, bool is_function);

  std::map<std::string, bool> is_function_;
};

/// A vector of nodes, moved and not copied as an initializer list would.
template <typename... Nodes>
std::vector<Expression> parts_of(Nodes&&... nodes) {
  std::vector<Expression> parts;
  parts.reserve(sizeof...(nodes));
  (parts.push_back(std::forward<Nodes>(nodes)), ...);
  return parts;
}

class Parser {
 public:
  Parser(std::string_view source, const ParseOptions& options, OwnNames names = {});

  Module module();
  Expression lone_expression();
  Statement lone_claim();

 private:
  using Form = Expression::Form;
  using Statements = std::vector<Statement>;
  enum class Loop : std::uint8_t { None, Plain, Forever };

  // statement.cpp
  void line(Statements& into);
  Statements block();
  Statements loop_body(Loop kind);
  Statement if_statement();
  Statement loop_statement();
  Statement definition();
  Statement simple_statement();
  Statement jump();
  Statement declaration();
  Statement assignment_or_expression();
  Statement assignment(Expression first, Span start);
  void check_target(const Expression& target) const;

  // question.cpp
  bool at_own_statement() const;
  Statement own_statement();
  void setting(Statement& into);
  void ask(Statement& into);
  void claim(Statement& into, bool may_be_value);
  Statement inline_question(Expression asked, Span start);
  bool at_question() const;
  Expression question();
  void refuse_hidden_question(const Expression& call) const;
  std::vector<Expression> question_items(const std::string& name);

  // expression.cpp
  Expression expression_list();
  Expression element();
  Expression named_expression();
  Expression expression();
  Expression conditional(Expression then, Span start);
  Expression lambda();
  std::vector<Expression> parameters(std::string_view closer);
  Expression logical(Operator joint);
  Expression negation();
  Expression comparison();
  std::optional<Operator> take_comparison_operator();
  Expression arithmetic(int least_binding = 0);
  Expression signed_power();
  Expression power();

  // primary.cpp
  Expression primary();
  Expression atom();
  Expression round_brackets();
  Expression square_brackets();
  Expression braces();
  Expression collection(Form form, Expression first, Span start, std::string_view closer);
  Expression comprehension(Form form, Expression first, Span start, std::string_view closer);
  Expression targets();
  Expression call(Expression function, Span start);
  Expression argument();
  Expression subscript(Expression collection, Span start);
  Expression method(Expression object, Span start);

  // strings.cpp
  Expression strings();
  Expression field(std::string_view source, Span span);

  // near_miss.cpp
  /// Throws the most helpful message for meeting the current token where `wanted` should be.
  [[noreturn]] void unexpected(std::string_view wanted) const;
  void refuse_foreign_statement() const;
  void refuse_module(const Expression& object);
  /// `x == 1 or 2`, which is always true.
  void refuse_bare_alternative(const Expression& before, const Expression& after) const;
  void refuse_decimal_comma() const;
  void refuse_surplus_argument(const Expression& call, const Token& comma) const;

  // parse.cpp
  bool at(std::string_view spelling) const { return token_.is(spelling); }
  bool at(Token::Form form) const { return token_.form == form; }
  bool at_operand() const;
  Token take();
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  std::string expect_name();
  void expect_end();
  Span span_since(Span start) const;
  /// A node that ends with the token last taken.
  Expression node(Form form, Span start, std::vector<Expression> parts = {}, std::string text = {}) const;
  Expression operation(Form form, Span start, Operator op, std::vector<Expression> parts) const;
  /// One level further into brackets, operators or blocks, for as long as the result lives.
  [[nodiscard]] Override<std::size_t> nest();

  Lexer lexer_;
  Token token_, ahead_;
  /// Of the token last taken.
  Span last_span_;
  std::string_view last_written_;
  /// The tokens taken since the statement or its keyword began, without comments or line breaks.
  std::string transcript_;

  bool ask_last_expression_;
  OwnNames names_;
  std::size_t nesting_ = 0, elifs_ = 0, questions_read_ = 0;
  bool at_top_level_ = true, in_function_ = false, in_forever_ = false;
  Loop loop_ = Loop::None;
  bool questions_allowed_ = false;
  /// Directly inside a question, where `|` means "given".
  bool bar_is_given_ = false;
  /// The first token after `key=`, where a method may stand without a call.
  Span key_start_;
};

}  // namespace surely::syntax
