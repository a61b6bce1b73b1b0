/// The order of attempts. The first follows every run. If the states prove endless, a table or a quantile is
/// sought within wider and wider windows of outcomes, which keeps it exact. Failing that, the horizon recedes
/// until the bounds are narrow or stop closing.

#include "exact/general.hpp"

#include <fmt/core.h>

#include <cmath>

#include "exact/general/attempt.hpp"

namespace surely::exact {
namespace general {
namespace {

Options without(Options options, Reduction reduction) {
  options.switched_off |= 1U << static_cast<unsigned>(reduction);
  return options;
}

bool is_settled(const Answer& answer) {
  if (answer.kind != Answer::Kind::Digits)
    return answer.kind != Answer::Kind::Bounds && answer.kind != Answer::Kind::None;
  return (*answer.high - *answer.low) * 1'000'000'000'000 <= abs(*answer.low);
}

bool is_settled(const Solution& solution) {
  if (solution.rows.empty()) return is_settled(solution.answer);
  return std::all_of(solution.rows.begin(), solution.rows.end(),
                     [](const Solution::Row& row) { return is_settled(row.answer); });
}

class Strategy {
 public:
  Strategy(const ir::Query& query, const Options& options, Budget& budget)
      : query_(query), analysis_(query.program), options_(options), budget_(budget) {}

  Solution solve() {
    const bool is_quantile = query_.statistic == ir::Statistic::Quantile;
    if (is_quantile && has_windows()) {
      if (auto solution = solve_in_windows()) return std::move(*solution);
    }
    try {
      return try_once({}, budget_).summary.solution;
    } catch (const Endless& endless) {
      endless_at_ = endless.span;
    }
    if (!is_quantile && has_windows()) {
      if (auto solution = solve_in_windows()) return std::move(*solution);
    }
    return solve_to_horizons();
  }

 private:
  Attempt try_once(Approach approach, Budget& budget) {
    approach.options = options_;
    Attempt result = attempt_or_blame(approach, budget);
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

  std::optional<Solution> solve_in_windows() {
    const ir::Interval& range = last_output().range;
    const double start = std::isfinite(range.low) ? range.low : std::isfinite(range.high) ? range.high : 0;
    const double centre = std::round(start);
    std::optional<Solution> best;
    Budget part = budget_.share(0.5);
    for (std::int64_t width = 48; std::abs(centre) < 1e15 && width < 1'000'000'000; width *= 2) {
      try {
        const auto reach = static_cast<double>(width);
        Summary summary = try_once({.window = ir::Interval{centre - reach, centre + reach}}, part).summary;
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
    constexpr double deepest_loss = -1500;
    const auto whole = static_cast<double>(budget_.left());
    std::optional<Attempt> best;
    for (Horizon horizon{80, 2000}; horizon.depth < 100'000'000; horizon.states *= 4) {
      const double before = best ? best->lost_bits : 0;
      try {
        Budget part = budget_.share(best ? 0.4 : 1);
        best = try_once({.horizon = horizon}, part);
      } catch (const GaveUp&) {
        if (!best) throw;
        break;
      } catch (const Endless&) {
        break;
      }
      const Solution& solution = best->summary.solution;
      const bool is_open = solution.rows.empty() && !(solution.answer.low && solution.answer.high);
      if (is_settled(solution) || best->lost_bits < (is_open ? -120 : deepest_loss)) break;
      if (best->lost_bits < -200 && (!solution.rows.empty() || solution.answer.kind == Answer::Kind::Digits))
        break;
      // While nearly all is lost, the chain may just be long. Once the loss falls slowly, it will go on so.
      const bool closes = best->lost_bits < 1.4 * before - 1;
      const double spent = 1 - static_cast<double>(budget_.left()) / whole;
      if (spent > (closes ? 0.2 : best->lost_bits > -0.5 ? 0.05 : 0.01)) break;
      horizon.depth *= best->lost_bits < -10 && closes ? 2 : 6;
    }
    if (!best) throw GaveUp{"its states are endless", endless_at_};
    return std::move(best->summary.solution);
  }

  const ir::Query& query_;
  const ir::Analysis analysis_;
  Options options_;
  Budget& budget_;
  Span endless_at_;
};

}  // namespace
}  // namespace general

Solution solve_general(const ir::Query& query, const Options& options, Budget& budget) {
  if (query.grouped && query.statistic == ir::Statistic::Distribution) {
    return {.answer = Answer::none("it cannot make a table of tables")};
  }
  try {
    return general::Strategy(query, options, budget).solve();
  } catch (const GaveUp& failure) {
    const std::string place = failure.span ? fmt::format("at line {}, ", failure.span.line) : "";
    return {.answer = Answer::none(place + failure.reason)};
  }
}

}  // namespace surely::exact
