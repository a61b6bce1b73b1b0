#include "exact/general/attempt.hpp"

#include <fmt/core.h>

#include <cmath>
#include <functional>

#include "exact/general/run/machine.hpp"
#include "ir/effects.hpp"

namespace surely::exact::general {
namespace {

Ending ending_of(const Table& table, const Leaks& leaks, const Plan& plan, Context& context) {
  Ending ending{.denominator = table.denominator, .is_estimate = context.is_estimate};
  ending.leaks.add(leaks, table.denominator);
  for (const ir::Id output : plan.outputs) ending.is_moment.push_back(plan.story[output].is_moment);
  const Places places = table.empty() ? Places() : table.places_of(plan.outputs);
  context.budget.spend(work_to_summarise(table.size(), table.denominator));
  for (std::size_t row = 0; row < table.size(); ++row) {
    Ending::Row& added = ending.rows.emplace_back(Ending::Row{.weight = table.weights[row]});
    for (const std::uint32_t place : places)
      added.outputs.push_back(context.pool.value(table.keys[row][place]));
  }
  return ending;
}

std::vector<Reach> reach_of(const ir::Program& program, const ir::Analysis& analysis) {
  std::vector<Reach> reach;
  for (const std::optional<Growth>& growth : output_growth(program, analysis)) {
    reach.push_back({analysis[program.body.yields[reach.size()]].range, growth});
  }
  return reach;
}

std::string count_of(std::size_t count, const char* thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

/// Each named variable that passes the test, once.
template <class Test>
std::string named_variables(const Story& story, const Test& test) {
  constexpr std::size_t most = 4;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < story.variables.size() && names.size() < most; ++i) {
    const std::string& name = story.program.name(ir::Id(i));
    if (!name.empty() && test(story.variables[i]) &&
        std::find(names.begin(), names.end(), name) == names.end()) {
      names.push_back(name);
    }
  }
  return names.empty() ? "" : fmt::format(" ({})", list_in_words(names));
}

std::vector<std::string> explain(const Plan& plan, const Sizes& sizes, const Table& last,
                                 const Leaks& leaks) {
  const Story& story = plan.story;
  const auto any = [&](const auto& test) {
    return std::any_of(story.variables.begin(), story.variables.end(), test);
  };
  const auto is_moment = [](const Variable& variable) { return variable.is_moment; };
  const auto merges = [](const Variable& variable) { return variable.classes.merges(); };
  std::vector<std::string> sentences;
  const std::string state = describe(sizes.columns, story);
  sentences.push_back(fmt::format("It follows every outcome and merges equal states: at most {}{}{}.",
                                  count_of(sizes.rows, "state"), state.empty() ? "" : " of ", state));
  if (any(is_moment)) {
    sentences.push_back(
        fmt::format("Values that are only averaged{} stay out of the state; each state carries their means.",
                    named_variables(story, is_moment)));
  }
  if (any(merges)) {
    sentences.push_back(fmt::format("Values that every later test treats alike{} count as one.",
                                    named_variables(story, merges)));
  }
  if (sizes.tables > 2) sentences.emplace_back("Independent parts are kept in separate tables.");
  for (const auto& [line, states] : sizes.chains) {
    sentences.push_back(fmt::format("The repetition on line {} is solved as a Markov chain of {}.", line,
                                    count_of(states, "state")));
  }
  if (!leaks.lost.is_zero()) {
    sentences.emplace_back("The states are endless, so the least likely runs are left out, and bounded.");
  } else if (std::any_of(last.weights.begin(), last.weights.end(),
                         [](const Weight& weight) { return weight.is_rounded() && weight.is_finite(); })) {
    sentences.emplace_back(
        "The fractions would be too long, so it uses floating point with proven error bounds.");
  }
  return sentences;
}

[[noreturn]] void fail_without_outcomes(const Leaks& leaks, Span question) {
  if (leaks.cause && leaks.cause->is_loop) {
    throw ModelError("this loop never ends: no run gets past it", leaks.cause->span);
  }
  throw ModelError("this condition can never hold: it removes the last outcome",
                   leaks.cause ? leaks.cause->span : question);
}

Table run_plan(const Plan& plan, Machine& machine, Leaks& leaks) {
  try {
    return machine.run(plan.main, Table::certain({}, nullptr), leaks);
  } catch (GaveUp& failure) {
    const Sizes& sizes = machine.sizes();
    if (const std::string state = describe(sizes.columns, plan.story); sizes.rows >= 1000 && !state.empty()) {
      failure.reason += fmt::format(", with {} of {}", count_of(sizes.rows, "state"), state);
    }
    throw;
  }
}

/// Counts the runs that were dropped because their output was decided: all that are nowhere else.
void add_decided(Ending& ending, const Value& output, const Weight& known) {
  const Weight weight = (Weight(1) - known) * ending.denominator - ending.leaks.lost;
  if (!weight.is_zero()) ending.rows.push_back({{output}, weight});
}

Attempt run_story(Prepared& prepared, const ir::Query& query, const ir::Analysis& analysis,
                  const Approach& approach, Budget& budget) {
  const Plan plan(prepared.story);
  Pool pool;
  Context context(budget, pool, approach.effort, approach.horizon);
  context.threads = approach.options.threads;
  context.has_windows = approach.has_windows;
  Machine machine(plan, context);
  Leaks leaks;
  const Table table = run_plan(plan, machine, leaks);
  const bool has_decided = prepared.decided && leaks.drops;
  if (table.empty() && leaks.lost.is_zero() && !has_decided) fail_without_outcomes(leaks, query.span);

  Attempt result;
  Solution& solution = result.summary.solution;
  const auto known = [&] { return total_of(table, plan.story) + leaks.never; };
  const bool is_lost_share = has_decided || leaks.lost.is_zero();
  result.lost_bits = (is_lost_share ? leaks.lost : leaks.lost / (known() + leaks.lost)).estimate().log2();
  result.used_complement = has_decided && prepared.decided == Value::boolean(true);
  const bool diverges =
      !std::all_of(table.weights.begin(), table.weights.end(), std::mem_fn(&Weight::is_finite));
  if ((table.empty() && !has_decided) || (context.is_estimate && result.lost_bits > -50)) {
    solution.answer =
        Answer::none("its states are endless, and too few runs stay among those that it could follow");
  } else if (diverges && plan.story.may_hide_divergence) {
    solution.answer = Answer::none("the series of its mean may not converge");
  } else {
    Ending ending = ending_of(table, leaks, plan, context);
    ending.window = approach.window;
    ending.may_not_end = !leaks.lost.is_zero() && ir::effects_of(query.program.body, analysis).may_not_end;
    ending.may_hide_endless_runs = prepared.is_pruned && approach.pruning == Pruning::PastLoops;
    if (has_decided) add_decided(ending, *prepared.decided, known());
    const std::vector<Reach> reach =
        leaks.lost.is_zero() ? std::vector<Reach>() : reach_of(query.program, analysis);
    result.summary = summarise(query, std::move(ending), reach, approach.options.rows);
    if (approach.options.explains) solution.plan = explain(plan, machine.sizes(), table, leaks);
    if (prepared.is_pruned)
      solution.plan.emplace_back("A run is followed no further once its outcome is settled.");
  }
  result.moments_failed = diverges && solution.rows.empty() && solution.answer.kind == Answer::Kind::None;
  return result;
}

}  // namespace

/// The sizes of tables can only be guessed beforehand, so the written order and the one that seems better
/// take turns, with more work each time.
Attempt attempt(const ir::Query& query, const ir::Analysis& analysis, const Approach& approach,
                Budget& budget) {
  const auto try_story = [&](Prepared& prepared, double share) -> std::optional<Attempt> {
    Budget part = budget.share(share);
    try {
      return run_story(prepared, query, analysis, approach, part);
    } catch (const GaveUp&) {
      if (budget.stopped()) throw;
      return std::nullopt;
    }
  };
  Prepared written = prepare_story(query, analysis, approach, budget);
  if (written.may_reorder || written.may_prune_more) {
    const double trial = written.may_reorder ? 2e6 + 1000.0 * static_cast<double>(query.program.size()) : 1e8;
    if (auto result = try_story(written, std::min(0.1, trial / static_cast<double>(budget.left()))))
      return std::move(*result);
  }
  if (written.may_prune_more) {
    Approach bolder = approach;
    bolder.pruning = Pruning::PastFailures;
    written = prepare_story(query, analysis, bolder, budget);
  }
  if (written.may_reorder) {
    Prepared reordered = written;
    if (reorder_draws(reordered.story, budget)) {
      if (auto result = try_story(reordered, 0.004)) return std::move(*result);
      if (auto result = try_story(written, 0.01)) return std::move(*result);
      if (auto result = try_story(reordered, 0.6)) return std::move(*result);
    }
  }
  return run_story(written, query, analysis, approach, budget);
}

}  // namespace surely::exact::general
