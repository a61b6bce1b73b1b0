#include "driver/run.hpp"

#include <algorithm>

#include "diagnostic/deep_stack.hpp"
#include "driver/bins.hpp"
#include "driver/other_values.hpp"
#include "driver/rounding.hpp"
#include "driver/setting.hpp"
#include "lower/lower.hpp"
#include "syntax/parse.hpp"

namespace surely::driver {
namespace {

/// The line at which the first of the options' claims is placed: below the model.
std::uint32_t first_extra_line(const Source& source) {
  return std::count_if(source.text.begin(), source.text.end(),
                       [](char c) { return c == '\n' || c == '\r'; }) +
         2;
}

syntax::Module read(const Source& source, const Options& options) {
  syntax::Module module = syntax::parse(source.text, {.ask_last_expression = source.is_inline});
  std::uint32_t line = first_extra_line(source);
  for (const std::string& claim : options.claims)
    module.statements.push_back(syntax::parse_claim(claim, module, line++));
  return module;
}

/// Lowers the model again with its symbols kept, if it has any and that gives the same queries.
void add_symbolic_model(compare::Study& study, const syntax::Module& module, lower::Settings settings) {
  if (compare::describe_symbols(study.model.parameters).empty()) return;
  settings.keep_symbols = true;
  try {
    const Region region;
    ir::Model model = lower::lower(module, settings);
    const auto alike = [](const ir::Query& a, const ir::Query& b) {
      return a.span == b.span && a.statistic == b.statistic;
    };
    const std::vector<ir::Query>& queries = study.model.queries;
    if (!std::equal(queries.begin(), queries.end(), model.queries.begin(), model.queries.end(), alike))
      return;
    study.symbolic = std::move(model);
    study.region = region.positive();
  } catch (const CannotKeepSymbol&) {
    return;
  } catch (const ModelError&) {
    return;
  }
}

/// Runs the engines, with continuous tables in bins.
void investigate(compare::Study& study, const Options& options, const Engines& engines) {
  std::vector<std::vector<Rational>> edges;
  for (const ir::Query& query : study.model.queries) edges.push_back(choose_edges(query, options, engines));
  share_edges(study.model, edges);
  for (std::size_t query = 0; query < edges.size(); ++query) {
    if (edges[query].empty()) continue;
    put_in_bins(study.model.queries[query], edges[query]);
    if (study.symbolic) put_in_bins(study.symbolic->queries[query], edges[query]);
  }
  run_engines(study, options, engines);
  for (std::size_t query = 0; query < edges.size(); ++query) {
    if (!edges[query].empty()) name_bins(study.findings[query], edges[query]);
  }
}

/// Arithmetic can magnify errors, as in 4 * P(hit). Samples the queries under such a question more closely,
/// and tells whether there was one.
bool tighten(compare::Study& study, const compare::Conclusions& conclusions, const Options& options,
             const Engines& engines) {
  const double wanted = *options.sampling.precision;
  bool sampled_again = false;
  for (std::size_t i = 0; i < conclusions.questions.size(); ++i) {
    const std::optional<sample::Figure>& figure = conclusions.questions[i].comparison.sampled;
    if (!figure || figure->standard_error < wanted || !figure->doubt.empty()) continue;
    for (const std::size_t query : conclusions.queries[i]) {
      const std::optional<sample::Figure>& part = study.findings[query].estimate.figure;
      if (!part || part->standard_error == 0 || part->standard_error >= wanted) continue;
      sample_again(study, query, 0.97 * part->standard_error * wanted / figure->standard_error, options,
                   engines);
      sampled_again = true;
    }
  }
  return sampled_again;
}

bool is_stopped(const Options& options) { return options.sampling.stop != nullptr && *options.sampling.stop; }

void answer(const syntax::Module& module, const Options& options, const Engines& engines,
            compare::RunResult& result) {
  const lower::Settings settings = settings_of(options);
  compare::Study study{.model = lower::lower(module, settings), .sigmas = options.sigmas};
  result.parameters = study.model.parameters;
  if (study.model.questions.empty() && study.model.claims.empty()) {
    throw ModelError("this model asks nothing; add a line such as: ask P(event)");
  }
  if (options.use_solver) add_symbolic_model(study, module, settings);
  investigate(study, options, engines);
  compare::Conclusions conclusions = conclude(study);
  for (int round = 0; round < 3 && options.sampling.precision && !is_stopped(options); ++round) {
    if (!tighten(study, conclusions, options, engines)) break;
    conclusions = conclude(study);
  }
  allow_for_rounding(study, conclusions, options, engines);
  test_at_other_values(
      conclusions, study.model.parameters, options, [&](const auto& overrides, const Options& lighter) {
        lower::Settings changed = settings;
        for (const ir::Parameter& symbol : overrides) changed.overrides[symbol.name] = symbol.value;
        compare::Study other{.model = lower::lower(module, changed), .sigmas = options.sigmas};
        investigate(other, lighter, engines);
        compare::Conclusions there = conclude(other);
        allow_for_rounding(other, there, lighter, engines);
        return std::move(there.claims);
      });
  result.questions = std::move(conclusions.questions);
  result.claims = std::move(conclusions.claims);
  for (compare::ClaimResult& claim : result.claims) {
    if (claim.verdict != compare::Verdict::Consistent || !(options.require_exact || is_stopped(options)))
      continue;
    claim.verdict = compare::Verdict::Undecided;
    claim.detail =
        (is_stopped(options) ? "it was stopped early; " : "the solver did not show it; ") + claim.detail;
  }
}

compare::RunResult::Error error_of(const ModelError& error, const Source& source, const Options& options) {
  const std::uint32_t line = error.span().line;
  const std::uint32_t first_extra = first_extra_line(source);
  if (line < first_extra || line - first_extra >= options.claims.size()) {
    return {error.what(), error.span(), std::string(syntax::line_of(source.text, line))};
  }
  return {error.what(), error.span(), options.claims[line - first_extra]};
}

}  // namespace

compare::RunResult run(const Source& source, const Options& options, const Engines& engines) {
  compare::RunResult result{.model = source.name, .seed = options.sampling.seed};
  try {
    on_deep_stack([&] {
      const syntax::Module module = read(source, options);
      result.description = module.description;
      answer(module, options, engines, result);
    });
  } catch (const ModelError& error) {
    result.error = error_of(error, source, options);
  } catch (const GaveUp& gave_up) {
    if (!is_stopped(options))
      result.error = error_of(ModelError(gave_up.reason, gave_up.span), source, options);
  } catch (const std::bad_alloc&) {
    result.error = {"this model needs more memory than there is"};
  }
  result.stopped = is_stopped(options);
  return result;
}

compare::RunResult run(const Source& source, const Options& options) {
  return run(source, options, Engines{});
}

}  // namespace surely::driver
