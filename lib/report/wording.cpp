#include "report/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "number/decimal.hpp"
#include "number/symbols.hpp"
#include "report/decimal.hpp"

namespace surely::report {
namespace {

using AnswerKind = exact::Answer::Kind;

/// What to say in place of a fraction that is too long to show, or nothing.
std::string describe_length(const Rational& value, std::size_t longest) {
  const std::size_t above = count_digits(value.numerator()), sign = value.sign() < 0 ? 1 : 0;
  if (value.is_integer())
    return sign + above <= longest ? "" : "a whole number of " + count_of(above, "digit");
  const std::size_t below = count_digits(value.denominator());
  if (sign + above + 1 + below <= longest) return "";
  return fmt::format("a fraction of {} over {}", with_commas(above), count_of(below, "digit"));
}

Reading read_exact(const Value& value, const Style& style, Room room) {
  if (value.is(Kind::Bool) || !value.is_number()) return {.exact = to_string(value)};
  const std::string near = decimal(value, room.digits);
  const auto in_short = [&](std::string note) {
    return Reading{.decimal = near, .both = "≈ " + near, .note = std::move(note)};
  };
  if (value.is_rational() && !style.all_digits) {
    std::string length = describe_length(value.to_rational(), room.fraction);
    if (!length.empty()) return in_short(std::move(length));
  }
  const std::string text = exact_text(value, style);
  const bool has_symbols = value.is(Kind::Formula) && value.to_formula().has_symbols();
  const std::size_t longest = has_symbols ? room.symbolic_formula : room.constant_formula;
  if (!value.is_rational() && text.size() > longest && !style.all_digits)
    return in_short("a formula of " + count_of(text.size(), "character"));
  if (has_symbols) {
    return {.exact = text, .decimal = near, .both = text, .note = decimal(value, 6) + " at the check values"};
  }
  if (near == text) return {.exact = text};
  const bool is_equal = value.is_rational() && near == decimal(value, room.digits + 40);
  return {.exact = text, .decimal = near, .both = text + (is_equal ? " = " : " ≈ ") + near};
}

Reading read_digits(const exact::Answer& answer, int digits) {
  const Rational middle = central_value(answer)->to_rational(), radius = *answer.high - middle;
  const std::string bound = answer.proven ? "proven to within " : "estimated to within ";
  if (radius.is_zero()) return {.decimal = to_decimal(middle, digits)};
  const double sure = std::log10(abs(middle / radius).to_double());
  return {
      .decimal = sure < 0 ? "0" : to_decimal(middle, static_cast<int>(std::clamp<double>(sure, 1, digits))),
      .note = bound + decimal(radius, 1, Rounding::Up)};
}

Reading read_bounds(const exact::Answer& answer) {
  const std::string low = answer.low ? decimal(*answer.low, 7, Rounding::Down) : "";
  const std::string high = answer.high ? decimal(*answer.high, 7, Rounding::Up) : "";
  const std::string note = answer.proven ? "proven bounds" : "estimated bounds";
  return {.decimal = low.empty() && high.empty() ? "any value"
                     : high.empty()              ? "at least " + low
                     : low.empty()               ? "at most " + high
                                                 : low + " to " + high,
          .note = answer.reason.empty() ? note : note + "; " + answer.reason};
}

Reading read_forms(const exact::Answer& answer, const Style& style, Room room) {
  switch (answer.kind) {
    case AnswerKind::Exact: return read_exact(answer.value, style, room);
    case AnswerKind::Digits: return read_digits(answer, room.digits);
    case AnswerKind::Bounds: return read_bounds(answer);
    case AnswerKind::Infinite:
      return {.exact = answer.value.to_double() < 0 ? "minus infinity" : "infinite", .note = answer.reason};
    default: return {.exact = kind_of(answer), .note = answer.reason};
  }
}

/// A parameter that was probably typed as 0.45 is not shown as 9/20.
std::optional<std::string> as_typed_decimal(const Value& value) {
  if (!value.is(Kind::Fraction) || !(value.to_rational() * 1'000'000).is_integer()) return std::nullopt;
  const std::string text = decimal(value, 15);
  return Rational::parse(text) == value.to_rational() ? std::optional(text) : std::nullopt;
}

std::string describe_gap(const compare::QuestionResult& question) {
  std::optional<double> widest;
  for (const auto& row : question.rows) {
    if (row.comparison.sigmas) widest = std::max(widest.value_or(0), std::abs(*row.comparison.sigmas));
  }
  if (widest) return fmt::format("at most {}σ apart in any row", distance(*widest));
  return question.comparison.sigmas ? distance(*question.comparison.sigmas) + "σ apart" : "";
}

std::string with_details(std::string text, const std::string& first, const char* joint,
                         const std::string& second) {
  if (!first.empty()) text += ": " + first;
  if (!second.empty()) text += (first.empty() ? ": " : joint) + second;
  return text;
}

}  // namespace

const char* name(compare::Agreement agreement) {
  constexpr const char* names[] = {"agree", "disagree", "unchecked"};
  return names[static_cast<int>(agreement)];
}

const char* name(compare::Verdict verdict) {
  constexpr const char* names[] = {"holds", "false", "consistent", "undecided"};
  return names[static_cast<int>(verdict)];
}

const char* kind_of(const exact::Answer& answer) {
  switch (answer.kind) {
    case AnswerKind::Exact: return answer.value.is_rational() ? "fraction" : "formula";
    case AnswerKind::Digits: return "digits";
    case AnswerKind::Bounds: return "bounds";
    case AnswerKind::Infinite: return "infinite";
    case AnswerKind::Undefined: return "undefined";
    default: return "none";
  }
}

Colour colour_of(compare::Agreement agreement) {
  if (agreement == compare::Agreement::Unchecked) return Colour::Yellow;
  return agreement == compare::Agreement::Agree ? Colour::Green : Colour::Red;
}

Colour colour_of(compare::Verdict verdict) {
  if (verdict == compare::Verdict::Holds) return Colour::Green;
  return verdict == compare::Verdict::False ? Colour::Red : Colour::Yellow;
}

const char* mark_of(Colour colour) {
  return colour == Colour::Green ? "✓" : colour == Colour::Red ? "✗" : "?";
}

std::string exact_text(const Value& value, const Style& style) {
  if (style.paths && value.is(Kind::Formula)) return to_paths(value.to_formula());
  return value.is(Kind::Bool) ? std::to_string(value.small()) : to_string(value);
}

std::optional<Value> central_value(const exact::Answer& answer) {
  if (answer.kind == AnswerKind::Digits) return Value::number((*answer.low + *answer.high) / 2);
  if (answer.kind == AnswerKind::Exact && answer.value.is_number()) return answer.value;
  return std::nullopt;
}

Reading read(const exact::Answer& answer, const Style& style, Room room) {
  Reading reading = read_forms(answer, style, room);
  if (reading.both.empty()) reading.both = reading.exact + reading.decimal;
  return reading;
}

std::string title_of(const compare::QuestionResult& question) {
  return question.name == question.text || question.text.empty() ? question.name
                                                                 : question.name + " = " + question.text;
}

std::string describe_parameters(const compare::RunResult& result) {
  std::string text;
  for (const ir::Parameter& parameter : result.parameters) {
    text += fmt::format("{}{} {} {}", text.empty() ? "" : ", ", parameter.name,
                        parameter.is_symbol ? "checked at" : "=",
                        shorten(as_typed_decimal(parameter.value).value_or(repr(parameter.value)), 60));
  }
  return text;
}

std::string parameter_text(const compare::RunResult& result, const std::string& name) {
  for (const ir::Parameter& parameter : result.parameters) {
    if (parameter.name == name) return as_typed_decimal(parameter.value).value_or(to_string(parameter.value));
  }
  return "";
}

std::string describe(const compare::QuestionResult& question) {
  if (question.agreement == compare::Agreement::Unchecked) {
    return with_details(is_answered(question) ? "unchecked" : "no answer", question.reason, "", "");
  }
  return with_details(fmt::format("they {}", name(question.agreement)), describe_gap(question), "; ",
                      question.reason);
}

std::string describe(const compare::ClaimResult& claim) {
  const bool is_telling = claim.sigmas && claim.verdict != compare::Verdict::Holds;
  const bool is_said = claim.detail.find("σ") != std::string::npos;
  return with_details(name(claim.verdict), claim.detail, ", and ",
                      is_telling && !is_said ? distance(*claim.sigmas) + "σ from the sample" : "");
}

bool has_exact_rows(const compare::QuestionResult& question) {
  return std::any_of(question.rows.begin(), question.rows.end(),
                     [](const auto& row) { return row.comparison.exact.kind != AnswerKind::None; });
}

bool has_sampled_rows(const compare::QuestionResult& question) {
  return std::any_of(question.rows.begin(), question.rows.end(),
                     [](const auto& row) { return row.comparison.sampled.has_value(); });
}

}  // namespace surely::report
