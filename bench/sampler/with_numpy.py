"""The workloads in NumPy. Each function gives the estimate from one batch of trials."""
# The packages are installed only to run the benchmark.
# mypy: disable-error-code="import-not-found"

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

BATCH = 1 << 14
rng = np.random.default_rng(1)


def two_dice(n: int) -> NDArray[np.int8]:
    return rng.integers(1, 7, n, dtype=np.int8) + rng.integers(1, 7, n, dtype=np.int8)


def deal(digits: list[NDArray[np.int8]], n: int) -> NDArray[np.int8]:
    """The next card of each deck, by its Lehmer code, to which it adds a digit."""
    card = rng.integers(0, 52 - len(digits), n, dtype=np.int8)
    digits.append(card.copy())
    for earlier in reversed(digits[:-1]):
        card += card >= earlier
    return card


def pi_darts(n: int) -> float:
    return np.count_nonzero(rng.random(n) ** 2 + rng.random(n) ** 2 <= 1) / n


def max_of_rolls(n: int) -> float:
    rolls = rng.integers(0, 100, (50, n), dtype=np.int16)
    return float(rolls.sum(axis=0, dtype=np.int16)[rolls.max(axis=0) == 99].mean() / 50)


def card_run(n: int) -> float:
    digits: list[NDArray[np.int8]] = []
    last, total = np.zeros(n, dtype=np.int8), 0
    while len(last) and len(digits) < 52:
        card = deal(digits, len(last)) + 1
        rising = np.flatnonzero(card > last)
        last, digits = card[rising], [digit[rising] for digit in digits]
        total += int(last.sum())
    return total / n


def craps(n: int) -> float:
    point = two_dice(n)
    natural = (point == 7) | (point == 11)
    wins = np.count_nonzero(natural)
    point = point[~natural & (point > 3) & (point < 12)]
    while len(point):
        roll = two_dice(len(point))
        wins += np.count_nonzero(roll == point)
        point = point[(roll != point) & (roll != 7)]
    return wins / n


def ruin(n: int) -> float:
    money, wins = np.full(n, 10, dtype=np.int8), 0
    while len(money):
        money += 2 * rng.integers(0, 2, len(money), dtype=np.int8) - 1
        wins += int(np.count_nonzero(money == 20))
        money = money[(money > 0) & (money < 20)]
    return wins / n


def birthday(n: int) -> float:
    days = rng.integers(0, 365, (23, n), dtype=np.int16)
    clash = np.zeros(n, dtype=bool)
    for person in range(1, 23):
        clash |= (days[:person] == days[person]).any(axis=0)
    return np.count_nonzero(clash) / n


def full_house(n: int) -> float:
    digits: list[NDArray[np.int8]] = []
    ranks = [deal(digits, n) >> 2 for _ in range(5)]
    pairs = sum((ranks[i] == ranks[j]).view(np.int8) for i in range(5) for j in range(i))
    return np.count_nonzero(pairs == 4) / n


def exponentials(n: int) -> float:
    return np.count_nonzero(rng.standard_exponential((10, n)).sum(axis=0) > 12) / n


def normals(n: int) -> float:
    return np.count_nonzero(rng.standard_normal((10, n)).sum(axis=0) > 2) / n


def estimate(name: str, trials: int) -> float:
    batch: Callable[[int], float] = globals()[name.replace("-", "_")]
    sizes = [min(BATCH, trials - done) for done in range(0, trials, BATCH)]
    return sum(size * batch(size) for size in sizes) / trials
