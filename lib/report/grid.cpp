#include "report/grid.hpp"

#include <algorithm>

#include "report/decimal.hpp"
#include "report/escape.hpp"
#include "report/latex_formula.hpp"

namespace surely::report {
namespace {

/// A longer cell sticks out, and does not push every other row aside.
constexpr std::size_t widest_column = 60;

std::vector<std::size_t> column_widths(const Grid& grid) {
  std::vector<std::size_t> widths;
  for (const std::string& heading : grid.headings) widths.push_back(width_of(printable(heading)));
  for (const auto& row : grid.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(width_of(printable(row[i].text)), widest_column));
    }
  }
  return widths;
}

std::vector<Cell> heading_cells(const Grid& grid) {
  std::vector<Cell> cells;
  for (const std::string& heading : grid.headings)
    cells.push_back({.text = heading, .colour = Colour::Faint});
  return cells;
}

std::string text_row(const std::vector<Cell>& cells, const std::vector<std::size_t>& widths, bool colour) {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string text = printable(cells[i].text);
    line += "  " + paint(text, cells[i].colour, colour);
    line.append(widths[i] - std::min(widths[i], width_of(text)), ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

std::string markdown_row(const std::vector<Cell>& cells) {
  std::string line = "|";
  for (const Cell& cell : cells) line += " " + escape_markdown(cell.text) + " |";
  return line + '\n';
}

std::string latex_row(const std::vector<Cell>& cells) {
  std::string line;
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) line += " & ";
    line += cell.is_formula ? "$" + latex_formula(cell.text) + "$" : escape_latex(cell.text);
  }
  return line + " \\\\\n";
}

}  // namespace

void Grid::drop_empty_columns() {
  for (std::size_t column = headings.size(); column-- > 0;) {
    if (std::any_of(rows.begin(), rows.end(), [&](const auto& row) { return !row[column].text.empty(); }))
      continue;
    headings.erase(headings.begin() + column);
    for (auto& row : rows) row.erase(row.begin() + column);
  }
}

std::size_t Grid::width() const {
  std::size_t total = 0;
  for (const std::size_t column : column_widths(*this)) total += column + 2;
  return total;
}

std::string to_text(const Grid& grid, const Style& style) {
  const std::vector<std::size_t> widths = column_widths(grid);
  std::string text = text_row(heading_cells(grid), widths, style.colour);
  for (const auto& row : grid.rows) text += text_row(row, widths, style.colour);
  return text;
}

std::string to_markdown(const Grid& grid) {
  std::string text = markdown_row(heading_cells(grid)) + markdown_row({grid.headings.size(), Cell{"---"}});
  for (const auto& row : grid.rows) text += markdown_row(row);
  return text;
}

std::string to_latex(const Grid& grid) {
  const std::vector<std::size_t> widths = column_widths(grid);
  const std::size_t total = std::max<std::size_t>(grid.width(), 100);
  std::string text = "\\begin{longtable}[l]{";
  // Long columns share the page, and their text wraps.
  for (const std::size_t width : widths) {
    text += width <= 24 ? "l"
                        : ">{\\raggedright\\arraybackslash}p{0." +
                              std::to_string(1000 + 950 * width / total).substr(1) + "\\linewidth}";
  }
  text += "}\n\\hline\n" + latex_row(heading_cells(grid)) + "\\hline\n";
  for (const auto& row : grid.rows) text += latex_row(row);
  return text + "\\hline\n\\end{longtable}\n";
}

std::vector<std::string> comparison_headings() { return {"exact", "decimal", "sampled", "σ"}; }

std::vector<Cell> comparison_cells(const compare::Comparison& comparison, const Style& style, Room room) {
  const exact::Answer& answer = comparison.exact;
  const Reading reading = answer.kind == exact::Answer::Kind::None ? Reading{} : read(answer, style, room);
  return {{reading.exact, answer.kind == exact::Answer::Kind::Exact && !reading.exact.empty()},
          {reading.decimal},
          {comparison.sampled ? with_error(*comparison.sampled) : ""},
          {comparison.sigmas ? distance(*comparison.sigmas) : ""}};
}

Grid grid_of_rows(const std::vector<compare::QuestionResult::Row>& rows, const Style& style, Room room) {
  Grid grid{comparison_headings()};
  grid.headings.insert(grid.headings.begin(), "outcome");
  for (const auto& row : rows) {
    auto& cells = grid.rows.emplace_back(comparison_cells(row.comparison, style, room));
    cells.insert(cells.begin(), {row.outcome.empty() ? "''" : row.outcome});
  }
  grid.drop_empty_columns();
  return grid;
}

}  // namespace surely::report
