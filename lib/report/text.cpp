/// The report on one run, for a terminal.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/formats.hpp"
#include "report/grid.hpp"
#include "report/rows.hpp"

namespace surely::report {
namespace {

constexpr std::size_t label_width = 12, value_width = 22, time_width = 8;

/// "  exact     1/6 ≈ 0.167   a note   8 ms". What does not fit goes on further lines.
std::string labelled(const char* label, const std::string& value, const std::string& note,
                     const std::string& time, const Style& style) {
  const std::string start = pad_right(fmt::format("  {}", label), label_width), shown = printable(value);
  const std::size_t room = style.width - label_width - time_width;
  const std::string gap(value_width - std::min(width_of(shown), value_width - 2), ' ');
  const bool fits = width_of(shown + gap + printable(note)) <= room;
  std::string aside = fits && !note.empty() ? gap + printable(note) : "";
  if (!time.empty() && width_of(shown) <= room) {
    aside = pad_right(aside, room - width_of(shown)) + pad_left(time, time_width);
  }
  if (!fits && !note.empty()) {
    aside += "\n" + std::string(label_width, ' ') + wrap(printable(note), label_width, style.width);
  }
  return start + wrap(shown, label_width, style.width) + paint(aside, Colour::Faint, style.colour) + '\n';
}

std::string describe_trials(const compare::QuestionResult& question) {
  const auto trials = static_cast<double>(question.trials);
  std::string all = count_of(trials, "trial");
  if (question.effective <= 0 || question.effective > trials - 0.5) return all;
  if (question.method.empty() && question.effective == std::floor(question.effective)) {
    const double percent = 100 * question.effective / trials;
    const bool is_telling = percent >= 1 && percent < 99.9;
    return fmt::format("{} of {} kept",
                       is_telling ? fmt::format("{:.1f}%", percent) : with_commas(question.effective), all);
  }
  return fmt::format("{}, worth {}", all, with_commas(question.effective));
}

std::string bar(double share, std::size_t width) {
  constexpr const char* eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length = share > 0 ? std::lround(std::min(share, 1.0) * 8 * width) : 0;
  std::string text;
  for (long i = 0; i < length / 8; ++i) text += "█";
  return text + eighths[length % 8];
}

/// Only the first `outcomes` rows get one: the row for the rest could dwarf them.
void add_bars(Grid& grid, std::size_t outcomes, const std::vector<compare::QuestionResult::Row>& rows,
              std::size_t width) {
  std::vector<double> values;
  for (const auto& row : rows) values.push_back(best_value(row.comparison).value_or(0));
  std::fill(values.begin() + outcomes, values.end(), 0);
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  if (*least < 0) return;
  grid.headings.emplace_back();
  for (std::size_t i = 0; i < rows.size(); ++i) grid.rows[i].push_back({bar(values[i] / *most, width)});
}

std::string table_lines(const compare::QuestionResult& question, const Style& style) {
  const auto rows = shown_rows(question, style.rows);
  Grid grid = grid_of_rows(rows, style, wide_cell);
  if (grid.width() > style.width) grid = grid_of_rows(rows, style, narrow_cell);
  const std::size_t used = grid.width() + 2;
  if (used + 5 <= style.width)
    add_bars(grid, std::min(question.rows.size(), style.rows), rows,
             std::min<std::size_t>(style.width - used, 24));
  return to_text(grid, style);
}

std::string exact_lines(const compare::QuestionResult& question, const Style& style) {
  const compare::Comparison& comparison = question.comparison;
  const std::string time = duration(question.exact_seconds);
  if (has_exact_rows(question))
    return labelled("exact", count_of(question.rows.size(), "row"), "", time, style);
  if (comparison.exact.kind == exact::Answer::Kind::None && question.exact_seconds == 0) return "";
  const Reading reading = read(comparison.exact, style);
  std::string lines = labelled("exact", reading.both, reading.note, time, style);
  if (!comparison.guess.empty())
    lines += labelled("matches", comparison.guess, "in every digit; not a proof", "", style);
  return lines;
}

std::string sampled_lines(const compare::QuestionResult& question, const Style& style) {
  const auto& figure = question.comparison.sampled;
  if (!figure && question.trials == 0) return "";
  const std::string time = duration(question.sample_seconds), trials = describe_trials(question);
  std::string lines =
      has_sampled_rows(question)
          ? labelled("sampled", trials, "", time, style)
          : labelled("sampled", figure ? with_error(*figure) : "nothing usable", trials, time, style);
  if (!question.method.empty()) lines += labelled("method", question.method, "", "", style);
  if (question.unfinished > 0) {
    lines += labelled("cut off", count_of(question.unfinished, "trial"), "at the step limit", "", style);
  }
  if (figure && !figure->doubt.empty() && question.reason.find(figure->doubt) == std::string::npos) {
    lines += labelled("doubt", figure->doubt, "", "", style);
  }
  return lines;
}

std::string circumstance_lines(const compare::QuestionResult& question, const Style& style) {
  std::string lines;
  if (const auto& evidence = question.evidence) {
    const bool is_solved = evidence->exact.kind != exact::Answer::Kind::None;
    if (is_solved || evidence->sampled) {
      const std::string chance = is_solved ? read(evidence->exact, style, narrow_cell).both
                                           : "about " + decimal(Value::real(evidence->sampled->value), 3);
      lines += labelled("evidence", chance, "how likely the conditions are", "", style);
    }
  }
  if (question.never_ends && question.never_ends->kind != exact::Answer::Kind::None) {
    lines += labelled("endless", read(*question.never_ends, style, narrow_cell).both,
                      "the chance that a run never ends", "", style);
  }
  return lines;
}

std::string question_lines(const compare::QuestionResult& question, const Style& style) {
  return heading_line(title_of(question), style) + exact_lines(question, style) +
         sampled_lines(question, style) + circumstance_lines(question, style) +
         (question.rows.empty() ? "" : '\n' + table_lines(question, style)) +
         verdict_line(colour_of(question.agreement), describe(question), style);
}

std::string claim_lines(const compare::ClaimResult& claim, const Style& style) {
  std::string lines = heading_line("claim  " + claim.text, style) +
                      verdict_line(colour_of(claim.verdict), describe(claim), style);
  if (!claim.hint.empty()) lines += "    " + wrap(printable(claim.hint), 4, style.width) + '\n';
  return lines;
}

}  // namespace

std::string verdict_line(Colour colour, const std::string& text, const Style& style) {
  const std::string line = fmt::format("{} {}", mark_of(colour), wrap(printable(text), 4, style.width));
  return "  " + paint(line, colour, style.colour) + '\n';
}

std::string heading_line(const std::string& text, const Style& style) {
  return paint(wrap(printable(text), 4, style.width), Colour::Bold, style.colour) + '\n';
}

std::string introduction(const compare::RunResult& result, const Style& style) {
  std::string text;
  for (const std::string& paragraph : paragraphs_of(result.description))
    text += wrap(printable(paragraph), 0, style.width) + '\n';
  if (const std::string parameters = describe_parameters(result); !parameters.empty()) {
    text += paint(wrap(printable(parameters), 0, style.width), Colour::Faint, style.colour) + '\n';
  }
  return text;
}

std::string run_as_text(const compare::RunResult& result, const Style& style) {
  if (result.error) return "";
  std::string text = introduction(result, style);
  const auto add = [&](const std::string& lines) { text.append(text.empty() ? "" : "\n").append(lines); };
  for (const auto& question : result.questions) add(question_lines(question, style));
  for (const auto& claim : result.claims) add(claim_lines(claim, style));
  if (result.stopped) add(paint(stopped_early, Colour::Yellow, style.colour) + '\n');
  return text;
}

}  // namespace surely::report
