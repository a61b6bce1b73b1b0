#include <cmath>

#include "driver/engines.hpp"
#include "support/catch.hpp"

namespace surely::driver {
namespace {

using compare::Agreement;
using compare::RunResult;
using compare::Verdict;

Options briefly(bool use_solver = true, bool use_sampler = true) {
  return {
      .use_solver = use_solver, .use_sampler = use_sampler, .effort = 0.02, .sampling = {.trials = 100'000}};
}

RunResult run_text(const std::string& text, const Options& options = briefly(), const Engines& engines = {}) {
  RunResult result = run({"test", text, true}, options, engines);
  INFO(text << "\n" << (result.error ? result.error->message : ""));
  REQUIRE_FALSE(result.error);
  return result;
}

/// Engines whose solver makes every exact answer 3% too large.
Engines with_biased_solver() {
  return {.solve = [](const ir::Query& query, const exact::Options& options, Budget& budget) {
    exact::Solution solution = exact::solve(query, options, budget);
    exact::Answer& answer = solution.rows.empty() ? solution.answer : solution.rows.front().answer;
    if (query.statistic == ir::Statistic::Quantile) {
      answer.value = Value::number(answer.value.to_rational() + 1);
    } else {
      answer.value = Value::number(answer.value.to_formula() * Rational(103, 100));
    }
    return solution;
  }};
}

TEST_CASE("what is too large to compute is refused, or left undecided", "[slow]") {
  const auto error_of = [](const char* text) { return run({"test", text, true}, briefly()).error.value(); };
  CHECK(error_of("sum([3^(10^7)] * 10^6)").message == "this would take too long: its values are too large");
  CHECK(error_of("ask 1\nask sin(10^(10^6))").span.line == 2);
  const RunResult close = run_text("claim Phi(-10^(10^6)) == 0");
  CHECK(close.claims[0].verdict == Verdict::Undecided);
  CHECK(close.claims[0].detail == "the two sides are too large or too close to tell apart");
  CHECK(run_text("claim cos(exp(-10^4)) < 1").claims[0].verdict == Verdict::Holds);
}

TEST_CASE("the sampler's rounding rules nothing out") {
  const std::string draws = "u = uniform()\nx = normal(0, sd=10)\n";
  const std::string excuse = "the sampler's rounding could explain the gap";
  for (const char* question :
       {"P(sqrt(u)^2 == u)", "P(Phi(x) < 1)", "P(Phi(x / 4) < 1)", "P(u^1000 > 0)", "dist(u / 3 * 3 < u)",
        "E[floor(Phi(x))]", "E[(u + 10^20) - 10^20]", "P(Phi(x) < Phi(x + 1))"}) {
    INFO(question);
    CHECK(run_text(draws + question).questions[0].reason == excuse);
  }
  const RunResult sampled = run_text(draws + "claim P(erf(x) >= 1) == 0", briefly(false));
  CHECK(sampled.claims[0].verdict == Verdict::Undecided);
  CHECK(sampled.claims[0].detail == excuse);
}

TEST_CASE("the sampler's rounding is no mistake in the model") {
  const RunResult result = run_text("x = normal(0, sd=10)\nE[log(1 - Phi(x))]", briefly(false));
  CHECK(result.questions[0].reason.find("the sampler's rounding makes line 2 fail") != std::string::npos);
  CHECK(run({"test", "E[log(uniform() - 0.01)]", true}, briefly(false)).error.has_value());
}

TEST_CASE("rounding is no excuse where it moves nothing") {
  for (const char* text :
       {"P(exp(normal()) < 2)", "E[uniform() * uniform()]", "dist(floor(6 * uniform()))",
        "P(flip() * uniform() * 2 > 0)", "a, b = 2 * uniform(), 2 * uniform()\nP(max(a, b) - a > 0)"}) {
    INFO(text);
    Options options = briefly();
    options.sampling.trials = 500'000;
    CHECK(run_text(text, options, with_biased_solver()).questions[0].agreement == Agreement::Disagree);
  }
  const std::string walk = "t = n = 0\nwhile t < 3:\n  t += exp(normal())\n  n += 1\nclaim P(n > 2) == 0.1";
  CHECK(run_text(walk, briefly(false)).claims[0].verdict == Verdict::False);
}

TEST_CASE("bins can refute a claim, but not prove it") {
  const auto claim = [](const std::string& text) { return run_text("claim " + text).claims[0]; };
  CHECK(claim("dist(normal()) == dist(-normal())").detail == "it holds in every bin");
  CHECK(claim("dist(uniform()) == dist((die(20) - 1 + uniform()^2) / 20)").verdict == Verdict::Consistent);
  CHECK(claim("dist(uniform()) == dist(2 * uniform())").detail ==
        "in the row [0, 0.1), 0.05 is too low by 0.05");
}

TEST_CASE("a small bias in the solver is a disagreement") {
  for (const char* text : {"P(die() <= 3)", "E[die() + die()]", "E[geometric(1/2)]", "Var(die())",
                           "4 * P(flip())", "dist(flip())", "quantile(die() + die(), 0.5)",
                           "x = die(2)\nE[die() | x]", "x = flip()\nobserve flip(0.9 if x else 0.1)\nP(x)"}) {
    INFO(text);
    CHECK(run_text(text).questions[0].agreement == Agreement::Agree);
    const RunResult biased = run_text(text, briefly(), with_biased_solver());
    CHECK(biased.questions[0].agreement == Agreement::Disagree);
    CHECK(exit_status(biased) == 1);
  }
  CHECK(exit_status(run_text("claim P(flip()) > 0", briefly(), with_biased_solver())) == 1);
}

TEST_CASE("a small bias in the sampler is a disagreement") {
  const Engines biased{.estimate = [](ir::Query query, const sample::Options& options) {
    const ir::Id chance = query.program.add_constant(Value::number(Rational(35, 100)));
    for (ir::Instruction& instruction : query.program.body.instructions) {
      if (instruction.is(Distribution::Flip)) instruction.operands = {chance};
    }
    return sample::estimate(query, options);
  }};
  const RunResult result = run_text("P(flip(1/3))", briefly(), biased);
  CHECK(result.questions[0].agreement == Agreement::Disagree);
  CHECK(exit_status(result) == 1);
}

TEST_CASE("what a sample cannot check is unchecked", "[slow]") {
  for (const char* text :
       {"E[10^15 if die(10^12) == 1 else 0]", "E[die() + (10^15 if die(10^12) == 1 else 0)]",
        "E[2^geometric(1/2)]", "Corr(die(), 1)", "symbol p = 1/3\n1 / (3 * P(flip(p)) - 1)",
        "fault = die(10^12) == 1\nobserve flip(1 if fault else 1e-20)\nP(fault)",
        "x = die(10^12) == 1\nobserve normal(0, sd=1e-20 if x else 1) == 0\nP(x)",
        "x = False\nforever:\n    x = x != flip(1e-12)\nP(x)"}) {
    INFO(text);
    const RunResult result = run_text(text);
    CHECK(result.questions[0].agreement == Agreement::Unchecked);
    CHECK(exit_status(result) == 0);
  }
}

TEST_CASE("a steered sample does not rule out what it was not steered toward") {
  const Engines one_cause_only{.estimate = [](const ir::Query&, const sample::Options&) {
    return sample::Estimate{
        .figure = sample::Figure{1e-30, 1e-33, 1e36}, .trials = 1'000'000, .method = "steered"};
  }};
  const RunResult result = run_text("P(flip(1e-30) or flip(1e-30))", briefly(), one_cause_only);
  CHECK(result.questions[0].agreement == Agreement::Unchecked);
}

TEST_CASE("derived figures have standard errors of the right size") {
  const auto error_of = [](const char* text) {
    return run_text(text).questions.back().comparison.sampled->standard_error;
  };
  const double flip_error = 0.5 / std::sqrt(100'000);
  CHECK(error_of("4 * P(flip())") == Approx(4 * flip_error).epsilon(0.01));
  CHECK(error_of("ask a = P(flip())\nask a / (1 - a)") == Approx(4 * flip_error).epsilon(0.03));
  CHECK(error_of("ask d = dist(die(4))\nask d[1] + d[2]") == Approx(flip_error).epsilon(0.01));
}

TEST_CASE("a precision holds for the question, not only for its parts") {
  Options options = briefly(false);
  options.sampling = {.work = 1e5, .precision = 0.004};
  CHECK(run_text("40 * P(flip())", options).questions[0].comparison.sampled->standard_error < 0.004);
}

TEST_CASE("both engines see the same bins of a continuous value") {
  const compare::QuestionResult table = run_text("dist(uniform())").questions[0];
  REQUIRE(table.rows.size() == 10);
  CHECK(table.rows[1].outcome == "[0.1, 0.2)");
  CHECK(table.rows[1].comparison.exact.value == Value::number(Rational(1, 10)));
  CHECK(table.agreement == Agreement::Agree);
}

struct ClaimCase {
  const char* text;
  Verdict verdict;
  const char* detail = nullptr;
};

void check_claims(const Options& options, std::initializer_list<ClaimCase> cases) {
  for (const auto& [text, verdict, detail] : cases) {
    const compare::ClaimResult claim = run_text(text, options).claims.back();
    INFO(text << "\n" << claim.detail);
    CHECK(claim.verdict == verdict);
    if (detail != nullptr) CHECK(claim.detail == detail);
  }
}

TEST_CASE("the solver decides claims") {
  check_claims(briefly(true, false),
               {
                   {"claim E[die()] == 7/2", Verdict::Holds, ""},
                   {"claim E[die()] == 4", Verdict::False, "4 is too high by 0.5"},
                   {"claim 3 == E[die()]", Verdict::False, "3 is too low by 0.5"},
                   {"claim E[die()] < 7/2", Verdict::False, "the value is 3.5"},
                   {"claim E[die()] != 3", Verdict::Holds},
                   {"claim P(die(8) == 1) ~= 0.12", Verdict::Holds},
                   {"claim P(die(8) == 1) ~= 0.13", Verdict::Holds},
                   {"claim P(die(8) == 1) ~= 0.120", Verdict::False},
                   {"claim SD(die()) == sqrt(35/12)", Verdict::Holds},
                   {"claim E[2^geometric(1/2)] == inf", Verdict::Holds},
                   {"claim E[2^geometric(1/2)] < 100", Verdict::False},
                   {"claim P(flip()) / P(die() == 7) == 1", Verdict::False,
                    "there is no such value: division by zero: 1/2 / 0"},
                   {"claim dist(die(2)) == {1: 1/2, 2: 1/2, 3: 0}", Verdict::Holds},
                   {"claim dist(die(2)) == {1: 1/2}", Verdict::False, "in the row 2, 0 is too low by 0.5"},
                   {"claim dist(die(2)) != dist(1 + flip())", Verdict::False},
                   {"x = die(2)\nclaim E[x * die() | x] == {1: 7/2, 2: 7}", Verdict::Holds},
               });
}

TEST_CASE("an equality in symbols must hold throughout its region") {
  check_claims(
      briefly(true, false),
      {
          {"symbol p = 1/3\nclaim P(flip(p) or flip(p)) == 2*p - p^2", Verdict::Holds, "wherever 0 < p < 1"},
          {"symbol p = 1/3\nclaim P(flip(p)) == 3*p^2", Verdict::False,
           "at p = 1/2 the two sides are 0.5 and 0.75"},
          {"symbol p = 1/3\nclaim P(flip(p)) == p^2", Verdict::False,
           "at p = 1/3, 0.111111111 is too low by 0.222222"},
          {"symbol p = 1/3\nclaim dist(flip(p)) == {True: p, False: 2*p}", Verdict::False},
          {"symbol p = 1/3\nclaim P(flip(p)) < 1/2", Verdict::Holds, "at p = 1/3"},
          {"symbol p = 1/3\nclaim E[2^geometric(1/2)] == inf", Verdict::Holds},
          {"symbol n = 2\nclaim E[sum(flip() for _ in range(n))] == n/2", Verdict::Consistent},
          {"symbol n = 2\nclaim E[sum(flip() for _ in range(n))] == n - 1", Verdict::False,
           "at n = 3, 2 is too high by 0.5"},
      });
}

TEST_CASE("a sample refutes only what missed values cannot explain") {
  check_claims(briefly(false), {
                                   {"claim E[die()] == 7/2", Verdict::Consistent},
                                   {"claim E[die()] == 3.6", Verdict::False},
                                   {"claim P(flip(1e-30)) == 1e-30", Verdict::Consistent},
                                   {"claim P(flip(0.002)) == 0.01", Verdict::False},
                                   {"claim P(flip()) > P(flip(0.6))", Verdict::False},
                                   {"claim E[10^15 if die(10^12) == 1 else 0] == 1000", Verdict::Undecided},
                                   {"claim E[geometric(1/2)] == 1.5", Verdict::False},
                                   {"claim E[geometric(1/2)] == 2.5", Verdict::Undecided},
                                   {"claim dist(die(2)) == {1: 1/2, 2: 1/2}", Verdict::Consistent},
                                   {"claim dist(die(2)) == {1: 0.4, 2: 0.6}", Verdict::False},
                               });
  Options strict = briefly(false);
  strict.require_exact = true;
  CHECK(exit_status(run_text("claim E[die()] == 7/2", strict)) == 3);
}

TEST_CASE("common slips are named") {
  const std::pair<const char*, const char*> cases[] = {
      {"P(a == 1) == 0.167", "it is right to the digits written; to claim just that, write ~= for =="},
      {"P(a == 1) == 5/6", "that is the complement: the chance that it does not happen"},
      {"P(a == 1 | a + b <= 4) == 1/6", "that is the value with nothing given; what is given changes it"},
      {"P(a == 1 | a + b <= 5) == 2/3",
       "that is the chance of the condition given the event, not of the event given the condition"},
      {"SD(a) == 35/12", "that is the variance; the standard deviation is its square root"},
      {"P(a + b == 3) == 1/36", "that is too small by a factor of 2"},
      {"E[max(a, b)] == 9/2", "it is a good approximation, off by 0.62%"},
      {"E[a] == 17/3", ""},
  };
  for (const auto& [claim, hint] : cases) {
    CHECK(run_text(std::string("a, b = die(), die()\nclaim ") + claim, briefly(true, false)).claims[0].hint ==
          hint);
  }
}

TEST_CASE("mistakes in arithmetic on answers, and in options, are reported") {
  const auto message_of = [](const char* text, const Options& options = briefly(true, false)) {
    return run({"test", text, true}, options).error.value_or(RunResult::Error{}).message;
  };
  CHECK(message_of("x = die(2)\nask t = E[die() | x]\nask t[3]") == "this table has no row 3");
  CHECK(message_of("ask t = dist(die())\nask t[t]") == "a row of a table must be named by a constant");
  CHECK(message_of("ask {1: dist(die())}") == "a table cannot hold another table");
  CHECK(message_of("ask len(dist(die()))") == "a table of answers allows only arithmetic, and picking a row");
  CHECK(message_of("ask dist(uniform())[0]") ==
        "the rows of this table are bins; ask for a probability, as in P(x <= 1)");
  CHECK(message_of("claim P(flip()) < 'a'") ==
        "this kind of claim compares numbers; use == for anything else");
  CHECK(message_of("x = 1") == "this model asks nothing; add a line such as: ask P(event)");
  CHECK(message_of("x = 1", {.claims = {"1/2"}}) == "there is no question to compare this with; add an ask");
  CHECK(message_of("param n = 1", {.settings = {{"n", "die()"}}}) ==
        "in the value of n: this must be a constant, not a draw");
  CHECK(message_of("param s = 'H'\nask s[2]", {.settings = {{"s", "HHT"}}}).empty());
  CHECK(message_of("param n = 1", {.settings = {{"n", "1/0"}}}) ==
        "in the value of n: division by zero: 1 / 0");
}

}  // namespace
}  // namespace surely::driver
