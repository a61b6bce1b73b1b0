#include "compare/agreement.hpp"

#include <fmt/core.h>

#include <cmath>

#include "compare/distance.hpp"
#include "compare/reading.hpp"

namespace surely::compare {
namespace {

Finding unchecked(std::string reason) { return {Agreement::Unchecked, std::move(reason)}; }

/// Why an answer gives a sample nothing to be checked against, or empty.
std::string why_uncheckable(const exact::Answer& answer) {
  switch (answer.kind) {
    case exact::Answer::Kind::None: return answer.reason.empty() ? "there is no exact answer" : answer.reason;
    case exact::Answer::Kind::Undefined: return "there is no such value to estimate";
    case exact::Answer::Kind::Infinite: return "no sample can confirm an infinite value";
    case exact::Answer::Kind::Exact: return answer.value.is_number() ? "" : "the answer is not a number";
    default: return "";
  }
}

Finding check_cell(const Cell& cell, const sample::Estimate& estimate, double sigmas) {
  if (std::string why = why_uncheckable(cell.exact); !why.empty()) return unchecked(std::move(why));
  if (!cell.sampled)
    return unchecked(estimate.reason.empty() ? "the sample gave no estimate" : estimate.reason);
  const sample::Figure& figure = cell.sampled->figure;
  const std::string& excuse = cell.sampled->excuse;
  const ir::Interval target = interval_of(cell.exact);
  const double gap = std::abs(distance(figure, target));
  if (gap > sigmas) {
    const bool is_exact_test = figure.hits && excuse.empty() && figure.doubt.empty();
    if (is_exact_test || rules_out(*cell.sampled, target)) return {Agreement::Disagree};
  }
  if (estimate.approximate || (gap > sigmas && !excuse.empty())) return unchecked(excuse);
  if (!figure.doubt.empty() && !figure.hits) return unchecked(figure.doubt);
  if (figure.effective < (figure.hits ? 1 : fewest_trials)) return unchecked("too few trials counted");
  if (gap > sigmas) return unchecked("values too rare for the sample to meet could explain the gap");
  const double resolution = std::max(figure.standard_error, figure.hits ? 1 / figure.effective : 0);
  if (cell.exact.kind == exact::Answer::Kind::Bounds && target.high - target.low > sigmas * resolution) {
    return unchecked("the solver gives only bounds, which the sample does not contradict");
  }
  return {Agreement::Agree};
}

/// Whether so many trials fell in the row that failing to check it leaves the whole table unchecked.
bool is_well_sampled(const Quantity& table, const Cell& cell) {
  if (!cell.sampled || !is_number(cell.exact)) return false;
  const sample::Figure& figure = cell.sampled->figure;
  const double share = table.is_distribution ? std::max(figure.value, interval_of(cell.exact).low) : 1;
  const bool is_nearly_all =
      table.is_distribution &&
      (1 - std::min(figure.value, interval_of(cell.exact).low)) * figure.effective < 1000;
  return share * figure.effective >= 1000 && !is_nearly_all;
}

Finding check_table(const Quantity& table, const sample::Estimate& estimate, double sigmas) {
  if (!table.is_complete) return unchecked(why_uncheckable(table.cell.exact));
  const double row_sigmas = sigmas_for_rows(sigmas, table.rows.size());
  std::size_t agreeing = 0;
  std::string reason;
  bool is_spoilt = false;
  for (const auto& [outcome, cell] : table.rows) {
    const Finding row = check_cell(cell, estimate, row_sigmas);
    if (row.agreement == Agreement::Disagree)
      return {Agreement::Disagree, "see the row " + to_string(outcome)};
    if (row.agreement == Agreement::Agree) {
      ++agreeing;
    } else if (!is_spoilt) {
      is_spoilt = is_well_sampled(table, cell);
      if (is_spoilt || reason.empty()) reason = row.reason;
    }
  }
  if (table.rest && check_cell(*table.rest, estimate, row_sigmas).agreement == Agreement::Disagree) {
    return {Agreement::Disagree, "see the last row"};
  }
  if (agreeing == 0 || is_spoilt) return unchecked(reason);
  if (agreeing == table.rows.size()) return {Agreement::Agree};
  return {Agreement::Agree,
          fmt::format("the sample could check {} of the {} rows", agreeing, table.rows.size())};
}

}  // namespace

Finding check_query(const Quantity& quantity, const Findings& findings, double sigmas) {
  const exact::Answer& exact = quantity.cell.exact;
  const std::string& obstacle = findings.estimate.reason;
  const bool is_unsolved =
      exact.kind == exact::Answer::Kind::None && !(quantity.is_table && quantity.is_complete);
  if (is_unsolved && !obstacle.empty() && !exact.reason.ends_with(obstacle))
    return unchecked(why_uncheckable(exact) + "; " + obstacle);
  if (quantity.is_table) return check_table(quantity, findings.estimate, sigmas);
  Finding finding = check_cell(quantity.cell, findings.estimate, sigmas);
  if (finding.agreement == Agreement::Agree && quantity.cell.sampled->figure.hits == 0U &&
      interval_of(quantity.cell.exact).high > 0) {
    finding.reason = "the event is too rare for any trial to have met it";
  }
  return finding;
}

Finding check_term(const Quantity& quantity, std::span<const Finding> queries, double sigmas) {
  if (quantity.queries.empty()) return unchecked("nothing in it is random");
  for (const Agreement worst : {Agreement::Disagree, Agreement::Unchecked}) {
    for (const std::size_t query : quantity.queries) {
      if (queries[query].agreement == worst) return queries[query];
    }
  }
  if (!quantity.is_table) {
    Finding own = check_cell(quantity.cell, {}, sigmas);
    if (own.agreement != Agreement::Agree) return own;
  }
  return quantity.queries.size() == 1 ? queries[*quantity.queries.begin()] : Finding{Agreement::Agree};
}

}  // namespace surely::compare
