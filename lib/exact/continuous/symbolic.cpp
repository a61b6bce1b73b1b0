/// When something endless has to be cut short, the mass that was cut bounds the error of a probability. It
/// says nothing of a mean, so that is solved a second time with a far smaller cutoff, and the change is its
/// error.

#include "exact/continuous/symbolic.hpp"

#include <fmt/core.h>

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/statistics.hpp"
#include "exact/continuous/walk/counts.hpp"
#include "exact/continuous/walk/schedule.hpp"
#include "exact/continuous/walk/tidy.hpp"
#include "exact/continuous/walk/walk.hpp"

namespace surely::exact::continuous {
namespace {

using ir::Statistic;

constexpr double first_cutoff = 1e-13;
constexpr double second_cutoff = 1e-18;

bool is_number(const Answer& answer) { return answer.kind <= Answer::Kind::Bounds; }

Ball ball_of(const Answer& answer) {
  return answer.kind == Answer::Kind::Exact ? answer.value.to_formula().to_ball()
                                            : Ball::between(*answer.low, *answer.high);
}

Answer widened(const Answer& answer, const Rational& radius, bool is_proven) {
  if (!is_number(answer)) return answer;
  if (answer.kind == Answer::Kind::Exact && answer.value.to_formula().has_symbols()) throw CannotKeepSymbol{};
  const Ball ball = ball_of(answer);
  return Answer::between(ball.low() - radius, ball.high() + radius, is_proven && answer.proven);
}

Answer as_probability(const Answer& answer) {
  if (answer.kind == Answer::Kind::Exact || !is_number(answer)) return answer;
  return Answer::between(std::clamp<Rational>(*answer.low, 0, 1), std::clamp<Rational>(*answer.high, 0, 1),
                         answer.proven);
}

/// One run through the program, with one cutoff.
class Attempt {
 public:
  Attempt(const ir::Query& query, const Options& options, Integrator& integrator, double cutoff,
          bool means_only)
      : query_(query),
        options_(options),
        integrator_(integrator),
        truncation_(integrator, cutoff),
        walk_(query.program, integrator, truncation_, means_only) {}

  Solution run() {
    std::vector<Row> rows = walk_.run();
    if (rows.empty()) refuse_condition();
    Solution solution;
    if (query_.is_table()) {
      tabulate(std::move(rows), solution);
    } else {
      total_ = walk_.notes().observes ? mass(rows) : 1;
      if (total_.is_zero()) refuse_condition();
      solution.answer = statistic(std::move(rows), total_);
    }
    if (walk_.notes().observes) solution.evidence = evidence();
    solution.plan = plan();
    return solution;
  }

  bool was_cut() const { return truncation_.lost().has_value(); }
  /// Whether the answers already allow for all that was cut.
  bool bounds_hold() const {
    const bool is_chance =
        query_.statistic == Statistic::Probability || query_.statistic == Statistic::Distribution;
    return !was_cut() || (is_chance && !walk_.notes().weighs_after_cut);
  }

 private:
  [[noreturn]] void refuse_condition() const {
    if (was_cut()) throw GaveUp{"the condition is too rare to find among the runs that were followed"};
    throw ModelError("this condition can never hold", walk_.notes().last_filter);
  }

  Expression mass(std::vector<Row> rows) {
    std::vector<Piece> pieces;
    for (Row& row : rows) {
      row.values.clear();
      pieces.push_back(without_counts(std::move(row)));
    }
    return integrator_.total(std::move(pieces));
  }

  /// An answer that is some mass over `whole`, with room for what was cut.
  Answer allowing_for_loss(const Answer& answer, const Expression& whole) const {
    if (!was_cut()) return answer;
    const Ball share = Ball(*truncation_.lost()) / to_ball(whole);
    if (!share.is_finite()) throw GaveUp{"the integrals could not be found to enough digits"};
    return widened(answer, share.high(), truncation_.is_proven());
  }

  Answer chance(const Expression& part, const Expression& whole) const {
    return as_probability(allowing_for_loss(answer_of(part / whole), whole));
  }

  std::optional<Answer> evidence() const {
    try {
      if (!walk_.notes().weighs_after_cut) return allowing_for_loss(answer_of(total_), 1);
    } catch (const CannotKeepSymbol&) {  // NOLINT(bugprone-empty-catch): the answer itself kept them
    }
    return std::nullopt;
  }

  Answer statistic(std::vector<Row> rows, const Expression& total) {
    if (query_.statistic == Statistic::Probability) {
      std::erase_if(rows, [](const Row& row) { return !truth(row.values[0]); });
      return chance(mass(std::move(rows)), total);
    }
    Population population(tidy(std::move(rows), integrator_, 0), total, walk_.notes().has_light_tails,
                          integrator_, truncation_);
    if (query_.statistic == Statistic::Quantile) return population.quantile(query_.level);
    return query_.statistic == Statistic::Mean ? population.mean() : population.covariance();
  }

  void tabulate(const std::vector<Row>& rows, Solution& solution) {
    const auto before = [](const Value& a, const Value& b) { return order(a, b) < 0; };
    std::map<Value, std::vector<Row>, decltype(before)> groups;
    for (const Row& row : rows) {
      Case::for_each(row, truncation_, [&](Case& now) {
        now.settle_counts(now.row.values.back());
        if (now.row.values.back().has_handles())
          throw GaveUp{"a table cannot have a row for each continuous value"};
        groups[now.row.values.back()].push_back(now.row);
      });
    }
    std::vector<Expression> masses;
    for (const auto& [outcome, group] : groups) masses.push_back(mass(group));
    total_ = walk_.notes().observes ? sum_of(masses) : 1;
    if (total_.is_zero()) refuse_condition();
    const std::vector<bool> is_listed = choose_rows(masses);
    std::vector<Expression> listed;
    std::size_t i = 0;
    for (auto& [outcome, group] : groups) {
      const Expression& own = masses[i];
      if (!is_listed[i++]) continue;
      listed.push_back(own);
      solution.rows.push_back(
          {outcome, query_.grouped ? statistic(std::move(group), own) : chance(own, total_)});
    }
    if (was_cut()) solution.rest = chance(total_ - sum_of(listed), total_);
  }

  /// Of an endless table, the likeliest rows, until less than 1e-9 is left.
  std::vector<bool> choose_rows(const std::vector<Expression>& masses) const {
    std::vector<bool> is_listed;
    for (const Expression& mass : masses) is_listed.push_back(!mass.is_zero() && !was_cut());
    if (!was_cut()) return is_listed;
    std::vector<std::pair<double, std::size_t>> by_share;
    for (std::size_t i = 0; i < masses.size(); ++i)
      by_share.emplace_back(-to_ball(masses[i] / total_).to_double(), i);
    std::sort(by_share.begin(), by_share.end());
    double left = 1;
    for (std::size_t i = 0;
         i < std::min(by_share.size(), options_.rows) && left >= 1e-9 && by_share[i].first < 0; ++i) {
      is_listed[by_share[i].second] = true;
      left += by_share[i].first;
    }
    return is_listed;
  }

  std::vector<std::string> plan() const {
    const std::size_t cases = walk_.notes().most_rows;
    std::vector<std::string> steps{
        fmt::format("Kept each continuous draw as a variable with a density, in at most {} case{}, and "
                    "integrated it out once "
                    "nothing more depended on it.",
                    cases, cases == 1 ? "" : "s")};
    if (walk_.notes().has_redraw_loop)
      steps.emplace_back("A loop repeats independent tries, so their number is geometric.");
    if (was_cut())
      steps.emplace_back("Followed an endless loop or count until what was left of it was negligible.");
    const std::size_t dimensions = integrator_.dimensions();
    steps.push_back(
        dimensions == 0
            ? "Every integral had a closed form."
            : fmt::format("What had no closed form was integrated numerically, in {} dimension{}.",
                          dimensions, dimensions == 1 ? "" : "s"));
    return steps;
  }

  const ir::Query& query_;
  const Options& options_;
  Integrator& integrator_;
  Truncation truncation_;
  Walk walk_;
  Expression total_;
};

/// The finer answer, with room for as much change again, and more.
Answer settled(const Answer& coarse, const Answer& fine) {
  if (!is_number(fine)) return fine;
  if (!is_number(coarse)) return Answer::none("the rare runs that were left out still change the answer");
  const Ball change = ball_of(fine) - ball_of(coarse);
  const Rational size = abs(ball_of(fine).high());
  const Rational radius = 2 * std::max(-change.low(), change.high()) + size / 1'000'000'000'000'000;
  if (radius * 100'000 > size && radius * 1'000'000'000 > 1) {
    return Answer::none(
        "the rare runs that were left out still change the answer, so the mean may not exist");
  }
  return widened(fine, radius, false);
}

Solution settled(const Solution& coarse, Solution fine) {
  if (fine.rows.empty()) fine.answer = settled(coarse.answer, fine.answer);
  for (Solution::Row& row : fine.rows) {
    const auto is_same = [&](const Solution::Row& other) { return other.outcome == row.outcome; };
    const auto same = std::find_if(coarse.rows.begin(), coarse.rows.end(), is_same);
    row.answer = settled(same == coarse.rows.end() ? Answer{} : same->answer, row.answer);
  }
  return fine;
}

Solution solve_with_cutoffs(const ir::Query& query, const Options& options, bool means_only) {
  Integrator integrator;
  Attempt first(query, options, integrator, first_cutoff, means_only);
  const Solution coarse = first.run();
  if (first.bounds_hold() && (!first.was_cut() || coarse.answer.kind != Answer::Kind::Bounds)) return coarse;
  Attempt second(query, options, integrator,
                 first.bounds_hold() ? first_cutoff * second_cutoff : second_cutoff, means_only);
  try {
    Solution fine = second.run();
    return second.bounds_hold() ? fine : settled(coarse, std::move(fine));
  } catch (const GaveUp&) {
    if (!first.bounds_hold()) throw;
    return coarse;
  }
}

}  // namespace

Solution solve_symbolically(const ir::Query& query, const Options& options, Budget& budget) {
  ir::Query ordered = query;
  schedule(ordered.program);
  const Workspace workspace(budget);
  try {
    try {
      return solve_with_cutoffs(ordered, options, query.statistic == Statistic::Mean);
    } catch (const ValueNeeded&) {
      return solve_with_cutoffs(ordered, options, false);
    }
  } catch (const LimitError& error) {
    throw GaveUp{error.what()};
  } catch (ModelError& error) {
    error.locate(query.span);
    throw;
  }
}

}  // namespace surely::exact::continuous
