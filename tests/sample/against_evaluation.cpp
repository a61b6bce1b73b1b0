/// Loops that one roll decides, so that the sampler must give just the outcomes that plain evaluation does.

#include <set>

#include "sampling.hpp"
#include "support/brute_force.hpp"

namespace surely::testing {
namespace {

/// Repeats `body` some 20 times, with `s` a new scrambled number each time. What it does must show in
/// `shown`.
void check_outcomes(const std::string& start, const std::string& body, const std::string& shown) {
  const std::string source = "s, i, t = die(5) * 1234, 0, 0\n" + start +
                             "\nwhile i < 15 or s % 5:\n  s, i = (s * 75 + 74) % 10007, i + 1\n  " + body +
                             "\nask dist((t, " + shown + "))";
  INFO(source);
  const Enumeration enumeration = enumerate_source(source).value();
  std::set<std::string> evaluated, sampled;
  for (const auto& [name, outcome] : enumeration.queries.at(0)) evaluated.insert(repr(outcome.outputs[0]));
  for (const auto& row : sample_source(source, {.trials = 300}).rows) sampled.insert(repr(row.outcome));
  CHECK(evaluated.size() > 1);
  CHECK(sampled == evaluated);
}

}  // namespace

TEST_CASE("a set of small ints is searched and read in order, across its words") {
  check_outcomes("xs = {-70}", "xs.add(s % 300 - 70); t += (s // 7 % 400 - 100 in xs) + (s - 70 in xs)",
                 "len(xs)");
  check_outcomes("xs = {63}", "xs.add(s % 200); t += list(xs)[s % len(xs)] + sorted(xs)[-2 + i % 2] * i",
                 "min(xs), max(xs)");
  check_outcomes("xs = {0}", "xs = {(3 * x + s) % 64 for x in xs} | {s % 64}", "tuple(xs)");
}

TEST_CASE("growing lists of tuples and of strings are sorted, stably") {
  const std::string words = "xs, words = [], ['b', 'é', 'ab', '', 'B', 'a']";
  check_outcomes(words, "xs.append(words[s % 6])", "tuple(sorted(xs)), max(xs), tuple(set(xs))");
  check_outcomes(words, "xs.append((s % 3 - 1, words[s % 6], i % 2))",
                 "tuple(sorted(xs, reverse=True)), min(xs)");
  check_outcomes(words, "xs += [(s % 4 * 10^5, s, 1, 2, i), (7, -s, 1, 2, i)]",
                 "tuple(sorted(xs)), tuple(sorted(xs, key=lambda x: x[0], reverse=True)), max(xs)");
  check_estimates(
      {{"xs = [(uniform(), i) for i in range(2 + poisson(1))]\nask E[max(xs)[0] + sorted(xs)[0][0]]", 1},
       {"ask E[sorted((uniform(), i) for i in range(9))[2][0]]", 0.3}},
      5000);
}

TEST_CASE("growing lists and strings are compared, counted and added to") {
  check_outcomes("xs, ys = [], [1]",
                 "xs.append(s % 2); ys = xs[-3:]; t += (ys == [1, 0, 1]) + 2 * (ys != xs[:3])",
                 "tuple(Counter(xs).items()), tuple(Counter(xs).most_common(1))");
  check_outcomes("xs = ''", "xs += 'aé'[s % 2] * (s % 7); t += xs[-4:] == xs[-4:][::-1]", "xs");
}

TEST_CASE("the letters and digits of strings") {
  check_outcomes(
      "xs = ''",
      "xs += str(s * 77 - 300000)[i % 2::3]; t += xs.count('05-'[s % 3]) + sum(int(d) for d in str(s * 31))",
      "xs");
  check_estimates({{"s = ''.join('H' if flip() else 'T' for _ in range(14))\nask E[('' in s) + ('HH' in s) + "
                    "s.count('HTT')]",
                    2 - 987.0 / 16384 + 12.0 / 8}},
                  5000);
}

TEST_CASE("sets are combined and compared, whatever holds them") {
  check_outcomes("xs, ys = set(), {0}",
                 "xs.add(s % 19 * 1000); ys = (ys | {i % 7 * 1000}) - (xs & {s % 5 * 1000}); t += (ys <= xs) "
                 "+ len(xs & ys)",
                 "tuple(xs | ys), tuple(xs - ys)");
  check_outcomes(
      "", "a, b = {s % 3, i % 4}, {s % 2, i % 3, 1}; t = 3 * t + (a < b) + 2 * (a != b) + len(a | b)", "i");
  check_outcomes("xs = set()", "xs.add(s % 700 - 100)", "sum(xs), tuple(sorted(xs, reverse=True))");
}

TEST_CASE("tuples are compared, and found in growing lists and dicts") {
  check_outcomes("best = (0, 'a', 0)",
                 "x = (s % 2, 'ab'[s % 3 // 2], s); t = 2 * t + (x <= (1, 'a', 5000)) + (x[:2] < best); best "
                 "= max(best, x)",
                 "best");
  check_outcomes(
      "xs = [(0, 0, 0, 0, 0)]",
      "xs += [(s % 3, 1, 2, 3, i % 2), (s, 1, 2, 3, 4)]; t += xs.index(xs[-2]) + ((1, 1, 2, 3, 0) in xs); "
      "xs.remove(xs[s % len(xs)] if s % 4 == 0 and i > 20 else max(xs))",
      "tuple(xs)");
  check_outcomes("xs = {}", "xs[s % 500] = i", "min(xs), max(xs), tuple(sorted(xs))");
}

TEST_CASE("one of several short lists is read and changed") {
  check_outcomes("xs = [[s % 7, 1, s % 5], [2, s % 3, 3], [s % 11, 4, 5], [6, 7, s % 2]]",
                 "if xs[s % 4]: t += i * xs[s % 4].pop(s % 2 - 1)", "tuple(len(x) for x in xs)");
}

TEST_CASE("a long harmless branch gives the same whether few lanes take it or most") {
  for (const std::string condition : {"s % 9 == 0", "s % 9 > 0"}) {
    check_outcomes(
        "x = 1",
        "if " + condition + ": x = (x * s // (1 + i % 7) + (x * x % 89 if s % 3 else s // (1 + x))) % 997",
        "x");
  }
}

}  // namespace surely::testing
