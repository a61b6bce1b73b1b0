/// The CSV report: one line for each number, claim or mistake, with the same columns for all of them.

#include <fmt/core.h>

#include <cmath>

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/formats.hpp"
#include "report/wording.hpp"

namespace surely::report {
namespace {

constexpr const char* csv_headings =
    "type,line,name,outcome,kind,exact,value,low,high,sampled,stderr,sigmas,verdict,detail\n";

std::string number_field(std::optional<double> number) {
  return number && std::isfinite(*number) ? fmt::format("{}", *number) : "";
}

std::string value_field(const exact::Answer& answer) {
  const auto value = central_value(answer);
  if (!value) return "";
  const double near = value->to_double();
  return std::isnormal(near) ? number_field(near) : decimal(*value, 15);
}

std::string comparison_fields(const compare::Comparison& comparison, const Style& style) {
  const auto& [answer, guess, sampled, sigmas] = comparison;
  return fmt::format(
      "{},{},{},{},{},{},{},{}", kind_of(answer),
      answer.kind == exact::Answer::Kind::Exact ? escape_csv(exact_text(answer.value, style)) : "",
      value_field(answer), answer.low ? decimal(*answer.low, 17, Rounding::Down) : "",
      answer.high ? decimal(*answer.high, 17, Rounding::Up) : "", sampled ? number_field(sampled->value) : "",
      sampled ? number_field(sampled->standard_error) : "", number_field(sigmas));
}

void add_question_records(std::string& text, const std::string& start,
                          const compare::QuestionResult& question, const Style& style) {
  const std::string before =
      fmt::format("{}question,{},{},", start, question.span.line, escape_csv(question.name));
  const std::string after = fmt::format(",{},{}\n", name(question.agreement), escape_csv(question.reason));
  const auto add = [&](std::string_view outcome, const compare::Comparison& comparison) {
    text.append(before).append(escape_csv(outcome)).append(",").append(comparison_fields(comparison, style));
    text += after;
  };
  if (question.rows.empty()) add("", question.comparison);
  for (const auto& row : question.rows) add(row.outcome, row.comparison);
  if (question.rest) add(rest_outcome, *question.rest);
}

}  // namespace

std::string runs_as_csv(std::span<const compare::RunResult> results, const Style& style,
                        std::span<const std::string> swept) {
  std::string text = "model,";
  for (const std::string& parameter : swept) text += escape_csv(parameter) + ',';
  text += csv_headings;
  for (const compare::RunResult& result : results) {
    std::string start = escape_csv(result.model) + ',';
    for (const std::string& parameter : swept) start += escape_csv(parameter_text(result, parameter)) + ',';
    for (const auto& question : result.questions) add_question_records(text, start, question, style);
    for (const auto& claim : result.claims) {
      text += fmt::format("{}claim,{},{},,,,,,,,,{},{},{}\n", start, claim.span.line, escape_csv(claim.text),
                          number_field(claim.sigmas), name(claim.verdict), escape_csv(claim.detail));
    }
    if (const auto& error = result.error) {
      text +=
          fmt::format("{}error,{},,,,,,,,,,,error,{}\n", start, error->span.line, escape_csv(error->message));
    }
  }
  return text;
}

}  // namespace surely::report
