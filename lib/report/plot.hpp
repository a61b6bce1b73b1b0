#pragma once
/// Results as SVG pictures, with a panel for each of the first few questions.

#include "compare/sweep_result.hpp"

namespace surely::report {

/// A number is shown as its estimate converging inside the ±2σ funnel around the exact value, and a table as
/// exact against sampled.
std::string plot(const compare::RunResult& result);
/// Answers against the first parameter, with a curve for each of the first few values of the second, or
/// outcomes of a table. Some run must have had answers.
std::string plot(const compare::SweepResult& sweep);

}  // namespace surely::report
