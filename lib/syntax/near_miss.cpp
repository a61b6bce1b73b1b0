/// What people type that is almost the language, each with the way to write it.

#include <fmt/core.h>

#include <algorithm>

#include "syntax/parser.hpp"

namespace surely::syntax {
namespace {

/// A message for any of several spellings, which are separated by spaces.
struct Advice {
  std::string_view spellings;
  std::string_view text;
};

constexpr Advice for_tokens[] = {
    {"=", "'=' assigns; to compare, write '=='"},
    {"&&", "there is no '&&'; write 'and'"},
    {"||", "there is no '||'; write 'or'"},
    {"!", "there is no '!' sign; write 'not'"},
    {"~", "there is no '~' sign; write 'not' to negate, or '=' to draw: x = binomial(10, 1/2)"},
    {"===", "there is no '==='; write '=='"},
    {"!== <>", "there is no such comparison; write '!='"},
    {"=>", "there is no '=>'; write '>='"},
    {"=<", "there is no '=<'; write '<='"},
    {"~=", "'~=' can stand only between the two sides of a claim"},
    {":=", "':=' is for use inside an expression; write '='"},
    {"^=", "'^=' could be XOR or a power; write x = x != y for XOR, or '**=' for a power"},
    {"<< <<=", "bit shifts are not supported; write x * 2^n"},
    {">> >>=", "bit shifts are not supported; write x // 2^n"},
    {"@", "'@' is not supported; write the sum of products out"},
    {".. ...", "dots do not make a range; write range(1, 7) for 1 to 6"},
    {"yield", "'yield' is not supported; collect the values in a list and return it"},
    {"async await", "'async' and 'await' are not supported"},
};

constexpr Advice for_missing_values[] = {
    {"|", "bars do not make an absolute value; write abs(x)"},
    {"**", "unpacking with '**' is not supported; write the entries out"},
    {"//", "a comment starts with '#'"},
    {"else elif", "this has no 'if' to belong to; line it up with one"},
};

constexpr Advice for_statements[] = {
    {"import from",
     "there is no 'import': choice, sqrt, Counter and the rest are built in; delete this line"},
    {"class", "'class' is not supported; keep the data in tuples or dicts"},
    {"try except finally", "'try' is not supported; test for the case with 'if'"},
    {"raise", "'raise' is not supported; to drop a run, write 'observe False'"},
    {"with", "'with' is not supported: a model cannot use files"},
    {"del", "'del' is not supported; write xs.pop(i)"},
    {"assert", "'assert' is not supported; write 'observe' for a condition, or 'claim' to check an answer"},
    {"@", "decorators are not supported, and calls are memoised already; delete this line"},
};

constexpr Advice for_words_of_other_languages[] = {
    {"match switch", "'match' is not supported; write 'if' and 'elif'"},
    {"elseif elsif", "write 'elif'"},
    {"let var const int float", "a variable needs no declaration; write x = 1"},
    {"Ask Claim Observe Param Symbol If For While Def Return", "keywords are written in small letters"},
    {"function", "a function starts with 'def'"},
    {"print", "there is no 'print'; write 'ask'"},
    {"given assume condition", "a condition starts with 'observe'"},
};

constexpr Advice for_module_members[] = {
    {"randint integers randrange", "die(6) for 1 to 6, or choice(range(a, b)) for a to b - 1"},
    {"random rand", "uniform()"},
    {"shuffle permutation", "xs = shuffled(xs)"},
    {"choices", "[choice(xs, weights) for _ in range(k)]"},
    {"normal gauss normalvariate randn standard_normal norm", "normal(mean, sd=s)"},
    {"exponential expovariate expon", "exponential(rate=r) or exponential(mean=m)"},
    {"gamma gammavariate", "gamma(shape, rate=r) or gamma(shape, scale=s)"},
    {"betavariate", "beta(a, b)"},
    {"binom binomialvariate", "binomial(n, p)"},
    {"seed default_rng", "nothing: the seed is set with --seed"},
    {"array zeros ones", "a list"},
    {"arange", "range(...)"},
    {"pow power", "x^y"},
    {"fabs", "abs(x)"},
};

constexpr std::string_view modules = "np numpy random rng math itertools statistics collections scipy stats";
constexpr std::string_view methods =
    "append pop remove insert extend index count sort reverse copy clear add discard update union "
    "intersection difference issubset keys values items get setdefault most_common join split startswith "
    "endswith";

bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const std::size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

std::string find_advice(std::span<const Advice> table, std::string_view spelling) {
  for (const Advice& advice : table) {
    if (is_among(spelling, advice.spellings)) return std::string(advice.text);
  }
  return "";
}

void refuse_if_listed(std::span<const Advice> table, const Token& token) {
  if (token.form == Token::Form::String || token.form == Token::Form::FormatString) return;
  if (const std::string text = find_advice(table, token.text); !text.empty())
    throw ModelError(text, token.span);
}

std::string describe(const Token& token) {
  if (token.form < Token::Form::Name) return "the end of the line";
  return token.form >= Token::Form::String ? "a string" : "'" + token.text + "'";
}

}  // namespace

void Parser::unexpected(std::string_view wanted) const {
  const auto refuse = [&](const std::string& message) { throw ModelError(message, token_.span); };
  refuse_decimal_comma();
  if (at(Token::Form::Indent))
    refuse("this line is indented, but starts no block; line it up with the one above");
  if (wanted == "a value") {
    refuse_if_listed(for_missing_values, token_);
    if (transcript_.ends_with("++") || transcript_.ends_with("--"))
      refuse("there is no '++' or '--'; write x += 1");
  }
  refuse_if_listed(for_tokens, token_);
  if (at("if") && last_written_ == "else") refuse("there is no 'else if'; write 'elif'");
  if (at("{") && wanted == "':'") refuse("a block has no braces; write ':' and indent the lines below");
  if (at(Token::Form::Name) && token_.text == "given") refuse("write '|' for \"given\"");
  if (at(Token::Form::Name) && is_among(token_.text, "AND OR"))
    refuse("write 'and' and 'or' in small letters");
  const bool after_factor = !last_written_.empty() && (is_digit(last_written_[0]) || last_written_ == ")");
  if (after_factor && at(Token::Form::Name) && token_.span.line == last_span_.line && wanted != "':'") {
    refuse(fmt::format("expected an operator before '{0}'; for a product write * {0}", token_.text));
  }
  if (after_factor && at(Token::Form::Number) && wanted != "':'") {
    refuse(fmt::format("expected an operator or a comma before '{}'", token_.text));
  }
  throw ModelError(fmt::format("expected {}, but found {}", wanted, describe(token_)), token_.span);
}

void Parser::refuse_foreign_statement() const {
  refuse_if_listed(for_statements, token_);
  if (ahead_.form == Token::Form::Name || ahead_.form >= Token::Form::Number) {
    refuse_if_listed(for_words_of_other_languages, token_);
  }
}

void Parser::refuse_module(const Expression& object) {
  if (object.form != Form::Name || !is_among(object.text, modules) || is_among(token_.text, methods)) return;
  std::string member = expect_name();
  while (accept(".")) member = expect_name();
  const std::string fix = find_advice(for_module_members, member);
  throw ModelError(
      fmt::format("there is no module '{}'; write {}", object.text, fix.empty() ? "just " + member : fix),
      span_since(object.span));
}

void Parser::refuse_bare_alternative(const Expression& before, const Expression& after) const {
  if (before.form != Form::Comparison || before.bracketed || after.form != Form::Literal) return;
  if (before.operators.back() != Operator::Equal && before.operators.back() != Operator::NotEqual) return;
  if (after.value.is(Kind::Bool) || after.value.is(Kind::None)) return;
  throw ModelError("this value is not compared with anything; write x == a or x == b, or x in (a, b)",
                   after.span);
}

void Parser::refuse_decimal_comma() const {
  if (!token_.decimal_comma.empty())
    throw ModelError(describe_decimal_comma(token_.decimal_comma), token_.span);
}

void Parser::refuse_surplus_argument(const Expression& call, const Token& comma) const {
  const Expression& function = call.parts[0];
  if (comma.decimal_comma.empty() || function.form != Form::Name || names_.has(function.text)) return;
  const std::size_t arguments = call.parts.size() - 1;
  if (is_among(function.text, "flip geometric poisson sqrt exp Phi Phi_inv") ||
      (arguments > 2 && is_among(function.text, "binomial uniform beta normal gamma"))) {
    throw ModelError(describe_decimal_comma(comma.decimal_comma), comma.span);
  }
}

}  // namespace surely::syntax
