#pragma once
/// A run seen as a list of checks, each passed or not: what `check` and JUnit report.

#include "report/wording.hpp"

namespace surely::report {

struct Finding {
  /// "claim x == 1/2".
  std::string subject;
  std::string message;
  std::uint32_t line = 0;
  /// The exit status that this alone would give.
  int status = 0;
  double seconds = 0;

  std::string sentence() const { return subject + ": " + message; }
};

/// The mistake, or else each question and each claim.
std::vector<Finding> findings_of(const compare::RunResult& result);
/// "FILE:LINE".
std::string place_of(const compare::RunResult& result, const Finding& finding);

struct Outcome {
  const char* word;
  Colour colour;
};
Outcome outcome_of(const compare::RunResult& result);

/// "2 questions agree, 1 claim holds".
std::string describe_contents(const compare::RunResult& result);
/// "12 models: 11 ok, 1 failed".
std::string describe_totals(std::span<const compare::RunResult> results);

}  // namespace surely::report
