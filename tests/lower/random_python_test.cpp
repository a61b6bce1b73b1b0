/// Python keeps its meaning where values are random. The expected tables come from tracing every run, in
/// which nothing is.

#include "support/brute_force.hpp"
#include "support/catch.hpp"
#include "support/models.hpp"

namespace surely::testing {
namespace {

constexpr const char* shared_lists[] = {
    R"py(
tables = []
for c in range(4):
    if not tables or flip():
        t = []
        tables.append(t)
    else:
        t = choice(tables)
    t.append(c)
r = tables)py",
    R"py(
runs = []
cur = []
last = None
for _ in range(4):
    x = flip()
    if x != last:
        cur = []
        runs.append(cur)
    cur.append(x)
    last = x
r = runs)py",
    R"py(
runs = []
cur = []
for _ in range(die(4)):
    cur.append(1)
    if flip():
        runs.append(cur)
        cur = []
r = (runs, cur))py",
    R"py(
g = {}
for i in range(3):
    k = die(2)
    l = g.get(k, [])
    l.append(i)
    g[k] = l
r = sorted(g.items()))py",
    R"py(
g = {}
for i in range(3):
    g.setdefault(die(2), []).append(i)
r = sorted(g.items()))py",
    R"py(
a, b, c = ([1], [2, 2], [])
for _ in range(3):
    u = choice([u for u in [a, b, c] if u])
    x = u.pop()
    choice([a, b, c]).append(x)
r = (a, b, c))py",
    R"py(
players = [{'n': i, 's': 0} for i in range(3)]
alive = [p for p in players if flip()]
for p in alive:
    p['s'] += 1
r = [p['s'] for p in players])py",
    R"py(
players = [{'hp': 1} for i in range(3)]
while len(players) > 1:
    t = choice(players)
    t['hp'] -= 1
    players = [p for p in players if p['hp'] > 0]
r = players)py",
    R"py(
hands = [[die(2)] for _ in range(3)]
hands.sort()
hands[0].append(5)
r = hands)py",
    R"py(
groups = [{i} for i in range(3)]
for _ in range(2):
    a, b = sample(groups, 2)
    a |= b
    groups.remove(b)
r = [sorted(g) for g in groups])py",
    R"py(
hist = []
s = [0]
for _ in range(die(3)):
    s[0] += 1
    hist.append(s)
r = hist)py",
    R"py(
xs = [[0] * 2] * die(2)
xs[0][0] = 1
r = xs)py",
};

void check_against_traces(const std::string& story) {
  const std::string source = story + "\nask dist(r)";
  INFO(source);
  const std::optional<Enumeration> expected = enumerate_source(source);
  REQUIRE(expected);
  CHECK(expected->error.empty());
  CHECK(to_string(enumerate_model(lower_source(source))) == to_string(*expected));
}

}  // namespace

TEST_CASE("a change to a list shows wherever the list is held") {
  for (const char* story : shared_lists) {
    check_against_traces(story);
  }
}

TEST_CASE("a list that a loop makes from itself is not fused with that loop") {
  check_against_traces(
      "s = die(2)\nys = [1, 1]\nfor i in range(die(3)):\n  ys = [y for y in ys if y != s] + [i]\nr = "
      "sum(ys)");
}

TEST_CASE("all and any stop where going on would show") {
  for (const char* story :
       {"xs = [die(2), 1, 2]\nr = any(xs.pop(0) == 1 for _ in range(3)), xs",
        "x = die(2) - 1\nr = all(y != 0 and 1 / y > 0 for y in [x, 1]), any(1 / y > 0 for y in [x + 1, x])",
        "x = die(2)\nr = any([x > 0, False][i] for i in range(3))",
        "x = die(3)\nr = any((k := i) == x for i in range(4)), k",
        "x = die(3)\nr = all([x > 1, False, x > 2]), any([x > 2, True]), all(x > i for i in [])"}) {
    check_against_traces(story);
  }
}

}  // namespace surely::testing
