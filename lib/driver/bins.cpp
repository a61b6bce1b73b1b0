#include "driver/bins.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/builder.hpp"
#include "ir/facts.hpp"

namespace surely::driver {
namespace {

/// The finite values of a pilot run, with their shares. The seed is fixed, so that the bins are too.
std::vector<sample::Estimate::Row> pilot_values(ir::Query query, const Options& options,
                                                const Engines& engines) {
  query.statistic = ir::Statistic::Distribution;
  query.grouped = false;
  query.program.body.yields = {query.program.body.yields.back()};
  try {
    auto rows =
        engines.estimate(query, {.stream = UINT32_MAX, .trials = 4000, .stop = options.sampling.stop}).rows;
    std::erase_if(rows, [](const auto& row) {
      return !row.outcome.is_number() || !std::isfinite(row.outcome.to_double());
    });
    return rows;
  } catch (const ModelError&) {
    return {};  // The engines will report it.
  }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `width`.
Rational round_up(double width) {
  const Rational power = pow(Rational(10), static_cast<std::int64_t>(std::floor(std::log10(width))));
  for (const std::int64_t digit : {1, 2, 5}) {
    if ((power * digit).to_double() >= width) return power * digit;
  }
  return power * 10;
}

}  // namespace

std::vector<Rational> choose_edges(const ir::Query& query, const Options& options, const Engines& engines) {
  constexpr double most_bins = 18;
  constexpr double tail = 0.005;
  if (!query.is_table()) return {};
  const ir::Analysis analysis(query.program);
  const ir::Facts& facts = analysis[query.program.body.yields.back()];
  if (!facts.kinds.has(Kind::Real) || !facts.kinds.within(ir::number_kinds)) return {};
  const std::vector<sample::Estimate::Row> rows = pilot_values(query, options, engines);
  std::size_t reals = 0;
  for (const auto& row : rows) reals += row.outcome.is(Kind::Real) ? 1 : 0;
  if (reals < 20) return {};
  double total = 0;
  for (const auto& row : rows) total += row.figure.value;
  double low = rows.front().outcome.to_double();
  double high = low;
  double share = 0;
  for (const auto& [outcome, figure] : rows) {
    if (share <= tail) low = outcome.to_double();
    if (share < 1 - tail) high = outcome.to_double();
    share += figure.value / total;
  }
  if (!std::isnormal(high - low)) return {};
  const Rational width = round_up((high - low) / most_bins);
  std::vector<Rational> edges = {(Rational::from_double(low) / width).floor() * width};
  while (edges.back() <= Rational::from_double(high)) edges.push_back(edges.back() + width);
  return edges;
}

void share_edges(const ir::Model& model, std::vector<std::vector<Rational>>& edges) {
  // For each query, the first one that it must match; for each term, one query in it that has bins.
  std::vector<std::size_t> leaders(edges.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<std::optional<std::size_t>> binned;
  const auto join = [&](std::optional<std::size_t> a, std::optional<std::size_t> b) {
    if (!a || !b) return a ? a : b;
    const auto [first, later] = std::minmax({leaders[*a], leaders[*b]});
    std::replace(leaders.begin(), leaders.end(), later, first);
    return a;
  };
  for (const ir::Term& term : model.terms) {
    std::optional<std::size_t> query;
    if (term.form == ir::Term::Form::Answer && !edges[term.query].empty()) query = term.query;
    for (const std::size_t operand : term.operands) query = join(query, binned[operand]);
    binned.push_back(query);
  }
  for (const ir::Claim& claim : model.claims) join(binned[claim.left], binned[claim.right]);
  for (std::size_t query = 0; query < edges.size(); ++query) edges[query] = edges[leaders[query]];
}

void put_in_bins(ir::Query& query, std::span<const Rational> edges) {
  ir::Builder builder(query.program, query.program.body, query.span);
  const ir::Id value = query.program.body.yields.back();
  ir::Id count = builder.integer(0);
  for (const Rational& edge : edges) {
    count = builder.apply(
        Builtin::Add,
        {count, builder.apply(Builtin::LessEqual, {builder.constant(Value::number(edge)), value})});
  }
  query.program.body.yields.back() = count;
}

void name_bins(compare::Findings& findings, std::span<const Rational> edges) {
  const auto rename = [&](auto& rows) {
    for (auto& row : rows) {
      const auto bin = static_cast<std::size_t>(row.outcome.to_double());
      row.outcome =
          Value::tuple({bin == 0 ? Value::real(-ir::infinity) : Value::number(edges[bin - 1]),
                        bin == edges.size() ? Value::real(ir::infinity) : Value::number(edges[bin])});
    }
  };
  rename(findings.solution.rows);
  rename(findings.estimate.rows);
  if (findings.symbolic) rename(findings.symbolic->rows);
  findings.is_binned = true;
}

}  // namespace surely::driver
