#include "report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/decimal.hpp"
#include "report/document.hpp"
#include "report/escape.hpp"
#include "report/formats.hpp"
#include "report/rows.hpp"

namespace surely::report {
namespace {

using compare::SweepResult;

constexpr std::initializer_list<compare::Verdict> worst_verdicts_first = {
    compare::Verdict::False, compare::Verdict::Undecided, compare::Verdict::Consistent,
    compare::Verdict::Holds};

/// A line about all the runs.
struct Remark {
  Colour colour = Colour::Plain;
  std::string text;
  std::string formula;
};

/// A question's table and what can be said of it, or a claim and its verdict.
struct Section {
  std::string title;
  Grid grid;
  std::vector<Remark> remarks;
};

/// The model with only the parameters that stay the same.
compare::RunResult fixed_part(const SweepResult& sweep, const compare::RunResult& run) {
  compare::RunResult fixed{.model = run.model, .description = run.description, .parameters = run.parameters};
  std::erase_if(fixed.parameters, [&](const ir::Parameter& parameter) {
    return std::find(sweep.names.begin(), sweep.names.end(), parameter.name) != sweep.names.end();
  });
  return fixed;
}

Cell worst_verdict(const compare::RunResult& run) {
  for (const compare::Verdict verdict : worst_verdicts_first) {
    const auto has_it = [&](const auto& claim) { return claim.verdict == verdict; };
    if (std::any_of(run.claims.begin(), run.claims.end(), has_it))
      return {.text = name(verdict), .colour = colour_of(verdict)};
  }
  return {};
}

Grid sweep_grid(const SweepResult& sweep, std::size_t index, const Style& style, Room room) {
  Grid grid{sweep.names};
  grid.headings.emplace_back("outcome");
  for (const std::string& heading : comparison_headings()) grid.headings.push_back(heading);
  grid.headings.emplace_back("claims");
  for (const compare::RunResult& run : sweep.runs) {
    Cell verdicts = worst_verdict(run);
    std::vector<compare::QuestionResult::Row> rows(1);
    if (index < run.questions.size()) {
      const auto& question = run.questions[index];
      rows[0].comparison = question.comparison;
      if (!question.rows.empty()) rows = shown_rows(question, style.rows);
    }
    for (const auto& [outcome, comparison] : rows) {
      auto& cells = grid.rows.emplace_back();
      for (const std::string& name : sweep.names) cells.push_back({parameter_text(run, name)});
      cells.push_back({outcome});
      for (Cell& cell : comparison_cells(comparison, style, room)) cells.push_back(std::move(cell));
      if (run.error) cells[sweep.names.size() + 1] = {.text = "error", .colour = Colour::Red};
      cells.push_back(index == 0 ? std::exchange(verdicts, {}) : Cell{});
    }
  }
  grid.drop_empty_columns();
  return grid;
}

/// "false at 3 of 12 values, first at n = 4: ...": the worst verdict on one question or claim in any run.
template <typename Item, typename Verdict>
Remark worst_remark(const SweepResult& sweep, std::vector<Item> compare::RunResult::*items, std::size_t index,
                    Verdict Item::*verdict, std::initializer_list<Verdict> worst_first) {
  for (const Verdict wanted : worst_first) {
    const auto has_it = [&](const auto& run) {
      return index < (run.*items).size() && (run.*items)[index].*verdict == wanted;
    };
    const auto first = std::find_if(sweep.runs.begin(), sweep.runs.end(), has_it);
    if (first == sweep.runs.end()) continue;
    const std::size_t count = std::count_if(first, sweep.runs.end(), has_it);
    const std::string values = count_of(sweep.runs.size(), "value"),
                      full = describe(((*first).*items)[index]);
    const std::size_t colon = std::min(full.find(':'), full.size());
    std::string text = full.substr(0, colon) +
                       (count == sweep.runs.size() ? " at all " : fmt::format(" at {} of ", count)) + values;
    if (colour_of(wanted) != Colour::Green)
      text += ", first at " + describe_point(sweep, *first) + full.substr(colon);
    return {colour_of(wanted), text};
  }
  return {};
}

Section question_section(const SweepResult& sweep, std::size_t index, const Style& style) {
  using enum compare::Agreement;
  const compare::QuestionResult& question = typical_run(sweep)->questions[index];
  Section section{title_of(question), sweep_grid(sweep, index, style, wide_cell)};
  if (style.format == Format::Text && section.grid.width() > style.width)
    section.grid = sweep_grid(sweep, index, style, narrow_cell);
  if (question.trials > 0 || !is_answered(question)) {
    section.remarks.push_back(worst_remark(sweep, &compare::RunResult::questions, index,
                                           &compare::QuestionResult::agreement,
                                           {Disagree, Unchecked, Agree}));
  }
  for (const auto& [name, formula, note] : sweep.guesses) {
    if (name != question.name) continue;
    if (!formula.empty()) section.remarks.push_back({.text = "A guess, not a proof: ", .formula = formula});
    section.remarks.push_back({Colour::Faint, formula.empty() ? "No guess: " + note : "(" + note + ")"});
    break;
  }
  return section;
}

std::vector<Section> sections_of(const SweepResult& sweep, const compare::RunResult& typical,
                                 const Style& style) {
  std::vector<Section> sections;
  for (std::size_t i = 0; i < typical.questions.size(); ++i)
    sections.push_back(question_section(sweep, i, style));
  for (std::size_t i = 0; i < typical.claims.size(); ++i) {
    sections.push_back({.title = "claim  " + typical.claims[i].text,
                        .remarks = {worst_remark(sweep, &compare::RunResult::claims, i,
                                                 &compare::ClaimResult::verdict, worst_verdicts_first)}});
  }
  return sections;
}

std::string sweep_as_text(const SweepResult& sweep, const compare::RunResult& typical, const Style& style) {
  std::string text = introduction(fixed_part(sweep, typical), style);
  for (const auto& [title, grid, remarks] : sections_of(sweep, typical, style)) {
    text += (text.empty() ? "" : "\n") + heading_line(title, style) +
            (grid.rows.empty() ? "" : to_text(grid, style));
    for (const auto& [colour, words, formula] : remarks) {
      const bool is_verdict = colour != Colour::Plain && colour != Colour::Faint;
      text +=
          is_verdict
              ? verdict_line(colour, words, style)
              : "  " + paint(wrap(printable(words + formula), 2, style.width), colour, style.colour) + '\n';
    }
  }
  return sweep.runs.back().stopped ? text + '\n' + stopped_early + '\n' : text;
}

std::string sweep_as_document(const SweepResult& sweep, const compare::RunResult& typical,
                              const Style& style) {
  Document document(style);
  document.introduce(fixed_part(sweep, typical));
  for (const auto& [title, grid, remarks] : sections_of(sweep, typical, style)) {
    document.heading(title);
    document.table(grid);
    for (const Remark& remark : remarks) document.paragraph(remark.text, remark.formula);
  }
  if (sweep.runs.back().stopped) document.paragraph(stopped_early);
  return document.finish();
}

}  // namespace

const compare::RunResult* typical_run(const SweepResult& sweep) {
  const auto has_answers = [](const auto& run) { return !run.questions.empty() || !run.claims.empty(); };
  const auto run = std::find_if(sweep.runs.begin(), sweep.runs.end(), has_answers);
  return run == sweep.runs.end() ? nullptr : &*run;
}

std::string describe_point(const SweepResult& sweep, const compare::RunResult& run) {
  std::string text;
  for (const std::string& name : sweep.names)
    text += (text.empty() ? "" : ", ") + name + " = " + parameter_text(run, name);
  return text;
}

std::string of_sweep(const SweepResult& sweep, const Style& style) {
  if (style.format == Format::Json) return runs_as_json(sweep.runs, style, sweep.guesses);
  if (style.format == Format::Csv) return runs_as_csv(sweep.runs, style, sweep.names);
  const compare::RunResult* typical = typical_run(sweep);
  if (typical == nullptr) return sweep.runs.empty() ? "" : of_run(sweep.runs[0], style);
  return style.format == Format::Text ? sweep_as_text(sweep, *typical, style)
                                      : sweep_as_document(sweep, *typical, style);
}

}  // namespace surely::report
