#pragma once
/// The words that all formats use for answers and verdicts.

#include "report/layout.hpp"
#include "report/report.hpp"

namespace surely::report {

/// As in JSON.
const char* name(compare::Agreement agreement);
const char* name(compare::Verdict verdict);
const char* kind_of(const exact::Answer& answer);

Colour colour_of(compare::Agreement agreement);
Colour colour_of(compare::Verdict verdict);
/// A tick for green, a cross for red, else a question mark.
const char* mark_of(Colour colour);

/// The fraction or formula of an Exact answer, in the model language.
std::string exact_text(const Value& value, const Style& style);
/// The number that stands for an Exact or Digits answer.
std::optional<Value> central_value(const exact::Answer& answer);

/// An answer for people to read. Either form may be empty.
struct Reading {
  /// The fraction or formula, unless it is too long; or a word such as "infinite".
  std::string exact;
  /// Its decimal value or bounds, unless that says nothing new.
  std::string decimal;
  /// "1/6 ≈ 0.166667", or whichever form there is.
  std::string both;
  /// What else there is to know: "a fraction of 101 over 99 digits".
  std::string note;
};
/// How many decimal digits to show, and the longest texts that are worth their room.
struct Room {
  int digits;
  std::size_t fraction, constant_formula, symbolic_formula;
};
inline constexpr Room own_line{12, 40, 400, 2000}, wide_cell{6, 24, 40, 300}, narrow_cell{6, 11, 18, 300};

Reading read(const exact::Answer& answer, const Style& style, Room room = own_line);

/// "average = E[x]", or just the text if the question has no name of its own.
std::string title_of(const compare::QuestionResult& question);
/// "sides = 100, n = 50".
std::string describe_parameters(const compare::RunResult& result);
/// The value of one parameter, or nothing if the run has none of that name.
std::string parameter_text(const compare::RunResult& result, const std::string& name);
/// "they agree: 0.2σ apart".
std::string describe(const compare::QuestionResult& question);
/// "false: 50.49 is too high by 0.224158, and 252σ from the sample".
std::string describe(const compare::ClaimResult& claim);

inline constexpr const char* stopped_early = "Stopped early: this is what was known by then.";
/// The name of the row for all the outcomes that have none.
inline constexpr const char* rest_outcome = "(the rest)";
bool has_exact_rows(const compare::QuestionResult& question);
bool has_sampled_rows(const compare::QuestionResult& question);

}  // namespace surely::report
