#pragma once

#include "compare/sweep_result.hpp"
#include "report/report.hpp"

namespace surely::report {

/// A table for each question with its guessed formula, then each claim with its first counter-example.
/// As text, it leaves mistakes to error_message().
std::string of_sweep(const compare::SweepResult& sweep, const Style& style = {});

/// A run that has all of the model's questions and claims, or null.
const compare::RunResult* typical_run(const compare::SweepResult& sweep);
/// "n = 3, p = 1/2".
std::string describe_point(const compare::SweepResult& sweep, const compare::RunResult& run);

}  // namespace surely::report
