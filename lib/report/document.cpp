#include "report/document.hpp"

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/findings.hpp"
#include "report/formats.hpp"
#include "report/latex_formula.hpp"
#include "report/rows.hpp"

namespace surely::report {
namespace {

constexpr const char* latex_preamble = R"(\documentclass{article}
\usepackage{amsmath,array,longtable}
\usepackage[margin=2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\renewcommand{\arraystretch}{1.4}
\begin{document}
\small

)";

void add_answer(Document& document, const compare::QuestionResult& question, const Style& style) {
  const compare::Comparison& comparison = question.comparison;
  const Reading reading = read(comparison.exact, style);
  std::vector<Cell> cells = comparison_cells(comparison, style, own_line);
  cells.push_back({question.trials > 0 ? with_commas(question.trials) : ""});
  Grid grid{comparison_headings(), {cells}};
  grid.headings.emplace_back("trials");
  document.table(std::move(grid));
  if (!reading.note.empty()) document.paragraph("Exact: " + reading.note + ".");
  if (!comparison.guess.empty()) document.paragraph("Every digit matches (not a proof): ", comparison.guess);
}

}  // namespace

void Document::add(const std::string& block) { body_.append(body_.empty() ? "" : "\n").append(block); }

void Document::introduce(const compare::RunResult& result) {
  add(is_latex_ ? "\\section*{" + escape_latex(result.model) + "}\n"
                : "## " + escape_markdown(result.model) + '\n');
  for (const std::string& part : paragraphs_of(result.description)) paragraph(part);
  paragraph(describe_parameters(result));
}

void Document::heading(std::string_view text) {
  add(is_latex_ ? "\\subsection*{" + escape_latex(text) + "}\n" : "### " + escape_markdown(text) + '\n');
}

void Document::paragraph(std::string_view text, std::string_view formula) {
  if (text.empty()) return;

  if (is_latex_)
    return add(escape_latex(text) + (formula.empty() ? "" : "$" + latex_formula(formula) + "$") + '\n');
  std::string line = escape_markdown(text) + escape_markdown(formula);
  // Otherwise "1. " or "- " would start a list.
  const std::size_t first = line.find_first_not_of("0123456789");
  if (first != line.npos && line.find_first_of("-+.)") == first) line.insert(first, 1, '\\');
  add(line + '\n');
}

void Document::table(Grid grid) {
  grid.drop_empty_columns();
  if (!grid.headings.empty()) add(is_latex_ ? to_latex(grid) : to_markdown(grid));
}

std::string Document::finish() const {
  return is_latex_ ? latex_preamble + body_ + "\n\\end{document}\n" : body_;
}

std::string run_as_document(const compare::RunResult& result, const Style& style) {
  Document document(style);
  document.introduce(result);
  if (result.error) document.paragraph("Error: " + result.error->message);
  for (const auto& question : result.questions) {
    document.heading(title_of(question));
    if (question.rows.empty()) add_answer(document, question, style);
    document.table(grid_of_rows(shown_rows(question, style.rows), style, wide_cell));
    document.paragraph("Verdict: " + describe(question) + ".");
  }
  Grid claims{{"claim", "verdict", "hint"}};
  for (const auto& claim : result.claims)
    claims.rows.push_back({{claim.text}, {describe(claim)}, {claim.hint}});
  if (!claims.rows.empty()) document.heading("Claims");
  document.table(std::move(claims));
  if (result.stopped) document.paragraph(stopped_early);
  return document.finish();
}

std::string check_as_document(std::span<const compare::RunResult> results, const Style& style) {
  Grid models{{"model", "result", "checked"}}, problems{{"place", "problem"}};
  for (const compare::RunResult& result : results) {
    models.rows.push_back({{result.model}, {outcome_of(result).word}, {describe_contents(result)}});
    for (const Finding& finding : findings_of(result)) {
      if (finding.status != 0) problems.rows.push_back({{place_of(result, finding)}, {finding.sentence()}});
    }
  }
  Document document(style);
  document.table(std::move(models));
  document.table(std::move(problems));
  document.paragraph(describe_totals(results));
  return document.finish();
}

}  // namespace surely::report
