#pragma once
/// A table of cells, and how it is written in each format that has tables.

#include "report/wording.hpp"

namespace surely::report {

struct Cell {
  std::string text;
  /// Whether the text is a fraction or formula in the model language, which LaTeX sets as mathematics.
  bool is_formula = false;
  Colour colour = Colour::Plain;
};

struct Grid {
  std::vector<std::string> headings;
  std::vector<std::vector<Cell>> rows;

  void drop_empty_columns();
  /// Of the lines of to_text().
  std::size_t width() const;
};

/// Indented by two spaces.
std::string to_text(const Grid& grid, const Style& style);
std::string to_markdown(const Grid& grid);
std::string to_latex(const Grid& grid);

/// The headings of comparison_cells().
std::vector<std::string> comparison_headings();
/// The exact answer, its decimal value, the estimate and the distance between them.
std::vector<Cell> comparison_cells(const compare::Comparison& comparison, const Style& style, Room room);
/// The rows shown of a question that is a table, without empty columns.
Grid grid_of_rows(const std::vector<compare::QuestionResult::Row>& rows, const Style& style, Room room);

}  // namespace surely::report
