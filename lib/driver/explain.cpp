#include "driver/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/plain_draws.hpp"
#include "driver/setting.hpp"
#include "ir/print.hpp"
#include "lower/lower.hpp"
#include "syntax/characters.hpp"
#include "syntax/parse.hpp"

namespace surely::driver {
namespace {

constexpr std::size_t runs_shown = 3, least_attempts = 30, most_attempts = 2000, most_draws = 200'000;

/// A model ready to be traced.
struct Story {
  Story(const Source& source, const Options& options)
      : module(syntax::parse(source.text, {.ask_last_expression = source.is_inline})),
        settings(settings_of(options)),
        model(lower::lower(module, settings)) {}

  syntax::Module module;
  lower::Settings settings;
  ir::Model model;
};

std::string text_at(const Source& source, Span span) {
  std::string_view line = syntax::line_of(source.text, span.line);
  syntax::take_characters(line, span.column - 1);
  return std::string(syntax::take_characters(line, span.length));
}

report::Explanation::Run describe_run(lower::Trace trace, const ir::Model& model, const Source& source) {
  report::Explanation::Run run{.variables = std::move(trace.variables), .dropped_at = trace.dropped_at};
  for (std::size_t i = 0; i < std::min(trace.outputs.size(), model.queries.size()); ++i) {
    // One question may be several queries, as Corr is. The first speaks for them.
    if (i > 0 && model.queries[i].span == model.queries[i - 1].span) continue;
    auto& [text, value] =
        run.contributions.emplace_back(text_at(source, model.queries[i].span), std::nullopt);
    if (auto& outputs = trace.outputs[i]) {
      const bool is_variance = model.queries[i].statistic == ir::Statistic::Covariance &&
                               !model.queries[i].grouped && outputs->front() == outputs->back();
      value = outputs->size() == 1 || is_variance ? outputs->front() : Value::tuple(std::move(*outputs));
    }
  }
  return run;
}

/// How many questions the run counts for.
std::size_t usefulness(const report::Explanation::Run& run) {
  return std::count_if(run.contributions.begin(), run.contributions.end(),
                       [](const auto& contribution) { return contribution.second.has_value(); });
}

template <typename Item>
bool has(const std::vector<Item>& items, const Item& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

void add_runs(report::Explanation& explanation, const Source& source, const Options& options) {
  const Story story(source, options);
  PlainDraws draws(options.sampling.seed);
  std::size_t drawn = 0;
  const lower::Chooser choose = [&](Distribution distribution, std::span<const Value> arguments) {
    if (++drawn > most_draws) throw GaveUp{fmt::format("it had not ended after {} draws", most_draws)};
    return draws.draw(distribution, arguments);
  };
  auto& runs = explanation.runs;
  const auto is_better = [](const auto& a, const auto& b) { return usefulness(a) > usefulness(b); };
  const auto wants_more = [&] {
    return explanation.attempts < least_attempts || usefulness(runs.back()) == 0;
  };
  // A model without draws is run once.
  for (std::size_t all_drawn = 0; runs.empty() || (drawn > 0 && wants_more()); all_drawn += drawn) {
    if (explanation.attempts == most_attempts || (runs.size() == runs_shown && all_drawn > most_draws)) break;
    drawn = 0;
    runs.push_back(describe_run(lower::trace(story.module, story.settings, choose), story.model, source));
    if (++explanation.attempts == 1) explanation.constants = runs[0].variables;
    std::erase_if(explanation.constants,
                  [&](const auto& variable) { return !has(runs.back().variables, variable); });
    std::stable_sort(runs.begin(), runs.end(), is_better);
    if (runs.size() > runs_shown) runs.pop_back();
  }
}

}  // namespace

report::Explanation explain(const Source& source, const Options& options) {
  Options solver_only = options;
  solver_only.use_solver = true;
  solver_only.use_sampler = false;
  solver_only.explains = true;
  report::Explanation explanation{run(source, solver_only)};
  if (explanation.result.error) return explanation;
  try {
    add_runs(explanation, source, options);
  } catch (const GaveUp& obstacle) {
    explanation.obstacle = obstacle.reason;
  } catch (const ModelError& obstacle) {
    explanation.obstacle = fmt::format("on line {}, {}", obstacle.span().line, obstacle.what());
  }
  if (explanation.attempts < runs_shown) explanation.constants.clear();
  for (auto& run : explanation.runs) {
    std::erase_if(run.variables, [&](const auto& variable) { return has(explanation.constants, variable); });
  }
  return explanation;
}

std::string print_queries(const Source& source, const Options& options) {
  const ir::Model model = Story(source, options).model;
  std::string text;
  for (const ir::Query& query : model.queries) {
    text += fmt::format("# line {}: {}\n{}\n", query.span.line, text_at(source, query.span),
                        ir::to_string(query.program));
  }
  if (model.audit) text += "# run only for its errors\n" + ir::to_string(model.audit->program);
  return text;
}

}  // namespace surely::driver
