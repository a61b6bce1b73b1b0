#pragma once
/// The writers behind report.hpp, one for each format.

#include "report/report.hpp"

namespace surely::report {

std::string run_as_text(const compare::RunResult& result, const Style& style);
/// The description and the parameters.
std::string introduction(const compare::RunResult& result, const Style& style);

std::string run_as_json(const compare::RunResult& result, const Style& style);
std::string runs_as_json(std::span<const compare::RunResult> results, const Style& style);

/// A line for each number and claim. The `swept` parameters get columns of their own.
std::string runs_as_csv(std::span<const compare::RunResult> results, const Style& style,
                        std::span<const std::string> swept = {});

/// Markdown or LaTeX.
std::string run_as_document(const compare::RunResult& result, const Style& style);
std::string check_as_document(std::span<const compare::RunResult> results, const Style& style);

}  // namespace surely::report
