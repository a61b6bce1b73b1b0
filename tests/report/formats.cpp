#include <nlohmann/json.hpp>

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/latex_formula.hpp"
#include "report/plot.hpp"
#include "report/wording.hpp"
#include "support/catch.hpp"

namespace surely::report {
namespace {

using exact::Answer;

Answer fraction(std::int64_t numerator, std::int64_t denominator) {
  return Answer::exact(Value::number(Rational(numerator, denominator)));
}

compare::RunResult one_question(Answer answer) {
  return {.model = "m",
          .questions = {{.name = "q", .text = "P(a)", .span = {3, 1, 1}, .comparison = {std::move(answer)}}}};
}

compare::RunResult quarter_table() {
  compare::RunResult result = one_question({});
  auto& question = result.questions[0];
  question.is_table = question.is_distribution = true;
  question.rows = {
      {"a", {fraction(1, 8)}}, {"b", {fraction(1, 2)}}, {"c", {fraction(1, 8)}}, {"d", {fraction(1, 4)}}};
  return result;
}

bool has_part(const std::string& text, std::string_view part) { return text.find(part) != text.npos; }

TEST_CASE("decimals are rounded as asked, at any size") {
  CHECK(decimal(Rational(1, 3), 4, Rounding::Up) == "0.3334");
  CHECK(decimal(Rational(2, 3), 4, Rounding::Down) == "0.6666");
  CHECK(decimal(Rational(-1, 3), 4, Rounding::Down) == "-0.3334");
  CHECK(decimal(Rational(1, 4), 6, Rounding::Up) == "0.25");
  CHECK(decimal(pow(Rational(2), -2000), 5, Rounding::Up) == "8.7099e-603");
  CHECK(to_double(Rational(1, 10), Rounding::Down) < 0.1);
  CHECK(to_double(Rational(1, 10), Rounding::Up) == 0.1);
}

TEST_CASE("an estimate is written to the place of its error") {
  CHECK(with_error({50.265701, 0.000891}) == "50.26570 ± 0.00089");
  CHECK(with_error({6.12e-16, 4.3e-18}) == "(6.120 ± 0.043)e-16");
  CHECK(with_error({1234.5, 56}) == "1234 ± 56");
  CHECK(with_error({0.5, 0}) == "0.5 ± 0");
}

TEST_CASE("each kind of answer can be read") {
  CHECK(read(fraction(1, 6), {}).both == "1/6 ≈ 0.166666666667");
  CHECK(read(fraction(1, 8), {}).both == "1/8 = 0.125");
  CHECK(read(fraction(7, 1), {}).both == "7");
  const Answer long_fraction = Answer::exact(Value::number(pow(Rational(9, 10), 50)));
  CHECK(read(long_fraction, {}).note == "a fraction of 48 over 51 digits");
  CHECK(read(long_fraction, {.all_digits = true}).exact.size() == 100);
  CHECK(read(Answer::between(Rational(1, 3), Rational(2, 3)), {}).both == "0.3333333 to 0.6666667");
  CHECK(read(Answer::between(Rational(5), std::nullopt), {}).both == "at least 5");
}

TEST_CASE("a cut table keeps its likeliest rows and sums the others") {
  CHECK(has_part(of_run(quarter_table(), {.format = Format::Markdown, .rows = 2}),
                 "| b | 1/2 | 0.5 |\n| d | 1/4 | 0.25 |\n| (2 more) | 1/4 | 0.25 |\n"));
  CHECK(nlohmann::json::parse(
            of_run(quarter_table(), {.format = Format::Json, .rows = 2}))["questions"][0]["rows"]
            .size() == 4);
}

TEST_CASE("JSON stays valid for numbers that no double holds") {
  const auto exact_of = [](Answer answer) {
    return nlohmann::json::parse(
        of_run(one_question(std::move(answer)), {.format = Format::Json}))["questions"][0]["exact"];
  };
  const auto huge = exact_of(Answer::exact(Value::number(pow(Rational(10), 400))));
  CHECK(huge["value"].is_null());
  CHECK(huge["decimal"] == "1e+400");
  CHECK(exact_of({.kind = Answer::Kind::Infinite, .value = Value::real(HUGE_VAL)})["kind"] == "infinite");
  const auto tiny = exact_of(Answer::between(pow(Rational(10), -500), pow(Rational(10), -400)));
  CHECK(tiny["low"] == 0.0);
  CHECK(tiny["high"] > 0.0);
}

TEST_CASE("a model's text stays text") {
  CHECK(printable("a\x1b[2J\n\xC2\x9B\xFF\xE2\x80\xAE θ\xE2\x80\xAC") ==
        "a\\x1b[2J\\n\\x9b\uFFFD\\u202e θ\\u202c");
  CHECK(escape_csv("=SUM(A1,\"x\")") == "\"'=SUM(A1,\"\"x\"\")\"");
  CHECK(escape_csv("-1/2") == "-1/2");
  CHECK(escape_markdown("[a](b) | <i>") == R"(\[a\](b) \| \<i\>)");
  CHECK(escape_latex("\\input 5% θ 中") ==
        R"(\ensuremath{\backslash}input 5\% \ensuremath{\theta} (U+4E2D))");
  CHECK(escape_xml("<a b=\"&\">") == "&lt;a b=&quot;&amp;&quot;&gt;");

  const std::string hostile = "\x1b]0;<script>";
  compare::RunResult result = quarter_table();
  result.model = result.description = result.questions[0].name = result.questions[0].rows[0].outcome =
      hostile;
  result.claims = {{.text = hostile, .detail = hostile, .hint = hostile}};
  for (const Format format : {Format::Text, Format::Json, Format::Csv, Format::Markdown, Format::Latex}) {
    CHECK_FALSE(has_part(of_run(result, {format}) + of_check({&result, 1}, {format}), "\x1b"));
  }
  const std::string xml = plot(result) + junit({&result, 1});
  CHECK_FALSE((has_part(xml, "\x1b") || has_part(xml, "<script")));
}

TEST_CASE("formulas become LaTeX with only the brackets that they need") {
  CHECK(latex_formula("p / (2 - p)") == R"(\frac{p}{2 - p})");
  CHECK(latex_formula("-1/2") == R"(-\frac{1}{2})");
  CHECK(latex_formula("4*p^3*(1 - p)") == R"(4 \, p^{3} \, \left(1 - p\right))");
  CHECK(latex_formula("(1/2)^n - (a - b)") == R"(\left(\frac{1}{2}\right)^{n} - \left(a - b\right))");
  CHECK(latex_formula("sqrt(pi) * 2 * exp(-my_x)") == R"(\sqrt{\pi} \cdot 2 \, e^{-\textit{my\_x}})");
  CHECK(latex_formula("a = b") == R"(\text{a = b})");
}

TEST_CASE("the caret stands under the mistake, also on a long line") {
  compare::RunResult result{.model = "m", .error = {{"bad", {2, 6, 2}, "\tθ = 2p"}}};
  CHECK(error_message(result) == "m:2:6: error: bad\n     θ = 2p\n         ^~\n");
  result.error = {"bad", {1, 501, 1}, std::string(500, 'a') + "!" + std::string(500, 'b')};
  CHECK(error_message(result) == "m:1:501: error: bad\n    …" + std::string(38, 'a') + "!" +
                                     std::string(35, 'b') + "…\n" + std::string(43, ' ') + "^\n");
}

TEST_CASE("a plot has a bar for each exact row") {
  const std::string svg = plot(quarter_table());
  std::size_t bars = 0;
  for (std::size_t at = svg.find("<polygon"); at != svg.npos; at = svg.find("<polygon", at + 1)) ++bars;
  CHECK(bars == 4);
  CHECK_FALSE(has_part(svg, "nan"));
}

}  // namespace
}  // namespace surely::report
