#include "exact/general/ending.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <numeric>

#include "number/denominator.hpp"

namespace surely::exact::general {
namespace {

using Rows = std::span<const Ending::Row>;

/// The rows with one value of the last output.
struct Group {
  Rows rows;
  Weight weight;

  const Value& outcome() const { return rows[0].outputs.back(); }
};

/// The weighted sums of 1, x, y and xy, where x and y are the first two outputs.
using Sums = std::array<Weight, 4>;

Weight nothing_to(const Weight& most) { return most * Enclosure(0.5, 0.5); }

class Summariser {
 public:
  Summariser(const ir::Query& query, const Ending& ending, const std::vector<Reach>& reach)
      : query_(query),
        ending_(ending),
        reach_(reach),
        lost_(ending.leaks.lost),
        endless_(query.conditioned ? Weight() : ending.leaks.never),
        ended_(weight_of(ending.rows)) {}

  Summary summarise(std::size_t most_rows) {
    Solution& solution = summary_.solution;
    if (query_.is_table()) {
      tabulate(most_rows);
    } else {
      solution.answer = statistic_of(ending_.rows);
    }
    bool observes = false;

    ir::for_each_instruction(query_.program.body, [&](const ir::Instruction& instruction) {
      observes |= instruction.op == ir::Op::Observe || instruction.op == ir::Op::Weigh;
    });
    const Weight whole = ending_.denominator;
    if (observes) solution.evidence = share(ended_ + endless_, whole - lost_);
    if (ending_.may_hide_endless_runs) {
      solution.never_ends =
          Answer::none("the runs that could not meet the goal were not followed to their end");
    } else if (!ending_.leaks.never.is_zero() || (ending_.may_not_end && !is_negligible(lost_, 40))) {
      solution.never_ends =
          share(ending_.leaks.never, query_.conditioned ? whole - lost_ : ended_ + endless_);
    }
    return std::move(summary_);
  }

 private:
  bool is_negligible(const Weight& weight, int bits) const {
    return weight.is_zero() || weight.estimate().log2() < ended_.estimate().log2() - bits;
  }

  Weight weight_of(Rows rows) const {
    Weight total;
    for (const Ending::Row& row : rows) {
      if (has_power(row, 0, 0) && has_power(row, 1, 0)) total += row.weight;
    }
    return total;
  }

  bool is_moment(std::size_t output) const {
    return output < ending_.is_moment.size() && ending_.is_moment[output];
  }
  bool has_power(const Ending::Row& row, std::size_t output, std::int64_t power) const {
    return !is_moment(output) || row.outputs[output].small() == power;
  }

  Answer between(const std::optional<Weight>& low, const std::optional<Weight>& high,
                 bool is_proven = true) const {
    const auto end = [](const std::optional<Weight>& weight, int side) -> std::optional<Rational> {
      if (!weight || !weight->is_finite()) return std::nullopt;
      if (weight->is_rational()) return weight->to_rational();
      return side < 0 ? weight->rounded().low() : weight->rounded().high();
    };
    Answer answer = Answer::between(end(low, -1), end(high, 1), is_proven && !ending_.is_estimate);
    if (answer.low || answer.high) return answer;
    return Answer::none("its states are endless, and those left out might carry much of the mean");
  }

  Answer answer_of(const Weight& value, bool is_proven = true) const {
    if (value.is_finite()) {
      return value.is_rounded() ? between(value, value, is_proven) : Answer::exact(value.to_value());
    }
    if (!value.sign()) return Answer::none("the series of its mean does not seem to converge");
    return {.kind = Answer::Kind::Infinite, .value = Value::real(*value.sign() * INFINITY)};
  }

  /// `part / whole`, where the lost runs may add to both, or to the whole alone.
  Answer share(const Weight& part, const Weight& whole) const {
    Answer answer = lost_.is_zero() ? answer_of(part / whole)
                                    : between(part / (whole + lost_), (part + lost_) / (whole + lost_));
    if (answer.kind == Answer::Kind::None && lost_.is_zero())
      return Answer::none("its condition is too rare for floating point");
    if (answer.high) answer.high = std::min(*answer.high, Rational(1));
    if (answer.low && answer.low->sign() < 0) return between(Weight(), Weight(*answer.high));
    return answer;
  }

  Answer statistic_of(Rows rows) {
    if (query_.statistic == ir::Statistic::Quantile) return quantile_of(rows);
    const Sums sums = sums_of(rows);
    if (query_.statistic == ir::Statistic::Probability) return share(sums[1], sums[0] + endless_);
    if (!endless_.is_zero())
      return Answer::undefined("some runs never end, so there is no mean; ask for it given a condition");
    return query_.statistic == ir::Statistic::Mean ? mean_of(sums) : covariance_of(sums);
  }

  Sums sums_of(Rows rows) const {
    const std::size_t count = query_.statistic == ir::Statistic::Covariance ? 2 : 1;
    Sums sums;
    for (const Ending::Row& row : rows) {
      for (std::size_t term = 0; term < 2 * count; ++term) {
        const std::array<std::int64_t, 2> powers{term % 2 == 1, term / 2 == 1};
        if (!has_power(row, 0, powers[0]) || !has_power(row, 1, powers[1])) continue;
        Weight factor = 1;
        for (std::size_t i = 0; i < count; ++i) {
          if (powers[i] == 1 && !is_moment(i)) factor *= Weight::of(number_at(row, i));
        }
        sums[term].add_product(row.weight, factor);
      }
    }
    return sums;
  }

  const Value& number_at(const Ending::Row& row, std::size_t output) const {
    const Value& value = row.outputs[output];
    if (value.is_number()) return value;
    throw ModelError(fmt::format("this question needs a number, but in some runs it is {}", repr(value)),
                     query_.span);
  }

  /// Holds what the lost runs add to a sum, by Hölder's inequality with the exponents 4 and 4/3.
  Weight tail_of(const Growth& growth) const {
    const double whole = Enclosure(ending_.denominator).log2();
    const double bits = 0.75 * (lost_.rounded().log2() - whole) + whole + 0.01;
    const double scale = std::floor(bits);
    return Enclosure(0, growth.norm(4) * std::exp2(bits - scale), static_cast<std::int64_t>(scale));
  }

  /// A guess at how long runs last is trusted only once hardly any weight is lost.
  bool bounds_tail(const std::optional<Growth>& growth) const {
    return growth && (growth->is_proven || is_negligible(lost_, 80));
  }

  Answer mean_of(const Sums& sums) const {
    if (lost_.is_zero() || !sums[1].is_finite()) return answer_of(sums[1] / sums[0]);
    const auto& [range, growth] = reach_[0];
    const auto with_lost_at = [&](double end) -> std::optional<Weight> {
      if (!std::isfinite(end)) return std::nullopt;
      return (sums[1] + lost_ * Rational::from_double(end)) / (sums[0] + lost_);
    };
    if (std::isfinite(range.high - range.low) || !bounds_tail(growth)) {
      return between(with_lost_at(range.low), with_lost_at(range.high));
    }
    const Weight mean = (sums[1] + tail_of(*growth)) / (sums[0] + nothing_to(lost_));
    return between(mean, mean, growth->is_proven);
  }

  Answer covariance_of(Sums sums) const {
    if (!sums[1].is_finite() || !sums[2].is_finite()) {
      return sums[1].sign() && sums[2].sign() ? Answer::undefined("the mean is infinite")
                                              : answer_of(Enclosure(NAN));
    }
    bool is_proven = true;
    if (!lost_.is_zero()) {
      const std::optional<Growth>& x = reach_[0].growth;
      const std::optional<Growth>& y = reach_[1].growth;
      if (!bounds_tail(x) || !bounds_tail(y)) return between({}, {});
      sums = {sums[0] + nothing_to(lost_), sums[1] + tail_of(*x), sums[2] + tail_of(*y),
              sums[3] + tail_of(*x * *y)};
      is_proven = x->is_proven && y->is_proven;
    }
    return answer_of((sums[3] * sums[0] - sums[1] * sums[2]) / (sums[0] * sums[0]), is_proven);
  }

  /// The quantile lies between the first value where the CDF may reach the level and the first where it must.
  Answer quantile_of(Rows rows) {
    std::vector<const Ending::Row*> sorted;
    for (const Ending::Row& row : rows) sorted.push_back(&row);
    std::sort(sorted.begin(), sorted.end(),
              [&](const auto* a, const auto* b) { return order(number_at(*a, 0), number_at(*b, 0)) < 0; });
    std::vector<Weight> above(sorted.size(), endless_);
    for (std::size_t i = sorted.size() - 1; i-- > 0;) above[i] = above[i + 1] + sorted[i + 1]->weight;
    const Weight level = query_.level.numerator();
    const Weight rest = query_.level.denominator() - query_.level.numerator();
    const auto may_reach = [&](const Weight& lead) { return (lead + lost_ * rest).sign() != -1; };
    const bool may_be_lost = !lost_.is_zero() && may_reach(-(above[0] + sorted[0]->weight) * level);
    std::optional<Value> first;
    Weight below;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      const Value& value = sorted[i]->outputs[0];
      below += sorted[i]->weight;
      const Weight lead = below * rest - above[i] * level;
      if (!first && may_reach(lead)) first = value;
      if ((lead - lost_ * level).sign().value_or(-1) < 0) continue;
      summary_.wants_window |= !is_inside(value) || !is_inside(*first);
      if (!may_be_lost && equal(*first, value)) return Answer::exact(value);
      return between(may_be_lost ? std::nullopt : std::optional(Weight::of(*first)), Weight::of(value));
    }
    if (lost_.is_zero() && !first)
      return Answer::undefined("too many runs never end for any value to reach that level");
    return between(first && !may_be_lost ? std::optional(Weight::of(*first)) : std::nullopt, {});
  }

  bool is_inside(const Value& outcome) const {
    if (!ending_.window || !outcome.is_number()) return true;
    return outcome.to_double() > ending_.window->low && outcome.to_double() < ending_.window->high;
  }

  std::vector<Group> groups() const {
    std::vector<Group> found;
    for (Rows left = ending_.rows; !left.empty();) {
      std::size_t count = 1;
      while (count < left.size() && order(left[count].outputs.back(), left[0].outputs.back()) == 0) ++count;
      found.push_back({left.first(count), weight_of(left.first(count))});
      left = left.subspan(count);
    }
    return found;
  }

  /// Keeps the likeliest outcomes of an endless table, and returns the weight of the others.
  Weight keep_likeliest(std::vector<Group>& listed, std::size_t most_rows) {
    constexpr double enough = 1e-9;
    const Enclosure total = ended_.estimate();
    std::vector<std::pair<double, std::size_t>> ranked;
    double left = (lost_.estimate() / total).middle();
    for (std::size_t i = 0; i < listed.size(); ++i) {
      const double chance = (listed[i].weight.estimate() / total).middle();
      if (is_inside(listed[i].outcome())) ranked.emplace_back(-chance, i);
      left += chance;
    }
    std::sort(ranked.begin(), ranked.end());
    std::vector<bool> is_kept(listed.size());
    std::size_t count = 0;
    for (; count < std::min(ranked.size(), most_rows) && left >= enough; ++count) {
      left += ranked[count].first;
      is_kept[ranked[count].second] = true;
    }
    const bool is_past_peak = count == most_rows && (count == 0 || ranked[0].second < listed.size() * 3 / 4);
    summary_.wants_window |= left >= enough && !is_past_peak;
    Weight others;
    std::vector<Group> kept;
    for (std::size_t i = 0; i < listed.size(); ++i) {
      if (is_kept[i]) {
        kept.push_back(std::move(listed[i]));
      } else {
        others += listed[i].weight;
      }
    }
    listed = std::move(kept);
    return others;
  }

  void tabulate(std::size_t most_rows) {
    std::vector<Group> listed = groups();
    const Weight total = ended_ + endless_;
    const auto is_beyond = [&](const Group& group) { return !is_inside(group.outcome()); };
    if (!lost_.is_zero() || std::any_of(listed.begin(), listed.end(), is_beyond)) {
      const Weight rest = keep_likeliest(listed, most_rows);
      summary_.solution.rest =
          ending_.may_hide_endless_runs ? between(Weight(), rest / total) : share(rest, total);
    }
    std::optional<Denominator> shared;
    if (lost_.is_zero() && total.whole() != nullptr && total.length() > 1) shared.emplace(*total.whole());
    for (const Group& group : listed) {
      Answer answer = query_.grouped ? statistic_of(group.rows)
                      : shared && group.weight.whole() != nullptr
                          ? Answer::exact(Value::number(shared->under(*group.weight.whole())))
                          : share(group.weight, total);
      summary_.solution.rows.push_back({group.outcome(), std::move(answer)});
    }
  }

  const ir::Query& query_;
  const Ending& ending_;
  const std::vector<Reach>& reach_;
  const Weight& lost_;
  /// The weight of the runs that never end, if they count toward the total.
  const Weight endless_;
  const Weight ended_;
  Summary summary_;
};

bool is_much_wider(const Answer& answer, const Answer& lossless) {
  if (!answer.low || !answer.high)
    return answer.kind == Answer::Kind::Bounds || answer.kind == Answer::Kind::None;
  const Rational rounding = lossless.low && lossless.high ? *lossless.high - *lossless.low : 0;
  const Rational width = *answer.high - *answer.low;
  return width > 4 * rounding && width * 1'000'000'000'000 > abs(*answer.low);
}

}  // namespace

Summary summarise(const ir::Query& query, Ending ending, const std::vector<Reach>& reach,
                  std::size_t most_rows) {
  if (query.is_table()) {
    std::stable_sort(ending.rows.begin(), ending.rows.end(), [](const Ending::Row& a, const Ending::Row& b) {
      return order(a.outputs.back(), b.outputs.back()) < 0;
    });
  }
  Summary summary = Summariser(query, ending, reach).summarise(most_rows);
  summary.wants_horizon = !ending.leaks.lost.is_zero();
  if (!summary.wants_horizon) return summary;
  ending.leaks.lost = {};
  const Solution lossless = Summariser(query, ending, reach).summarise(most_rows).solution;
  summary.wants_horizon = !query.is_table() && is_much_wider(summary.solution.answer, lossless.answer);
  auto other = lossless.rows.begin();
  for (const Solution::Row& row : summary.solution.rows) {
    while (order(other->outcome, row.outcome) < 0) ++other;
    summary.wants_horizon |= is_much_wider(row.answer, other->answer);
  }
  return summary;
}

}  // namespace surely::exact::general
