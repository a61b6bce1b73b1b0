"""Each benchmark problem as an expert would give it to Icepool, or to pyAgrum.

`python peers.py PROBLEM SIZE` prints the answer and the seconds spent after the imports, as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from typing import Any

Answer = Fraction | float | dict[int, Fraction]
FREQUENCY = [
    82,
    15,
    28,
    43,
    127,
    22,
    20,
    61,
    70,
    2,
    8,
    40,
    24,
    67,
    75,
    19,
    1,
    60,
    63,
    91,
    28,
    10,
    24,
    2,
    20,
    1,
]


def table(die: Any) -> dict[int, Fraction]:
    total = die.denominator()
    return {outcome: Fraction(weight, total) for outcome, weight in die.items()}


def max_of_rolls(icepool: Any, n: int) -> Answer:
    """By symmetry the mean is that of one roll, given that it or the largest of the others is 99."""
    roll = icepool.z(100)
    others_reach = roll.highest(n - 1) == 99
    first = icepool.map(
        lambda x, reached: x if reached or x == 99 else icepool.Reroll,
        roll,
        others_reach,
    )
    return Fraction(first.mean())


def increasing_run(icepool: Any, n: int) -> Answer:
    """A card is in the run, at place k, if the cards before it are lower and in order."""
    total = Fraction(0)
    run = icepool.Die([0])
    for place in range(n):

        def deal(last: int, place: int = place) -> Any:
            if last < 0:
                return last
            return icepool.Die({-1: last - place} | dict.fromkeys(range(last + 1, n + 1), 1))

        run = run.map(deal)
        total += run.clip(0, None).mean()
    return total


def run_of_heads(icepool: Any, n: int) -> Answer:
    def step(streak: int, heads: bool) -> int:
        return streak if streak == 10 else streak + 1 if heads else 0

    return Fraction(icepool.map(step, 0, icepool.coin(1, 2), repeat=n).probability(10))


def birthday(icepool: Any, n: int) -> Answer:
    """The state is the number of different birthdays so far."""
    days = icepool.map(lambda seen: seen + icepool.coin(365 - seen, 365), 0, repeat=n)
    return Fraction(days.probability("<", n))


def coupons(icepool: Any, n: int) -> Answer:
    """The state is the number of different coupons so far."""
    return Fraction(icepool.mean_time_to_absorb(lambda seen: seen + icepool.coin(n - seen, n), 0))


def ruin(icepool: Any, n: int) -> Answer:
    bet = icepool.Die({1: 49, -1: 51})
    end = icepool.map(lambda money: money + bet if 0 < money < n else money, n // 4, repeat="inf")
    return Fraction(end.probability(n))


def full_house(icepool: Any, n: int) -> Answer:
    return Fraction(icepool.Deck(range(n), times=4).deal(5).all_counts().probability((3, 2)))


def caesar(icepool: Any, n: int) -> Answer:
    letter = icepool.Die(dict(enumerate(FREQUENCY)))
    key = icepool.z(26)
    for i in range(n):
        seen = (i * i + 3 * i) % 26
        key = icepool.Die({k: weight * letter.quantity((seen - k) % 26) for k, weight in key.items()})
    return table(key)


def hidden_markov(icepool: Any, n: int) -> Answer:
    after = {True: icepool.coin(9, 10), False: icepool.coin(1, 10)}
    wet = icepool.coin(1, 2)
    for t in range(n):
        umbrella = t * t // 7 % 3 == 0
        wet = icepool.Die(
            {now: weight * (4 if now == umbrella else 1) for now, weight in wet.map(after).items()}
        )
    return Fraction(wet.probability(True))


def no_fixed_point(icepool: Any, n: int) -> Answer:
    """Follows the cycles. The state is whether one has just been opened, or None after a fixed point."""
    state = icepool.Die(["new"])
    for left in range(n, 0, -1):
        after = {
            "new": icepool.Die({"fixed": 1, "open": left - 1}),
            "open": icepool.Die({"new": 1, "open": left - 1}),
        }
        state = state.map(after)
    return 1 - Fraction(state.probability("fixed"))


def network(gum: Any, n: int) -> Answer:
    net = gum.BayesNet()
    for i in range(n):
        net.add(gum.RangeVariable(f"x{i}", "", 0, 1))
        if i < 5:
            net.cpt(i).fillWith([1 - (i + 1) / 10, (i + 1) / 10])
            continue
        net.addArc(i - 1 - i % 2, i)
        net.addArc(i - 3 - i % 3, i)
        chances = [(1 + i % 2 + 3 * a + 4 * b) / 10 for b in (0, 1) for a in (0, 1)]
        net.cpt(i).fillWith([p for chance in chances for p in (1 - chance, chance)])
    inference = gum.LazyPropagation(net)
    inference.setEvidence({n - 1: 1, n - 2: 0, n // 2: 1})
    inference.addTarget(n // 2 - 3)
    return float(inference.posterior(n // 2 - 3)[1])


SOLVERS: dict[str, Callable[[Any, int], Answer]] = {
    "max-of-rolls": max_of_rolls,
    "increasing-run": increasing_run,
    "sum-of-d20": lambda icepool, n: table(n @ icepool.d20),
    "sum-of-d6": lambda icepool, n: table(n @ icepool.d6),
    "keep-highest": lambda icepool, n: table(icepool.d20.highest(n, 5)),
    "run-of-heads": run_of_heads,
    "birthday": birthday,
    "coupons": coupons,
    "ruin": ruin,
    "full-house": full_house,
    "caesar": caesar,
    "hidden-markov": hidden_markov,
    "no-fixed-point": no_fixed_point,
    "network": network,
}


def main(problem: str, size: str) -> None:
    sys.setrecursionlimit(100_000)  # Icepool adds up n dice by recursion.
    library = __import__("pyagrum" if problem == "network" else "icepool")
    start = time.perf_counter()
    answer = SOLVERS[problem](library, int(size))
    seconds = time.perf_counter() - start
    rows = answer.items() if isinstance(answer, dict) else [("", answer)]
    print(
        json.dumps(
            {
                "seconds": seconds,
                "answers": {str(key): float(value) for key, value in rows},
            }
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
