#include "compare/reading.hpp"

#include <algorithm>
#include <cmath>

#include "compare/distance.hpp"
#include "compare/possible.hpp"

namespace surely::compare {
namespace {

const exact::Answer impossible = exact::Answer::exact(Value::integer(0));

Quantity exact_part(const ir::Query& query, const exact::Solution& solution) {
  Quantity quantity{.cell = {if_computable(solution.answer)},
                    .is_table = query.is_table(),
                    .is_distribution = query.statistic == ir::Statistic::Distribution && !query.grouped,
                    .is_complete = !solution.rows.empty()};
  for (const auto& [outcome, answer] : solution.rows)
    quantity.rows.push_back({outcome, {if_computable(answer)}});
  if (solution.rest) quantity.rest = Cell{if_computable(*solution.rest)};
  quantity.unlisted.exact = exact::Answer::none(solution.answer.reason);
  if (quantity.is_complete && quantity.is_distribution) {
    const double most = solution.rest ? std::min(interval_of(quantity.rest->exact).high, 1.0) : 0;
    quantity.unlisted.exact =
        solution.rest ? exact::Answer::between(0, Rational::from_double(most)) : impossible;
  }
  return quantity;
}

/// Whether two outcomes differ only by the rounding of doubles.
bool nearly_equal(const Value& a, const Value& b) {
  if (a.is_number() && b.is_number() && (a.is(Kind::Real) || b.is(Kind::Real))) {
    return std::abs(a.to_double() - b.to_double()) <= 1e-11 * std::abs(a.to_double()) + 1e-14;
  }
  if (a.kind() != b.kind() || !(a.is(Kind::Tuple) || a.is(Kind::List))) return false;
  return std::equal(a.items().begin(), a.items().end(), b.items().begin(), b.items().end(),
                    [](const Value& x, const Value& y) { return equal(x, y) || nearly_equal(x, y); });
}

/// The place of the row with this outcome, or the number of rows.
std::size_t place_of(const std::vector<Quantity::Row>& rows, const Value& outcome) {
  const auto next = std::partition_point(rows.begin(), rows.end(),
                                         [&](const auto& row) { return order(row.outcome, outcome) < 0; });
  if (next != rows.end() && order(next->outcome, outcome) == 0) return next - rows.begin();
  const bool search_all = !outcome.is_number() && rows.size() <= 1000;
  const auto first = search_all || next == rows.begin() ? rows.begin() : next - 1;
  const auto last = search_all || next == rows.end() ? rows.end() : next + 1;
  const auto near =
      std::find_if(first, last, [&](const auto& row) { return nearly_equal(row.outcome, outcome); });
  return near == last ? rows.size() : near - rows.begin();
}

/// The share of an outcome that no trial had.
sample::Figure no_share(const sample::Estimate& estimate) {
  const sample::Figure& seen = estimate.rows.front().figure;
  if (seen.hits) return {.effective = seen.effective, .hits = 0};
  return {.effective = estimate.effective, .doubt = "no trial had this outcome"};
}

void add_share(std::optional<sample::Figure>& sum, const sample::Figure& share) {
  if (!sum) {
    sum = share;
    return;
  }
  sum->value += share.value;
  sum->standard_error = std::hypot(sum->standard_error, share.standard_error);
  if (sum->hits && share.hits) {
    *sum->hits += *share.hits;
    sum->value = static_cast<double>(*sum->hits) / sum->effective;
    sum->standard_error = std::sqrt(sum->value * (1 - sum->value) / sum->effective);
  }
}

class Reader {
 public:
  Reader(const Study& study, std::size_t query)
      : findings_(study.findings[query]),
        estimate_(findings_.estimate),
        statistic_(study.model.queries[query].statistic),
        quantity_(exact_part(study.model.queries[query], findings_.solution)),
        allowance_(study, query,
                   quantity_.is_table ? std::max(quantity_.rows.size(), estimate_.rows.size()) : 1) {}

  Quantity read() {
    if (!quantity_.is_table && estimate_.figure) read_number(*estimate_.figure);
    if (quantity_.is_table && !estimate_.rows.empty()) read_rows();
    return std::move(quantity_);
  }

 private:
  std::optional<Sampled> sampled(const sample::Figure& figure) {
    if (!std::isfinite(figure.value) || !std::isfinite(figure.standard_error)) return std::nullopt;
    Sampled result{.figure = figure, .possible = allowance_.possible(figure), .excuse = allowance_.excuse()};
    double& part = result.noise.parts[{findings_.sampled_as, sources_++}] = figure.standard_error;
    if (quantity_.is_distribution && figure.hits && figure.value < 1) {
      part /= std::sqrt(1 - figure.value);
      result.noise.overlaps[findings_.sampled_as] = part * std::sqrt(figure.value);
    }
    return result;
  }

  void read_number(sample::Figure figure) {
    if (statistic_ == ir::Statistic::Quantile && !estimate_.rows.empty() &&
        !estimate_.rows.front().outcome.is(Kind::Real)) {
      // At a tie, such as the median of a die, chance alone picks one of two values.
      const ir::Interval possible = allowance_.possible(figure);
      const double reach = std::max(possible.high - figure.value, figure.value - possible.low);
      const auto candidates =
          std::count_if(estimate_.rows.begin(), estimate_.rows.end(),
                        [&](const auto& row) { return possible.has(row.outcome.to_double()); });
      if (std::isfinite(reach) && candidates <= 4)
        figure.standard_error = std::max(figure.standard_error, reach);
    }
    std::optional<Sampled>& result = quantity_.cell.sampled = sampled(figure);
    const ir::Interval target = interval_of(quantity_.cell.exact);
    if (result && std::abs(distance(figure, target)) > allowance_.sigmas() && !rules_out(*result, target) &&
        target.is_bounded()) {
      result->possible = allowance_.possible_given_variance(figure);
    }
  }

  void read_rows() {
    std::vector<Quantity::Row>& rows = quantity_.rows;
    std::vector<std::optional<sample::Figure>> figures(rows.size() + 1);
    std::vector<Quantity::Row> unlisted;
    for (const auto& [outcome, figure] : estimate_.rows) {
      const std::size_t place = place_of(rows, outcome);
      if (place == rows.size() && !quantity_.rest) {
        unlisted.push_back({outcome, {quantity_.unlisted.exact, sampled_row(figure)}});
      } else if (quantity_.is_distribution) {
        add_share(figures[place], figure);
      } else if (place < rows.size()) {
        figures[place] = figure;
      }
    }
    for (std::size_t place = 0; place < rows.size(); ++place)
      rows[place].cell.sampled = sampled_row(figures[place]);
    if (quantity_.rest) quantity_.rest->sampled = sampled_row(figures.back());
    if (!quantity_.rest) quantity_.unlisted.sampled = sampled_row(std::nullopt);
    const auto added = rows.insert(rows.end(), unlisted.begin(), unlisted.end());
    std::inplace_merge(rows.begin(), added, rows.end(),
                       [](const auto& a, const auto& b) { return order(a.outcome, b.outcome) < 0; });
  }

  std::optional<Sampled> sampled_row(const std::optional<sample::Figure>& figure) {
    if (quantity_.is_distribution) return sampled(figure ? *figure : no_share(estimate_));
    if (!figure || (!figure->hits && figure->effective < fewest_trials)) return std::nullopt;
    return sampled(*figure);
  }

  const Findings& findings_;
  const sample::Estimate& estimate_;
  ir::Statistic statistic_;
  Quantity quantity_;
  Allowance allowance_;
  std::size_t sources_ = 0;
};

}  // namespace

Quantity read_query(const Study& study, std::size_t query) {
  Quantity quantity = Reader(study, query).read();
  quantity.queries = {query};
  quantity.is_binned = study.findings[query].is_binned;
  return quantity;
}

Quantity read_symbolic(const Study& study, std::size_t query) {
  const std::optional<exact::Solution>& solution = study.findings[query].symbolic;
  Quantity quantity = exact_part(study.model.queries[query], solution ? *solution : exact::Solution{});
  const auto keep_if_exact = [](Cell& cell) {
    if (cell.exact.kind != exact::Answer::Kind::Exact) cell = {};
  };
  keep_if_exact(quantity.cell);
  keep_if_exact(quantity.unlisted);
  for (Quantity::Row& row : quantity.rows) keep_if_exact(row.cell);
  quantity.queries = {query};
  return quantity;
}

}  // namespace surely::compare
