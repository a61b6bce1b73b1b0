#include "report/rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/decimal.hpp"
#include "report/wording.hpp"

namespace surely::report {
namespace {

using Comparisons = std::vector<const compare::Comparison*>;

exact::Answer exact_total(const Comparisons& parts) {
  Rational fractions;
  Ball others;
  for (const compare::Comparison* part : parts) {
    const exact::Answer& answer = part->exact;
    if (answer.low && answer.high) {
      others += Ball::between(*answer.low, *answer.high);
    } else if (answer.kind != exact::Answer::Kind::Exact) {
      return exact::Answer::none("");
    } else if (!answer.value.is_rational()) {
      others += answer.value.to_formula().to_ball();
    } else if (const Rational value = answer.value.to_rational(); value.denominator().bits() > 128) {
      others += Ball(value);  // The sum would be slow, and too long to show.
    } else {
      fractions += value;
    }
  }
  if (others.is_zero()) return exact::Answer::exact(Value::number(fractions));
  return exact::Answer::between(fractions + others.low(), fractions + others.high());
}

std::optional<sample::Figure> sampled_total(const Comparisons& parts, double effective) {
  if (effective <= 0) return std::nullopt;
  double share = 0;
  for (const compare::Comparison* part : parts) share += part->sampled ? part->sampled->value : 0;
  return sample::Figure{.value = share,
                        .standard_error = std::sqrt(std::max(share * (1 - share), 0.0) / effective)};
}

}  // namespace

std::optional<double> best_value(const compare::Comparison& comparison) {
  if (const auto value = central_value(comparison.exact)) return value->to_double();
  if (comparison.sampled) return comparison.sampled->value;
  return std::nullopt;
}

std::vector<compare::QuestionResult::Row> shown_rows(const compare::QuestionResult& question,
                                                     std::size_t most) {
  const auto& rows = question.rows;
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  const std::size_t kept = std::min(most, rows.size());
  if (kept < rows.size() && question.is_distribution) {
    std::vector<double> chance;
    for (const auto& row : rows) chance.push_back(best_value(row.comparison).value_or(0));
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return chance[a] > chance[b]; });
    std::sort(order.begin(), order.begin() + kept);
  }
  std::vector<compare::QuestionResult::Row> shown;
  for (std::size_t i = 0; i < kept; ++i) shown.push_back(rows[order[i]]);
  if (kept == rows.size()) {
    if (question.rest) shown.push_back({rest_outcome, *question.rest});
    return shown;
  }
  shown.push_back({question.rest ? rest_outcome : "(" + with_commas(rows.size() - kept) + " more)"});
  if (question.is_distribution) {
    Comparisons others;
    for (std::size_t i = kept; i < rows.size(); ++i) others.push_back(&rows[order[i]].comparison);
    if (question.rest) others.push_back(&*question.rest);
    shown.back().comparison = {.exact = exact_total(others),
                               .sampled = sampled_total(others, question.effective)};
  }
  return shown;
}

}  // namespace surely::report
