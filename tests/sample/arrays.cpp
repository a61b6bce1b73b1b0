/// Collections that are too long, or grow too much, to have a column for each member.

#include "sampling.hpp"

namespace surely::testing {

TEST_CASE("lists that grow without bound") {
  check_estimates(
      {{"xs = []\nwhile len(set(xs)) < 3:\n  xs.append(die(3))\nask E[len(xs)]", 5.5},
       {"xs = [die(2)]\nwhile flip():\n  xs.append(die(2))\nask P(sorted(xs)[len(xs) - 1] == 1)", 1.0 / 3},
       {"xs = [die()]\nwhile flip(0.9):\n  xs.insert(die(4) - 2, die())\nask E[median(xs) + xs[::-1][0]]", 7},
       {"xs = [normal(), normal()]\nwhile flip():\n  xs.append(normal())\nask E[variance(xs)]", 1},
       {"words = ['ab']\nwhile flip():\n  words.append(choice(['c', 'def']))\nask E[len(', '.join(words))]",
        6},
       {"def cost(xs):\n  if len(xs) < 2: return 0\n  p = choice(xs)\n"
        "  return len(xs) - 1 + cost([x for x in xs if x < p]) + cost([x for x in xs if x > p])\n"
        "ask E[cost([1, 2, 3, 4])]",
        29.0 / 6}},
      20'000);
}

TEST_CASE("a long list is changed in place, unless the old one is read again") {
  const std::string bins = "bins = [0] * 50\nfor _ in range(poisson(100)):\n  bins[die(50) - 1] += 1\n";
  check_estimates(
      {{(bins + "ask Var(bins[7])").c_str(), 2},
       {(bins + "old = bins\nbins = bins.copy()\nbins[die(50) - 1] += 1\nask E[sum(bins) - sum(old)]")
            .c_str(),
        1},
       {(bins + "rest = bins[1:]\nbins[die(50) - 1] += 100\nask E[sum(rest)]").c_str(), 98}},
      20'000);
}

TEST_CASE("sets and dicts of many keys, and tuples in them") {
  check_estimates(
      {{"seen = set()\nfor _ in range(poisson(400)):\n  seen.add((die(20) - 10, choice('abcdefghij')))\n"
        "ask E[len(seen) + ((-9, 'j') in seen)]",
        201 * (1 - std::exp(-2))},
       {"counts = {}\nfor _ in range(poisson(200)):\n  k = die(100)\n  counts[k] = counts.get(k, 0) + 1\n"
        "ask E[counts.get(3, 0) + len(counts) + sum(counts.values())]",
        202 + 100 * (1 - std::exp(-2))},
       {"counts = {}\nfor _ in range(poisson(50)):\n  k = die(100)\n  counts[k] = counts.get(k, 0) + 1\n"
        "ask E[sum(k * n for k, n in counts.items())]",
        2525},
       {"ps = [(0.5, 'a')]\nwhile flip(0.9):\n  ps.append((uniform(), choice('ab')))\n  ps = ps[::-1]\n"
        "ask E[sum(x for x, name in ps if name == 'b')]",
        2.25},
       // These outgrow their fields.
       {"path = [(0, 0)]\nwhile flip(0.9):\n  path.append((path[-1][0] + 1000 * die(), 1))\nask "
        "E[max(path)[0]]",
        31500}},
      5000);
}

TEST_CASE("shuffles of random size, and weights in a growing list") {
  check_estimates(
      {{"n = 20 + poisson(30)\nxs = shuffled(range(n))\nask Var(sum(xs[i] == i for i in range(n)))", 1},
       {"ask E[sum(sample(range(3, 13), geometric(1/2) % 2 + 1))]", 12.5},
       {"ws = [1]\nwhile flip():\n  ws.append(0)\n  ws.append(1)\nask E[choice(range(len(ws)), ws)]", 1},
       {"ws = [uniform()]\nwhile flip():\n  ws.append(uniform())\nask E[choice(range(len(ws)), ws)]", 0.5}},
      20'000);
}

}  // namespace surely::testing
