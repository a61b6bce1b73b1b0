#include "report/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/formats.hpp"
#include "report/wording.hpp"

namespace surely::report {
namespace {

/// As Python shows it, but with reals to four digits, and only the start of a long sequence.
std::string sketch(const Value& value, std::size_t room) {
  if (value.is(Kind::Real)) return decimal(value, 4);
  if (!value.is(Kind::List) && !value.is(Kind::Tuple)) return shorten(printable(repr(value)), room);
  const auto items = value.items();
  std::string text = value.is(Kind::List) ? "[" : "(";
  const char* closer = value.is(Kind::List) ? "]" : items.size() == 1 ? ",)" : ")";
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::size_t left = room - std::min(room, width_of(text));
    if (i > 0) text += ", ";
    if (left < (i + 1 < items.size() ? 22 : 8))
      return fmt::format("{}… {} more{}", text, items.size() - i, closer);
    text += sketch(items[i], left - 2);
  }
  return text + closer;
}

std::string variable_line(const std::string& name, const Value& value, const Style& style) {
  const std::string start = "  " + shorten(printable(name), 30) + " = ";
  return start + sketch(value, style.width - width_of(start)) + '\n';
}

std::string run_lines(const Explanation::Run& run, const Style& style) {
  std::string text;
  for (const auto& [name, value] : run.variables) text += variable_line(name, value, style);
  for (const auto& [question, value] : run.contributions) {
    const std::string part = value ? "sees " + sketch(*value, 40) : "leaves this run out";
    text +=
        paint("  → " + wrap(printable(question) + " " + part, 4, style.width), Colour::Faint, style.colour) +
        '\n';
  }
  if (run.dropped_at) {
    const std::string note = fmt::format("  → dropped by the observe on line {}", run.dropped_at.line);
    text += paint(note, Colour::Yellow, style.colour) + '\n';
  }
  return text;
}

std::string sample_runs(const Explanation& explanation, const Style& style) {
  const auto& [result, runs, constants, attempts, obstacle] = explanation;
  std::string text;
  for (const auto& [name, value] : constants) {
    if (parameter_text(result, name).empty()) text += variable_line(name, value, style);
  }
  if (!text.empty())
    text = '\n' + heading_line("The same in all " + count_of(attempts, "run") + " made", style) + text;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    text += '\n' + heading_line(fmt::format("Run {}", i + 1), style) + run_lines(runs[i], style);
  }
  const auto remark = [&](const std::string& words) {
    text += '\n' + wrap(printable(words), 0, style.width) + '\n';
  };
  if (!runs.empty() && runs[0].dropped_at) {
    remark("None of " + count_of(attempts, "run") +
           " was kept. The engines weigh runs by an observation that is rare, or of a continuous value, and "
           "do not wait for it.");
  }
  if (!obstacle.empty()) remark("A run was given up: " + obstacle);
  return text;
}

/// `first` is the first question that has the same plan.
std::string plan_lines(const compare::QuestionResult& question, const compare::QuestionResult& first,
                       const Style& style) {
  std::string text = '\n' + heading_line("How the solver finds " + title_of(question), style);
  const bool is_repeated = &first != &question && !question.plan.empty();
  for (const std::string& step : is_repeated ? std::vector{"As for " + first.name + "."} : question.plan) {
    text += "  - " + wrap(printable(step), 4, style.width) + '\n';
  }
  const Reading reading = read(question.comparison.exact, style);
  const std::string answer = has_exact_rows(question) ? "a table of " + count_of(question.rows.size(), "row")
                             : reading.note.empty()   ? reading.both
                                                      : reading.both + " (" + reading.note + ")";
  return text + "  " + wrap("Answer: " + printable(answer), 2, style.width) + '\n';
}

}  // namespace

std::string of_explanation(const Explanation& explanation, const Style& style) {
  std::string text = introduction(explanation.result, style) + sample_runs(explanation, style);
  const auto& questions = explanation.result.questions;
  for (const auto& question : questions) {
    const auto has_same_plan = [&](const auto& other) { return other.plan == question.plan; };
    text += plan_lines(question, *std::find_if(questions.begin(), questions.end(), has_same_plan), style);
  }
  return text.starts_with('\n') ? text.substr(1) : text;
}

}  // namespace surely::report
