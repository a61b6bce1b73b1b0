/// What the language adds to Python: its six statements, and the questions inside `ask` and `claim`.

#include <fmt/core.h>

#include <algorithm>

#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

constexpr std::string_view own_keywords[] = {"param", "symbol", "observe", "forever", "ask", "claim"};
constexpr std::string_view question_names[] = {"P", "E", "Var", "SD", "Cov", "Corr", "quantile", "dist"};
constexpr std::pair<std::string_view, Operator> claim_signs[] = {
    {"==", Operator::Equal},       {"~=", Operator::Rounds}, {"!=", Operator::NotEqual},
    {"<", Operator::Less},         {">", Operator::Greater}, {"<=", Operator::LessEqual},
    {">=", Operator::GreaterEqual}};

bool is_listed(std::span<const std::string_view> list, std::string_view word) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

std::optional<Operator> claim_operator(const Token& token) {
  for (const auto& [sign, op] : claim_signs) {
    if (token.is(sign)) return op;
  }
  return std::nullopt;
}

/// `(a == 1)` or `(a == 1) & (b == 2)`, which is how NumPy's users write what they join with `|` for "or".
bool is_numpy_mask(const Expression& event) {
  if (event.form == Expression::Form::Binary && event.operators[0] == Operator::Ampersand) {
    return is_numpy_mask(event.parts[1]);
  }
  return event.form == Expression::Form::Comparison && event.bracketed;
}

/// `(a, b)` or `[x > 3 for x in xs]`, which Python takes as true whatever it holds.
bool is_bundle_of_events(const Expression& event) {
  using enum Expression::Form;
  const auto filters = [](const Expression& clause) { return clause.form == IfClause; };
  return event.form == Tuple || event.form == List || event.form == Set ||
         (event.form == ListComprehension && std::none_of(event.parts.begin(), event.parts.end(), filters));
}

bool is_rounded_decimal(const Expression& value) {
  if (value.form == Expression::Form::Unary) return is_rounded_decimal(value.parts[0]);
  if (value.form != Expression::Form::Literal || value.text.find_first_of(".e") == std::string::npos)
    return false;
  const std::string_view digits = std::string_view(value.text).substr(0, value.text.find('e'));
  const std::size_t first = digits.find_first_not_of("0.");
  return first != digits.npos && std::count_if(digits.begin() + first, digits.end(), is_digit) >= 2;
}

}  // namespace

void OwnNames::learn(const Statement& statement) {
  using enum Statement::Form;
  if (statement.form == Define) return learn_function(statement.name);
  if (statement.form == Param || statement.form == Symbol) is_function_[statement.name] = false;
  if (statement.form == For) learn_target(statement.parts[0], false);
  if (statement.form == Assign) {
    const Expression& value = statement.parts.back();
    const bool callable = value.form == Expression::Form::Lambda ||
                          (value.form == Expression::Form::Name && is_function(value.text));
    for (std::size_t i = 0; i + 1 < statement.parts.size(); ++i) learn_target(statement.parts[i], callable);
  }
  for (const Statement& inner : statement.body) learn(inner);
  for (const Statement& inner : statement.otherwise) learn(inner);
}

void OwnNames::learn_target(const Expression& target, bool is_function) {
  using enum Expression::Form;
  if (target.form == Name) is_function_[target.text] = is_function;
  if (target.form == Index || target.form == Slice) return;
  for (const Expression& part : target.parts) learn_target(part, false);
}

bool Parser::at_own_statement() const {
  if (!at(Token::Form::Name) || !is_listed(own_keywords, token_.text)) return false;
  if (ahead_.form != Token::Form::Sign) return true;
  if (ahead_.is("(")) return !names_.is_function(token_.text);
  if (ahead_.is("[")) return ahead_.span.column > token_.span.column + token_.span.length;
  return !ahead_.text.ends_with('=') && !ahead_.is(",") && !ahead_.is(".");
}

Statement Parser::own_statement() {
  const Token word = take();
  transcript_.clear();
  if (!at_top_level_ && word.text != "observe") {
    throw ModelError(fmt::format("'{}' can stand only at the top level; move it out of the block", word.text),
                     word.span);
  }
  Statement statement;
  if (word.text == "forever") {
    return {.form = Statement::Form::Forever, .span = word.span, .body = loop_body(Loop::Forever)};
  }
  if (at(":")) throw ModelError(fmt::format("'{}' takes no ':'; delete it", word.text), token_.span);
  if (word.text == "observe") {
    if (in_forever_)
      throw ModelError("'observe' cannot stand inside 'forever'; move it below the block", word.span);
    const Span start = token_.span;
    statement = {.form = Statement::Form::Observe, .parts = question_items(word.text)};
    if (statement.parts.size() > 1) {
      statement.parts = parts_of(operation(Form::Logical, start, Operator::And, std::move(statement.parts)));
    }
  } else if (word.text == "ask") {
    ask(statement);
  } else if (word.text == "claim") {
    claim(statement, false);
  } else {
    statement.form = word.text == "param" ? Statement::Form::Param : Statement::Form::Symbol;
    setting(statement);
  }
  statement.span = span_since(word.span);
  return statement;
}

void Parser::setting(Statement& into) {
  into.name = expect_name();
  const auto refuse_second = [&] {
    refuse_decimal_comma();
    if (at(","))
      throw ModelError("give each name a line of its own, and put a tuple in brackets", token_.span);
  };
  refuse_second();
  if (!accept("=")) {
    const bool is_param = into.form == Statement::Form::Param;
    throw ModelError(
        is_param ? fmt::format("a param needs a value; write param {} = 10", into.name)
                 : fmt::format("a symbol needs a value to check at; write symbol {} = 1/3", into.name),
        last_span_);
  }
  into.parts.push_back(expression());
  refuse_second();
}

void Parser::ask(Statement& into) {
  into.form = Statement::Form::Ask;
  if (at(Token::Form::Name) && ahead_.is("=")) {
    into.name = take().text;
    take();
    transcript_.clear();
  }
  const Span start = token_.span;
  const Override asking(questions_allowed_, true);
  into.parts = question_items("ask");
  if (into.parts.size() > 1) into.parts = parts_of(node(Form::Tuple, start, std::move(into.parts)));
  into.text = transcript_;
  if (claim_operator(token_) || at("=")) {
    throw ModelError("'ask' takes no answer; to check one, write: claim " + into.text + " == ...",
                     token_.span);
  }
}

Statement Parser::inline_question(Expression asked, Span start) {
  return {.form = Statement::Form::Ask,
          .span = span_since(start),
          .text = transcript_,
          .parts = parts_of(std::move(asked))};
}

void Parser::claim(Statement& into, bool may_be_value) {
  into.form = Statement::Form::Claim;
  const Override asking(questions_allowed_, true);
  const auto side = [&] {
    const Span start = token_.span;
    return conditional(arithmetic(), start);
  };
  const Expression first_question{.form = Form::Name, .span = token_.span};
  into.parts.push_back(may_be_value && claim_operator(token_) ? first_question : side());
  if (const auto op = claim_operator(token_)) {
    take();
    into.op = *op;
    into.parts.push_back(side());
  } else if (may_be_value) {
    into.op = is_rounded_decimal(into.parts[0]) ? Operator::Rounds : Operator::Equal;
    into.parts.insert(into.parts.begin(), first_question);
  } else {
    if (at("~")) throw ModelError("for \"rounds to\", write '~='", token_.span);
    unexpected("a comparison such as '== 1/2'");
  }
  if (claim_operator(token_) || at("and") || at("or")) {
    throw ModelError("a claim holds one comparison; write a claim for each", token_.span);
  }
  into.text = transcript_;
}

bool Parser::at_question() const {
  if (!questions_allowed_ || !at(Token::Form::Name) || !is_listed(question_names, token_.text)) return false;
  if (ahead_.is("{")) return true;
  return ahead_.is("(") ? !names_.is_function(token_.text) : ahead_.is("[") && !names_.is_data(token_.text);
}

Expression Parser::question() {
  const Token name = take();
  const std::string_view closer = at("(") ? ")" : at("[") ? "]" : "}";
  take();
  const Override inside(questions_allowed_, false);
  const Override given(bar_is_given_, true);
  ++questions_read_;
  const Span start = token_.span;
  Expression asked = node(Form::Tuple, start, question_items(name.text));
  const Span bar = token_.span;
  Expression condition = node(Form::Tuple, bar, accept("|") ? question_items("|") : parts_of());
  if (at("|")) {
    throw ModelError("a question has one '|', which means \"given\"; join events with 'and' or 'or'",
                     token_.span);
  }
  if (!condition.parts.empty() && is_numpy_mask(asked.parts.back()) && is_numpy_mask(condition.parts[0])) {
    throw ModelError(
        "'|' here means \"given\"; write 'or' for either event, or drop the brackets for \"given\"", bar);
  }
  if (name.text == "quantile" && asked.parts.size() == 1 && condition.parts.size() > 1) {
    asked.parts.push_back(std::move(condition.parts.back()));  // quantile(x | condition, q)
    condition.parts.pop_back();
  }
  expect(closer);
  return node(Form::Question, name.span, parts_of(std::move(asked), std::move(condition)), name.text);
}

/// With `def P(n)` above it, `P(x == 1)` would call that function with a bool.
void Parser::refuse_hidden_question(const Expression& call) const {
  const Expression& function = call.parts[0];
  const Expression& argument = call.parts.back();
  if (!questions_allowed_ || function.form != Form::Name || !is_listed(question_names, function.text)) return;
  if (argument.form == Form::Comparison || argument.form == Form::Logical ||
      (argument.form == Form::Binary && argument.operators[0] == Operator::Bar)) {
    throw ModelError(
        fmt::format("'{0}' is the model's own function; for the question, write {0}[...]", function.text),
        function.span);
  }
}

std::vector<Expression> Parser::question_items(const std::string& name) {
  const bool takes_two = name == "Cov" || name == "Corr" || name == "quantile";
  std::vector<Expression> items;
  do {
    if (name == "quantile" && !items.empty() && token_.text == "q" && ahead_.is("=")) {
      take();
      take();
    }
    items.push_back(named_expression());
    if ((name == "P" || name == "observe") && is_bundle_of_events(items.back())) {
      throw ModelError("a tuple or list is true whatever it holds; join events with 'and', or write all(...)",
                       items.back().span);
    }
    if (!takes_two || items.size() > 1) refuse_decimal_comma();
  } while (accept(",") && !at(")") && !at("]"));
  return items;
}

}  // namespace surely::syntax
