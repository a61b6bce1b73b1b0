/// On random models, the solver and the sampler must give what going through every run gives.

#include <cmath>
#include <cstdlib>

#include "exact/solve.hpp"
#include "sample/estimate.hpp"
#include "support/brute_force.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/random_model.hpp"
#include "support/scale.hpp"

namespace surely {
namespace {

using Table = testing::Enumeration::Table;

struct Truth {
  /// The number asked for, under None, or the rows of a table.
  std::map<Value, Rational, bool (*)(const Value&, const Value&)> values{
      [](const Value& a, const Value& b) { return order(a, b) < 0; }};
  Rational evidence;
  /// The range of what is averaged.
  double spread = 1;
};

Truth truth_of(const ir::Query& query, const Table& table) {
  Truth truth;
  for (const auto& [key, outcome] : table) truth.evidence += outcome.weight;
  Rational mean;
  Rational square;
  for (const auto& [key, outcome] : table) {
    const Rational chance = outcome.weight / truth.evidence;
    if (query.is_table()) {
      truth.values[outcome.outputs[0]] += chance;
      continue;
    }
    const Rational x = outcome.outputs[0].to_rational();
    mean += chance * x;
    square += chance * x * x;
    truth.spread = std::max(truth.spread, 2 * std::abs(x.to_double()));
  }
  const bool is_variance = query.statistic == ir::Statistic::Covariance;
  if (is_variance) truth.spread *= truth.spread;
  if (!query.is_table()) truth.values[Value()] = is_variance ? square - mean * mean : mean;
  return truth;
}

void check_solver(const ir::Query& query, const Truth& truth, std::uint32_t switched_off) {
  INFO("reductions switched off: " << switched_off);
  Budget budget;
  exact::Solution solution = exact::solve(query, {.switched_off = switched_off}, budget);
  INFO(solution.answer.reason);
  if (!query.is_table()) solution.rows = {{Value(), solution.answer}};
  REQUIRE(solution.rows.size() == truth.values.size());
  for (const auto& [outcome, answer] : solution.rows) {
    REQUIRE(truth.values.contains(outcome));
    CHECK(repr(answer.value) == truth.values.at(outcome).to_string());
  }
}

// The margin is six times the largest standard error that values of this spread can have.
void check_sampler(const ir::Query& query, const Truth& truth, std::uint32_t seed) {
  sample::Estimate estimate = sample::estimate(query, {.seed = seed, .trials = 4000});
  if (!query.is_table() && estimate.figure) estimate.rows = {{Value(), *estimate.figure}};
  INFO(estimate.reason);
  REQUIRE_FALSE(estimate.rows.empty());
  for (const auto& [outcome, figure] : estimate.rows) {
    INFO(repr(outcome));
    REQUIRE(truth.values.contains(outcome));
    CHECK(std::abs(figure.value - truth.values.at(outcome).to_double()) <=
          3 * truth.spread / std::sqrt(4000 * truth.evidence.to_double()));
  }
}

void solve_all(const std::string& source) {
  const ir::Model model = testing::lower_source(source);
  Budget budget;
  for (const ir::Query& query : model.queries) exact::solve(query, {}, budget);
  if (model.audit) exact::solve(*model.audit, {}, budget);
}

void check_model(std::uint32_t seed) {
  const std::string source = testing::random_model(seed);
  INFO("seed " << seed << ":\n" << source);
  const auto runs = testing::enumerate_source(source, 100);
  if (!runs) return;
  const auto is_impossible = [](const Table& table) { return table.empty(); };
  if (runs->queries.empty() || std::any_of(runs->queries.begin(), runs->queries.end(), is_impossible)) {
    CHECK_THROWS_AS(solve_all(source), ModelError);
    return;
  }
  const ir::Model model = testing::lower_source(source);
  for (std::size_t i = 0; i < model.queries.size(); ++i) {
    INFO("question " << i + 1);
    const Truth truth = truth_of(model.queries[i], runs->queries[i]);
    for (const std::uint32_t switched_off : {0U, 1U << seed % 8, ~0U})
      check_solver(model.queries[i], truth, switched_off);
    check_sampler(model.queries[i], truth, seed);
  }
}

}  // namespace

TEST_CASE("both engines agree with brute force") {
  for (std::uint32_t seed = 0; seed < testing::scaled(150); ++seed) CHECK_NOTHROW(check_model(seed));
}

}  // namespace surely
