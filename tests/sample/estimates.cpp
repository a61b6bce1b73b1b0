#include <cstdlib>

#include "sample/chunks.hpp"
#include "sample/kernels/kernels.hpp"
#include "sampling.hpp"

namespace surely::testing {

TEST_CASE("spreads are found about the mean, however far out that is") {
  check_estimates({{"ask Var(die() + 10^15)", 35.0 / 12},
                   {"ask Var(die() + 10^30)", 35.0 / 12},
                   {"ask Var(die(10^4) + 10^30)", (1e8 - 1) / 12},
                   {"ask Var(uniform() + 10^9)", 1.0 / 12},
                   {"ask Var(flip())", 0.25},
                   {"a = die()\nask Cov(a, die() - a)", -35.0 / 12},
                   {"ask quantile(die() + die(), 0.25)", 5}});
}

TEST_CASE("the standard error is that of the mathematics") {
  CHECK(sample_source("ask E[die()]").figure->standard_error ==
        Approx(std::sqrt(35.0 / 12 / 1e5)).epsilon(0.01));
  CHECK(sample_source("ask Var(normal())").figure->standard_error ==
        Approx(std::sqrt(2 / 1e5)).epsilon(0.05));
  const sample::Figure waits = *sample_source("ask E[exponential(rate=1)]").figure;
  CHECK(waits.skewness == Approx(2).epsilon(0.1));
  CHECK(waits.doubt.empty());
  CHECK(
      !std::signbit(sample_source("ask E[-uniform() * (uniform() < 1e-30)]", {.trials = 900}).figure->value));
  CHECK(sample_source("ask E[1 / uniform()]").figure->doubt ==
        "a few extreme trials carry the estimate, so its error is not known");
}

TEST_CASE("tables have a row for each outcome, in order") {
  const sample::Estimate means = sample_source("a, b = die(3), die(3)\nask E[a | max(a, b)]");
  REQUIRE(means.rows.size() == 3);
  const std::array truths{1.0, 5.0 / 3, 12.0 / 5};
  for (std::size_t i = 0; i < truths.size(); ++i) {
    CHECK(means.rows[i].outcome == Value::integer(i + 1));
    CHECK(std::abs(means.rows[i].figure.value - truths[i]) <= 5 * means.rows[i].figure.standard_error);
  }
  const sample::Estimate pairs = sample_source("ask dist((choice('ba'), flip()))");
  REQUIRE(pairs.rows.size() == 4);
  CHECK(to_string(pairs.rows[1].outcome) == "('a', True)");
  CHECK(pairs.rows[1].figure.value == Approx(0.25).margin(0.01));
}

TEST_CASE("a quantile among many values is found in bins") {
  check_estimates({{"ask quantile(die(10^7) if flip() else 0, 0.75)", 5e6}}, 500'000);
  check_estimates({{"ask quantile(max(exponential(rate=2), 1), 0.3)", 1}});
}

TEST_CASE("an estimate that cannot be made says why", "[slow]") {
  const auto reason = [](const char* source, std::uint64_t trials = 100) {
    return sample_source(source, {.trials = trials}).reason;
  };
  CHECK(reason("ask dist(die(10^9))", 250'000) == "the trials had too many different outcomes to count");
  CHECK(reason("ask E[10^400 * die()]") == "some trials gave values too large to average");
  CHECK(reason("ask P(die()^(10^9) % 7 == 1)") ==
        "this number would have more than 16777216 bits, the limit for one number");
  CHECK(reason("ask dist('a' * (10^6 + die(10^6)))", 1000) == "the trials' outcomes are too large to keep");
  CHECK(reason("ask E[poisson(10^20)]") == "the sampler cannot count that high");
  CHECK(reason("ask E[geometric(1e-30)]") ==
        "the sampler cannot draw from geometric with such extreme arguments");
  CHECK(reason("x = die()\nask E[x | die(10^9) + x < 3]") == "no trial met the condition");
}

TEST_CASE("the numbers are the same for any thread count and any SIMD target") {
  for (const char* source :
       {"ask E[sum(normal() for _ in range(3)) + gamma(0.5, rate=1) * sin(uniform()) | die(die(700)) > 9]",
        "m, n = 5, 0\nwhile 0 < m < 12:\n  m += choice([-1, 2], [0.7, 0.3])\n  n += 1\nask Cov(m, n)",
        "p = uniform()\nobserve binomial(9, p) == 3\nask Var(p + poisson(3))",
        "t = last = 0\nfor c in shuffled(range(300)):\n  if c < last: break\n  t += c * c % 7; last = c\nask "
        "E[t]"}) {
    INFO(source);
    const sample::Figure expected = *sample_source(source, {.trials = 30'001}).figure;
    for (const sample::Kernels* kernels : sample::supported_kernels()) {
      INFO(kernels->name);
      setenv("SURELY_SIMD", kernels->name, 1);
      const sample::Figure figure = *sample_source(source, {.trials = 30'001, .threads = 3}).figure;
      unsetenv("SURELY_SIMD");
      CHECK(figure.value == expected.value);
      CHECK(figure.standard_error == expected.standard_error);
    }
  }
}

TEST_CASE("the options decide how long it runs") {
  const char* source = "ask E[die()]";
  const sample::Estimate counted = sample_source(source, {.trials = 12'345});
  CHECK(counted.trials == 12'345);
  CHECK(counted.history.back().trials == 12'345);
  CHECK(counted.history.size() > 5);
  CHECK(sample_source(source, {.seed = 2, .trials = 12'345}).figure->value != counted.figure->value);
  const double error = sample_source(source, {.work = 1e6, .precision = 1e-3}).figure->standard_error;
  CHECK((error < 1e-3 && error > 0.8e-3));

  StopFlag stop = false;
  const sample::Estimate stopped = sample_source(
      source, {.trials = 1'000'000'000'000, .stop = &stop, .progress = [&](double) { stop = true; }});
  CHECK(stopped.figure->value == Approx(3.5).margin(0.05));
  CHECK(sample_source(source, {.stop = &stop}).reason == "the run was stopped before any trial had finished");
}

TEST_CASE("chunks are merged in order, and an error waits its turn") {
  std::vector<std::uint64_t> merged;
  const auto make_worker = [&]() -> sample::Worker {
    return [&](std::uint64_t chunk) -> sample::Merge {
      if (chunk >= 5) throw std::runtime_error(std::to_string(chunk));
      return [&, chunk] { return merged.push_back(chunk), true; };
    };
  };
  CHECK_THROWS_WITH(sample::run_chunks(100, 4, make_worker), "5");
  CHECK(merged == std::vector<std::uint64_t>{0, 1, 2, 3, 4});
}

}  // namespace surely::testing
