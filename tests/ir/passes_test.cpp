#include "ir/print.hpp"
#include "ir/verify.hpp"
#include "ir/weigh.hpp"
#include "support/brute_force.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"
#include "support/random_model.hpp"
#include "support/scale.hpp"

namespace surely::ir {
namespace {

std::string code_of(const std::string& source) {
  return to_string(testing::lower_source(source).queries[0].program);
}

bool has_text(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

void check_meaning(const std::string& source, const testing::Enumeration& expected, bool weighs = false) {
  INFO(source);
  testing::Enumeration found;
  try {
    Model model = testing::lower_source(source);
    for (Query& query : model.queries) {
      if (weighs) weigh_discrete_draws(query.program);
      INFO(verify(query.program));
      REQUIRE(verify(query.program).empty());
    }
    found = testing::enumerate_model(model);
  } catch (const ModelError& error) {
    found.error = error.what();
  }
  // A model with no run left is refused in any case, for that or for a mistake further on.
  if (!found.error.empty() && to_string(expected).empty()) return;
  CHECK(to_string(found) == to_string(expected));
}

}  // namespace

TEST_CASE("the passes keep the meaning of random models") {
  for (std::uint32_t seed = 0; seed < testing::scaled(300); ++seed) {
    const std::string source = testing::random_model(seed);
    if (const auto expected = testing::enumerate_source(source, 60))
      check_meaning(source, *expected, seed % 3 == 0);
  }
}

TEST_CASE("the keys of tuples that are sorted by them are sorted alone") {
  const std::string rows = "xs = [(choice([True, 1, 2]), die(2)) for _ in range(3)]\n";
  for (const char* reading :
       {"[a for a, b in sorted(xs, key=lambda x: x[0])]", "sorted(xs, key=lambda x: x[1])[0][0]",
        "sorted(xs, key=lambda x: x[0], reverse=flip())[die(3) - 2][0]"}) {
    const std::string source = rows + "ask dist(str(" + reading + "))";
    check_meaning(source, testing::enumerate_source(source, 2000).value());
  }
  CHECK(!has_text(
      code_of("xs = [(die(), die()) for _ in range(5)]\nask E[sorted(xs, key=lambda x: x[1])[2][1]]"),
      "sorted_by"));
}

TEST_CASE("the passes keep the meaning of what reads a row of draws", "[slow]") {
  const std::string row = GENERATE(
      "[die(2) for _ in range(8)]", "[choice([True, 1]) if i % 2 else choice([1/2, 3]) for i in range(7)]",
      "sample([1, 2, 2, 3, 5], 4)", "''.join(choice('aé') for _ in range(8))",
      "'a' + ''.join(str(choice([9, 10])) for _ in range(3)) + 'éa' + ''.join(shuffled('abc'))",
      "'éa' + ''.join(str(die(2)) for _ in range(6))", "''.join(choice(['', 'a', 'ba']) for _ in range(4))");
  const std::string reading = GENERATE(
      "xs == xs[::-1], xs[:3] != xs[-3:], xs[1:6:2], xs[5:2], xs[-20:2][-1:]", "xs[3], xs[-4]", "xs[8]",
      "list(xs) == sorted(xs), sorted(xs, reverse=True) == list(xs), sorted(xs[1:]) == list(xs[:-1])",
      "tuple(xs), xs.index(xs[-1])", "xs.index(wanted) if wanted in xs else -1", "xs.index(wanted)",
      "first(xs, True), first(xs, False)", "total(xs), none(xs)",
      "len([x for x in xs if x == wanted]), [x for x in xs if x != wanted][-2:]");
  const std::string source = "xs = " + row +
                             "\nwanted = " + (row.find("join") == std::string::npos ? "1" : "'a'") + R"(
def first(xs, polarity):
  for i, x in enumerate(xs):
    if (x == wanted) == (polarity or i % 3 == 0):
      return i, x
def total(xs):
  return (xs[0] == wanted) + total(xs[1:]) if len(xs) > 0 else 0
def none(xs):
  for x in xs:
    if x == wanted:
      return False
  return True
ask dist(()" + reading + ",))";
  check_meaning(source, *testing::enumerate_source(source));
}

TEST_CASE("the passes keep the meaning of sets of cards") {
  const std::string deck =
      GENERATE("range(4)", "[1, 2, 2, 7]", "[True, 1, 0, 3]", "[x * x for x in range(-1, 3)]");
  const std::string hands = GENERATE("d[:2], sample(deck, 3)", "d[:2], d[1:]", "[d[0], d[-4], d[0]], d[:3]");
  const std::string source = "deck = " + deck + "\nd = shuffled(deck)\na, b = map(set, (" + hands + R"())
ask dist((len(a), sorted(a), sum(b), median(b), a <= b, a >= b, len(a | b), len(a - b), len(b.union(a)))))";
  check_meaning(source, *testing::enumerate_source(source));
}

TEST_CASE("two folds over the same dice advance together") {
  CHECK(code_of("rolls = [die() for _ in range(3)]\nask E[sum(rolls) | max(rolls) == 5]") ==
        R"(%1 = draw integer(1, 6)
%2 = draw integer(1, 6)
%3 = greater(%1, %2)
%4 = add(%1, %2)
%5 = draw integer(1, 6)
%6 = greater(%3, %5)
%7 = add(%4, %5)
%8 = equal(%6, 5)
observe(%8)
yield %7
)");
}

TEST_CASE("spellings of one thing meet") {
  const auto [plain, other] = GENERATE(table<std::string, std::string>({
      {"ask E[max(die(), die())]", "a = die()\nb = die()\nif a < b:\n  a = b\nask E[a]"},
      {"xs = [die(), die()]\nask P(6 in xs)", "xs = [die(), die()]\nask P(any(x == 6 for x in xs))"},
      {"ask E[die()]", "ask E[choice([1, 2, 3, 4, 5, 6])]"},
      {"ask P(flip(1/3 if flip() else 1/4))", "ask P(flip(1/3) if flip() else flip(1/4))"},
      {"c = flip()\nask P(flip(1/3 if c else 1/4) == flip(1/5 if c else 1/6))",
       "c = flip()\nask P((flip(1/3) if c else flip(1/4)) == (flip(1/5) if c else flip(1/6)))"},
      {"n = 0\nwhile flip():\n  n += 1\nask E[n]",
       "xs = []\nwhile flip():\n  xs.append(die())\nask E[len(xs)]"},
  }));
  CHECK(code_of(plain) == code_of(other));
}

TEST_CASE("code is rewritten or dropped") {
  const auto [source, absent] = GENERATE(table<std::string, std::string>({
      {"def f():\n  return 1 if flip() else 1 + f()\nask E[f()]", "recursion"},
      {"xs = [1]\nwhile flip():\n  xs.append(die())\nask E[max(xs) + xs[-1] + sum(x * x for x in xs)]",
       "append"},
      {"card = choice([(r, s) for r in 'AKQ' for s in 'HS'])\nask P(card[0] == 'K')", "'K'"},
      {"d = shuffled(range(9))\nt = 0\nfor _ in range(die()):\n  t += d.pop()\nask E[t]", "make_list"},
      {"m = 5\nwhile 0 < m < 9:\n  m += choice([-1, 1])\nask P(flip())", "loop"},
      {"n = geometric(1/2)\nwhile n > 0:\n  n -= die()\nask P(flip())", "loop"},
      {"s = ''.join(choice('HT') for _ in range(9))\nask P('HH' in s)", "contains"},
      {"x = [1, 2][die(3)]\nask P(flip())", "item"},
      {"a = flip()\nask P(a)\nobserve a", "observe"},
      {"xs = [die() for _ in range(1000)]\nask E[mean(xs) + max(xs) + sum(x == 6 for x in xs)]", "list"},
      {"xs = [0]\nfor _ in range(1000):\n  xs.append(die() + xs[-1] % 2)\nask E[xs[-1]]", "append"},
      {"q = []\nfor t in range(9):\n  if flip(): q.append(t)\n  if q and flip(): q.pop(0)\nask E[len(q)]",
       "pop"},
      {"d = shuffled(range(12))\nk = 1\nwhile k < 12 and d[k - 1] < d[k]:\n  k += 1\nask E[sum(d[:k])]",
       " or("},
      {"d = shuffled(range(5, 45))\nt = 0\nwhile t < 17:\n  t += d.pop()\nask E[t]", "35)"},
  }));
  INFO(code_of(source));
  CHECK_FALSE(has_text(code_of(source), absent));
}

TEST_CASE("a long list is filled by a loop only if it is then fused away") {
  const std::string story = "xs = [die() for _ in range(300)]\nask ";
  CHECK(code_of(story + "E[sum(xs)]") == code_of("t = 0\nfor _ in range(300):\n  t += die()\nask E[t]"));
  CHECK(code_of(story + "E[xs[7]]") == code_of("ask E[die()]"));
  for (const char* question : {"E[len(set(xs))]", "E[median(xs)]", "E[max(*xs)]"})
    CHECK_FALSE(has_text(code_of(story + question), "loop"));
}

TEST_CASE("a while loop that only counts has a count") {
  const auto [start, test, stride, range] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"0", "i < 10^6", "1", "10^6"},
          {"2", "i < 10^6", "7", "2, 10^6, 7"},
          {"1", "i <= 10^6", "3", "1, 10^6 + 1, 3"},
          {"10^6", "i >= 0", "-3", "10^6, -1, -3"},
          {"10^6", "i > 0", "-2", "10^6, 0, -2"},
      }));
  const std::string body = ":\n  t += die() * die() * die() * die() * i\n", question = "ask E[t]";
  CHECK(code_of("t = 0\ni = " + start + "\nwhile " + test + body + "  i += " + stride + "\n" + question) ==
        code_of("t = 0\nfor i in range(" + range + ")" + body + question));
}

TEST_CASE("an element that is known to be there needs no audit") {
  const auto [change, may_fail] = GENERATE(table<std::string, bool>({
      {"xs.remove(max(xs))", false},
      {"xs.remove(min(xs))\nxs.remove(max(xs))", false},
      {"xs.remove(choice(xs))", false},
      {"xs.remove(sorted(xs)[1])", false},
      {"if 3 in xs: xs.remove(3)", false},
      {"s = set(xs)\nif 3 in s: s.remove(3)", false},
      {"d = {x: 1 for x in xs}\nif 3 in d: y = d[3]", false},
      {"xs.remove(max(xs + [3]))", true},
      {"m = max(xs)\nxs.remove(m)\nxs.remove(m)", true},
      {"if 3 in xs or flip(): xs.remove(3)", true},
      {"if 3 not in xs: xs.remove(3)", true},
      {"if 3 in xs: xs.remove(4)", true},
  }));
  INFO(change);
  CHECK(
      testing::lower_source("xs = [die(), die(), die()]\n" + change + "\nask P(flip())").audit.has_value() ==
      may_fail);
}

TEST_CASE("a loop that may not end stays") {
  const std::string source = GENERATE("n = 1\nwhile n > 0:\n  n += 1 if flip(2/3) else -1\nask P(n == 0)",
                                      "x = die()\nn = 0\nwhile n < 5:\n  n += x < 6\nask P(flip())",
                                      "n = 2\nwhile not flip(1 / n^2):\n  n += 1\nask P(flip())");
  CHECK(has_text(code_of(source), "loop"));
}

TEST_CASE("the audit holds what no question needs") {
  CHECK(testing::lower_source("x = [1, 2][die(3)]\nask P(flip())").audit);
  CHECK(testing::lower_source("a = flip()\nask P(a)\nobserve a").audit);
  CHECK_FALSE(testing::lower_source("x = 6 / (die() - 3)\nask E[x]").audit);
}

TEST_CASE("a continuous draw observed at a point is weighed") {
  const std::string observation =
      GENERATE("observe normal(m, sd=1) == 2", "observe 2 == normal(m, sd=1) and normal() == m",
               "observe [normal(m, sd=1), uniform()] == [1, 1/2]",
               "x = normal(m, sd=1) if flip() else exponential(rate=1)\nobserve x == 2",
               "x = normal(m, sd=1) if flip() else 0\nobserve x == 2",
               "x = normal(m, sd=1)\nif flip():\n  observe x == 1\nelse:\n  observe x == 2",
               "observe all(normal(m, sd=1) == y for y in [1, 2, 3])",
               "for i in range(die(3)):\n  observe normal(m, sd=1) == [4, 2, 5][i]");
  const std::string code = code_of("m = uniform()\n" + observation + "\nask E[m]");
  INFO(code);
  CHECK(has_text(code, "weigh normal"));
  CHECK_FALSE(has_text(code, "draw normal"));
}

TEST_CASE("a point mass outweighs a density") {
  CHECK_FALSE(has_text(code_of("c = flip()\nx = normal() if c else 0\nask P(c | x == 0)"), "weigh"));
}

TEST_CASE("other conditions of probability zero are refused") {
  CHECK_THROWS_WITH(
      code_of("x, y = uniform(), uniform()\nask E[x | x + y == 1]"),
      "this condition has probability zero, and only a continuous draw itself can be observed at a point; "
      "observe the draw, as in 'observe normal(mean, sd=1) == 2', or a small interval");
}

}  // namespace surely::ir
