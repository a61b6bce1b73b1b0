/// Symbols, tables, means that do not exist, mistakes and refusals.

#include "exact/continuous/answers.hpp"
#include "support/catch.hpp"

namespace surely::testing::continuous {

using exact::Answer;

TEST_CASE("Symbols in rates, bounds and spreads stay symbols") {
  const Formula a = Formula::symbol("a", 2);
  const Formula b = Formula::symbol("b", 3);
  const std::pair<const char*, Formula> problems[] = {
      {"P(exponential(rate=a) < exponential(rate=b))", a / (a + b)},
      {"P(min(uniform(0, 10), exponential(rate=a)) > b)", (1 - b / 10) * evaluate(Function::Exp, -a * b)},
      {"E[abs(uniform(0, b) - uniform(0, b))]", b / 3},
      {"m = normal(0, sd=a)\nobserve normal(m, sd=1) == b\nE[m]", a * a * b / (1 + a * a)},
      {"P(uniform(0, b / 2) < a / 2 * sin(uniform(0, pi)))", 2 * a / (Formula::pi() * b)},
      {"E[beta(a, b)]", a / (a + b)},
      {"n, t = 0, exponential(rate=a)\nwhile t < b:\n  n += 1\n  t += exponential(rate=a)\nP(n == 1)",
       a * b * evaluate(Function::Exp, -a * b)},
  };
  for (const auto& [question, truth] : problems) {
    const Answer answer = solve_last(std::string("symbol a = 2\nsymbol b = 3\n") + question).answer;
    INFO(question << "\n" << to_string(answer.value));
    REQUIRE(answer.kind == Answer::Kind::Exact);
    CHECK(answer.value.to_formula() == truth);
  }
  CHECK_THROWS_AS(solve_last("symbol r = 1/2\nP(uniform()^2 + uniform()^2 < r)"), CannotKeepSymbol);
}

TEST_CASE("Tables of continuous models have exact rows") {
  const exact::Solution by_die = solve_last("d = die(3)\nE[uniform(0, d) | d]");
  REQUIRE(by_die.rows.size() == 3);
  CHECK(by_die.rows[2].answer.value == Value::number(Rational(3, 2)));
  CHECK(!by_die.rest);

  const exact::Solution counts = solve_last("dist(poisson(exponential(rate=1)))");
  REQUIRE(counts.rows.size() == 30);
  CHECK(counts.rows[4].answer.value == Value::number(Rational(1, 32)));
  CHECK(counts.rest->value == Value::number(Rational(1, 1 << 30)));
}

TEST_CASE("The evidence of a continuous model is a probability or a density") {
  CHECK(
      encloses(*solve_last("p = uniform()\nobserve binomial(9, p) == 2\nE[p]").evidence, Rational(1, 10), 0));
  CHECK(encloses(*solve_last("m = normal()\nobserve normal(m, sd=1) == 0\nE[m]").evidence,
                 value_of("1/sqrt(4*pi)"), 0));
}

TEST_CASE("A mean that does not exist never comes out as a number") {
  using enum Answer::Kind;
  const std::pair<const char*, Answer::Kind> problems[] = {
      {"E[1/uniform()]", Infinite},
      {"E[exponential(rate=1) / exponential(rate=1)]", Infinite},
      {"Var(uniform()^(-1/2))", Infinite},
      {"E[exp(normal()^2)]", Infinite},
      {"E[exp(normal()^2 / 2)]", Infinite},
      {"E[exp(normal() * normal())]", Infinite},
      {"E[exp((normal() + normal())^2 / 4)]", Infinite},
      {"x = uniform()\nn = 1\nwhile uniform() < x: n += 1\nE[n]", Infinite},
      {"quantile(exponential(rate=1), 1)", Infinite},
      {"E[normal() / normal()]", Undefined},
      {"E[1 / normal(10, sd=1)]", Undefined},
      {"E[tan(uniform(-pi/2, pi/2))]", Undefined},
      {"r = uniform()\nE[exponential(rate=r) - exponential(rate=r)]", Undefined},
      {"E[normal(0, sd=1/uniform())]", Undefined},
      {"Var(1/uniform())", Undefined},
      {"x = normal(10, sd=1)\nE[1/atan(x) | x > 0]", None},
      {"x = uniform()\nE[1 / (x * (1 - log(x)))]", None},
      {"E[1 / (uniform()^2 + uniform()^2)]", None},
      {"n = poisson(uniform(1, 2) / 2)\nE[factorial(n) * 2^n]", None},
  };
  for (const auto& [model, kind] : problems) {
    INFO(model);
    CHECK(solve_last(model).answer.kind == kind);
  }
}

TEST_CASE("What doubles or a cutoff could hide is not taken for nothing", "[slow]") {
  const std::pair<const char*, const char*> problems[] = {
      {"P(beta(0.001, 0.001) < 1/2)", "the integral does not settle"},
      {"x = uniform(-3, 3)\nP(asin(sin(x)) == x)", "two continuous values cannot be told apart (line 2)"},
      {"n = floor(exponential(rate=1))\nE[max(n, 10^50 * (n == 100))]",
       "the rare runs that were left out could hold very large values"},
      {"n = floor(exponential(rate=1))\nE[3^n if n > 100 else 1]",
       "the rare runs that were left out could hold very large values"},
      {"x = 0\nwhile flip(0.6): x = 2 * x + normal()\nE[x]",
       "the rare runs that were left out still change the variance, so the mean may not exist"},
  };
  for (const auto& [model, reason] : problems) CHECK(solve_last(model).answer.reason == reason);
}

TEST_CASE("What goes wrong with positive probability is a mistake, with its line") {
  const std::pair<const char*, const char*> mistakes[] = {
      {"y = log(x - 1e-9)", "log needs a positive number, and this one sometimes is not"},
      {"y = sqrt(x^2 + uniform()^2 - 1e-6)",
       "sqrt needs a number that is at least 0, and this one sometimes is not"},
      {"y = asin(2 * x)", "asin needs a number from -1 to 1, and this one sometimes is not"},
      {"y = Phi_inv(2 * x)", "Phi_inv needs a number between 0 and 1, and this one sometimes is not"},
      {"y = (x - 1/2)^0.3",
       "a negative number has no real power that is not whole, and this base can be negative"},
      {"y = 1 / max(x - 1/2, 0)", "division by zero: 1 / 0"},
      {"y = flip(1.001 * x)", "a probability must be between 0 and 1, and here it sometimes is not"},
      {"y = choice([1, 2], [1, x - 1/2])", "a weight must be at least 0, and here it sometimes is not"},
      {"y = poisson(x - 1/2)", "the mean of poisson must be at least 0, and here it sometimes is not"},
      {"y = uniform(x, 1/2)",
       "the high end of uniform must be above the low end, and here it sometimes is not"},
      {"y = exponential(rate=x - 1/2)",
       "the rate of exponential must be above 0, and here it sometimes is not"},
      {"y = normal(0, sd=x - 1/2)",
       "the standard deviation of normal must be above 0, and here it sometimes is not"},
      {"y = gamma(x - 1/2, rate=1)", "the shape of gamma must be above 0, and here it sometimes is not"},
      {"y = beta(1, x - 1/2)", "each argument of beta must be above 0, and here it sometimes is not"},
      {"y = x; observe x + (1 - x) > 2 * x + 1", "this condition can never hold"},
  };
  for (const auto& [line, message] : mistakes) {
    INFO(line);
    try {
      solve_last(std::string("x = uniform()\n") + line + "\nE[y]");
      FAIL("no error");
    } catch (const ModelError& error) {
      CHECK(std::string(error.what()) == message);
      CHECK(error.span().line == 2);
    }
  }
}

TEST_CASE("What goes wrong with probability zero is no mistake") {
  CHECK(encloses(solve_last("x = uniform()\nE[sqrt(1 - x^2)]").answer, value_of("pi/4"), 1e-12));
  CHECK(encloses(solve_last("x, y = uniform(), uniform()\nP(sqrt(x^2 - 2*x*y + y^2 + 1) < 2)").answer, 1,
                 1e-12));
  CHECK(encloses(solve_last("x = normal()\nE[x * exp(log(x)) | x > 0]").answer, 1, 0));
}

TEST_CASE("An integral in many dimensions is refused with the reason") {
  CHECK(solve_last("P(sum(sin(uniform()) for _ in range(6)) < 1)").answer.reason ==
        "it is an integral in 6 dimensions with no closed form, and quadrature stops at 4");
}

}  // namespace surely::testing::continuous
