/// The JSON report, as docs/commands.md describes it. A number that no double can hold is null.

#include <cmath>
#include <nlohmann/json.hpp>

#include "report/decimal.hpp"
#include "report/formats.hpp"
#include "report/wording.hpp"

namespace surely::report {
namespace {

using Json = nlohmann::ordered_json;

/// With room for its members, which the library would otherwise copy at every step of growth.
Json empty_object(std::size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

Json number_or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

void add_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

Json answer_json(const exact::Answer& answer, const Style& style) {
  using enum exact::Answer::Kind;
  Json json = empty_object(4);
  json["kind"] = kind_of(answer);
  if (answer.kind == Exact || answer.kind == Infinite) json["text"] = exact_text(answer.value, style);
  if (const auto value = central_value(answer)) {
    const double near = value->to_double();
    json["value"] = near;
    if (!std::isnormal(near) && truth(*value)) json["decimal"] = decimal(*value, 15);
  }
  if (answer.kind == Digits || answer.kind == Bounds) {
    json["low"] = answer.low ? Json(to_double(*answer.low, Rounding::Down)) : Json();
    json["high"] = answer.high ? Json(to_double(*answer.high, Rounding::Up)) : Json();
    json["proven"] = answer.proven;
  }
  if (answer.kind == None || answer.kind == Undefined || !answer.reason.empty())
    json["reason"] = answer.reason;
  return json;
}

Json figure_json(const std::optional<sample::Figure>& figure) {
  if (!figure) return {};
  Json json = empty_object(3);
  json["value"] = figure->value;
  json["stderr"] = figure->standard_error;
  // For a very rare event it can be past any machine integer.
  json["effective"] = std::llround(std::fmin(figure->effective, 1e18));
  add_unless_empty(json, "doubt", figure->doubt);
  return json;
}

void add_comparison(Json& json, const compare::Comparison& comparison, const Style& style) {
  add_unless_empty(json["exact"] = answer_json(comparison.exact, style), "guess", comparison.guess);
  json["sampled"] = figure_json(comparison.sampled);
  json["sigmas"] = number_or_null(comparison.sigmas);
}

Json rows_json(const compare::QuestionResult& question, const Style& style) {
  Json rows = Json::array();
  const auto add = [&](const std::string& outcome, const compare::Comparison& comparison) -> Json& {
    Json& row = rows.emplace_back(empty_object(4));
    row["outcome"] = outcome;
    add_comparison(row, comparison, style);
    return row;
  };
  for (const auto& row : question.rows) add(row.outcome, row.comparison);
  if (question.rest) add(rest_outcome, *question.rest)["rest"] = true;
  return rows;
}

Json question_json(const compare::QuestionResult& question, const Style& style) {
  Json json = empty_object(12);
  json["name"] = question.name;
  json["text"] = question.text;
  json["line"] = question.span.line;
  add_comparison(json, question.comparison, style);
  if (has_exact_rows(question)) json["exact"] = Json::object({{"kind", "table"}});
  json["exact"]["seconds"] = question.exact_seconds;
  Json& sampled = json["sampled"];
  if (has_sampled_rows(question)) {
    sampled = {{"value", nullptr}, {"stderr", nullptr}, {"effective", std::llround(question.effective)}};
  }
  if (!sampled.is_null()) {
    sampled["trials"] = question.trials;
    sampled["unfinished"] = question.unfinished;
    add_unless_empty(sampled, "method", question.method);
    sampled["seconds"] = question.sample_seconds;
  }
  json["verdict"] = name(question.agreement);
  add_unless_empty(json, "reason", question.reason);
  if (question.evidence) add_comparison(json["evidence"], *question.evidence, style);
  if (question.never_ends) json["never_ends"] = answer_json(*question.never_ends, style);
  if (question.is_table) json["rows"] = rows_json(question, style);
  return json;
}

Json claim_json(const compare::ClaimResult& claim) {
  Json json = {{"text", claim.text},
               {"line", claim.span.line},
               {"verdict", name(claim.verdict)},
               {"sigmas", number_or_null(claim.sigmas)}};
  add_unless_empty(json, "detail", claim.detail);
  add_unless_empty(json, "hint", claim.hint);
  return json;
}

Json run_json(const compare::RunResult& result, const Style& style) {
  Json json = empty_object(12);
  json["format"] = 1;
  json["model"] = result.model;
  add_unless_empty(json, "description", result.description);
  json["params"] = Json::object();
  for (const ir::Parameter& parameter : result.parameters) {
    json["params"][parameter.name] = to_string(parameter.value);
    if (parameter.is_symbol) json["symbols"].push_back(parameter.name);
  }
  json["seed"] = result.seed;
  Json& questions = json["questions"] = Json::array();
  for (const auto& question : result.questions) questions.push_back(question_json(question, style));
  Json& claims = json["claims"] = Json::array();
  for (const auto& claim : result.claims) claims.push_back(claim_json(claim));
  if (const auto& error = result.error) {
    json["error"] = {{"line", error->span.line}, {"column", error->span.column}, {"message", error->message}};
  }
  if (result.stopped) json["stopped"] = true;
  json["status"] = compare::exit_status(result);
  return json;
}

/// In ASCII, so that no control character of any kind is written as it is.
std::string dump(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string run_as_json(const compare::RunResult& result, const Style& style) {
  return dump(run_json(result, style));
}

std::string runs_as_json(std::span<const compare::RunResult> results, const Style& style,
                         std::span<const compare::SweepResult::Guess> guesses) {
  Json all = Json::array();
  for (const compare::RunResult& result : results) {
    for (Json& question : all.emplace_back(run_json(result, style))["questions"]) {
      for (const auto& [name, formula, note] : guesses) {
        if (question["name"] != name) continue;
        question["guess"] = {{"formula", formula.empty() ? Json() : Json(formula)}, {"note", note}};
      }
    }
  }
  return dump(all);
}

}  // namespace surely::report
