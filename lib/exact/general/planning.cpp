#include "exact/general/planning.hpp"

#include "ir/effects.hpp"

namespace surely::exact::general {
namespace {

/// What pruning aims for: the observations, or else one side of the output.
struct Goal {
  std::optional<ir::Interval> range;
  /// The output of the runs that miss it.
  std::optional<Value> otherwise;
};

/// A run that never ends is like one whose event fails, or whose condition after a bar does.
std::optional<Goal> goal_of(const ir::Query& query, const Approach& approach, const ir::Effects& effects,
                            Story& story) {
  if (effects.may_not_end && approach.pruning != Pruning::PastLoops) return std::nullopt;
  if (effects.observes)
    return !effects.may_not_end || query.conditioned ? std::optional(Goal{}) : std::nullopt;
  if (query.grouped) return std::nullopt;
  if (approach.window && approach.pruning == Pruning::PastLoops) {
    const double edge = approach.window->high;
    return Goal{ir::Interval{.high = edge - 1}, Value::integer(static_cast<std::int64_t>(edge))};
  }
  if (query.statistic != ir::Statistic::Probability) return std::nullopt;
  const Goal holds{ir::Interval{1, 1}, Value::boolean(false)};
  const Goal fails{ir::Interval{0, 0}, Value::boolean(true)};
  if (effects.may_not_end || !approach.may_complement) return holds;
  return count_prunings(story, fails.range) > count_prunings(story, holds.range) ? fails : holds;
}

void prune_story(Prepared& prepared, const ir::Query& query, const ir::Analysis& analysis,
                 const Approach& approach) {
  const ir::Effects effects = ir::effects_of(query.program.body, analysis);
  const std::optional<Goal> goal = goal_of(query, approach, effects, prepared.story);
  if (!goal) return;
  if (effects.may_fail && approach.pruning == Pruning::Safe) {
    prepared.may_prune_more = count_prunings(prepared.story, goal->range) > 0;
  } else if (prune(prepared.story, goal->range) > 0) {
    prepared.is_pruned = true;
    prepared.decided = goal->otherwise;
  }
}

}  // namespace

Prepared prepare_story(const ir::Query& query, const ir::Analysis& analysis, const Approach& approach,
                       Budget& budget) {
  budget.spend(800 * query.program.size());
  const Options& options = approach.options;
  const bool is_covariance = query.statistic == ir::Statistic::Covariance;
  const bool averages =
      options.uses(Reduction::Moments) && (is_covariance || query.statistic == ir::Statistic::Mean);
  const bool saturates = options.uses(Reduction::Saturation);
  const bool reorders = options.uses(Reduction::Order);
  Prepared prepared{Story(query.program, analysis)};
  Story& story = prepared.story;
  if (options.uses(Reduction::Moments)) unfold_geometrics(story, averages);
  if (reorders) separate_rounds(story);
  if (saturates) match_draws(story);
  if (saturates && reorders) prune_story(prepared, query, analysis, approach);
  if (averages) carry_moments(story, is_covariance ? 2 : 1, is_covariance ? 2 : 1);
  keep_what_matters(story, saturates, approach.window.value_or(ir::Interval{}));
  // Pruning past loops is only worth a run if it prunes.
  if (approach.pruning == Pruning::PastLoops && !prepared.is_pruned) throw Endless{};
  if (reorders) prepared.may_reorder = hoist_pure_code(story, budget);
  return prepared;
}

}  // namespace surely::exact::general
