#include <barrier>
#include <thread>

#include "sample/cluster.hpp"
#include "sample/sampling.hpp"

namespace surely::sample {
namespace {

using testing::sample_source;

const std::string biased_coin = "t = uniform()\nobserve binomial(20, t) == 6\n";
constexpr const char* low_rolls =
    "xs = [die(20) for _ in range(12)]\nobserve max(xs) == 6\nask P(xs[0] == 6)";
constexpr const char* nearly_all_heads = "ask P(sum(flip() for _ in range(40)) >= 38)";
constexpr const char* normal_tail = "ask P(normal() + normal() > 7)";
const double first_is_highest = std::pow(6, 11) / (std::pow(6, 12) - std::pow(5, 12));
const double heads_tail = (1 + 40 + 780) / std::pow(2, 40);

double distance(const Estimate& estimate, double truth) {
  REQUIRE(estimate.figure);
  return (estimate.figure->value - truth) / estimate.figure->standard_error;
}

TEST_CASE("rare conditions and events are reached, by the method that suits them") {
  struct Case {
    const char *source, *method;
    double truth;
  };
  const Case cases[] = {
      {low_rolls, "resampling", first_is_highest},
      {"ask P(all(card < 13 for card in sample(range(52), 13)))", "resampling", 1 / 635013559600.0},
      {nearly_all_heads, "resampling toward the tail", heads_tail},
      {"ill = flip(1e-9)\nobserve flip(1/2 if ill else 1e-3)\nask P(ill)", "unlikely draws boosted",
       0.5e-9 / (0.5e-9 + 1e-3 * (1 - 1e-9))},
      {normal_tail, "splitting by levels", std::erfc(3.5) / 2},
      {"ask P(abs(normal() + normal()) > 7)", "splitting by levels", std::erfc(3.5)},
      {"m = normal(0, sd=100)\nobserve normal(m, sd=0.01) == 3\nask E[m]", "tempered Markov chains",
       3 / (1 + 1e-8)},
  };
  for (const Case& one : cases) {
    INFO(one.source);
    const Estimate estimate = sample_source(one.source);
    CHECK(estimate.method == one.method);
    CHECK(std::abs(distance(estimate, one.truth)) < 5);
    CHECK(estimate.figure->standard_error < 0.2 * one.truth);
    CHECK(estimate.figure->doubt.empty());
  }
}

TEST_CASE("every way to a rare event is counted", "[slow]") {
  const auto above = [](double z) { return std::erfc(z / std::sqrt(2)) / 2; };
  testing::check_estimates(
      {{"fault = flip(1e-30)\nask P(flip(1 - 1e-20 if fault else 1e-30))", 2e-30},
       {"ask P(flip(1e-12) or sum(flip() for _ in range(33)) == 33)", 1e-12 + 0x1p-33},
       {"k = choice([0, 1, 2], [1, 1, 1e-9])\nask P(k == 2 or k == 1 and die(10^9) == 1)", 1e-9},
       {"ask P(max(normal() - 5, 100 * normal() - 490) > 0)", above(5) + above(4.9)},
       {"p = 0.9 if die(10^8) == 1 else 0.5\nask P(sum(flip(p) for _ in range(40)) == 40)",
        1e-8 * std::pow(0.9, 40) + 0x1p-40}},
      400'000);
}

TEST_CASE("a way that no method reaches raises a doubt") {
  const std::string run = "n = 0\nwhile flip(): n += 1\nfault = flip(1e-12)\n";
  CHECK(sample_source(run + "ask P(fault or n >= 33)").figure.value().doubt ==
        "a way to the event was out of reach, so its chance may be higher");
  CHECK(sample_source(run + "ask P(fault | n + 40 * fault >= 33)").figure.value().doubt ==
        "runs that meet the conditions with no unlikely draw were out of reach");
}

TEST_CASE("an event that cannot happen is given no chance") {
  for (const char* source : {"x = uniform()\nask P(x * (1 - x) > 1/4)", "x = die(50)\nask P(x * x == 50)"}) {
    INFO(source);
    CHECK(sample_source(source).figure.value().value == 0);
  }
}

TEST_CASE("pooled standard errors are calibrated", "[slow]") {
  constexpr int seeds = 30;
  for (const auto& [source, truth] :
       {testing::SampledCase{low_rolls, first_is_highest}, {nearly_all_heads, heads_tail}}) {
    double squares = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      squares += std::pow(distance(sample_source(source, {.seed = seed, .trials = 2000}), truth), 2);
    }
    INFO(source);
    CHECK(std::sqrt(squares / seeds) == Approx(1).margin(0.45));
  }
}

TEST_CASE("Markov chains find continuous and discrete posteriors") {
  const Options options{.trials = 20'000, .method = Method::Mcmc};
  const Estimate coin = sample_source(biased_coin + "ask E[t]", options);
  CHECK(std::abs(distance(coin, 7.0 / 22)) < 5);
  CHECK(coin.method.find("R-hat 1.0") != std::string::npos);
  CHECK(std::abs(distance(sample_source("a, b = die(), die()\nask P(a == 6 | a + b >= 9)", options), 0.4)) <
        5);
}

TEST_CASE("a variational fit matches a normal posterior, and refuses what it cannot fit") {
  const Options options{.trials = 100'000, .method = Method::Variational};
  const Estimate fit =
      sample_source("a, b = normal(), normal()\nobserve normal(a + b, sd=1) == 3\nask Cov(a, b)", options);
  CHECK(fit.approximate);
  CHECK(std::abs(distance(fit, -1.0 / 3)) < 5);
  CHECK(sample_source(biased_coin + "ask E[t]", options).figure.value().value ==
        Approx(7.0 / 22).margin(0.01));
  CHECK(sample_source("a = die()\nask E[a | a > 2]", options).reason ==
        "a variational fit needs the unknowns to be continuous; try --method mcmc");
  CHECK(sample_source("a = normal()\nask E[a | a > 1]", options).reason ==
        "a variational fit cannot follow conditions that rule values out; try --method mcmc");
}

TEST_CASE("rare cases give the same numbers on any number of threads") {
  for (const char* source : {low_rolls, normal_tail}) {
    const Figure one = sample_source(source, {.trials = 2000}).figure.value();
    const Figure three = sample_source(source, {.trials = 2000, .threads = 3}).figure.value();
    CHECK(one.value == three.value);
    CHECK(one.standard_error == three.standard_error);
  }
}

TEST_CASE("processes that share the chunks get the numbers of one") {
  constexpr unsigned size = 3;
  const ir::Model model =
      testing::lower_source("ask E[uniform() | (die(3) / 2, choice(['a', None]), flip())]");
  std::vector<std::string> messages(size);
  std::barrier meeting(size);
  std::vector<Estimate> shared(size);
  {
    std::vector<std::jthread> processes;
    for (unsigned rank = 0; rank < size; ++rank) {
      processes.emplace_back([&, rank] {
        const Cluster cluster{rank, size, [&](const std::string& message) {
                                messages[rank] = message;
                                meeting.arrive_and_wait();
                                std::vector<std::string> all = messages;
                                meeting.arrive_and_wait();
                                return all;
                              }};
        shared[rank] = estimate(model.queries.back(), {.trials = 20'000, .cluster = &cluster});
      });
    }
  }
  const Estimate alone = estimate(model.queries.back(), {.trials = 20'000});
  CHECK(messages[2].size() > sizeof(Tally::Totals));
  for (const Estimate& part : shared) {
    REQUIRE(part.rows.size() == 12);
    for (std::size_t row = 0; row < 12; ++row) {
      CHECK(part.rows[row].outcome == alone.rows[row].outcome);
      CHECK(part.rows[row].figure.value == alone.rows[row].figure.value);
    }
  }
}

}  // namespace
}  // namespace surely::sample
