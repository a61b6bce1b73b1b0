/// The order of attempts. The first follows every run. If the states prove endless, a table or a quantile is
/// sought within wider and wider windows of outcomes, which keeps it exact. Failing that, the horizon recedes
/// until the bounds are narrow or stop closing.

#include "exact/general.hpp"

#include <fmt/core.h>

#include <cmath>

#include "exact/general/attempt.hpp"
#include "exact/general/lone_draw.hpp"
#include "exact/general/plan/offsets.hpp"

namespace surely::exact {
namespace general {
namespace {

Options without(Options options, Reduction reduction) {
  options.switched_off |= 1U << static_cast<unsigned>(reduction);
  return options;
}

class Strategy {
 public:
  Strategy(const ir::Query& query, const ir::Analysis& analysis, const Options& options, Budget& budget)
      : query_(query), analysis_(analysis), options_(options), budget_(budget), effort_(budget.left()) {}

  Solution solve() {
    const bool is_quantile = query_.statistic == ir::Statistic::Quantile;
    if (is_quantile && has_windows()) {
      if (auto solution = solve_in_windows(Pruning::Safe)) return std::move(*solution);
    }
    try {
      return try_once({.has_windows = has_windows() && !is_quantile}, budget_).summary.solution;
    } catch (const Endless& endless) {
      endless_at_ = endless.span;
    }
    if (!is_quantile && has_windows()) {
      if (auto solution = solve_in_windows(Pruning::Safe)) return std::move(*solution);
    }
    if (auto solution = has_windows() ? solve_in_windows(Pruning::PastLoops) : solve_pruned())
      return std::move(*solution);
    return solve_to_horizons();
  }

 private:
  Attempt try_once(Approach approach, Budget& budget) {
    approach.options = options_;
    approach.effort = effort_;
    Attempt result = attempt_or_blame(approach, budget);
    if (result.used_complement && result.summary.solution.answer.kind == Answer::Kind::Bounds) {
      approach.may_complement = false;
      return try_once(approach, budget);
    }
    if (!result.moments_failed || !options_.uses(Reduction::Moments)) return result;
    options_ = without(options_, Reduction::Moments);
    return try_once(approach, budget);
  }

  /// Which mistake a run meets first, and whether it meets one at all, is defined by the written order.
  Attempt attempt_or_blame(Approach approach, Budget& budget) {
    try {
      return attempt(query_, analysis_, approach, budget);
    } catch (const LimitError& error) {
      throw GaveUp{error.what(), error.span()};
    } catch (const ModelError& error) {
      if (!approach.options.uses(Reduction::Order)) throw;
      approach.options = without(approach.options, Reduction::Order);
      try {
        Budget part = budget.share(0.05);
        return attempt_or_blame(approach, part);
      } catch (const GaveUp&) {
        throw error;
      }
    }
  }

  const ir::Facts& last_output() const { return analysis_[query_.program.body.yields.back()]; }

  bool has_windows() const {
    const ir::Facts& output = last_output();
    const bool is_quantile = query_.statistic == ir::Statistic::Quantile;
    return options_.uses(Reduction::Saturation) && query_.is_table() != is_quantile &&
           output.kinds.within({Kind::Bool, Kind::Int, Kind::Fraction}) &&
           !std::isfinite(output.range.high - output.range.low);
  }

  /// The states that can still meet the goal may be finitely many.
  std::optional<Solution> solve_pruned() {
    try {
      Budget part = budget_.share(0.3);
      return try_once({.pruning = Pruning::PastLoops}, part).summary.solution;
    } catch (const Endless&) {
      return std::nullopt;
    } catch (const GaveUp&) {
      return std::nullopt;
    }
  }

  std::optional<Solution> solve_in_windows(Pruning pruning) {
    const ir::Interval& range = last_output().range;
    const double start = std::isfinite(range.low) ? range.low : std::isfinite(range.high) ? range.high : 0;
    const double centre = std::round(start);
    std::optional<Solution> best;
    Budget part = budget_.share(pruning == Pruning::Safe ? 0.5 : 0.1);
    for (std::int64_t width = 48; std::abs(centre) < 1e15 && width < 1'000'000'000; width *= 2) {
      try {
        const auto reach = static_cast<double>(width);
        Summary summary =
            try_once({.pruning = pruning, .window = ir::Interval{centre - reach, centre + reach}}, part)
                .summary;
        if (!summary.wants_window) return std::move(summary.solution);
        if (!summary.solution.rows.empty()) best = std::move(summary.solution);
      } catch (const Endless&) {
        break;
      } catch (const GaveUp&) {
        break;
      }
    }
    return best;
  }

  Solution solve_to_horizons() {
    const bool is_chance = !query_.grouped && query_.statistic != ir::Statistic::Mean &&
                           query_.statistic != ir::Statistic::Covariance;
    const std::uint64_t start = budget_.left();
    std::optional<Attempt> best;
    for (Horizon horizon{is_chance ? 60 : 120, 2000}; horizon.depth < 10'000'000;) {
      const double before = best ? best->lost_bits : 0;
      try {
        Budget part = budget_.share(best ? 0.7 : 1);
        best = try_once({.horizon = horizon}, part);
      } catch (const GaveUp&) {
        if (!best) throw;
        break;
      } catch (const Endless&) {
        break;
      }
      const double bits = best->lost_bits;
      const Answer& answer = best->summary.solution.answer;
      const bool is_open = !query_.is_table() && !(answer.low && answer.high);
      if (!best->summary.wants_horizon || bits < (is_open || query_.is_table() ? -110 : -1500)) break;
      // While nearly all is lost, the chain may just be long. Once the loss falls slowly, it will go on so.
      const bool closes = bits < 1.4 * before - 1;
      const double spent = static_cast<double>(start - budget_.left()) / static_cast<double>(effort_);
      const bool has_digits = answer.kind == Answer::Kind::Digits;
      if (spent > (has_digits ? 0.03 : closes ? 0.2 : bits > -0.5 ? 0.05 : 0.01)) break;
      const double stretch = closes ? std::clamp((is_chance ? -60 : -110) / bits, 2.0, 5.0) : 5;
      horizon.depth = static_cast<int>(horizon.depth * stretch);
      horizon.states = static_cast<std::size_t>(static_cast<double>(horizon.states) * std::max(stretch, 3.0));
    }
    if (!best) throw GaveUp{"its states are endless", endless_at_};
    return std::move(best->summary.solution);
  }

  const ir::Query& query_;
  const ir::Analysis& analysis_;
  Options options_;
  Budget& budget_;
  const std::uint64_t effort_;
  Span endless_at_;
};

Solution solve_query(const ir::Query& query, const Options& options, Budget& budget) {
  if (auto ending = ending_of_lone_draw(query.program, budget)) {
    Solution solution = summarise(query, std::move(*ending), {}, options.rows).solution;
    solution.plan = {"It reads the answer off one table of outcomes."};
    return solution;
  }
  const ir::Analysis analysis(query.program);
  auto program = options.uses(Reduction::Saturation) ? with_offsets(query.program, analysis) : std::nullopt;
  if (!program) return Strategy(query, analysis, options, budget).solve();
  ir::Query changed = query;
  changed.program = std::move(*program);
  return Strategy(changed, ir::Analysis(changed.program), options, budget).solve();
}

}  // namespace
}  // namespace general

Solution solve_general(const ir::Query& query, const Options& options, Budget& budget) {
  if (query.grouped && query.statistic == ir::Statistic::Distribution) {
    return {.answer = Answer::none("it cannot make a table of tables")};
  }
  try {
    return general::solve_query(query, options, budget);
  } catch (const GaveUp& failure) {
    const std::string place = failure.span ? fmt::format("at line {}, ", failure.span.line) : "";
    return {.answer = Answer::none(place + failure.reason)};
  }
}

}  // namespace surely::exact
