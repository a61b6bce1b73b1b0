/// Programs without draws mean what they mean in Python. Each expected text is what CPython prints for `r`.

#include "support/catch.hpp"
#include "support/models.hpp"

namespace surely::testing {
namespace {

constexpr std::pair<const char*, const char*> programs[] = {
    {R"py(a, *b, c = range(5); r = (a, b, c))py", R"py((0, [1, 2, 3], 4))py"},
    {R"py((a, b), [c, d] = (1, 2), "xy"; r = [a, b, c, d])py", R"py([1, 2, 'x', 'y'])py"},
    {R"py(a = b = []; a.append(1); r = b)py", R"py([1])py"},
    {R"py(a = [1]; b = a; a += [2]; a = a + [3]; r = (a, b))py", R"py(([1, 2, 3], [1, 2]))py"},
    {R"py(g = [[0] * 2] * 2; g[0][1] = 5; r = g)py", R"py([[0, 5], [0, 5]])py"},
    {R"py(g = [[0] * 2 for _ in range(2)]; g[0][1] += 5; h = g[:]; h[1].append(7); h.pop(); r = (g, h))py",
     R"py(([[0, 5], [0, 0, 7]], [[0, 5]]))py"},
    {R"py(xs = [3, 1, 2]; xs[0], xs[-1] = xs[-1], xs[0]; xs[1:2] = [8, 9]; r = xs)py", R"py([2, 8, 9, 3])py"},
    {R"py(rows = [[2], [1]]; s = sorted(rows); s[0].append(0); max(rows).append(4); r = rows)py",
     R"py([[2, 4], [1, 0]])py"},
    {R"py(d = dict([("a", [])]); e = dict(d); e["a"].append(1); e.update({"b": d["a"]}); e["b"].append(2); r = (d, e))py",
     R"py(({'a': [1, 2]}, {'a': [1, 2], 'b': [1, 2]}))py"},
    {R"py(d = {}; d.get("k", []).append(1); d["k"] = d.get("k", []) + [2]; d["k"] += [3]; r = d)py",
     R"py({'k': [2, 3]})py"},
    {R"py(s = {1, 2}; t = s; s |= {3}; s -= {1}; u = s | {9}; r = (sorted(t), sorted(u)))py",
     R"py(([2, 3], [2, 3, 9]))py"},
    {R"py(c = Counter("banana"); c["z"] += 2; c.update("aa"); r = (c.most_common(2), c["q"], len(c)))py",
     R"py(([('a', 5), ('n', 2)], 0, 4))py"},
    {R"py(xs = [1, 2, 3, 4]
for x in xs:
    xs.remove(x)
r = xs)py",
     R"py([2, 4])py"},
    {R"py(xs = [1]
for x in xs:
    if x < 4: xs.append(x + 1)
r = xs)py",
     R"py([1, 2, 3, 4])py"},
    {R"py(xs = [1, 2, 3]
for i, x in enumerate(xs):
    if i < 2: xs[i + 1] += x
r = xs)py",
     R"py([1, 3, 6])py"},
    {R"py(d = {"a": 1, "b": 2}; r = []
for k, v in d.items():
    d["b"] = 10; r.append(v))py",
     R"py([1, 10])py"},
    {R"py(r = []
for i in range(4):
    for j in range(4):
        if j == i: break
        if j == 1: continue
        r.append((i, j))
    else:
        r.append("never"))py",
     R"py([(1, 0), (2, 0), (3, 0), (3, 2)])py"},
    {R"py(r = []
for i in range(3):
    while False: pass
    else:
        if i == 1: break
    r.append(i)
else:
    r.append("end"))py",
     R"py([0])py"},
    {R"py(def counter():
    n = 0
    def step(by=1):
        nonlocal n
        n += by
        return n
    return step
a, b = counter(), counter(); r = [a(), a(by=5), b(), a()])py",
     R"py([1, 6, 1, 7])py"},
    {R"py(def f(n):
    global calls
    calls += 1
    return sum(i * i for i in range(30)) + n
calls = 0; r = [f(1), f(1), calls])py",
     R"py([8556, 8556, 2])py"},
    {R"py(def f(n): return sum(k * i for i in range(30)) + n
k = 1; a = f(1); k = 2; r = [a, f(1)])py",
     R"py([436, 871])py"},
    {R"py(def f(n): return sum(i for i in range(30)) + len(xs)
xs = []; a = f(1); xs.append(0); r = [a, f(1)])py",
     R"py([435, 436])py"},
    {R"py(def f(x, seen=[]):
    seen.append(x)
    return seen
f(1); r = f(2))py",
     R"py([1, 2])py"},
    {R"py(fs = [lambda: i for i in range(3)]; i = 7; r = [f() for f in fs] + [i])py", R"py([2, 2, 2, 7])py"},
    {R"py(xs = [1, 2, 3]; g = (x * k for x in xs); k = 2; xs = [0]; r = list(g))py", R"py([2, 4, 6])py"},
    {R"py(xs = [1, 2, 3]; r = (any(xs.pop() == 2 for _ in range(3)), xs))py", R"py((True, [1]))py"},
    {R"py(r = [y for x in range(4) if (y := x * x) > 1] + [y])py", R"py([4, 9, 9])py"},
    {R"py(r = (0 or [] or "x", 1 and 2 and 0, not [], 1 < 2 <= 2 != 3, None is None, [] is not None))py",
     R"py(('x', 0, True, True, True, True))py"},
    {R"py(r = (list(map(lambda a, b: a * b, [1, 2, 3], [4, 5])), list(filter(None, [0, 1, ""])), next((x for x in [] if x), -1)))py",
     R"py(([4, 10], [1], -1))py"},
    {R"py(r = (list(zip("ab", range(5), reversed([1, 2, 3]))), list(enumerate((c for c in "xy"), 1)), list(zip(*[(1, 2), (3, 4)]))))py",
     R"py(([('a', 0, 3), ('b', 1, 2)], [(1, 'x'), (2, 'y')], [(1, 3), (2, 4)]))py"},
    {R"py(r = (max(["aa", "b", "cc"], key=len), min([], default=3), min(4, 2, 8), sorted("bca", reverse=True), sum([[1], [2]], [])))py",
     R"py(('aa', 3, 2, ['c', 'b', 'a'], [1, 2]))py"},
    {R"py(r = (len(list(product("ab", repeat=3))), list(combinations(range(3), 2)), next(permutations("xy")), prod([2, 3], start=2)))py",
     R"py((8, [(0, 1), (0, 2), (1, 2)], ('x', 'y'), 12))py"},
    {R"py(r = (gcd(12, 18, 8), perm(4), comb(5, 2), "-".join(str(i) for i in range(3)), "a b".split(), +True, [*"ab", *(1,)]))py",
     R"py((2, 24, 10, '0-1-2', ['a', 'b'], 1, ['a', 'b', 1]))py"},
    {R"py(xs = [1]; xs.extend(x for x in [2, 2, 3] if x not in xs); xs += (len(xs) for _ in "ab"); r = xs)py",
     R"py([1, 2, 3, 3, 4])py"},
    {R"py(s = set(); s.update(x for x in range(3) if len(s) < 2); r = sorted(s))py", R"py([0, 1])py"},
    {R"py(str = "a"; r = f"{1}{str}")py", R"py(1a)py"},
    {R"py(d = {"a": 1, "b": 3}; xs = [1, 2, 2]; r = (max(d, key=d.get), sorted(xs, key=xs.count, reverse=True)))py",
     R"py(('b', [2, 2, 1]))py"},
    {R"py(d = {}; d.setdefault(1, []).append(2); d.setdefault(1, []).append(3); xs = ys = [1]; xs.clear(); r = (d, ys))py",
     R"py(({1: [2, 3]}, []))py"},
    {R"py(r = (divmod(-7, 2), sorted({1, 2}.difference([2])), {1}.issubset([1, 2]), {3}.issubset({1})))py",
     R"py(((-4, 1), [1], True, False))py"},
    {R"py(sum = sum([1, 2]); r = sum)py", R"py(3)py"},
    {R"py(a = {"n": 2}; b = {"n": 1, "to": a}; a["to"] = b; r = sorted([a, b], key=lambda x: x["n"])[0].get("to")["n"])py",
     R"py(2)py"},
    {R"py(r = []
for x in (y for a in range(3) for y in range(a + 1)):
    if x == 1: break
    r.append(x))py",
     R"py([0, 0])py"},
};

}  // namespace

TEST_CASE("constant programs give what CPython gives") {
  for (const auto& [source, expected] : programs) {
    INFO(source);
    const ir::Model model = lower_source(std::string(source) + "\nask r");
    CHECK(to_string(model.terms[model.questions[0].term].constant) == expected);

    const auto variables = lower::trace(syntax::parse(source), {}, {}).variables;
    const auto r =
        std::find_if(variables.begin(), variables.end(), [](const auto& each) { return each.first == "r"; });
    REQUIRE(r != variables.end());
    CHECK(to_string(r->second) == expected);
  }
}

TEST_CASE("a constant that is computed beside draws in a long loop stays constant") {
  const ir::Model model = lower_source(
      "k = x = 0\nfor i in range(1000):\n  x += flip()\n  if i % 100 == 99: k += 50\nclaim E[x] == k");
  CHECK(model.terms[model.claims[0].right].constant == Value::integer(500));
}

TEST_CASE("a recurrence is memoised") {
  const ir::Model model =
      lower_source("def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)\nask fib(90)");
  CHECK(to_string(model.terms[0].constant) == "2880067194370816120");
}

}  // namespace surely::testing
