#include "surely/surely.hpp"

#include <algorithm>

#include "diagnostic/deep_stack.hpp"
#include "driver/run.hpp"
#include "report/wording.hpp"

namespace surely {
namespace {

driver::Options driver_options(const RunOptions& options) {
  return {.settings = options.set,
          .claims = options.claims,
          .use_solver = options.use_solver,
          .use_sampler = options.use_sampler,
          .require_exact = options.require_exact,
          .effort = options.effort,
          .sampling = {.seed = options.seed,
                       .trials = options.samples,
                       .threads = std::max(options.threads, 1U),
                       .stop = options.stop}};
}

Report::Number public_number(const std::string& outcome, const compare::Comparison& comparison) {
  Report::Number number{.outcome = outcome, .kind = report::kind_of(comparison.exact)};
  if (comparison.exact.kind == exact::Answer::Kind::Exact)
    number.text = report::exact_text(comparison.exact.value, {});
  if (const auto value = report::central_value(comparison.exact)) number.exact = value->to_double();
  if (comparison.sampled) {
    number.sampled = comparison.sampled->value;
    number.standard_error = comparison.sampled->standard_error;
  }
  return number;
}

Report public_report(const compare::RunResult& result) {
  Report summary{.status = compare::exit_status(result),
                 .text = report::error_message(result) + report::of_run(result),
                 .json = report::of_run(result, {.format = report::Format::Json})};
  for (const auto& question : result.questions) {
    summary.questions.push_back(
        {question.name, report::name(question.agreement), public_number("", question.comparison)});
    auto& rows = summary.questions.back().rows;
    for (const auto& row : question.rows) rows.push_back(public_number(row.outcome, row.comparison));
    if (question.rest) rows.push_back(public_number(report::rest_outcome, *question.rest));
  }
  for (const auto& claim : result.claims) summary.claims.push_back({claim.text, report::name(claim.verdict)});
  return summary;
}

}  // namespace

Report run_model(const std::string& source, const RunOptions& options) {
  Report summary;
  on_deep_stack([&] { summary = public_report(driver::run({"model", source}, driver_options(options))); });
  return summary;
}

}  // namespace surely
