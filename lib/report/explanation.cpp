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

/// Variables with one value in every run say nothing about the story, unless there are no others.
std::vector<std::string> constant_names(const std::vector<Explanation::Run>& runs) {
  std::vector<std::string> names;
  if (runs.size() < 2) return names;
  for (const auto& variable : runs[0].variables) {
    const auto has_it = [&](const Explanation::Run& run) {
      return std::find(run.variables.begin(), run.variables.end(), variable) != run.variables.end();
    };
    if (std::all_of(runs.begin(), runs.end(), has_it)) names.push_back(variable.first);
  }
  return names;
}

std::string variable_line(const std::string& name, const Value& value, const Style& style) {
  const std::string start = "  " + shorten(printable(name), 30) + " = ";
  return start + sketch(value, style.width - width_of(start)) + '\n';
}

std::string run_lines(const Explanation::Run& run, const std::vector<std::string>& constants,
                      const Style& style) {
  std::string text;
  for (const auto& [name, value] : run.variables) {
    if (std::find(constants.begin(), constants.end(), name) == constants.end())
      text += variable_line(name, value, style);
  }
  for (const auto& [question, value] : run.contributions) {
    const std::string part = value ? "gets " + sketch(*value, 40) : "leaves this run out";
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
  const auto& [result, runs, attempts, obstacle] = explanation;
  const std::vector<std::string> constants = constant_names(runs);
  std::string text, shared;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    text += '\n' + paint(fmt::format("Run {}", i + 1), Colour::Bold, style.colour) + '\n' +
            run_lines(runs[i], constants, style);
  }
  for (const auto& [name, value] : runs.empty() ? Explanation::Run().variables : runs[0].variables) {
    const bool is_constant = std::find(constants.begin(), constants.end(), name) != constants.end();
    if (is_constant && parameter_text(result, name).empty()) shared += variable_line(name, value, style);
  }
  if (!shared.empty())
    text += '\n' + paint("In each of these runs", Colour::Bold, style.colour) + '\n' + shared;
  if (attempts > runs.size() && !runs.empty()) {
    text += fmt::format("\nThese were picked from {}, to show some that count.\n", count_of(attempts, "run"));
  }
  if (!obstacle.empty())
    text += '\n' + wrap("A run was given up: " + printable(obstacle), 0, style.width) + '\n';
  return text;
}

std::string plan_lines(const compare::QuestionResult& question, const Style& style) {
  const std::string title = wrap("How the solver finds " + printable(title_of(question)), 4, style.width);
  std::string text = '\n' + paint(title, Colour::Bold, style.colour) + '\n';
  for (const std::string& step : question.plan) text += "  - " + wrap(printable(step), 4, style.width) + '\n';
  const Reading reading = read(question.comparison.exact, style);
  const std::string answer = has_exact_rows(question) ? "a table of " + count_of(question.rows.size(), "row")
                             : reading.note.empty()   ? reading.both
                                                      : reading.both + " (" + reading.note + ")";
  return text + "  " + wrap("Answer: " + printable(answer), 2, style.width) + '\n';
}

}  // namespace

std::string of_explanation(const Explanation& explanation, const Style& style) {
  std::string text = introduction(explanation.result, style) + sample_runs(explanation, style);
  for (const auto& question : explanation.result.questions) text += plan_lines(question, style);
  return text.starts_with('\n') ? text.substr(1) : text;
}

}  // namespace surely::report
