#include "sample/estimate.hpp"

#include "ir/weigh.hpp"
#include "sample/compile/compile.hpp"
#include "sample/long_run.hpp"
#include "sample/rare/choose.hpp"
#include "sample/simulate.hpp"
#include "sample/underflow.hpp"

namespace surely::sample {
namespace {

/// Each variable can surprise twice, but a run should not start over without end.
constexpr int most_attempts = 200;

constexpr const char* too_near_an_end =
    "a draw of so small a shape is often too near to 0 or 1 for the sampler to hold";

/// A count of hits would be tested exactly whatever the doubt, and these counts are themselves off.
void doubt_for_underflow(Estimate& estimate) {
  estimate.raise_doubt(too_near_an_end);
  if (estimate.figure) estimate.figure->hits.reset();
  for (Estimate::Row& row : estimate.rows) row.figure.hits.reset();
}

Estimate attempt(const ir::Query& query, const Options& options, const Caution& caution) {
  const Plan plan = compile(query, caution);
  const Limits limits{.batch_work = options.trials ? 2e10 : 1e9, .stop = options.stop};
  if (plan.has_forever) return simulate_long_run(query, plan, options, limits);
  const Setup setup = run_pilot(query, plan, options, limits);
  if (options.method != Method::Auto && setup.gauge.observes)
    return rare::sample_posterior(query, options, setup);
  return rare::improve(query, options, setup, simulate(plan, setup, options));
}

}  // namespace

Estimate estimate(const ir::Query& query, const Options& options) {
  ir::Query weighed = query;
  ir::weigh_discrete_draws(weighed.program);
  const Underflow underflow = mend_underflow(weighed.program);
  if (underflow == Underflow::Grave) return {.reason = too_near_an_end};
  Caution caution;
  for (int attempts = 0; attempts < most_attempts; ++attempts) {
    try {
      Estimate estimate = attempt(weighed, options, caution);
      if (underflow == Underflow::Slight) doubt_for_underflow(estimate);
      return estimate;
    } catch (const Surprise& surprise) {
      caution.learn(surprise);
      if (caution.level(surprise.subject) > 3) break;
    } catch (const Stopped&) {
      return {.reason = "the run was stopped before any trial had finished"};
    } catch (const LimitError& error) {
      return {.reason = error.what()};
    } catch (const GaveUp& gave_up) {
      return {.reason = gave_up.reason};
    }
  }
  return {.reason = "the sampler could not hold the model's numbers"};
}

}  // namespace surely::sample
