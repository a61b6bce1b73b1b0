#pragma once

#include "report/grid.hpp"

namespace surely::report {

/// Headings, paragraphs and tables, written as Markdown or as a whole LaTeX document.
class Document {
 public:
  explicit Document(const Style& style) : is_latex_(style.format == Format::Latex) {}

  /// The model's name, description and parameters.
  void introduce(const compare::RunResult& result);
  void heading(std::string_view text);
  /// Nothing is written for empty text. A formula follows the text.
  void paragraph(std::string_view text, std::string_view formula = "");
  /// Nothing is written for a table without rows.
  void table(Grid grid);
  std::string finish() const;

 private:
  void add(const std::string& block);

  bool is_latex_;
  std::string body_;
};

}  // namespace surely::report
