#include <numbers>

#include "sampling.hpp"

namespace surely::testing {

TEST_CASE("arithmetic is exact, whatever the lanes") {
  check_estimates({{"ask P(die()/10 + die()/10 == 0.3)", 1.0 / 18},
                   {"x, y = die(), die()\nask P(x / y + y / x == 13/6)", 1.0 / 9},
                   {"x, y = die(300), die(300)\nask P(x / y + 1/10 - x / y == 0.1)", 1},
                   {"x = die()\nask P(sqrt(x)^2 == x)", 1},
                   {"x = die(10^4)\nask P(sqrt(x) * sqrt(x) == x)", 1},
                   {"x = 3037000500 + die(7)\nask P(x * x * x % 7 == 1)", 3.0 / 7},
                   {"x = die(10^6)\nask P(x^9 + 1 - x^9 == 1)", 1},
                   {"ask E[(die() - 4) // 2]", -0.5},
                   {"ask E[(die(3000) - 2000) % -3]", -1},
                   {"ask E[(die(200) - 101) // 1024]", -0.5},
                   {"ask E[(die(20000) - 10001) // 2^40]", -0.5},
                   {"ask E[die(7000) // 7]", 3500.0 / 7 - 3.0 / 7 + 1.0 / 14},
                   {"ask E[(die(200) + die(200)) * 200]", 40200},
                   {"ask E[round((die() - 4) / 2)]", -1.0 / 3},
                   {"x = 0.1 if flip() else uniform()\nask P(x + 0.2 == 0.3)", 0.5},
                   {"loss = exponential(mean=1) if flip(0.2) else 0\nask P(max(loss - 1, 0) == 0)",
                    1 - 0.2 / std::numbers::e}},
                  5000);
}

TEST_CASE("collections") {
  check_estimates(
      {{"ask P(len({die(365) for _ in range(23)}) < 23)", 0.5072972343239854},
       {"ask E[len({die(10) for _ in range(30)})]", 10 * (1 - std::pow(0.9, 30))},
       {"hand = sample([(r, s) for r in range(13) for s in 'SHDC'], 5)\n"
        "ask P(sorted(Counter(r for r, s in hand).values()) == [1, 2, 2])",
        123552.0 / 2598960},
       {"ask E[sum(sorted(die() for _ in range(4))[1:])]", 15869.0 / 1296},
       {"ask E[Counter(die(2) for _ in range(3)).most_common(1)[0][1]]", 2.25},
       {"ask E[sorted(uniform() for _ in range(10))[2]]", 3.0 / 11},
       {"xs = [x for x in [die() for _ in range(5)] if x > 3]\nask E[choice(xs) | len(xs) > 0]", 5},
       {"counts = [0] * 3\nfor _ in range(9):\n  counts[die(3) - 1] += 1\nask Var(counts[-1])", 2},
       {"seen = {}\nfor _ in range(3):\n  k = die(4)\n  seen[k] = seen.get(k, 0) + 1\nask "
        "P(max(seen.values()) == 1)",
        3.0 / 8},
       {"free = list(range(12))\nfree.remove(choice(free))\nfor p in range(1, 11):\n"
        "  free.remove(p if p in free else choice(free))\nask P(free == [11])",
        0.5},
       {"urn = ['r', 'b', 'b']\nfor _ in range(10):\n  urn.append(choice(urn))\nask P(urn[-1] == 'r')",
        1.0 / 3},
       {"ask P('HH' in ''.join(choice('HT') for _ in range(14)))", 1 - 987.0 / 16384}},
      30'000);
}

TEST_CASE("a variable that starts as None") {
  const std::string best =
      "best = None\nfor _ in range(poisson(1)):\n  x = uniform()\n  if best is None or x > best: best = x\n";
  const std::string place = "at = None\nwhile flip():\n  at = (die(1000), die(1000))\n";
  check_estimates({{(best + "ask E[best | best != None]").c_str(), 1 / (std::numbers::e - 1)},
                   {(best + "ask P(best == None)").c_str(), 1 / std::numbers::e},
                   {"at, hit = None, flip(1/6)\nwhile flip():\n  hit = at is not None and at[0] == 3\n"
                    "  at = (die(60000) % 6, die(3000) % 300)\nask P(hit or at == (7, 7) or at == (0, 0))",
                    0.125 + 0.5 / 1800 - 0.25 / 6 / 1800},
                   {(place + "ask E[at[0] if at else 0]").c_str(), 250.25},
                   {(place + "ask E[[at, (0, 0), at].count(None)]").c_str(), 1}},
                  20'000);
}

TEST_CASE("a tuple that becomes None only after a few steps of a loop") {
  check_estimates({{"now = last = (0, 0)\nn = 0\nwhile flip(0.9):\n  n += 1\n  before, last = last, now\n"
                    "  now = None if now is not None and now[0] > 0 else (die(2000), n)\nask P(last is None)",
                    0.729 / 1.9}},
                  20'000);
}

TEST_CASE("a loop adds tuples that hold letters to a list") {
  check_estimates({{"xs, i = [(1, 'x')], 0\nwhile flip():\n  i += 1\n  xs.append((i % 90, 'xyz'[i % 3]))\n"
                    "ask P(xs[-1][1] == 'x')",
                    4.0 / 7}},
                  20'000);
}

TEST_CASE("a member that a trial lacks has no say in a table") {
  const char* source =
      "xs = [1]\nif flip():\n  n = 0\n  while flip(): n += 1\n  if n > 0: xs = [1, die(3)]\nask dist(xs)";
  CHECK(sample_source(source).rows.at(0).figure.value == Approx(0.75).margin(0.01));
}

TEST_CASE("loops, recursion and long runs", "[slow]") {
  check_estimates(
      {{"m, bets = 10, 0\nwhile 0 < m < 20:\n  m += 1 if flip() else -1\n  bets += 1\nask E[bets]", 100},
       {"seen, n = set(), 0\nwhile len(seen) < 4:\n  seen.add(die(4))\n  n += 1\nask E[n]", 25.0 / 3},
       {"seen, n = set(), 0\nwhile len(seen) < 3:\n  seen.add(choice('abc'))\n  n += 1\nask E[n]", 5.5},
       {"s = ''\nwhile not s.endswith('HTH'):\n  s += choice('HT')\nask E[len(s)]", 10},
       {"xs = []\nwhile sum(xs) < 3:\n  xs.append(die(2))\nask E[len(xs)]", 2.25},
       {"t = n = 0\nwhile t <= 1:\n  t += uniform()\n  n += 1\nask E[n]", std::numbers::e},
       {"ask E[sum(die() for _ in range(geometric(1/4)))]", 14},
       {"x = 1\nwhile flip(0.9):\n  x *= 3\nask P(x % 4 == 1)", 1 / 1.9},
       {"x = 1\nwhile flip():\n  x /= 2\nask E[x]", 2.0 / 3},
       {"n = 0\nwhile flip():\n  observe flip(1 / (1 + die(1)))\n  n += 1\nask E[n]", 1.0 / 3},
       {"def size():\n  return 1 + size() + size() if flip(0.25) else 1\nask E[size()]", 2},
       {"k = die(3)\ndef f(n):\n  return k if n == 0 else max(f(n - 1), f(n - 1))\nask E[f(die(4))]", 2},
       {"x = 0\nforever:\n  x = (x + 1) % 7\nask P(x == 3)", 1.0 / 7},
       {"s = 'a'\nforever:\n  s = choice({'a': 0.9, 'b': 0.1}) if s == 'a' else choice('ab')\nask P(s == "
        "'b')",
        1.0 / 6}},
      20'000);
}

TEST_CASE("a trial that does not end is counted", "[slow]") {
  const sample::Estimate estimate =
      sample_source("n = 1\nwhile n > 0:\n  n += 1 if flip(2/3) else -1\nask P(n == 0)", {.trials = 4000});
  CHECK(*estimate.figure->hits + estimate.unfinished == 4000);
  CHECK(estimate.figure->value == Approx(0.5).margin(0.04));
}

TEST_CASE("a mistake that a trial reaches has its message and its place") {
  const auto error_of = [](const char* source) -> std::string {
    try {
      sample_source(source);
    } catch (const ModelError& error) {
      return std::to_string(error.span().line) + ": " + error.what();
    }
    return "no error";
  };
  const auto as_value = [](Builtin builtin, std::initializer_list<Value> operands) -> std::string {
    try {
      return to_string(apply(builtin, operands));
    } catch (const ModelError& error) {
      return std::string("2: ") + error.what();
    }
  };
  const Value one = Value::integer(1), zero = Value::integer(0);
  CHECK(error_of("x = die(10^4) - 1\nask E[1 // x]") == as_value(Builtin::FloorDivide, {one, zero}));
  CHECK(error_of("x = die(2) - 1\nask E[[1][x]]") == as_value(Builtin::Item, {Value::list({one}), one}));
  const std::string set = "xs = set()\nwhile flip(): xs.add(die(200))\n";
  CHECK(error_of((set + "ask E[max(xs)]").c_str()) ==
        "3" + as_value(Builtin::Max, {Value::set({})}).substr(1));
  CHECK(error_of((set + "ask E[sorted(xs)[0]]").c_str()) ==
        "3" + as_value(Builtin::Item, {Value::list({}), zero}).substr(1));
  CHECK(error_of("xs = [(uniform(), 1) for _ in range(poisson(1))]\nask E[min(xs)[0]]") ==
        as_value(Builtin::Min, {Value::list({})}));
  CHECK(error_of("x = die(2)\nask P(flip(x))") == "2: a probability must be between 0 and 1, not 2");
  CHECK(error_of("x = die(10^4) - 1\nask E[1 // x | x != 0]") == "no error");
}

}  // namespace surely::testing
