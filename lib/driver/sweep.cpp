#include "driver/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "diagnostic/deep_stack.hpp"
#include "driver/setting.hpp"
#include "driver/side_by_side.hpp"
#include "number/sequence.hpp"
#include "syntax/parse.hpp"

namespace surely::driver {
namespace {

using compare::RunResult;
using compare::SweepResult;

constexpr std::int64_t most_points = 10'000;

[[noreturn]] void fail_too_many_points() {
  throw ModelError(fmt::format("a sweep has at most {} points", most_points));
}

Value value_of(std::string_view text) {
  Value value;
  try {
    on_deep_stack([&] { value = value_of_setting(text); });
  } catch (const ModelError& error) {
    throw ModelError(fmt::format("in the value '{}': {}", text, error.what()));
  }
  return value;
}

/// Splits at the commas that are outside brackets and quotes.
std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == ',' && depth == 0) {
      items.push_back(text.substr(start, i - start));
      start = i + 1;
    } else {
      depth += static_cast<int>(letter == '(' || letter == '[' || letter == '{');
      depth -= static_cast<int>(letter == ')' || letter == ']' || letter == '}');
    }
  }
  items.push_back(text.substr(start));
  return items;
}

void add_range(std::string_view text, std::size_t dots, std::vector<std::string>& values) {
  const std::size_t colon = std::min(text.find(':', dots), text.size());
  const auto fraction = [](std::string_view part) {
    const Value value = value_of(part);
    if (!value.is_rational())
      throw ModelError("a range needs whole numbers or fractions, as in p=0.1..0.9:0.1");
    return value.to_rational();
  };
  const Rational first = fraction(text.substr(0, dots));
  const Rational last = fraction(text.substr(dots + 2, colon - dots - 2));
  if (colon == text.size() && !(last - first).is_integer())
    throw ModelError("this range needs a step, as in p=0.1..0.9:0.1");
  const Rational step = colon < text.size() ? fraction(text.substr(colon + 1)) : last < first ? -1 : 1;
  if (step.is_zero() || ((last - first) / step).sign() < 0)
    throw ModelError("this step never reaches the end of the range");
  const Integer steps = ((last - first) / step).floor();
  if (steps + static_cast<std::int64_t>(values.size()) >= most_points) fail_too_many_points();
  for (std::int64_t i = 0; i <= steps; ++i) values.push_back((first + step * i).to_string());
}

/// The sampler's work at each point: a sweep costs a few runs, unless it is very long.
double share_of_work(std::size_t points) { return std::clamp(4.0 / static_cast<double>(points), 0.01, 1.0); }

RunResult run_point(const Source& source, Options options, std::span<const Axis> axes, std::size_t point) {
  options.sampling.stream += std::uint64_t{point} << 32;
  std::vector<ir::Parameter> swept(axes.size());
  for (std::size_t i = axes.size(); i-- > 0; point /= axes[i].values.size()) {
    const std::string& text = axes[i].values[point % axes[i].values.size()];
    options.settings.emplace_back(axes[i].name, text);
    swept[i] = {axes[i].name, value_of(text)};
  }
  RunResult result = run(source, options);
  if (result.parameters.empty()) result.parameters = std::move(swept);
  return result;
}

/// Whether the mistake is in the options or the syntax, and so will be there at every value.
bool is_incurable(const RunResult::Error& error, const Source& source) {
  try {
    on_deep_stack([&] { syntax::parse(source.text, {.ask_last_expression = source.is_inline}); });
    return !error.span;
  } catch (const ModelError&) {
    return true;
  }
}

/// The exact answers to one question that are fractions, at the points that are.
std::vector<Observation> observations_of(const SweepResult& result, std::size_t question) {
  std::vector<Observation> observations;
  for (const RunResult& run : result.runs) {
    if (question >= run.questions.size()) continue;
    const exact::Answer& answer = run.questions[question].comparison.exact;
    if (answer.kind != exact::Answer::Kind::Exact || !answer.value.is_rational()) continue;
    Observation observation{.value = answer.value.to_rational()};
    for (const std::string& name : result.names) {
      for (const ir::Parameter& parameter : run.parameters) {
        if (parameter.name == name && parameter.value.is_rational())
          observation.point.push_back(parameter.value.to_rational());
      }
    }
    if (observation.point.size() == result.names.size()) observations.push_back(std::move(observation));
  }
  std::sort(observations.begin(), observations.end(),
            [](const auto& a, const auto& b) { return a.point < b.point; });
  const auto same_point = [](const auto& a, const auto& b) { return a.point == b.point; };
  observations.erase(std::unique(observations.begin(), observations.end(), same_point), observations.end());
  return observations;
}

SweepResult::Guess guess_for(const SweepResult& result, std::size_t question, const std::string& name) {
  constexpr std::size_t most_observations = 400;
  std::vector<Observation> observations = observations_of(result, question);
  if (observations.size() < 3)
    return {name, "", "a guess needs at least three answers that are exact fractions"};
  const bool is_cut = observations.size() > most_observations;
  if (is_cut) observations.resize(most_observations);
  const std::optional<SequenceGuess> guess = guess_sequence(result.names, observations);
  if (!guess)
    return {
        name, "",
        fmt::format("no simple formula fits these {} values; more values may show one", observations.size())};
  std::string note = fmt::format("also right at {} values that were not needed to find it", guess->confirmed);
  if (guess->skipped > 0) {
    note = fmt::format("from {} = {} on; {}", result.names[0],
                       observations[guess->skipped].point[0].to_string(), note);
  }
  return {name, guess->formula,
          is_cut ? fmt::format("{}, among the first {}", note, most_observations) : note};
}

void add_guesses(SweepResult& result) {
  const auto answered = std::find_if(result.runs.begin(), result.runs.end(),
                                     [](const RunResult& run) { return !run.questions.empty(); });
  if (answered == result.runs.end()) return;
  for (std::size_t i = 0; i < answered->questions.size(); ++i) {
    if (!answered->questions[i].is_table)
      result.guesses.push_back(guess_for(result, i, answered->questions[i].name));
  }
}

void add_counterexamples(SweepResult& result) {
  std::set<std::size_t> refuted;
  for (std::size_t run = 0; run < result.runs.size(); ++run) {
    const std::vector<compare::ClaimResult>& claims = result.runs[run].claims;
    for (std::size_t claim = 0; claim < claims.size(); ++claim) {
      if (claims[claim].verdict == compare::Verdict::False && refuted.insert(claim).second) {
        result.counterexamples.push_back({run, claim});
      }
    }
  }
}

}  // namespace

Axis parse_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos || equals + 1 == text.size()) {
    throw ModelError("a range is written as n=1..9, p=0.1..0.9:0.1 or n=1,2,5");
  }
  Axis axis{std::string(text.substr(0, equals))};
  for (const std::string_view item : split_list(text.substr(equals + 1))) {
    if (const std::size_t dots = item.find(".."); dots < item.find_first_of("'\"")) {
      add_range(item, dots, axis.values);
    } else {
      value_of(item);
      axis.values.emplace_back(item);
    }
  }
  return axis;
}

SweepResult sweep(const Source& source, const Options& options, std::span<const Axis> axes) {
  if (axes.empty() || axes.size() > 2 || (axes.size() == 2 && axes[0].name == axes[1].name)) {
    throw ModelError("a sweep goes over one parameter, or two different ones");
  }
  SweepResult result;
  std::size_t points = 1;
  for (const Axis& axis : axes) {
    result.names.push_back(axis.name);
    points *= axis.values.size();
  }
  if (points > most_points) fail_too_many_points();
  Options each = options;
  each.sampling.work *= share_of_work(points);
  bool is_first = true;
  result.runs = run_side_by_side(
      points, each,
      [&](std::size_t point, const Options& own) { return run_point(source, own, axes, point); },
      [&](const RunResult& run) {
        const bool is_hopeless =
            std::exchange(is_first, false) && run.error && is_incurable(*run.error, source);
        return !run.stopped && !is_hopeless;
      });
  add_counterexamples(result);
  add_guesses(result);
  return result;
}

}  // namespace surely::driver
