#pragma once
/// The writers behind report.hpp, one for each format.

#include "compare/sweep_result.hpp"
#include "report/wording.hpp"

namespace surely::report {

std::string run_as_text(const compare::RunResult& result, const Style& style);
/// The description and the parameters.
std::string introduction(const compare::RunResult& result, const Style& style);
std::string heading_line(const std::string& text, const Style& style);
/// The text in that colour, after its mark.
std::string verdict_line(Colour colour, const std::string& text, const Style& style);

std::string run_as_json(const compare::RunResult& result, const Style& style);
/// A sweep's guess is added to its question in every run.
std::string runs_as_json(std::span<const compare::RunResult> results, const Style& style,
                         std::span<const compare::SweepResult::Guess> guesses = {});

/// A line for each number and claim. The `swept` parameters get columns of their own.
std::string runs_as_csv(std::span<const compare::RunResult> results, const Style& style,
                        std::span<const std::string> swept = {});

/// Markdown or LaTeX.
std::string run_as_document(const compare::RunResult& result, const Style& style);
std::string check_as_document(std::span<const compare::RunResult> results, const Style& style);

}  // namespace surely::report
