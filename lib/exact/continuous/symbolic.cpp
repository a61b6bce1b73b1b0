/// When something endless has to be cut short, the mass that was cut bounds the error of a probability. It
/// says nothing of a mean, so that is solved a second time with a far smaller cutoff: see tail.hpp.

#include "exact/continuous/symbolic.hpp"

#include <fmt/core.h>

#include "exact/continuous/algebra/constant.hpp"
#include "exact/continuous/arrange/arrange.hpp"
#include "exact/continuous/statistics.hpp"
#include "exact/continuous/tail.hpp"
#include "exact/continuous/walk/counts.hpp"
#include "exact/continuous/walk/operations.hpp"
#include "exact/continuous/walk/tidy.hpp"
#include "exact/continuous/walk/walk.hpp"

namespace surely::exact::continuous {
namespace {

using ir::Statistic;

constexpr double first_cutoff = 1e-13;

Answer as_probability(const Answer& answer) {
  if (answer.kind == Answer::Kind::Exact || !is_number(answer)) return answer;
  return Answer::between(std::clamp<Rational>(*answer.low, 0, 1), std::clamp<Rational>(*answer.high, 0, 1),
                         answer.proven);
}

/// One run through the program, with one cutoff.
class Attempt {
 public:
  Attempt(const ir::Query& query, const Options& options, Integrator& integrator, double cutoff,
          bool moments_only)
      : query_(query),
        options_(options),
        integrator_(integrator),
        truncation_(integrator, cutoff),
        walk_(query.program, integrator, truncation_, moments_only) {}

  Solution run() {
    std::vector<Row> rows = walk_.run();
    if (const Span loop = walk_.notes().endless_loop) {
      if (rows.empty() && !walk_.notes().observes) throw ModelError("this loop never ends", loop);
      throw GaveUp{"a loop on continuous values never ends in some runs", loop};
    }
    if (rows.empty()) refuse_condition();
    total_ = walk_.notes().observes ? mass(rows) : 1;
    if (total_.is_zero()) refuse_condition();
    Solution solution = query_.is_table() ? tabulate(rows) : Solution{statistic(std::move(rows), total_)};
    if (walk_.notes().observes) solution.evidence = evidence();
    solution.plan = plan();
    return solution;
  }

  double least_share() const { return truncation_.least_share(); }
  double lost_share() const { return (Ball(*truncation_.lost()) / to_ball(total_)).to_double(); }
  bool was_cut() const { return truncation_.lost().has_value(); }
  /// Whether the answers already allow for all that was cut.
  bool bounds_hold() const {
    const bool is_chance =
        query_.statistic == Statistic::Probability || query_.statistic == Statistic::Distribution;
    return !was_cut() || (is_chance && !walk_.notes().weighs_after_cut);
  }

 private:
  /// The rows that have one outcome.
  struct Group {
    Value outcome;
    std::vector<Row> rows;
    Expression mass;
  };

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
    Population population(tidy(std::move(rows), integrator_, 0), total, integrator_, truncation_);
    if (query_.statistic == Statistic::Quantile) return population.quantile(query_.level);
    return query_.statistic == Statistic::Mean ? population.mean() : population.covariance();
  }

  Solution tabulate(const std::vector<Row>& rows) {
    // Finding the outcomes of a count never ends, but each one that is found has an exact answer.
    Truncation scouting(integrator_, first_cutoff, static_cast<std::int64_t>(options_.rows));
    std::vector<Group> groups = group(rows, scouting);
    const std::size_t found = groups.size();
    if (was_cut() || scouting.lost()) keep_likeliest(groups);
    Solution solution;
    std::vector<Expression> listed;
    for (Group& one : groups) {
      if (scouting.lost()) one = regroup(rows, one.outcome);
      listed.push_back(one.mass);
      solution.rows.push_back({one.outcome, query_.grouped ? statistic(std::move(one.rows), one.mass)
                                                           : chance(one.mass, total_)});
    }
    if (groups.size() < found || scouting.lost()) solution.rest = chance(total_ - sum_of(listed), total_);
    return solution;
  }

  /// In the order of their outcomes.
  std::vector<Group> group(const std::vector<Row>& rows, Truncation& truncation) {
    const auto before = [](const Value& a, const Value& b) { return order(a, b) < 0; };
    std::map<Value, std::vector<Row>, decltype(before)> by_outcome;
    for (const Row& row : rows) {
      Case::for_each(row, truncation, [&](Case& now) {
        now.settle_counts(now.row.values.back());
        if (now.row.values.back().has_handles())
          throw GaveUp{"a table cannot have a row for each continuous value"};
        by_outcome[now.row.values.back()].push_back(now.row);
      });
    }
    std::vector<Group> groups;
    for (const auto& [outcome, own] : by_outcome) groups.push_back({outcome, own, mass(own)});
    std::erase_if(groups, [](const Group& one) { return one.mass.is_zero(); });
    return groups;
  }

  Group regroup(const std::vector<Row>& rows, const Value& outcome) {
    std::vector<Row> own;
    for (const Row& row : rows) {
      Case::for_each(row, truncation_, [&](Case& now) {
        if (are_equal(now, now.row.values.back(), outcome)) own.push_back(now.row);
      });
    }
    return {outcome, own, mass(own)};
  }

  /// Of an endless table, keeps the likeliest rows until less than 1e-9 is left.
  void keep_likeliest(std::vector<Group>& groups) const {
    std::vector<std::pair<double, std::size_t>> by_share;
    for (std::size_t i = 0; i < groups.size(); ++i)
      by_share.emplace_back(-to_ball(groups[i].mass / total_).to_double(), i);
    std::sort(by_share.begin(), by_share.end());
    double left = 1;
    for (std::size_t i = 0; i < by_share.size(); left += by_share[i++].first) {
      if (i >= options_.rows || left < 1e-9) groups[by_share[i].second].rows.clear();
    }
    std::erase_if(groups, [](const Group& one) { return one.rows.empty(); });
  }

  std::vector<std::string> plan() const {
    const std::size_t cases = walk_.notes().most_rows;
    std::vector<std::string> steps{
        fmt::format("Kept each continuous draw as a variable with a density, in at most {} case{}, and "
                    "integrated it out once nothing more depended on it.",
                    cases, cases == 1 ? "" : "s")};
    if (walk_.notes().has_solved_loop)
      steps.emplace_back(
          "The steps of a loop are alike, so their number is geometric, or Poisson if they fill a time.");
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

Solution solve_with_cutoffs(const ir::Query& query, const Options& options, bool moments_only) {
  Integrator integrator;
  Attempt first(query, options, integrator, first_cutoff, moments_only);
  const Solution coarse = first.run();
  if (first.bounds_hold() && (!first.was_cut() || coarse.answer.kind != Answer::Kind::Bounds)) return coarse;
  // The second run must go further wherever the first was cut.
  const double cutoff =
      std::clamp(first.least_share(), 1e-200, first_cutoff) * (first.bounds_hold() ? 1e-18 : 1e-4);
  Attempt second(query, options, integrator, cutoff, moments_only);
  try {
    Solution fine = second.run();
    if (second.bounds_hold()) return fine;
    const auto spread = spread_to_check(query);
    if (spread && !is_number(solve_with_cutoffs(*spread, options, moments_only).answer))
      throw GaveUp{"the rare runs that were left out still change the variance, so the mean may not exist"};
    return settled(query, coarse, std::move(fine), second.lost_share());
  } catch (const GaveUp&) {
    if (!first.bounds_hold()) throw;
    return coarse;
  }
}

}  // namespace

Solution solve_symbolically(const ir::Query& query, const Options& options, Budget& budget) {
  ir::Query ordered = query;
  arrange(ordered.program);
  const Workspace workspace(budget);
  try {
    try {
      return solve_with_cutoffs(
          ordered, options, query.statistic == Statistic::Mean || query.statistic == Statistic::Covariance);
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
