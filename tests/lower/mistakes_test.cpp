#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/models.hpp"

namespace surely::testing {
namespace {

constexpr std::pair<const char*, const char*> mistakes[] = {
    {"ask total", "1:5 there is no name 'total'"},
    {"total = 1\nask totl", "2:5 there is no name 'totl'; did you mean 'total'?"},
    {"ask true", "1:5 there is no 'true': write True"},
    {"x = randint(1, 6)",
     "1:5 there is no 'randint': Python's includes the upper end and NumPy's does not; write die(6) or "
     "choice(range(1, 7)) for 1 to 6"},
    {"x = P(True)", "1:5 a question belongs in an ask or a claim: ask P(...)"},
    {"x = die()\nask E[(x - E[x])^2]",
     "2:12 a question cannot stand inside another; for E[(x - E[x])^2] write Var(x)"},
    {"ask a = P(flip())\nb = 1 - a",
     "2:9 'a' is an answer, which can be used only in an ask or a claim, outside P(...) and E[...]"},
    {"ask x\nx = 1", "1:5 'x' has no value yet"},
    {"n = 1\ndef f():\n    n += 1\nf()", "3:5 'n' has no value yet in this function"},
    {"x = flip(1, 2)", "1:5 too many arguments: the call is flip(p=...)"},
    {"x = sample([1])", "1:5 the argument 'k' is missing: the call is sample(xs, k)"},
    {"x = flip(q=1)", "1:5 there is no argument 'q': the call is flip(p=...)"},
    {"x = flip(1, p=1)", "1:5 the argument 'p' is given twice"},
    {"x = normal(0, 4)",
     "1:5 books differ on what this number means, so name it: write normal(mean, sd=s) or normal(mean, "
     "var=v)"},
    {"x = exponential(2)",
     "1:5 books differ on what this number means, so name it: write exponential(rate=r) or "
     "exponential(mean=m)"},
    {"x = gamma(2, 3)",
     "1:5 books differ on what this number means, so name it: write gamma(shape, rate=r) or gamma(shape, "
     "scale=s)"},
    {"x = exponential(mean=0)", "1:5 the mean must be above 0"},
    {"x = normal(0, var=-1)", "1:5 the variance cannot be negative"},
    {"x = choice([])", "1:5 there is nothing to choose from: the collection is empty"},
    {"x = choice([1, 2], [1])", "1:5 choice needs a weight for each of its 2 values, and has 1"},
    {"x = choice({1: 2}, [1])",
     "1:5 a dict gives its own weights; write choice(d) or choice(list(d), weights)"},
    {"x = choice({1, 2}, [1, 1])",
     "1:5 a set has no order to match the weights with; write a list, or {value: weight}"},
    {"x = flip() ^ flip()", "1:5 ^ is a power here; for 'exactly one of the two' write a != b"},
    {"x = 1 is 1", "1:5 'is' works only with None here; to compare, write =="},
    {"x = 2\ny = x(3)",
     "2:5 'x' is a variable here, not a function; rename it, or write x * (...) to multiply"},
    {"x = [1][0](3)", "1:5 this is not a function; to multiply, write *"},
    {"if flip: pass", "1:1 a function is not a condition; to call it, add brackets: f()"},
    {"x = flip + 1", "1:5 a function cannot be used as a value here; to call it, add brackets: f()"},
    {"x = zip([1], [2])[0]",
     "1:5 an iterator or a view of a dict cannot be used here; write list(...) around it"},
    {"for x in die: pass", "1:1 a function has no elements; to call it, add brackets: f()"},
    {"z = zip([1], [2])\na = list(z)\nb = list(z)",
     "3:5 this iterator has been read before, and Python would go on from where it stopped; write list(...) "
     "around it where it is made"},
    {"xs = [1, 2]\nz = list(zip([1], (xs.pop() for _ in range(2))))",
     "2:5 a generator that changes a variable cannot be zipped; write list(...) around it"},
    {"s = {1}\nfor x in s: s.add(x + 1)", "2:1 a set or dict changed size while a loop went through it"},
    {"x = reversed({1})", "1:5 a set has no order to reverse; write sorted(s, reverse=True)"},
    {"x = map(len)", "1:5 an argument is missing: the call is map(function, xs)"},
    {"x = product([1], repeat=die())", "1:5 the repeat of a product cannot be random"},
    {"x = max(*[1] * die())",
     "1:5 the number of arguments cannot be random; pass the list itself, without *"},
    {"x = sum([\"a\"], \"\")", "1:5 sum does not add strings; write \"\".join(xs)"},
    {"x = next([1])", "1:5 next takes a generator; for the first element of a list write xs[0]"},
    {"x = next(x for x in [])", "1:5 next found no element; give it a default: next(..., None)"},
    {"x = [].pop()", "1:5 there is nothing to pop: the list is empty"},
    {"k = 1\nfor a, b in zip((x * k for x in [1, 2]), [3, 4]): k += 1",
     "2:1 a generator that reads what the loop changes cannot be zipped; write list(...) around it"},
    {"def f(x):\n  observe flip()\nz = list(zip([1], map(f, [1, 2])))",
     "3:5 a generator that observes cannot be zipped; write list(...) around it"},
    {"def f(x): return x * k + sum(i for i in range(30))\nk = 1\nf(1)\nfor a, b in zip(map(f, [1, 1]), [3, "
     "4]): k += 1",
     "4:1 a generator that reads what the loop changes cannot be zipped; write list(...) around it"},
    {"def f(): observe(1)\ndef observe(x): pass\nf()",
     "1:10 'observe' is both a statement and a function here; rename the function"},
    {"z = [1]\nfor _ in range(999): z = map(abs, z)",
     "2:26 iterators are nested more than 200 deep; write list(...) around this one"},
    {"x = {}.pop(1)", "1:5 pop found no such key in the dict"},
    {"x = [1].add(2)",
     "1:5 a value of type list has no method 'add'; it has append, extend, insert, pop, remove, sort, "
     "reverse, copy, clear, count, index"},
    {"x = [1] if flip() else {1}\nx.pop()", "2:1 'pop' needs the same type of collection in every run"},
    {"x = [1] if flip() else 2\nx += x",
     "2:1 this is a collection in only some runs, so write x = x + y in place of x += y"},
    {"x = [1]\nx[::2] = [1]", "2:1 only a slice of a list, without a step, can be assigned to"},
    {"x = [1]\nx[:1] += [1]", "2:1 write xs[a:b] = xs[a:b] + ys in full"},
    {"x = []\nx.append(x)\nask x", "3:5 this collection holds itself, or is nested more than 200 deep"},
    {"if flip():\n    y = die()\n    f = (y for _ in [1])\nx = list(f)",
     "4:10 'f' is a function or an iterator that was made in a random branch or loop; make it before, or use "
     "it inside"},
    {"row = [0]\nrows = [[row]] * die()\nrow.append(1)\nask E[len(rows[0])]",
     "4:11 this collection may have been changed through another name, inside a collection of random shape; "
     "change it by its index, as in rows[i].append(x), or work on a copy"},
    {"def f(n): return f(n + 1)\nf(0)",
     "1:18 calls are nested more than 10000 deep; does this recursion end?"},
    {"x = ()\nfor _ in range(60): x = (x, x)",
     "2:25 this would have more than 10000000 elements, the limit for one collection or string"},
    {"param n = die()", "1:1 a param is a constant; for a random value write n = ..."},
    {"param n = 1\nparam n = 2", "2:1 'n' is declared twice"},
    {"symbol p = pi", "1:1 a symbol is checked at a fraction, as in: symbol p = 1/3"},
    {"x = [1]\nask P(x.pop() == 1)",
     "2:5 a question cannot change 'x'; do that on a line of its own, and ask about the result"},
    {"def f():\n    observe flip()\nask P(f() is None)",
     "2:5 a question cannot observe; put the condition after a bar: P(a | b)"},
    {"def f():\n    observe flip()\nforever:\n    f()",
     "2:5 observe cannot stand inside forever; put it below, or after a bar"},
    {"ask P(die())",
     "1:7 P takes something that is true or false, such as P(x == 1); for a table write dist(x)"},
    {"ask E[\"a\"]", "1:7 E takes a number; for a table of other values write dist(x)"},
    {"ask E[1, 2]", "1:5 E takes one value"},
    {"ask quantile(die(), 2)",
     "1:21 the level of a quantile is a constant above 0 and at most 1, such as 0.5"},
    {"ask dist(die() | die())", "1:5 dist needs a condition that is true or false, such as dist(x | y == 3)"},
    {"ask a = P(flip())\nask [P(flip(q)) for q in [a]]",
     "2:6 a question cannot depend on an answer, or on a draw outside its brackets"},
    {"ask E[die()] + die()",
     "1:5 this is random, so it belongs inside a question: P(...), E[...] or dist(...)"},
    {"ask (y := P(flip()))",
     "1:6 an ask or a claim cannot store what it finds; name it instead: ask name = ..."},
    {"claim P(flip()) ~= 1/2",
     "1:20 ~= needs a number written in digits, such as 0.333; to compare with a formula write =="},
    {"x = die()\nif x > 3:\n    y = [][0]\nelse:\n    y = [][1]",
     "5:9 index 1 is out of range for a list of length 0"},
};

std::string error_of(const char* source, const lower::Settings& settings = {}) {
  try {
    lower_source(source, settings);
  } catch (const ModelError& error) {
    return fmt::format("{}:{} {}", error.span().line, error.span().column, error.what());
  }
  return "no error";
}

}  // namespace

TEST_CASE("each mistake has its message and its place") {
  for (const auto& [source, expected] : mistakes) {
    INFO(source);
    CHECK(error_of(source) == expected);
  }
}

TEST_CASE("long numbers, formulas and collections count as many steps") {
  for (const char* source : {"for i in range(100): x = factorial(10^5 + i)",
                             "for i in range(100): x = 'a' * 10^6", "for i in range(10^4): x = pi + i"}) {
    INFO(source);
    CHECK(error_of(source, {.most_steps = 600'000})
              .ends_with(" the model takes more than 600000 steps before any sampling; does this ever end?"));
  }
}

TEST_CASE("a loop with too many steps is refused early, unless it may be left") {
  CHECK(error_of("xs = [0 for i in range(10^12)]") ==
        "1:9 the model takes more than 60000000 steps before any sampling; does this ever end?");
  CHECK(error_of("for i in range(10^12):\n  if i == 200001: break") == "no error");
}

TEST_CASE("a model unfolds to a limited number of operations") {
  CHECK(error_of("xs = [die() for _ in range(200)]", {.most_instructions = 100}) ==
        "1:7 the model is too large: it unfolds to more than 100 operations");
}

TEST_CASE("lowering keeps within the memory that it is given") {
  CHECK(error_of("xs = [[0] * 10^6 for _ in range(100)]", {.memory = 1}) ==
        "1:7 the model needs more memory than --memory allows before any sampling");
}

TEST_CASE("only a declared name can be set") {
  const lower::Settings settings{.overrides = {{"m", Value::integer(1)}}};
  CHECK(error_of("param n = 1\nsymbol p = 1/2", settings) ==
        "0:0 the model has no param or symbol 'm'; it has n, p");
  CHECK(error_of("m = 1", settings) ==
        "0:0 the model has no param or symbol 'm'; declare it with: param m = ...");
}

}  // namespace surely::testing
