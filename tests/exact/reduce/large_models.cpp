/// Models far too large for the general method, against formulas from mathematics.

#include <algorithm>
#include <cmath>

#include "exact/reduce/solve.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace surely::exact::reduce {
namespace {

Solution solve_text(const std::string& text) {
  Budget budget(500'000'000);
  return reduce::solve(testing::lower_source(text).queries.at(0), {}, budget);
}

/// The value of a formula that has no draws, as lowering works it out.
Rational formula_value(const std::string& formula) {
  const ir::Model model = testing::lower_source("ask " + formula);
  return model.terms.at(model.questions.at(0).term).constant.to_rational();
}

TEST_CASE("large models have their known answers", "[reduce][slow]") {
  const std::string run =
      "t = last = 0\nfor c in shuffled(range(1, 31)):\n  if c < last: break\n  t += c\n  last = c\n";
  const std::string typing = "s, keys = '', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ'\n";
  const std::string hats = "d = shuffled(range(40))\n";
  const std::string deck = "d = shuffled([r for r in range(13) for s in range(4)])\n";
  const std::string pairs = "d = shuffled([i // 2 for i in range(40)])\n";
  const std::string tosses = "s = ''.join(choice('HT') for _ in range(100))\n";
  const std::string days = "b = [die(365) for _ in range(20)]\n";
  const std::string hand =
      "h = sample([(r, s) for r in range(13) for s in 'SHDC'], 5)\nr = sorted(r for r, s in h)\n";
  const std::string no_match = "sum((-1)^k / factorial(k) for k in range(41))";
  const std::string birthday = "1 - perm(365, 20) / 365^20";
  const std::string triple =
      "1 - sum(comb(365, k) * perm(365 - k, 20 - 2*k) * perm(20, 2*k) / 2^k for k in range(11)) / 365^20";
  const std::string coupons = "30 * sum(1/k for k in range(1, 31))";
  const std::string top_two = "sum(2 - 2 * (k/20)^15 - 15 * (1 - k/20) * (k/20)^14 for k in range(20))";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {run + "ask E[t]", "31 - 1/factorial(30)"},
      // A word's mean wait has a term for each way in which it overlaps itself.
      {typing + "while not s.endswith('ABRACADABRA'): s += choice(keys)\nask E[len(s)]", "26^11 + 26^4 + 26"},
      {typing + "while 'TOBEORNOTTOBEORNOTTO' not in s: s += choice(keys)\nask E[len(s)]",
       "26^20 + 26^11 + 26^2"},
      {typing + "n = 0\nwhile s != 'BANANA':\n  s = (s + choice(keys))[-6:]\n  n += 1\nask E[n]", "26^6"},
      {"r = []\nwhile r[-7:] != [1, 2, 3, 4, 5, 6, 1]: r.append(die())\nask E[len(r)]", "6^7 + 6"},
      // The list is at least k + 2 long if its first k + 1 entries rise.
      {"r = [die(200), die(200)]\nwhile r[-1] > r[-2]: r.append(die(200))\nask E[len(r)]", "(1 + 1/200)^200"},
      {"b = [die(365) for _ in range(40)]\nask E[sum(b.count(x) > 1 for x in b)]", "40 * (1 - (364/365)^39)"},
      // Taking out the gap that each must leave gives a free choice from fewer.
      {"d = sample(range(1, 50), 6)\nask P(any(x + 1 in d for x in d))", "1 - comb(44, 6) / comb(49, 6)"},
      {days + "ask P(all(abs(x - y) > 2 for x, y in combinations(b, 2)))", "perm(365 - 38, 20) / 365^20"},
      {days + "ask P(all((x - y + 1) % 365 > 2 for x, y in combinations(b, 2)))", "perm(344, 19) / 365^19"},
      {"d = sample(range(64), 8)\nask P(all(x % 8 != y % 8 and x // 8 != y // 8 for x, y in combinations(d, "
       "2)))",
       "factorial(8) / comb(64, 8)"},
      // By inclusion and exclusion, for a word that cannot overlap itself.
      {typing + "ask P('BANANA' in ''.join(choice(keys) for _ in range(200)))",
       "-sum(comb(200 - 5*k, k) * (-1/26^6)^k for k in range(1, 34))"},
      {hats + "ask P(all(d[i] != i for i in range(40)))", no_match},
      {hats + "ask P(all(x != y for x, y in zip(d, shuffled(range(40)))))", no_match},
      {"d = shuffled(range(300))\nask P(sum(d[i] == i for i in range(300)) == 2)",
       "sum((-1)^k / factorial(k) for k in range(299)) / 2"},
      {"b = [die(365) for _ in range(60)]\nask P(any(x == y for x, y in combinations(b, 2)))",
       "1 - perm(365, 60) / 365^60"},
      {"r = [die(10^9) for _ in range(5)]\nask E[sum(r) | max(r) == 10^9]",
       "5/2 * (10^9 + 1 - 10^9 * (1 - 1e-9)^5) / (1 - (1 - 1e-9)^5)"},
      {hats + "ask Var(sum(d[i] == i for i in range(40)))", "1"},
      {hats + "ask E[sum(d[i] > d[i + 1] for i in range(39))]", "39/2"},
      {hats + "ask P(next((x for x in d[14:] if x > max(d[:14])), -1) == max(d))",
       "14/40 * sum(1/k for k in range(14, 40))"},
      {hats + "up = [x for x in d[14:] if x > max(d[:14])]\nask P((up[0] if up else -1) == 39)",
       "14/40 * sum(1/k for k in range(14, 40))"},
      {"d = shuffled('A' * 4 + 'x' * 48)\nask E[d.index('A') + 1]", "53/5"},
      {"d = shuffled('A' * 4 + 'x' * 48)\nask E[min(i for i in range(52) if d[i] == 'A') + 1]", "53/5"},
      {deck + "ask P(d[d.index(0) + 1] == 0)", "1/13"},
      {deck + "ask P(d[next(i for i, c in enumerate(d) if c == 0) + 1] == 5)", "1/13"},
      {deck + "ask P(d[min(i for i in range(52) if d[i] == 0) + 1] == 0)", "1/13"},
      {deck + "ask P(d[[i for i in range(52) if d[i] == 0][1] + 1] == 0)", "1/13"},
      {deck + "i = 0\nwhile d[i] != 0: i += 1\nask P(d[i + 1] == 0)", "1/13"},
      {deck + "ask E[[i + 1 for i, c in enumerate(d) if c == 0][1]]", "2 * 53/5"},
      {"d = shuffled(range(20))\nask E[sum(d[:next(i for i, c in enumerate(d) if c < 2)])]", "189/3"},
      {hats + "def pick(c):\n  for i in range(14, 40):\n    if c[i] > max(c[:14]): return i\n  return -1\n"
              "ask P(pick(d) == d.index(39))",
       "14/40 * sum(1/k for k in range(14, 40))"},
      {"n = die(60)\nobserve n >= 4\nobserve max(sample(range(1, n + 1), 4)) == 30\nask E[n]",
       "sum(n / comb(n, 4) for n in range(30, 61)) / sum(1 / comb(n, 4) for n in range(30, 61))"},
      {hats + "ask P(sum(d[i] < d[i + 1] for i in range(39)) == 17)",
       "sum((-1)^j * comb(41, j) * (18 - j)^40 for j in range(18)) / factorial(40)"},
      {pairs + "ask P(all(d[i] != d[i + 1] for i in range(39)))",
       "sum((-2)^k * comb(20, k) / perm(40, k) for k in range(21))"},
      {pairs + "ask P(all(d[i] != i % 20 for i in range(40)))",
       "sum(comb(20, a) * comb(20 - a, b) * (-4)^a * 2^b / perm(40, a + 2*b) for a in range(21) for b in "
       "range(21 - a))"},
      {pairs + "ask P(all(x != y for x, y in zip(d, shuffled([i // 2 for i in range(40)]))))",
       "sum(comb(20, a) * comb(20 - a, b) * (-4)^a * 2^b / perm(40, a + 2*b) for a in range(21) for b in "
       "range(21 - a))"},
      {pairs + "held, total = set(), 0\nfor s in d:\n  if s in held: held.remove(s)\n  else: held.add(s)\n"
               "  total += len(held)\nask E[total]",
       "20 * 41 / 3"},
      {"a, b = sample(range(49), 6), sample(range(49), 6)\nask P(len(set(a) & set(b)) == 3)",
       "comb(6, 3) * comb(43, 3) / comb(49, 6)"},
      {"r = [die(20) for _ in range(15)]\nask P(r.index(max(r)) == 3)",
       "sum((m - 1)^3 * m^11 for m in range(1, 21)) / 20^15"},
      {"r = [die(20) for _ in range(30)]\nask P(r.count(max(r)) == 1)",
       "sum(30 * m^29 for m in range(20)) / 20^30"},
      {"s = [sum(sorted(die() for _ in range(4))[1:]) for _ in range(12)]\nask P(sorted(s)[1] == 18)",
       "(21/1296)^12 + 12 * (21/1296)^11 * 1275/1296"},
      {"s = [die() + die() for _ in range(41)]\nask P(median(s) > 7)",
       "sum(comb(41, k) * 15^k * 21^(41 - k) for k in range(21, 42)) / 36^41"},
      {"n, turns = 12, 0\nwhile n > 0:\n  d = shuffled(range(n))\n  n -= sum(d[i] == i for i in range(n))\n"
       "  turns += 1\nask E[turns]",
       "12"},
      {"urn = ['r', 'b']\nfor _ in range(40): urn.append(choice(urn))\nask P(urn.count('r') == 7)", "1/41"},
      {"pop = [0] * 13 + [1] * 7\nwhile len(set(pop)) > 1: pop = [choice(pop) for _ in pop]\nask P(sum(pop) "
       "== 20)",
       "7/20"},
      {"pop = [0] * 23 + [1] * 7\nwhile 0 < sum(pop) < 30: pop[choice(range(30))] = choice(pop)\nask P(0 not "
       "in pop)",
       "7/30"},
      {"r = [die(s) for s in [4, 6, 8, 10, 12, 20] * 3]\nask P(sum(sorted(r)[-2:]) == 40)",
       "(3 * 19 + 1) / 20^3"},
      {"a, b = [sorted(die(10) for _ in range(9)) for _ in range(2)]\n"
       "ask P(all(x < y for x, y in zip(a, b)) and a[0] == 9)",
       "1 / 10^18"},
      {"d = shuffled(range(24))\nask P(sum(x > y for x in d[:12] for y in d[12:]) <= 3)", "7 / comb(24, 12)"},
      {"ask P(sum(sample(range(60), 10)) <= 49)", "12 / comb(60, 10)"},
      {"d = shuffled(range(15))\nask P(sum(a > b for a, b in combinations(d, 2)) == 2)",
       "(comb(15, 2) - 1) / factorial(15)"},
      {"a, b = [[die(365) for _ in range(n)] for n in (2, 30)]\nask P(all(x not in a for x in b))",
       "(364/365)^30 / 365 + (363/365)^30 * 364/365"},
      {"ask P(max(Counter(binomial(20, 1/2) for _ in range(12)).values()) == 12)",
       "sum(comb(20, k)^12 for k in range(21)) / 2^240"},
      {"s, k = set(), 0\nwhile len(s) < 30: s.add(choice(range(30), [1] * 5 + [4] * 25)); k += 1\nask E[k]",
       "sum((-1)^(a + b + 1) * comb(5, a) * comb(25, b) * 105 / (a + 4*b) for a in range(6) for b in "
       "range(26) if a + b)"},
      {tosses + "ask P('HT' not in s)", "101 / 2^100"},
      {tosses + "ask P('HH' not in s)", "sum(comb(101 - k, k) for k in range(51)) / 2^100"},
      {tosses + "ask E[s.count('HT')]", "99/4"},
      // A match ends at a toss if the heads that end there are even in number.
      {tosses + "ask E[s.count('HH')]",
       "sum((1 - 1/4^(k // 2)) / 6 + (k % 2 == 0) / 2^(k + 1) for k in range(1, 101))"},
      {"s, n = set(), 0\nwhile len(s) < 30:\n  s = s | {die(30)}\n  n += 1\nask E[n]", coupons},
      {"d = shuffled('A' * 30 + 'B' * 20)\nask P(all(d[:k].count('A') > k / 2 for k in range(1, 51)))",
       "10/50"},
      {hand + "ask P(sorted(Counter(r).values()) == [2, 3])", "13 * 4 * 12 * 6 / comb(52, 5)"},
      {hand + "ask P(r == list(range(r[0], r[0] + 5)) and len({s for _, s in h}) == 1)", "36 / comb(52, 5)"},
      {hand + "ask P(any(r.count(k) == 4 for k in range(13)))", "13 * 48 / comb(52, 5)"},
      {"ask P(len(set(sample(range(49), 6)) & {3, 7, 11, 19, 23, 42}) == 3)",
       "comb(6, 3) * comb(43, 3) / comb(49, 6)"},
      {days + "ask P(len(set(b)) < 20)", birthday},
      {days + "ask P(any(x == y for x, y in combinations(b, 2)))", birthday},
      {days + "ask P(any(b[i] in b[:i] for i in range(20)))", birthday},
      {days + "ask P(max(Counter(b).values()) >= 3)", triple},
      {days + "ask P(any(b.count(x) >= 3 for x in b))", triple},
      {days + "c = [0] * 366\nfor x in b: c[x] += 1\nask P(max(c) >= 3)", triple},
      {days + "c = {}\nfor x in b:\n  if x not in c: c[x] = 0\n  c[x] += 1\nask P(max(c.values()) >= 3)",
       triple},
      {"seen = []\nx = die(50)\nwhile x not in seen:\n  seen.append(x)\n  x = die(50)\nask E[len(seen)]",
       "sum(perm(50, k) / 50^k for k in range(1, 51))"},
      {"s, n = set(), 0\nwhile len(s) < 30:\n  s.add(die(30))\n  n += 1\nask E[n]", coupons},
      {"s, n = set(), 0\nwhile len(s) < 30:\n  s.update(sample(range(30), 5))\n  n += 1\nask E[n]",
       "sum((-1)^(k + 1) * comb(30, k) / (1 - comb(30 - k, 5) / comb(30, 5)) for k in range(1, 31))"},
      {"d = list(range(52))\nh = []\nfor _ in range(5):\n  h.append(choice(d))\n  d.remove(h[-1])\nask "
       "P(len({c // 13 for c in h}) == 1)",
       "4 * comb(13, 5) / comb(52, 5)"},
      {"c, n = [0] * 30, 0\nwhile 0 in c:\n  c[die(30) - 1] += 1\n  n += 1\nask E[n]", coupons},
      {"ask E[sum(sorted(die(20) for _ in range(15))[-2:])]", top_two},
      {"r = [die(20) for _ in range(15)]\na = max(r)\nr.remove(a)\nask E[a + max(r)]", top_two},
      {"b = [die(20) for _ in range(50)]\nask E[sum(k not in b for k in range(1, 21))]", "20 * (19/20)^50"},
      {"ask Var(sum(die() for _ in range(100000)))", "100000 * 35/12"},
      {"ask P(sum(die(20) for _ in range(100)) == 110)", "comb(109, 99) / 20^100"},
  };
  for (const auto& [text, formula] : cases) {
    INFO(text);
    const Answer answer = solve_text(text).answer;
    CHECK(answer.kind == Answer::Kind::Exact);
    CHECK(repr(answer.value) == formula_value(formula).to_string());
  }
}

TEST_CASE("a sum too long for fractions is enclosed", "[reduce]") {
  // An odd number of flips has more heads than tails half the time.
  const Answer answer = solve_text("ask P(sum(flip() for _ in range(100001)) > 50000)").answer;
  REQUIRE(answer.kind == Answer::Kind::Digits);
  CHECK(*answer.low <= Rational(1, 2));
  CHECK(*answer.high >= Rational(1, 2));
}

TEST_CASE("a table too long for fractions has digits, and the rest is bounded", "[reduce]") {
  const Solution solution = solve_text("ask dist(sum(flip() for _ in range(30000)))");
  const auto is_middle = [](const Solution::Row& row) { return row.outcome == Value::integer(15000); };
  const auto middle = std::find_if(solution.rows.begin(), solution.rows.end(), is_middle);
  REQUIRE(middle != solution.rows.end());
  const Rational truth = formula_value("comb(30000, 15000) / 2^30000");
  CHECK(middle->answer.kind == Answer::Kind::Digits);
  CHECK((*middle->answer.low <= truth && truth <= *middle->answer.high));
  CHECK(solution.rest->high->to_double() < 1e-30);
}

TEST_CASE("a sum of Poisson counts is one", "[reduce]") {
  for (const std::string count : {"20", "2000"}) {
    const Answer answer =
        solve_text("ask P(sum(poisson(2 / " + count + ") for _ in range(" + count + ")) <= 1)").answer;
    CHECK(answer.value.to_double() == Approx(3 * std::exp(-2)));
  }
}

TEST_CASE("values that are not all alike are not taken for names", "[reduce]") {
  const auto hands = [](const std::string& cards) {
    return "a, b = sample(" + cards + ", 3), sample(" + cards + ", 3)\n";
  };
  // The two events are independent, and each has the chance 1/4.
  CHECK(solve_text(hands("[None, 1, 2, 3]") + "ask P((a + b)[die(4) - 1] is None or a[0] == b[0])")
            .answer.value == Value::number(Rational(7, 16)));
  CHECK(solve_text(hands("[[0], [1], [2], [3]]") + "ask P(a[0] in b)").answer.value ==
        Value::number(Rational(3, 4)));
  CHECK_THROWS_AS(solve_text(hands("[1, 2, 3, 'a']") + "ask P(b[0] in sorted(a))"), ModelError);
  CHECK_THROWS_AS(solve_text("x = shuffled([1, 2, 3, 4, 5, 'a'] * 2)\n"
                             "ask P(sorted(x[:3]).count(x[3]) + sum(a == b for a, b in zip(x, x[1:])) > 1)"),
                  ModelError);
}

TEST_CASE("lists are counted only where they can be", "[reduce]") {
  // In Polya's urn, the share of each colour keeps its mean.
  const std::string urn = "u = [[0], [1], [0], [1], [2]]\nfor _ in range(3):\n  u = u + [choice(u)]\n";
  CHECK(solve_text(urn + "ask E[u.count([0])]").answer.value == Value::number(Rational(16, 5)));
  CHECK_THROWS_AS(solve_text("c = Counter(die(3) for _ in range(6))\nask P(c[[1]] < c[1])"), ModelError);
}

TEST_CASE("a mistake in one deal of many is found, and placed", "[reduce]") {
  try {
    solve_text("d = shuffled(range(52))\nx = 1 / sum(c != i for i, c in enumerate(d))\nask P(x > 0)");
    FAIL("there was no error");
  } catch (const ModelError& error) {
    CHECK(error.span().line == 2);
  }
}

}  // namespace
}  // namespace surely::exact::reduce
