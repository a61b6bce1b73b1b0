/// Runs every model in this folder and compares what comes out with the comments in it.
///
///     ask ...    #= X      the solver gives exactly X; a dict lists some rows of a table
///     ask ...    #~ X      the solver gives X to seven digits
///     claim ...  #= false  that verdict
///     ...        #! text   an error on this line whose message holds the text
///
/// The sampler must never disagree.

#include <filesystem>
#include <fstream>
#include <sstream>

#include "driver/run.hpp"
#include "lower/lower.hpp"
#include "report/wording.hpp"
#include "support/catch.hpp"
#include "support/scale.hpp"
#include "syntax/parse.hpp"

namespace surely {
namespace {

/// What follows `mark` on a line, if it is there.
std::optional<std::string> comment(const std::string& source, Span span, std::string_view mark) {
  const std::string_view line = syntax::line_of(source, span.line);
  const std::size_t start = line.find(mark);
  if (start == line.npos) return std::nullopt;
  return std::string(line.substr(start + mark.size()));
}

/// The value of `text`, with the model's symbols at their check values.
Value expected_value(const std::string& text, const compare::RunResult& result) {
  std::string symbols;
  for (const ir::Parameter& parameter : result.parameters) {
    if (parameter.is_symbol) symbols += parameter.name + "=" + to_string(parameter.value) + ",";
  }
  return lower::evaluate_constant(syntax::parse_expression("(lambda " + symbols + ": " + text + ")()"));
}

void check_number(const exact::Answer& answer, const Value& expected, bool exactly) {
  const auto value = report::central_value(answer);
  INFO(report::read(answer, {}).both << " " << answer.reason << ", expected " << to_string(expected));
  REQUIRE(value.has_value());
  if (exactly) {
    CHECK(equal(Value::number(value->to_formula().at_check_values()), expected));
  } else {
    CHECK(value->to_double() == Approx(expected.to_double()).epsilon(1e-7));
  }
}

void check_question(const compare::QuestionResult& question, const Value& expected, bool exactly) {
  CHECK(question.agreement != compare::Agreement::Disagree);
  if (!expected.is(Kind::Dict)) return check_number(question.comparison.exact, expected, exactly);
  std::map<std::string, exact::Answer> rows;
  for (const auto& row : question.rows) rows[row.outcome] = row.comparison.exact;
  for (std::size_t i = 0; i < expected.items().size(); ++i) {
    check_number(rows[to_string(expected.items()[i])], expected.values()[i], exactly);
  }
}

void check_model(const std::string& source) {
  const auto result =
      driver::run({"model", source}, {.sampling = {.work = 1.0 * testing::scaled(5'000'000)}});
  if (result.error || source.find("#! ") != source.npos) {
    REQUIRE(result.error.has_value());
    const auto expected = comment(source, result.error->span, "#! ");
    INFO(result.error->span.line << ": " << result.error->message);
    REQUIRE(expected.has_value());
    CHECK(result.error->message.find(*expected) != std::string::npos);
  }
  for (const auto& question : result.questions) {
    INFO(question.name);
    const auto exactly = comment(source, question.span, "#= ");
    const auto expected = exactly ? exactly : comment(source, question.span, "#~ ");
    REQUIRE(expected.has_value());
    check_question(question, expected_value(*expected, result), exactly.has_value());
  }
  for (const auto& claim : result.claims)
    CHECK(comment(source, claim.span, "#= ") == report::name(claim.verdict));
}

void check_folder(const std::string& folder) {
  for (const auto& entry : std::filesystem::directory_iterator(SURELY_SOURCE_DIR "/tests/models/" + folder)) {
    DYNAMIC_SECTION(entry.path().filename().string()) {
      std::ostringstream source;
      source << std::ifstream(entry.path()).rdbuf();
      check_model(source.str());
    }
  }
}

TEST_CASE("each model gives what its comments say") {
  for (const auto& entry : std::filesystem::directory_iterator(SURELY_SOURCE_DIR "/tests/models")) {
    const std::string folder = entry.path().filename();
    if (entry.is_directory() && folder != "scale") check_folder(folder);
  }
}

TEST_CASE("each large model gives what its comments say", "[slow]") { check_folder("scale"); }

}  // namespace
}  // namespace surely
