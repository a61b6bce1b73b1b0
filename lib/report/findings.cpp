#include "report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/decimal.hpp"
#include "report/escape.hpp"

namespace surely::report {
namespace {

/// By exit status.
constexpr Outcome outcomes[] = {
    {"ok", Colour::Green}, {"failed", Colour::Red}, {"error", Colour::Red}, {"undecided", Colour::Yellow}};

void add_count(std::string& text, std::ptrdiff_t count, const char* one, const char* many) {
  if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, count == 1 ? one : many);
}

}  // namespace

std::vector<Finding> findings_of(const compare::RunResult& result) {
  if (result.error) return {{"error", result.error->message, result.error->span.line, 2}};
  std::vector<Finding> findings;
  for (const auto& question : result.questions) {
    findings.push_back({"ask " + question.name, describe(question), question.span.line, exit_status(question),
                        std::max(question.exact_seconds, question.sample_seconds)});
  }
  for (const auto& claim : result.claims) {
    findings.push_back({"claim " + claim.text,
                        describe(claim) + (claim.hint.empty() ? "" : "; " + claim.hint), claim.span.line,
                        exit_status(claim)});
  }
  if (findings.empty() && result.stopped)
    findings.push_back({"model", "stopped before anything was known", 0, 3});
  return findings;
}

std::string place_of(const compare::RunResult& result, const Finding& finding) {
  return finding.line == 0 ? result.model : fmt::format("{}:{}", result.model, finding.line);
}

Outcome outcome_of(const compare::RunResult& result) { return outcomes[compare::exit_status(result)]; }

std::string describe_contents(const compare::RunResult& result) {
  const auto questions = [&](compare::Agreement agreement) {
    return std::count_if(result.questions.begin(), result.questions.end(),
                         [&](const auto& question) { return question.agreement == agreement; });
  };
  const auto claims = [&](compare::Verdict verdict) {
    return std::count_if(result.claims.begin(), result.claims.end(),
                         [&](const auto& claim) { return claim.verdict == verdict; });
  };
  std::string text;
  add_count(text, questions(compare::Agreement::Agree), "answer agrees", "answers agree");
  add_count(text, questions(compare::Agreement::Disagree), "answer disagrees", "answers disagree");
  add_count(text, questions(compare::Agreement::Unchecked), "answer unchecked", "answers unchecked");
  add_count(text, claims(compare::Verdict::Holds), "claim holds", "claims hold");
  add_count(text, claims(compare::Verdict::False), "claim false", "claims false");
  add_count(text, claims(compare::Verdict::Consistent), "claim consistent", "claims consistent");
  add_count(text, claims(compare::Verdict::Undecided), "claim undecided", "claims undecided");
  return text;
}

std::string describe_totals(std::span<const compare::RunResult> results) {
  std::ptrdiff_t counts[4] = {};
  for (const compare::RunResult& result : results) ++counts[compare::exit_status(result)];
  std::string text;
  add_count(text, counts[0], "ok", "ok");
  add_count(text, counts[1], "failed", "failed");
  add_count(text, counts[2], "with an error", "with errors");
  add_count(text, counts[3], "undecided", "undecided");
  return count_of(results.size(), "model") + ": " + text;
}

std::string check_entry(const compare::RunResult& result, const Style& style) {
  const auto [word, colour] = outcome_of(result);
  std::string text = pad_right(printable(result.model), 28) + "  " + describe_contents(result);
  text.erase(text.find_last_not_of(' ') + 1);
  text = paint(pad_right(word, 10), colour, style.colour) + text + '\n';
  if (result.error) return text + error_message(result, style);
  for (const Finding& finding : findings_of(result)) {
    if (finding.status != 0) text += printable(place_of(result, finding) + ": " + finding.sentence()) + '\n';
  }
  return text;
}

std::string check_summary(std::span<const compare::RunResult> results, const Style& style) {
  return '\n' + paint(describe_totals(results), Colour::Bold, style.colour) + '\n';
}

}  // namespace surely::report
