#pragma once
/// Results as text, for people and for programs. Whatever comes from a model stays text in every format, and
/// none of its control characters gets through.

#include <span>

#include "compare/result.hpp"

namespace surely::report {

enum class Format : std::uint8_t { Text, Json, Csv, Markdown, Latex };

struct Style {
  Format format = Format::Text;
  bool colour = false;
  std::size_t width = 80;
  /// The most rows shown of a table. JSON and CSV give all.
  std::size_t rows = 1000;
  /// Whether long fractions are written out. JSON and CSV always do.
  bool all_digits = false;
  /// Whether formulas are shown as sums over paths, in p and 1 - p.
  bool paths = false;
};

/// The report on one model. As text, it leaves a mistake to error_message().
std::string of_run(const compare::RunResult& result, const Style& style = {});

/// The report on many models. As text, it is check_entry() for each and then check_summary().
std::string of_check(std::span<const compare::RunResult> results, const Style& style = {});
/// A line for the model, and one in FILE:LINE: form for each thing that is wrong with it.
std::string check_entry(const compare::RunResult& result, const Style& style);
std::string check_summary(std::span<const compare::RunResult> results, const Style& style);

/// `FILE:LINE:COLUMN: error: ...` with the line and a caret, or nothing if the model has no mistake.
std::string error_message(const compare::RunResult& result, const Style& style = {});

/// JUnit XML: a suite for each model, and a case for each question and claim.
std::string junit(std::span<const compare::RunResult> results);

}  // namespace surely::report
