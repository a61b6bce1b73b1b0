#include "sample/estimate.hpp"

#include <algorithm>
#include <cmath>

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

Estimate attempt(const ir::Query& query, const Options& options, const Caution& caution) {
  const Plan plan = compile(query, caution);
  const Limits limits{.batch_work = options.trials ? 2e10 : 1e9, .stop = options.stop};
  if (plan.has_forever) return simulate_long_run(query, plan, options, limits);
  const Setup setup = run_pilot(query, plan, options, limits);
  if (options.method != Method::Auto && setup.gauge.observes)
    return rare::sample_posterior(query, options, setup);
  return rare::improve(query, options, setup, simulate(plan, setup, options));
}

Estimate attempt_cautiously(const ir::Query& query, const Options& options) {
  Caution caution;
  for (int attempts = 0; attempts < most_attempts; ++attempts) {
    try {
      return attempt(query, options, caution);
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

}  // namespace

Estimate estimate(const ir::Query& query, const Options& options) {
  ir::Query weighed = query;
  ir::weigh_discrete_draws(weighed.program);
  return estimate_despite_underflow(weighed, options, attempt_cautiously);
}

bool have_moved(const Estimate& a, const Estimate& b, double errors, double share) {
  const auto differ = [&](const Figure& x, const Figure& y) {
    const auto [least, most] = std::minmax(x.standard_error, y.standard_error);
    return std::abs(x.value - y.value) > (least == 0 ? 0 : errors * most) + share * std::abs(x.value);
  };
  if (a.figure && b.figure) return differ(*a.figure, *b.figure);
  const auto has_stayed = [&](const Estimate::Row& x, const Estimate::Row& y) {
    return (x.outcome.is(Kind::Real) || equal(x.outcome, y.outcome)) && !differ(x.figure, y.figure);
  };
  return a.rows.empty() || !std::ranges::equal(a.rows, b.rows, has_stayed);
}

}  // namespace surely::sample
