#include <numbers>

#include <boost/math/special_functions/digamma.hpp>

#include "sampling.hpp"

namespace surely::testing {

TEST_CASE("bounded draws and flips have no bias") {
  check_estimates({{"ask P(die(171) <= 85)", 85.0 / 171},
                   {"ask P(die(192) % 3 == 1)", 1.0 / 3},
                   {"ask P(die(43691) <= 21845)", 21845.0 / 43691},
                   {"ask P(die(49152) % 3 == 1)", 1.0 / 3},
                   {"ask P(die(256) > 128)", 0.5},
                   {"ask P(die(3 * 2^61) % 3 == 1)", 1.0 / 3},
                   {"ask P(die(10^30) > 3 * 10^29)", 0.7},
                   {"ask E[die(die(400))]", 100.75},
                   {"ask E[die(die(100000))]", 25000.75},
                   {"ask P(flip(0.49))", 0.49},
                   {"ask P(flip(die() / 7))", 0.5},
                   {"ask P(flip(uniform()^2))", 1.0 / 3}});
  // Below the 16 bits that settle most flips.
  check_estimates({{"ask P(flip(1e-5))", 1e-5}}, 30'000'000);
}

TEST_CASE("counts have the right moments, with constant and with random arguments") {
  check_estimates({{"ask E[choice([1, 2, 5], [0.2, 0, 0.8])]", 4.2},
                   {"ask E[choice([0, 1], [die(), 7 - die(1)])]",
                    1 / 7.0 + 1 / 8.0 + 1 / 9.0 + 0.1 + 1 / 11.0 + 1 / 12.0},
                   {"p = uniform()\nask E[choice([0, 1, 2], [p, 1, 1 - p])]", 1},
                   {"ask Var(binomial(40, 0.3))", 8.4},
                   {"ask Var(binomial(10^9, 0.5))", 2.5e8},
                   {"ask Var(binomial(200, uniform()))", (201.0 * 201 - 1) / 12},
                   {"ask P(binomial(poisson(4), 1/4) == 0)", std::exp(-1)},
                   {"ask Var(poisson(5.2))", 5.2},
                   {"ask Var(poisson(10^8))", 1e8},
                   {"ask Var(poisson(exponential(mean=50)))", 2550},
                   {"ask Var(geometric(1/4))", 12},
                   {"ask E[geometric(1)]", 1},
                   {"ask E[geometric(1 / die())]", 3.5},
                   {"ask P(geometric(1e-17) % 2 == 0)", 0.5}});
}

TEST_CASE("continuous draws have the right moments and tails", "[slow]") {
  check_estimates({{"ask 4 * P(uniform()^2 + uniform()^2 <= 1)", std::numbers::pi / 4},
                   {"ask E[uniform(1, 1 + die())]", 2.75},
                   {"ask Var(exponential(rate=2))", 0.25},
                   {"ask Var(normal(3, sd=die(2)))", 2.5},
                   {"ask E[normal()^4]", 3},
                   {"ask Cov(normal(), normal())", 0},
                   {"ask Var(gamma(3, rate=2))", 0.75},
                   {"ask E[gamma(0.1, scale=5)]", 0.5},
                   {"ask E[gamma(die() / 2, rate=1)]", 1.75},
                   {"ask Var(beta(2, 3))", 0.04},
                   {"ask E[beta(0.001, 0.003)]", 0.25},
                   {"ask E[sin(uniform(0, pi))]", 2 / std::numbers::pi},
                   {"ask E[floor(exponential(rate=log(2)))]", 1},
                   {"ask quantile(exponential(rate=1), 0.9)", std::log(10)}});
  check_estimates({{"ask P(normal() > 4)", std::erfc(4 / std::sqrt(2)) / 2},
                   {"ask P(exponential(rate=1) > 10)", std::exp(-10)}},
                  5'000'000);
}

TEST_CASE("draws of small shape keep their order, their ratios and their logarithms", "[slow]") {
  // Gammas of one rate, over their sum, are Dirichlet. As the shapes go to 0, one of them takes all, with a
  // chance in proportion to its shape.
  const std::string gammas =
      "x = gamma(1e-4, rate=1)\ny = gamma(2e-4, rate=1)\nz = gamma(1e-4, rate=1)\nask ";
  const std::string betas = "a = beta(0.001, 0.001)\nb = beta(0.001, 0.001)\nask ";
  const std::vector<std::pair<std::string, double>> cases{
      {gammas + "P(x < y)", 2.0 / 3},
      {gammas + "P(x - y > 0)", 1.0 / 3},
      {gammas + "P(x / y < 1)", 2.0 / 3},
      {gammas + "P(max(x / (x + y), y / (x + y)) < 1)", 1},
      {gammas + "E[log(gamma(2e-4, rate=x))]", boost::math::digamma(2e-4) - boost::math::digamma(1e-4)},
      {betas + "P(int(die(3) * a) == 0 and a < b)", 3.0 / 8 + 1.0 / 8 / 3},
      {gammas + "E[x / (x + y + z)]", 0.25},
      {gammas + "P(x / (x + y + z) < z / (x + y + z))", 0.5},
      {gammas + "P([x, y, z].index(max(x, y, z)) == 1)", 0.5},
      {gammas + "P(sorted([x, y, z])[2] == y)", 0.5},
      {gammas + "P(choice([0, 1, 2], weights=[x, y, z]) == 1)", 0.5},
      {gammas + "P((x if flip() else gamma(2e-4, rate=1)) < z)", (1.0 / 2 + 1.0 / 3) / 2},
      {gammas + "E[log(x)]", boost::math::digamma(1e-4)},
      {gammas + "E[x^1e-4]", std::tgamma(2e-4) / std::tgamma(1e-4)},
      {gammas + "P(log(x) < log(z))", 0.5},
      {gammas + "E[log(uniform(0, x) / x)]", -1},
      {"s = uniform(0, 0.002)\nask P(gamma(s, rate=1) < gamma(s, rate=1))", 0.5},
      {"s = exponential(mean=1)\nask P(beta(s, s) < beta(s, s))", 0.5},
      {betas + "P(a < b)", 0.5},
      {betas + "E[log(1 - a / 2)]", -std::numbers::ln2 / 2},
      {"ask P(1 - beta(1, 0.01) < 1e-20)", std::pow(1e-20, 0.01)},
      {betas + "P(1 - a < b)", 0.5},
      {betas + "E[flip((1 - a) * (1 - b)) + (a < b)]", 0.75},
      {"ask E[log(1 - beta(1, 0.01))]", -100},
      {"ask P(beta(1, 0.01) > 1 - 1e-20)", std::pow(1e-20, 0.01)},
      {"ask P(gamma(0.001 * die(2), rate=1) < 1e-400)",
       (std::pow(10, -0.4) / std::tgamma(1.001) + std::pow(10, -0.8) / std::tgamma(1.002)) / 2}};
  check_estimates({{"a, b = exponential(mean=3), exponential(mean=3)\nask P(beta(a, b) < beta(a, b))", 0.5}},
                  2'000'000);
  for (const auto& [source, truth] : cases) {
    INFO(source);
    const sample::Figure figure = sample_source(source, {.trials = 100'000, .work = 5e7}).figure.value();
    CHECK(std::abs(figure.value - truth) <= 5 * figure.standard_error + 1e-12);
    CHECK(figure.standard_error <= 0.1 * std::abs(truth));
    CHECK(figure.doubt.empty());
  }
}

TEST_CASE("where logarithms cannot hold a draw of small shape, the sampler says so") {
  const sample::Options brief{.trials = 20'000, .work = 2e7};
  const std::string too_near =
      "a draw of so small a shape is often too near to 0 or 1 for the sampler to hold";
  for (const char* source :
       {"a = b = gamma(0.001, rate=1)\nwhile flip(): b += gamma(0.001, rate=1)\nask Var(a / b)",
        "ask P(log(beta(0.001, 0.001)) < log(beta(0.001, 0.001)))",
        "ask P(exp(2 * log(gamma(0.001, rate=1))) < gamma(0.001, rate=1))",
        "ask P(gamma(1e-20, rate=1) < gamma(1e-20, rate=1))",
        "ask E[log(exponential(mean=gamma(0.001, rate=1)))]",
        "a = b = gamma(1e-6, rate=1)\nfor _ in range(die()): b += gamma(2e-6, rate=1)\nask E[a / b]",
        "ask P(max((gamma(0.001, rate=1), 0), (gamma(0.001, rate=1), 1))[1] == 1)",
        "x = gamma(0.001, rate=1)\nask P(x + gamma(0.001, rate=1) > x)",
        "x = gamma(0.001, rate=1)\nask P(x / (x + gamma(0.001, rate=1)) < 1)"}) {
    INFO(source);
    const sample::Estimate estimate = sample_source(source, brief);
    CHECK(!estimate.figure);
    CHECK(estimate.reason == too_near);
  }
  const char* const seldom =
      "a = beta(0.07, 0.07)\nwhile flip(): a = beta(0.07, 0.07)\nask P(a < beta(0.07, 0.07))";
  const sample::Figure figure = sample_source(seldom, {.trials = 900, .work = 5e7}).figure.value();
  CHECK(!figure.hits);
  CHECK(figure.doubt == too_near);
  for (const char* source :
       {"ask P(beta(0.3, 0.3) < beta(0.3, 0.3))", "ask E[log(die() + flip(beta(0.1, 0.1)))]"}) {
    INFO(source);
    CHECK(sample_source(source, brief).figure.value().doubt.empty());
  }
  check_estimates({{"ask P(0 < beta(0.001, 0.001) < 1)", 1}});
}

TEST_CASE("a deck dealt lazily stays dealt") {
  check_estimates(
      {{"total = last = 0\nfor card in shuffled(range(1, 53)):\n  if card < last: break\n"
        "  total += card; last = card\nask E[total]",
        53},
       {"deck = shuffled(range(6))\nx = deck[3] if deck[0] < 3 else deck[4]\nask P(x == deck[3])", 0.5},
       {"deck = shuffled(range(200))\nask P(deck[199] > deck[7] > deck[0])", 1.0 / 6},
       {"deck = shuffled(range(9))\nask P(deck[die(9) - 1] == deck[2])", 1.0 / 9},
       {"ask E[sum(sample(range(10), die(4)))]", 11.25},
       {"deck = shuffled(['ace'] * 4 + ['other'] * 48)\nask E[deck.index('ace') + 1]", 10.6}});
}

TEST_CASE("observed draws weigh the trials") {
  check_estimates(
      {{"n = choice([4, 6, 8])\nobserve die(n) == 5\nask E[n]", 48.0 / 7},
       {"p = beta(2, 3)\nobserve binomial(20, p) == 14\nask E[p]", 16.0 / 25},
       {"m = gamma(2, rate=1)\nobserve poisson(m) == 4\nask Var(m)", 1.5},
       {"x = flip()\nobserve normal(x, sd=1) == 0\nask P(x)", 1 / (1 + std::exp(0.5))},
       {"x = flip()\nif x:\n  observe flip(1e-400)\nelse:\n  observe flip(3e-400)\nask P(x)", 0.25}});
  const sample::Estimate estimate =
      sample_source("x = flip(1/3)\nfor _ in range(1100):\n  observe flip()\nask P(x)");
  CHECK(estimate.figure->hits);
  CHECK(*estimate.log_evidence == Approx(-1100 * std::numbers::ln2));
}

}  // namespace surely::testing
