#include "exact/general.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace surely::exact::general_tests {
namespace {

using Outcome = Answer::Kind;

Solution solved(const std::string& source, Budget budget = Budget(), const Options& options = {}) {
  const ir::Model model = testing::lower_source(source, {.keep_symbols = true});
  return solve_general(model.queries.at(0), options, budget);
}

/// The value of an expression, which may use the symbol `p`.
Value value_of(const std::string& expression) {
  const Solution solution = solved("symbol p = 1/3\nask E[" + expression + "]");
  return solution.answer.value;
}

bool is_exactly(const Answer& answer, const std::string& expression) {
  UNSCOPED_INFO(to_string(answer.value) + answer.reason);
  return answer.kind == Outcome::Exact && answer.value == value_of(expression);
}

bool encloses(const Answer& answer, double truth) {
  const double slack = std::abs(truth) * 1e-15;
  return answer.low && answer.high && answer.low->to_double() <= truth + slack &&
         truth - slack <= answer.high->to_double();
}

std::string error_of(const std::string& source) {
  try {
    solved(source);
  } catch (const ModelError& error) {
    return fmt::format("{}: {}", error.span().line, error.what());
  }
  return "no error";
}

struct Case {
  const char* source;
  const char* expected;
};

/// So little work that only a method which finds the structure can finish.
void check_all(std::initializer_list<Case> cases) {
  for (const auto& [source, expected] : cases) {
    INFO(source);
    CHECK(is_exactly(solved(source, Budget(100'000'000)).answer, expected));
  }
}

TEST_CASE("a lone weighted choice is read off its table") {
  const std::string choice = "x = choice([5, 1, 5, 2], weights=[1, 2, 3, 4])\nask ";
  CHECK(solved(choice + "E[x]").plan ==
        std::vector<std::string>{"It reads the answer off one table of outcomes."});
  CHECK(is_exactly(solved(choice + "E[x]").answer, "3"));
  CHECK(is_exactly(solved(choice + "Var(x)").answer, "14/5"));
  const Solution table = solved(choice + "x");
  REQUIRE(table.rows.size() == 3);
  CHECK(is_exactly(table.rows[2].answer, "2/5"));
  CHECK(solved("ask choice([5, 1], weights=[0, 2])").rows.size() == 1);
}

TEST_CASE("a counted loop is never run past its count") {
  const Solution solution = solved(
      "s = die(2)\nys = [1] * 3\ni = 0\nwhile i < 140 + s:\n  i += 1\n"
      "  ys = [x for x in ys if x != s + 1000] + [i]\nask dist(tuple(ys))");
  REQUIRE(solution.rows.size() == 2);
  CHECK(solution.rows[0].outcome.items().size() == 144);
  CHECK(is_exactly(solution.rows[0].answer, "1/2"));
}

TEST_CASE("the general method knows each discrete distribution") {
  check_all({
      {"ask P(flip(1e-30))", "1e-30"},
      {"ask P(die() + die() == 7)", "1/6"},
      {"ask P(choice('abc', [1/2, 0, 1/3]) == 'c')", "2/5"},
      {"ask P(sample(range(5), 3) < [1, 2, 3])", "16/60"},
      {"ask P(binomial(10, 1/3) < 2)", "(2^10 + 10 * 2^9) / 3^10"},
      {"ask P(binomial(1000, 1/2) == 500)", "comb(1000, 500) / 2^1000"},
      {"ask P(binomial(die(2), 1) == 2)", "1/2"},
      {"ask P(geometric(1/6) > 10)", "(5/6)^10"},
      {"ask P(geometric(1/2) % 3 == 0)", "1/7"},
      {"ask P(poisson(2) >= 2)", "1 - 3 * exp(-2)"},
      {"ask P(poisson(2) == 3)", "4/3 * exp(-2)"},
      {"ask Var(poisson(7) + binomial(10^9, 1/2) + die(10^12))", "7 + 10^9 / 4 + (10^24 - 1) / 12"},
      {"ask P(die(10^12) <= 10^11)", "1/10"},
      {"ask P(die(10^30) % 7 == 1)", "(10^30 // 7 + 1) / 10^30"},
      {"x = die(10^12)\nask P(10^3 < x <= 10^11)", "1/10 - 1/10^9"},
      {"x = die(10^12)\nask E[x | x > 10^11]", "(10^11 + 1 + 10^12) / 2"},
      {"ask P(die(20000) < die(20000))", "19999/40000"},
      {"x = die(3000)\nask P(x <= die(2000)) ", "2001/6000"},
      {"ask quantile(die() + die(), 1/4)", "5"},
  });
}

TEST_CASE("moments and saturation keep the state small") {
  check_all({
      {"r = [die(100) for _ in range(50)]\nask E[sum(r) | max(r) == 1]", "50"},
      {"ask E[prod(die() for _ in range(60))]", "(7/2)^60"},
      {"ask Var(sum(die(10^6) * flip() for _ in range(20)))",
       "20 * ((10^6 + 1) * (2*10^6 + 1) / 12 - (10^6 + 1)^2 / 16)"},
      {"a = sum(die(1000) for _ in range(30))\nb = sum(die(1000) for _ in range(30))\nask E[a * b]",
       "(15 * 1001)^2"},
      {"ask E[sum(die(1000) for _ in range(30))^2]", "30 * (1000^2 - 1) / 12 + (15 * 1001)^2"},
      {"ask P(prod(die() for _ in range(100)) % 2 == 1)", "1 / 2^100"},
      {"ask P(prod(die() for _ in range(100)) > 1)", "1 - 1 / 6^100"},
      {"n = geometric(1/2)\nask E[n | n > 40]", "42"},
      {"n = geometric(0.6)\nask E[n * (n + n < 0.75)]", "0"},
      {"n = geometric(1/4) - 1\nask Cov(n, sum(die() for _ in range(n)))", "12 * 7/2"},
      {"a = [choice([0, True, 2]) for _ in range(4)]\nask E[len(str(max(a + [die(2)])))]",
       "1 + 3 * 15/81 / 2"},
      {"ask E[2^min(geometric(1/2), 60)]", "61"},
      {"ask Var(sum(die() for _ in range(geometric(1/4))))", "4 * 35/12 + 12 * 49/4"},
  });
}

TEST_CASE("loops are solved as chains") {
  const std::string ruin = "m, t = 3, 0\nwhile 0 < m < 8:\n  m += 1 if flip({}) else -1\n  t += 1\nask {}";
  const auto answer = [&](const char* chance, const char* question) {
    return solved("symbol p = 1/3\n" + fmt::format(fmt::runtime(ruin), chance, question)).answer;
  };
  CHECK(is_exactly(answer("1/2", "E[t]"), "15"));
  CHECK(is_exactly(answer("1/2", "Var(t)"), "15 * (3^2 + 5^2 - 2) / 3"));
  CHECK(is_exactly(answer("1/2", "P(t % 2 == 1)"), "1"));
  CHECK(is_exactly(answer("p", "P(m == 8)"), "(1 - ((1 - p) / p)^3) / (1 - ((1 - p) / p)^8)"));
  check_all({
      {"n = 1\nwhile flip():\n  n += 1\nask E[1.5^n]", "3"},
      {"x = 1\nwhile flip(1/4):\n  x *= 3\nask E[x]", "3"},
      {"x = 1\nwhile flip():\n  x *= -1\nask E[x]", "1/3"},
      {"n = 0\nwhile True:\n  r = die()\n  n += 1\n  observe r % 2 == 0\n  if r == 6: break\nask E[n]",
       "3/2"},
      {"x, n = 1, 0\nwhile x != 0:\n  x = (x + die(59)) % 60\n  n += 1\nask E[n]", "59"},
      {"x = 0\nforever:\n  x = (x + 1) % 3\nask E[x]", "1"},
      {"x = 0\nforever:\n  if x == 0:\n    x = choice([1, 2], [1, 2])\nask P(x == 2)", "2/3"},
      {"x = 0\nforever:\n  x = min(x + 1, 2) if flip() else 0\nask P(x == 2)", "1/4"},
      {"def f(n):\n  return 1 if n == 0 else f(n - die(min(n, 2))) + f(0)\nask E[f(die(2))]", "9/4"},
  });
}

TEST_CASE("two scores that only grow are compared through their difference") {
  const std::string deuce =
      "symbol p = 1/3\na = b = 0\nwhile max(a, b) < 2 or abs(a - b) < 2:\n  if flip(p): a += 1\n  else: b += "
      "1\n";
  CHECK(is_exactly(solved(deuce + "ask P(a > b)").answer, "p^2 / (p^2 + (1 - p)^2)"));
  CHECK(is_exactly(solved(deuce + "ask E[a + b]").answer, "2 / (p^2 + (1 - p)^2)"));
}

TEST_CASE("a round of dice is worked out once for all the states") {
  // Each round is even, and so is the battle.
  check_all(
      {{"a = b = 60\nwhile a > 0 and b > 0:\n  x, y = sorted(die() for _ in range(min(3, a, b))), "
        "sorted(die() for _ in range(min(3, a, b)))\n"
        "  for i, j in zip(x, y):\n    if i > j: b -= 1\n    elif j > i: a -= 1\nask P(a > b)",
        "1/2"}});
}

TEST_CASE("runs that cannot meet the goal are dropped early") {
  check_all({
      {"q = [die(8) for _ in range(8)]\nask P(sum(q[i] == q[j] or abs(q[i] - q[j]) == j - i for j in "
       "range(8) for i in range(j)) == 0)",
       "92 / 8^8"},
      {"x, t = 1, 1\nwhile x != 0:\n  x += choice([-1, 1])\n  t += 1\nask P(t <= 10)",
       "1 - comb(10, 5) / 2^10"},
  });
}

TEST_CASE("a function that calls itself once is solved exactly") {
  const std::string duel = "symbol p = 1/3\ndef wins():\n  return flip(p) or not wins()\nask P(wins())";
  CHECK(is_exactly(solved(duel).answer, "1 / (2 - p)"));
  check_all({
      {"def f():\n  return 1 if flip(3/4) else 2 * f() + 1\nask E[f()]", "2"},
      {"def f(n):\n  return n if flip() else (f(1 - n) + 1) % 3\nask P(f(0) == 0)", "(1/2 + 1/64) * 64/63"},
  });
}

TEST_CASE("a long loop over few states takes a power of its matrix") {
  const std::string story = "x = 0\nfor _ in range({}):\n  x = 1 - x if flip({}) else x\nask P(x == 0)";
  const auto answer = [&](const char* steps, const char* chance) {
    return solved(fmt::format(fmt::runtime(story), steps, chance), Budget(500'000'000)).answer;
  };
  CHECK(is_exactly(answer("1000", "1/4"), "(1 + 1/2^1000) / 2"));
  const Answer far = answer("10^15", "1e-15");
  CHECK(far.kind == Outcome::Digits);
  CHECK(encloses(far, (1 + std::exp(2e15 * std::log1p(-2e-15) / 2)) / 2));
}

TEST_CASE("a network is solved in a good order, however it is written") {
  // All the causes come first, and all the observations last.
  check_all({{"s = [0]\nfor t in range(200): s.append(choice([0, 1], [[3, 1], [1, 3]][s[-1]]))\n"
              "for t in range(200): observe choice([0, 1], {0: [2, 1], 1: [2, 1]}[s[t + 1]]) == 0\nask "
              "P(s[100] == 0)",
              "(1 + 1/2^100) / 2"},
             {"x = [flip() for _ in range(40)]\ny = [flip(0.9 if x[i] == x[(i + 1) % 40] else 0.1) for i in "
              "range(40)]\n"
              "for i in range(40): observe y[i * 7 % 40]\nask P(x[0] == x[1])",
              "0.9 * (1 + 0.8^39) / (1 + 0.8^40)"}});
}

TEST_CASE("threads change neither the answer nor the work") {
  const ir::Model model =
      testing::lower_source("a, b = die(4000), die(250)\nask P((a * b + a // b) % 2 == a % 2)");
  std::vector<std::pair<Value, std::uint64_t>> results;
  for (const unsigned threads : {1, 4}) {
    Budget budget;
    const Value chance = solve_general(model.queries[0], {.threads = threads}, budget).answer.value;
    results.emplace_back(chance, budget.left());
  }
  std::int64_t count = 0;
  for (int a = 1; a <= 4000; ++a) {
    for (int b = 1; b <= 250; ++b) count += (a * b + a / b) % 2 == a % 2 ? 1 : 0;
  }
  CHECK(results[0].first == Value::number(Rational(count, 1'000'000)));
  CHECK(results[0] == results[1]);
}

TEST_CASE("threads share the finding of transitions") {
  // Multiplying by a unit permutes the residues, so they stay equally likely.
  const ir::Model model = testing::lower_source(
      "x = die(4001) - 1\nfor _ in range(2):\n  x = (x * die(60) + 7) % 4001\nask P(x * x % 4001 == 1 or x "
      "== 0)");
  std::vector<std::uint64_t> left;
  for (const unsigned threads : {1, 4}) {
    Budget budget;
    CHECK(solve_general(model.queries[0], {.threads = threads}, budget).answer.value ==
          Value::number(Rational(3, 4001)));
    left.push_back(budget.left());
  }
  CHECK(left[0] == left[1]);
}

TEST_CASE("a chain too large for fractions has proven digits") {
  const Answer answer =
      solved("x, t = 1500, 0\nwhile 0 < x < 3000:\n  x += choice([-1, 1])\n  t += 1\nask E[t]",
             Budget(100'000'000))
          .answer;
  CHECK(answer.kind == Outcome::Digits);
  CHECK(answer.proven);
  CHECK(encloses(answer, 1500.0 * 1500));
}

TEST_CASE("a chain too tangled to factorise is solved by iteration") {
  // It spends as long in one state as in another, so by Kac's lemma it returns in as many steps as it has
  // states.
  const Answer answer =
      solved("x, t = 0, 0\nwhile t == 0 or x != 0:\n  x = (7 * x + die(4)) % 5003\n  t += 1\nask E[t]",
             Budget(500'000'000))
          .answer;
  CHECK(answer.kind == Outcome::Digits);
  CHECK(answer.proven);
  CHECK(encloses(answer, 5003));
}

TEST_CASE("a condition that is lost in the error of iteration leaves a quantile open") {
  const Solution solution = solved(
      "x = r = 0\nwhile flip(0.9):\n  x = (7 * x + die(4)) % 3001\n  if x == 17 and flip(1e-30): r = 1\n"
      "  elif flip(0.1): r = 0\nobserve r == 1\nask quantile(x, 0.5)",
      Budget(250'000'000));
  CHECK(solution.answer.kind == Outcome::Bounds);
}

TEST_CASE("fractions that grow too long are rounded, and nothing underflows") {
  const Solution solution = solved(
      "x = flip(1/3)\nfor _ in range(300):\n  observe flip(1e-30 if x else 1e-30 * (1 + 1e-3))\nask P(x)",
      Budget(100'000'000));
  CHECK(solution.answer.kind == Outcome::Digits);
  CHECK(solution.answer.low->to_double() == Approx(1 / (1 + 2 * std::pow(1.001, 300))).epsilon(1e-10));
  CHECK(solution.evidence->low->sign() > 0);
}

TEST_CASE("the first few outcomes of a huge binomial are enough") {
  const Answer answer = solved("ask P(binomial(10^9, 1e-9) <= 1)").answer;
  CHECK(answer.kind == Outcome::Digits);
  CHECK(answer.low->to_double() == Approx(2 * std::exp(-1.0)).epsilon(1e-8));
}

TEST_CASE("a mean that diverges is never given a value") {
  CHECK(solved("x = 1\nwhile flip():\n  x *= 3\nask E[x]").answer.kind == Outcome::Infinite);
  CHECK(solved("ask E[2^geometric(1/2) - 100]").answer.value == Value::real(INFINITY));
  CHECK(solved("x = 1\nwhile flip():\n  x *= 3/2\nask Var(x)").answer.kind == Outcome::Infinite);
  CHECK(solved("x = 1\nwhile flip():\n  x *= 3\nask Var(x)").answer.kind == Outcome::Undefined);
  for (const char* source : {"x = 1\nwhile flip():\n  x *= choice([-3, 3])\nask E[x]",
                             "x = 1\nwhile flip():\n  x *= -3\nask E[x]", "ask E[factorial(poisson(2))]"}) {
    const Answer answer = solved(source, Budget(50'000'000)).answer;
    CHECK((answer.kind == Outcome::None || (answer.kind == Outcome::Bounds && !answer.high)));
  }
}

TEST_CASE("endless states give bounds that hold") {
  const std::pair<const char*, double> cases[] = {
      {"ask P(binomial(poisson(4), 1/4) == 0)", std::exp(-1.0)},
      {"n = poisson(4)\nask E[n | binomial(n, 1/4) == 2]", 5},
      {"n = poisson(4)\nask Cov(n, binomial(n, 1/4))", 1},
      {"ask E[1 / geometric(1/2)]", std::log(2.0)},
      {"ask E[max(geometric(1/2), geometric(1/2))]", 8.0 / 3},
      {"x, t = 2, 0\nwhile x > 0:\n  x += 1 if flip(1/4) else -1\n  t += 1\nask E[t]", 4},
      {"def size():\n  return 1 + size() + size() if flip(1/4) else 1\nask E[size()]", 2},
      {"q = 0\nforever:\n  q = q + 1 if flip(1/3) else max(q - 1, 0)\nask E[q]", 1},
  };
  for (const auto& [source, truth] : cases) {
    INFO(source);
    const Answer answer = solved(source, Budget(300'000'000)).answer;
    CHECK(answer.kind == Outcome::Digits);
    CHECK(encloses(answer, truth));
  }
  const Solution escape =
      solved("x = 1\nwhile x > 0:\n  x += 1 if flip(2/3) else -1\nask P(x == 0)", Budget(100'000'000));
  CHECK(escape.answer.kind == Outcome::Bounds);
  CHECK(encloses(escape.answer, 0.5));
  CHECK(encloses(*escape.never_ends, 0.5));
}

TEST_CASE("an endless table has exact rows, and a rest") {
  const Solution waits = solved("symbol p = 1/3\nn = 1\nwhile not flip(p):\n  n += 1\nask dist(n)");
  REQUIRE(waits.rows.size() == 52);  // (2/3)^52 is the first power below 1e-9
  CHECK(is_exactly(waits.rows[9].answer, "p * (1 - p)^9"));
  CHECK(is_exactly(*waits.rest, "(1 - p)^52"));
  const Solution few = solved("ask dist(geometric(1/1000))", Budget(), {.rows = 3});
  REQUIRE(few.rows.size() == 3);
  CHECK(is_exactly(*few.rest, "0.999^3"));
  CHECK(is_exactly(solved("ask quantile(geometric(1/100), 1/2)").answer, "69"));
  CHECK_FALSE(solved("ask dist(die())").rest);
}

TEST_CASE("runs that never end count toward a chance and leave no mean") {
  const std::string story = "x = die()\nwhile x == 6:\n  x = 6\n";
  const Solution chance = solved(story + "ask P(x < 3)");
  CHECK(is_exactly(chance.answer, "1/3"));
  CHECK(is_exactly(*chance.never_ends, "1/6"));
  CHECK(solved(story + "ask E[x]").answer.kind == Outcome::Undefined);
  CHECK(is_exactly(solved(story + "ask E[x | x > 0]").answer, "3"));
  const Solution observed = solved("y = flip()\nobserve y\n" + story + "observe x < 3\nask P(x == 1)");
  CHECK(is_exactly(observed.answer, "1/3"));
  CHECK(is_exactly(*observed.evidence, "1/4"));
}

TEST_CASE("the general method reports the mistakes that runs reach") {
  CHECK(error_of("a, b = die(), die()\nobserve a + b == 3\nobserve a == b\nask E[a]") ==
        "3: this condition can never hold: it removes the last outcome");
  CHECK(error_of("x = die()\nwhile x > 0:\n  x = die()\nask E[x]") ==
        "2: this loop never ends: no run gets past it");
  CHECK(error_of("x = die()\ny = 1 / (x - 1)\nobserve x > 1\nask E[y]") == "2: division by zero: 1 / 0");
  CHECK(error_of("x = die()\ny = die()\nobserve x > y\nask E[1 / (x - 1)]") == "no error");
  CHECK(error_of("x = choice([0, 1], [0, 1])\nask E[1 / x]") == "no error");
}

TEST_CASE("long numbers are paid for in work and in memory") {
  CHECK(solved("ask P(factorial(10^5 + die(1000)) % 1000003 == 5)", Budget(50'000'000))
            .answer.reason.starts_with("at line 1, it needs more work than --effort allows"));
  for (const char* source : {"ask dist(3^(10^5) + die(1000))", "ask dist(3^(10^5) * die(1000))"}) {
    CHECK(solved(source, Budget(Budget::default_work, 1 << 20))
              .answer.reason.starts_with("at line 1, it needs more memory than --memory allows"));
  }
}

TEST_CASE("a table that cannot fit is refused early, by line and by name", "[slow]") {
  const std::string source = "a = die(300)\nb = die(300)\nc = die(10^6)\nask P(a * b % c == b * c % a)";
  const ir::Model model = testing::lower_source(source);
  Budget budget;
  const Answer answer = solve_general(model.queries[0], {}, budget).answer;
  CHECK(answer.kind == Outcome::None);
  CHECK(answer.reason.starts_with("at line 3, it needs more work than --effort allows, with "));
  CHECK(budget.left() > Budget::default_work * 3 / 4);
}

}  // namespace
}  // namespace surely::exact::general_tests
