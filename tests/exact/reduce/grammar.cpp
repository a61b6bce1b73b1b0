#include "exact/reduce/grammar.hpp"

#include <map>
#include <random>
#include <vector>

namespace surely::exact::reduce {
namespace {

/// `<name>` stands for one of the texts under that name, picked afresh; `<Name>` for one picked once a model.
using Grammar = std::map<std::string, std::vector<std::string>>;

const Grammar grammar = {
    {"k", {"0", "1", "2", "3"}},
    {"op", {"<", "<=", "==", "!=", ">", ">="}},
    {"i", {"0", "1", "2", "-1", "-2"}},
    {"deck",
     {"shuffled(range(5))", "shuffled([1, 1, 2, 3, 3])", "sample(range(1, 7), 4)",
      "[c // 2 for c in sample(range(8), 4)]",
      "[r for r, s in sample([(r, s) for r in range(3) for s in 'ab'], 4)]", "shuffled([0, 0, 0, 2, 5])",
      "take([1, 2, 2, 3, 4], 4)", "pop([0, 1, 1, 2], 4)", "sample(range(5), 3 + die(2))"}},
    {"dice",
     {"[die(4) for _ in range(4)]", "[die(3) for _ in range(5)]",
      "[choice([0, 2, 3], [1, 2, 4]) for _ in range(5)]", "[choice(range(4)) for _ in range(5)]",
      "[int(flip(1/3)) for _ in range(6)]"}},
    {"list",
     {"xs", "xs", "xs[1:]", "xs[::-1]", "xs[:3]", "[x for x in xs if x <op> <k>]", "[x % 2 for x in xs]",
      "sorted(xs)", "xs[:die(3)]", "xs[:xs[0]]", "[x for x in xs[1:] if x > xs[0]]",
      "list(Counter(xs).values())"}},
    {"number",
     {"xs[<i>]", "sum(<list>)", "max(<list>)", "min(<list>)", "len(<list>)", "<list>.count(<k>)",
      "<list>[<i>]", "xs[xs[<i>] % 4]", "xs.index(<k>)", "sum(x == i for i, x in enumerate(xs))",
      "die(2) * xs[<i>]", "<bag number>", "sum(a < b for a, b in zip(xs, xs[1:]))", "6 // xs[<i>]",
      "run(<list>)", "draw_until(list(xs), <k> + 3)", "(<number> if <event> else <number>)",
      "xs[0] - 2 * xs[1]"}},
    {"event",
     {"<number> <op> <number>", "<number> <op> <k>", "<k> in <list>", "all(x != i for i, x in enumerate(xs))",
      "flip(1/3)", "not (<event>)", "(xs[0] < xs[1] and 6 // (xs[1] - xs[0]) < xs[1])",
      "(xs[<i>] == 0 or 6 // xs[<i>] > 1)", "(<event> and <event>)", "(<event> or <event>)",
      "<list> == [1, 2, 3]", "<bag event>"}},
    {"bag number",
     {"sorted(xs)[<i>]",
      "sum(sorted(xs)[-2:])",
      "sorted(xs, reverse=True)[<i>]",
      "len(set(xs))",
      "median(xs)",
      "max(Counter(xs).values())",
      "len(Counter(xs))",
      "Counter(xs)[<k>]",
      "Counter(xs).most_common(1)[0][<place>]",
      "list(Counter(xs).values())[0]",
      "sum(c * c for c in Counter(xs).values())",
      "sum(xs) - len(set(xs))",
      "sum(x * c for x, c in Counter(xs).items())",
      "len({x % 2 for x in xs})",
      "max(xs.count(x) for x in xs)",
      "sum(a == b for a, b in combinations(xs, 2))",
      "max(tally(xs))",
      "tally(xs).count(<k>)",
      "tally(xs)[<k>]",
      "max(by_key(xs).values())",
      "sorted(x % 3 for x in xs)[1]",
      "sum(set(xs))",
      "best_two(list(xs))",
      "sorted(xs[:3])[1] + xs[3]",
      "min(Counter(xs).values())",
      "sum(c == 1 for c in tally(xs))",
      "len(set(xs) & {1, 3})",
      "sum(xs.count(v) * v % 3 for v in range(7))",
      "max(xs.count(x) for x in set(xs))",
      "sum(c == 2 for c in Counter(xs).values()) + max(xs)",
      "next(c for c in Counter(xs).values()) + max(xs)"}},
    {"place", {"0", "1"}},
    {"bag event",
     {"<bag number> <op> <k>", "<bag number> <op> <bag number>", "sorted(Counter(xs).values()) == [1, 1, 2]",
      "any(c >= 3 for c in Counter(xs).values())", "2 in Counter(xs).values()", "set(xs) == {1, 2, 3}",
      "set(xs) <= {0, 1, 2}", "{1, 2} <= set(xs)", "all(xs[0] <op> x for x in xs[1:])",
      "any(a == b for a, b in combinations(xs, 2))",
      "any(a == b for a, b in zip(sorted(xs), sorted(xs)[1:]))", "any(c >= 2 for c in tally(xs))"}},
    {"functions", {R"(def run(cards):
    total, last = 0, -1
    for card in cards:
        if card < last:
            break
        total, last = total + card, card
    return total
def draw_until(cards, goal):
    hand = []
    while sum(hand) < goal:
        hand.append(cards.pop())
    return len(hand)
def take(urn, count):
    taken = []
    for _ in range(count):
        taken.append(choice(urn))
        urn.remove(taken[-1])
    return taken
def pop(urn, count):
    return [urn.pop(die(len(urn)) - 1) for _ in range(count)]
def tally(items):
    counts = [0] * 7
    for item in items:
        counts[item] += 1
    return counts
def by_key(items):
    counts = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts
def best_two(items):
    first = max(items)
    items.remove(first)
    return 10 * first + max(items)
)"}},
    {"question",
     {"P(<event>)", "E[<number>]", "dist(<number>)", "E[<number> | <event>]", "Var(<number>)",
      "E[<number> | <number>]", "dist((<number>, <event>))", "dist(<list>)"}},
    {"bag question",
     {"P(<bag event>)", "dist(<bag number>)", "E[<bag number> | <bag event>]", "E[<bag number>]",
      "Var(<bag number>)"}},
    {"cards or dice", {"<deck>", "<dice>"}},
    {"decks",
     {"<functions>xs = <deck>\nask <question>", "<functions>xs = <deck>\nobserve <event>\nask <question>"}},
    {"pools",
     {"<functions>xs = <cards or dice>\nask <bag question>",
      "<functions>xs = <cards or dice>\nask <bag question>",
      "<functions>xs = <Deck>\na = <Bag number>\nxs = <Deck>\nask dist(a + <Bag number>)"}},

    {"term",
     {"xs[<i>]", "(xs[<i>] <op> xs[<i>])", "xs[<i>] * xs[<i>]", "die(3)", "(<k> in xs)", "max(xs[:3])",
      "xs[<i>] / 2", "sum(x == i for i, x in enumerate(xs))", "geometric(1/2)", "6 // xs[<i>]", "xs[<i>]"}},
    {"sum",
     {"<term> + <term>", "<sum> - <term>", "2 * (<sum>) + <k>", "(<sum>) / 3", "sum(xs)", "-<term> + <sum>"}},
    {"given", {"", "", " | xs[<i>] <op> xs[<i>]", " | max(xs)", " | sum(xs) > 5"}},
    {"moment", {"E[<sum><given>]", "Var(<sum><given>)", "Cov(<sum>, <sum><given>)"}},
    {"linearity", {"<functions>xs = <cards or dice>\nask <moment>"}},

    {"step",
     {"die(3)", "flip(1/3)", "5 * die(2)", "choice([-2, 0, 4], [1, 2, 3])", "max(die(3), die(3))",
      "die(2) / 2", "(die(2) if flip() else -1)", "(die(3) == 1)", "shared", "4 // (die(3) - 1 + <place>)"}},
    {"sign", {"+", "+", "-"}},
    {"convolution",
     {"shared = die(2)\ntotal = <k>\nfor _ in range(6):\n    total <sign>= <Step>\ntotal <sign>= <step>\n"
      "for _ in range(<k>):\n    total <sign>= <step>\nask <about total>"}},
    {"about total",
     {"dist(total)", "P(total <op> 7)", "E[total | total % 2 == 0]", "dist((total, shared))", "Var(total)"}},

    {"key",
     {"die(3)", "choice(range(3))", "choice('abc')", "choice([5, 5, 7])", "choice('abc', [1, 2, 1])",
      "choice(range(4), [1, 2, 1, 2])", "die(4) - 1"}},
    {"set change",
     {"seen.add(x)", "seen.add(x)", "seen.discard(x)", "seen |= {x}", "seen.update(sample(range(3), 2))",
      "for y in sample(range(3), 2):\n        score += y in seen\n        seen.add(y)",
      "for y in sample(range(3), 2):\n        score += y in seen\n        if flip(): seen.add(y)",
      "if x in seen: score += 1\n    seen.add(x)", "if x in seen: break\n    seen.add(x)",
      "if x in seen: seen.remove(x)\n    else: seen.add(x)", "if flip(): seen.add(x)\n    score += x in seen",
      "seen.add(x)\n    score += x == 1", "seen.add(x)\n    score += 1 in seen",
      "y = <Key>\n    score += y in seen\n    seen.add(x)\n    seen.add(y)",
      "seen.add(x)\n    seen.add(<key>)"}},
    {"list change",
     {"seen.append(x)", "if x not in seen: seen.append(x)", "if x in seen: break\n    seen.append(x)",
      "if x in seen: seen.remove(x)\n    else: seen.append(x)", "score += x in seen\n    seen.append(x)"}},
    {"count change",
     {"counts[x] += 1", "counts[x] = 1", "counts[x] += 1\n    if counts[x] == 2: break",
      "counts[x] = 1 - counts[x]", "score += counts[x]\n    counts[x] += die(2)",
      "counts[x] += 1\n    score += counts[1]"}},
    {"count summary",
     {"max(counts)", "counts.count(0)", "all(counts)", "any(c > 1 for c in counts)", "counts[1]",
      "sum(counts[1:])", "tuple(sorted(counts))", "max(counts) <op> <k>", "<k> in counts",
      "sum(i * c for i, c in enumerate(counts))", "counts.index(max(counts))"}},
    {"dict summary",
     {"len(counts)", "tuple(sorted(counts.values()))", "tuple(counts.values())", "tuple(counts)",
      "max(counts.values()) <op> <k>"}},
    {"set summary",
     {"len(seen)", "len(seen)", "len(set(seen))", "not seen", "seen == {0, 1, 2}",
      "len({0, 1, 2} - set(seen))", "set(seen) >= {0, 1, 2}", "tuple(seen)"}},
    {"index", {"die(3)", "choice(range(4))", "die(3) - 1", "die(4) // 2"}},
    {"short rounds", {"for _ in range(4):", "for _ in range(die(4)):"}},
    {"symmetry",
     {"seen, score = <some set>, 0\n<short rounds>\n    x = <Key>\n    <set change>\nask dist((score, <set "
      "summary>))",
      "seen, score = [], 0\n<short rounds>\n    x = <Key>\n    <list change>\nask dist((score, <set "
      "summary>))",
      "seen, score = [], 0\nx = <Key>\nfor _ in range(die(4)):\n    <list change>\n    x = <Key>\nask "
      "dist((score, <set summary>))",
      "seen, score = set(), 0\nx = <Key>\nfor _ in range(die(4)):\n    <set change>\n    x = <Key>\n    if x "
      "in seen and flip(): break\nask dist((score, <set summary>))",
      "<functions>a, b = <deck>, <deck>\nask dist(sum(x <op> y for x, y in zip(a, b)))",
      "xs = <dice>\nask dist((xs[0] in xs[1:], xs[<i>] <op> xs[3], xs[1] if xs[0] == xs[2] else xs[3]) == "
      "(True, True, xs[2]))",
      "counts, score = [0] * 4, 0\n<short rounds>\n    x = <Index>\n    <count change>\nask dist((score, "
      "<count summary>))",
      "counts, score = Counter(), 0\n<short rounds>\n    x = <Key>\n    <count change>\nask dist((score, "
      "<dict summary>))"}},

    {"names",
     {"shuffled('aabbcc')", "shuffled([1, 1, 2, 2, 3, 3])", "sample([0, 0, 1, 1, 2, 2, 3, 4, 4], 4)",
      "[c // 2 for c in sample(range(8), 5)]", "[die(4) for _ in range(5)]",
      "[choice(range(5), [1, 2, 1, 2, 1]) for _ in range(5)]", "shuffled(range(6))",
      "sample(range(1, 8), 4)"}},
    {"name",
     {"xs[<i>]", "xs[<i>]", "xs[3]", "(xs[0] if flip() else xs[3])", "(xs[1] if xs[0] == xs[2] else <k>)",
      "(xs[2] if xs[0] != xs[3] else None)"}},
    {"sameness",
     {"sum(a == b for a, b in zip(xs, xs[1:]))", "int(<name> == <name>)", "int(<name> in xs[1:3])",
      "on_table(xs)", "on_table(xs)", "first_repeat(xs)",
      "sum(x == xs[-1] for x in xs[:3]) + sum(x == xs[3] for x in xs[:3])",
      "max(Counter(xs[1:]).values()) + (xs[0] == xs[1])", "int(all(x != y for x in xs[:3] for y in xs[3:]))",
      "len(set(xs[:2]) & set(xs[2:]))", "xs[1:].count(<name>)", "int(xs[0] == 1)", "int(xs[:2] == xs[2:4])",
      "len({<name>, <name>, xs[2]})", "(xs[1:] + [xs[0]]).index(<name>)"}},
    {"order",
     {"sum(a <op> b for a, b in zip(xs, xs[1:]))", "records(xs)", "int(max(xs[:2]) <op> <name>)",
      "<sameness>", "int(sorted(xs[1:])[1] <op> xs[0])", "sum(a > b for a, b in combinations(xs, 2))",
      "xs.index(max(xs))"}},
    {"name functions", {R"(def on_table(socks):
    held, most = set(), 0
    for sock in socks:
        if sock in held:
            held.remove(sock)
        else:
            held.add(sock)
        most += len(held)
    return most
def first_repeat(items):
    for i, item in enumerate(items):
        if item in items[:i]:
            return i
    return 0
def records(items):
    return sum(all(x > y for y in items[:i]) for i, x in enumerate(items))
)"}},
    {"name question",
     {"dist(<Reading>)", "E[<Reading> + <sameness>]", "Var(<Reading>)", "E[<Reading> | <sameness>]",
      "P(<Reading> <op> <k> | <sameness> > 0)"}},
    {"reading", {"<sameness>", "<order>"}},
    {"renaming",
     {"<name functions>xs = <names>\nask <name question>",
      "<name functions>xs = <names>\nask <name question>",
      "<name functions>xs = <names>\nask <name question>",
      "a, b = sample(range(1, 6), 3), sample(range(1, 6), 3)\nask dist(<two hands>)",
      "a, b = shuffled([0, 0, 1, 2]), shuffled([0, 1, 1, 3])\nask dist(<side by side>)"}},
    {"side by side",
     {"sum(x <op> y for x, y in zip(a, b))", "any(x == y + <k> for x, y in zip(a, b))", "a == b",
      "sum(x == y for x, y in zip(a[1:], b))", "max(x * y for x, y in zip(a, b)) + (a[0] == b[0])"}},
    {"two hands",
     {"len(set(a) & set(b))", "sorted(a) == sorted(b)", "set(a) == set(b)", "sum(x in b for x in a)",
      "a == b", "len(set(a) - set(b[:2]))", "sorted(a)[0] == b[0]", "set(a) & set(b)",
      "len(set(a) | {1} | set(b))"}},

    {"two pools",
     {"a, b = [die(3) for _ in range(4)], [die(4) for _ in range(2)]",
      "a, b = [die(3) for _ in range(5)], [die(3), die(3)]",
      "a, b = [die(2), die(3), die(4), die(3), die(2)], [binomial(2, 1/3), binomial(2, 1/3)]",
      "xs = shuffled(range(6))\na, b = xs[:4], xs[4:]",
      "xs = sample([0, 1, 1, 2, 2, 2, 5], 6)\na, b = xs[:4], xs[4:]",
      "xs = shuffled([0, 1, 1, 2, 2, 3])\na, b = xs[:5], xs[3:]"}},
    {"pool", {"a", "a", "b", "a + b", "[x % 2 for x in a]"}},
    {"end", {"0", "1", "-1", "-2"}},
    {"of pools",
     {"sorted(<pool>)[<end>]", "sum(sorted(<pool>)[-2:])", "sum(x <op> y for x in a for y in b)",
      "sum(x <op> y for x, y in zip(sorted(a), sorted(b, reverse=<place> == 1)))", "sum(a) - 2 * sum(b)",
      "all(x <op> y for x in a for y in b)", "any(not x <op> y for x in a for y in b)",
      "max(<pool>) - min(<pool>)", "sorted(a).index(a[0])", "(<pool>).count(<k>)", "Counter(<pool>)[<k>]",
      "(sorted(<pool>)[<end>] <op> sorted(<pool>)[<end>])", "median(a + b)"}},
    {"blocks",
     {"<two pools>\nask dist(<of pools>)", "<two pools>\nask dist((<of pools>, <of pools>))",
      "<two pools>\nask E[<of pools> + <of pools> | <of pools> > 0]",
      "<two pools>\nask Var(<of pools> + 0)"}},

    {"late value",
     {"max(xs)", "min(xs)", "sum(xs) / len(xs)", "max(xs) - 1", "sum(xs) % 3", "max(xs) - min(xs)"}},
    {"waiting",
     {"xs.index(<Late value>)", "sum(i * (x <op> <Late value>) for i, x in enumerate(xs))",
      "[x <op> <Late value> for x in xs][1:].count(True)", "xs.index(max(xs)) - xs.index(min(xs))",
      "sum(i for i, x in enumerate(xs) if x == max(xs))"}},
    {"long list",
     {"[die(3) for _ in range(6)]", "sample([1, 1, 2, 3, 3, 4, 5], 6)",
      "[die(2) + flip(1/3) for _ in range(6)]",
      "[sum(sorted(die(2) for _ in range(3))[1:]) for _ in range(3)]"}},
    {"guessing",
     {"xs = <long list>\nask dist(<waiting>)", "xs = <long list>\nask E[<waiting> | xs[0] <op> xs[1]]",
      "xs = <long list>\nask Var(<waiting>)", "xs = [die(3) for _ in range(6)]\nask dist(<waiting>)",
      "xs = sample([1, 1, 2, 3, 3, 4, 5], 6)\nask E[<waiting>]",
      "xs = <long list>\nask dist(sorted(xs)[<i>])",
      "xs = shuffled([0, 0, 1, 1, 2, 2, 3])\nask dist(<k> + sum(x <op> i % 3 for i, x in enumerate(xs)))",
      "n, turns = 2 + die(2), 0\nwhile n > <k>:\n    xs = shuffled(range(n))\n"
      "    n -= sum(x == i for i, x in enumerate(xs))\n    turns += 1\nask E[turns]"}},

    {"place in urn", {"choice(range(len(urn)))", "die(len(urn)) - 1", "choice(range(len(urn)))", "die(3)"}},
    {"urn change",
     {"urn.append(choice(urn))", "urn += [choice(urn)] * 2", "urn = [choice(urn) for _ in urn]",
      "urn.remove(choice(urn))\n    urn.append(die(2))",
      "score += urn.pop(<place in urn>)\n    urn.append(1)", "urn[<place in urn>] = choice(urn)",
      "i = <place in urn>\n    urn[i] = 1 - urn[i]\n    score += urn[i]",
      "i, j = <place in urn>, <place in urn>\n    urn[i if urn[i] <op> urn[j] else j] += 1",
      "i, j = <place in urn>, <place in urn>\n    if i != j: urn[i] += 1\n    urn[j] -= urn[i]",
      "i, j = sample(range(len(urn)), 2)\n    urn[i] = urn[j]",
      "a, b = sample(urn, 2)\n    urn.append(a + b)",
      "i = <place in urn>\n    old = list(urn)\n    urn[<place in urn>] = 2\n    score += old[i] == urn[i]",
      "i = <place in urn>\n    urn[i] += 1\n    score += i", "urn.append(choice(urn))\n    score += urn[<i>]",
      "urn[first] += 1\n    score += choice(urn)",
      "i = <place in urn>\n    urn.pop(i)\n    urn.append(2)\n    score += urn[i]"}},
    {"urn summary",
     {"sum(urn)", "max(urn)", "urn.count(1)", "len(set(urn))", "tuple(sorted(urn))", "choice(urn)",
      "max(Counter(urn).values())", "urn[0]", "tuple(Counter(urn).values())"}},
    {"urn rounds", {"for _ in range(2):", "for _ in range(die(2)):"}},
    {"urns",
     {"urn, score, first = [1, 0, 1, 0, 0], 0, die(5) - 1\n<urn rounds>\n    <urn change>\nask dist((score, "
      "<urn summary>))",
      "urn, score, first = [1, 0, 1, 0, 0], 0, die(5) - 1\nfor _ in range(2):\n    <urn change>\nif "
      "flip():\n    <urn change>\n"
      "ask E[score + choice(urn)]"}},

    {"day", {"die(3)", "die(4)", "choice(range(5))", "die(6)"}},
    {"earlier",
     {"xs[:i]", "xs[:i]", "xs[:i]", "xs[:i]", "xs[1:i]", "xs[:i] + xs[:1]", "xs[max(0, i - 3):i]"}},
    {"is repeat",
     {"x in <Earlier>", "any(x == y for y in <Earlier>)", "not all(y != x for y in <Earlier>)",
      "x not in <Earlier>", "all(not x == y for y in <Earlier>)", "any(x != y for y in <Earlier>)",
      "(x in <Earlier> or flip(1/3))"}},
    {"on repeat",
     {"score += i", "break", "break", "score += i\n        break", "observe flip(1/3)", "score = die(2)"}},
    {"repeats",
     {"xs = [<Day> for _ in range(5)]\nask dist(tuple(<Is repeat> for i, x in enumerate(xs)))",
      "xs = [<Day> for _ in range(5)]\nask P(any(<Is repeat> for i, x in enumerate(xs)) | flip() or <aside>)",
      "xs = [<Day> for _ in range(4)] + [<day>]\nask P(all(a != b for a, b in combinations(xs, 2)))",
      "xs, score = [], 0\nfor i in range(5):\n    x = <Day>\n    if <Is repeat>:\n        <on repeat>\n"
      "    xs.append(x)\nask dist(score + 10 * len(xs))"}},
    {"aside", {"flip(1/3)", "flip(1/3)", "xs[0] == 1", "xs[0] == xs[1]"}},

    {"hats",
     {"shuffled(range(6))", "sample(range(7), 4)", "shuffled([0, 0, 1, 1, 2, 2])",
      "sample([0, 1, 1, 1, 2, 3, 4], 5)"}},
    {"is own",
     {"x == i", "x == i", "x == i % 3", "x // 2 == i // 2", "x == i // 2", "x in (i, i + 1)", "x != i",
      "x < i", "2 * (x == i)"}},
    {"matches", {"sum(<Is own> for i, x in enumerate(xs))", "sum(<Is own> for i, x in enumerate(xs)) - 3"}},
    {"rooks",
     {"xs = <hats>\nask dist(<matches>)", "xs = <hats>\nask P(<matches> <op> <k>)",
      "xs = <hats>\nask E[6 // (<matches> + <k>)]", "xs = <hats>\nask Var(<matches> % 3)",
      "xs = <hats>\nask P(any(<Is own> for i, x in enumerate(xs)))",
      "xs = <hats>\nask P(all(not <Is own> for i, x in enumerate(xs)))"}},

    {"stop", {"cards[i] <op> cards[i + 1]", "cards[i] <op> 2", "cards[i] == i"}},
    {"ladders",
     {"def stop(cards):\n    for i in range(4):\n        if <Stop>: return <rung>\n    return <k>\n"
      "xs = <Deck>\nif len(xs) < 5: xs += [2]\nend = stop(xs)\nask <about end>"}},
    {"rung", {"i", "i + 1", "3 - i", "i % 2"}},
    {"about end", {"E[sum(xs[:end])]", "P(end <op> <k>)", "dist((end <op> <k>, xs[0] <op> end, 6 // end))"}},

    {"round",
     {"a = max(a, x)\n    b += x", "a, b = b, (a + x) % 3", "a = a + 1 if x == 1 else 0\n    b |= a > 1",
      "observe x > 1 or a == 0\n    a = x % 2", "a = (a + shared * x) % 4", "b = a\n    a = x", "b += x * i",
      "a = (a + x + flip(1/3)) % 3\n    b += a == 0", "a = 6 // (x - a)",
      "seen.append(a)\n    a = (a + x) % 3"}},
    {"after rounds", {"a", "b", "a + b", "a + x", "b + shared", "a + seen[len(seen) // 2]"}},
    {"rounds",
     {"shared, a, b, seen = die(2), <k>, die(2), [0]\nfor i in range(20):\n    x = die(3)\n    <round>\n"
      "ask <about rounds>"}},
    {"about rounds", {"dist(<after rounds>)", "E[<after rounds> | a <op> 1]", "Var(<after rounds>)"}},

    {"spots",
     {"sample(range(9), 4)", "sample(range(7), 5)", "[die(6) for _ in range(5)]",
      "sample([0, 0, 1, 3, 4, 6, 8], 4)", "[choice([0, 2, 3, 5, 8], [1, 2, 0, 4, 1]) for _ in range(5)]"}},
    {"clash",
     {"abs(a - b) == 1", "abs(a - b) <= 1", "a + 1 == b", "a + b == 7", "(a - b) % 9 in (1, 8)", "a == 2 * b",
      "a % 3 == b % 3 or a // 3 == b // 3", "a == b - 1 or b == a - 1", "a - b == 3", "6 // (a - b) == 1",
      "a != b + 2"}},
    {"some pairs", {"combinations(xs, 2)", "permutations(xs, 2)", "permutations(xs, 2)", "zip(xs, xs[1:])"}},
    {"clashes",
     {"xs = <spots>\nask P(any(<clash> for a, b in <some pairs>))",
      "xs = <spots>\nask P(all(not (<clash>) for a in xs for b in xs))",
      "xs = <spots>\nask P(sum(<clash> for a, b in <some pairs>) <op> <k>)",
      "xs = <spots>\nask E[6 // (sum(<clash> for a, b in <some pairs>) == 0)]"}},

    {"word", {"'aba'", "'aab'", "'abab'", "'bbb'", "'cab'", "'ab'", "'abca'"}},
    {"letter", {"choice('ab')", "choice('abc')", "('a' if flip(1/3) else 'b')", "choice('ab') + 'a'"}},
    {"text test",
     {"s.endswith(<word>)", "<word> in s", "s[-3:] == <word>", "s[-4:] == <word>", "s == <word>",
      "s[1:].endswith(<word>)", "(<text test> or <text test>)", "(<text test> and len(s) > 3)"}},
    {"text step",
     {"s += <letter>", "s += <letter>", "s = (s + <letter>)[-4:]", "s = s[-2:] + <letter>",
      "s = s + <letter> if flip(2/3) else ''", "if flip(): s += <letter>\n    else: s = s[1:]"}},
    {"run of faces", {"[1, 2, 1]", "[1, 1, 2]", "[2, 2, 2]", "[True, 2, 1, 2]", "[1, 2]"}},
    {"list test", {"w[-3:] == <run of faces>", "w == <run of faces>", "(<list test> or <list test>)"}},
    {"list step",
     {"w.append(die(3))", "w = w[-2:] + [die(2)]", "w.append(die(2))\n    if len(w) > 3: w.pop(0)",
      "w = (w + [die(2), flip()])[-4:]"}},
    {"first text", {"''", "''", "'ab'", "choice('ab')"}},
    {"patterns",
     {"s, n = <first text>, 0\nfor _ in range(3 + die(4)):\n    <text step>\n    n += <text test>\nask "
      "dist(n)",
      "s = <first text>\nfor _ in range(7):\n    <text step>\nask dist((<text test>, len(s)))",
      "s, n = <first text>, 0\nwhile not <text test> and n != 6:\n    <text step>\n    n += 1\nask dist(n)",
      "s, n = '', 0\nwhile not s.endswith(<word>):\n    s += choice('abc')\n    n += 1\nask Var(n)",
      "w, n = [], 0\nfor _ in range(3 + die(3)):\n    <list step>\n    n += <list test>\nask dist(n)"}},

    {"some set", {"set()", "set()", "{0, 1, 2}", "{1}"}},
};

class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::string expand(std::string name) {
    if (std::isupper(name[0]) != 0) {
      name[0] = static_cast<char>(std::tolower(name[0]));
      if (!fixed_.contains(name)) fixed_[name] = expand(name);
      return fixed_[name];
    }
    const std::vector<std::string>& texts = grammar.at(name);
    const std::string& text = texts[random_() % texts.size()];
    std::string result;
    for (std::size_t i = 0; i < text.size(); ++i) {
      const bool is_name = text[i] == '<' && i + 1 < text.size() && std::isalpha(text[i + 1]) != 0;
      const std::size_t end = is_name ? text.find('>', i) : i;
      result += is_name ? expand(text.substr(i + 1, end - i - 1)) : std::string(1, text[i]);
      i = end;
    }
    return result;
  }

 private:
  std::mt19937 random_;
  std::map<std::string, std::string> fixed_;
};

}  // namespace

std::string random_model(const std::string& kind, unsigned seed) { return Writer(seed).expand(kind); }

}  // namespace surely::exact::reduce
