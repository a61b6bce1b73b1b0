"""The workloads in Numba, with pcg32 written out, since it is faster than Numba's own bounded draws."""
# The packages are installed only to run the benchmark.
# mypy: disable-error-code="import-not-found"

from typing import TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

State: TypeAlias = NDArray[np.uint64]


@njit(inline="always")
def bits(state: State) -> np.uint64:
    old = state[0]
    state[0] = old * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    word = np.uint32(((old >> np.uint64(18)) ^ old) >> np.uint64(27))
    turn = np.uint32(old >> np.uint64(59))
    return np.uint64(np.uint32((word >> turn) | (word << ((np.uint32(32) - turn) & np.uint32(31)))))


@njit(inline="always")
def below(state: State, bound: int) -> int:
    while True:
        product = bits(state) * np.uint64(bound)
        leftover = np.int64(np.uint32(product))
        if leftover >= bound or leftover >= (1 << 32) % bound:
            return int(np.int64(product >> np.uint64(32)))


@njit(inline="always")
def deal(state: State, deck: NDArray[np.int64], dealt: int) -> int:
    other = dealt + below(state, 52 - dealt)
    deck[dealt], deck[other] = deck[other], deck[dealt]
    return int(deck[dealt])


@njit
def pi_darts(n: int, _: np.random.Generator) -> float:
    state, hits = np.ones(1, np.uint64), 0
    for _trial in range(n):
        x, y = float(bits(state)) * 2.0**-32, float(bits(state)) * 2.0**-32
        hits += x * x + y * y <= 1
    return hits / n


@njit
def max_of_rolls(n: int, _: np.random.Generator) -> float:
    state, kept, grand_total = np.ones(1, np.uint64), 0, 0
    for _trial in range(n):
        total = largest = 0
        for _roll in range(50):
            face = below(state, 100)
            total += face
            largest = max(largest, face)
        kept += largest == 99
        grand_total += total * (largest == 99)
    return grand_total / 50 / kept


@njit
def card_run(n: int, _: np.random.Generator) -> float:
    state, deck, total = np.ones(1, np.uint64), np.arange(1, 53), 0
    for _trial in range(n):
        last = 0
        for dealt in range(52):
            card = deal(state, deck, dealt)
            if card < last:
                break
            total += card
            last = card
    return total / n


@njit
def craps(n: int, _: np.random.Generator) -> float:
    state, wins = np.ones(1, np.uint64), 0
    for _trial in range(n):
        point = below(state, 6) + below(state, 6) + 2
        if point in (7, 11):
            wins += 1
        elif 3 < point < 12:
            roll = 0
            while roll != point and roll != 7:
                roll = below(state, 6) + below(state, 6) + 2
            wins += roll == point
    return wins / n


@njit
def ruin(n: int, _: np.random.Generator) -> float:
    state, wins = np.ones(1, np.uint64), 0
    for _trial in range(n):
        money = 10
        while 0 < money < 20:
            money += 2 * int(np.int64(bits(state) >> np.uint64(31))) - 1
        wins += money == 20
    return wins / n


@njit
def birthday(n: int, _: np.random.Generator) -> float:
    state, last_seen, clashes = np.ones(1, np.uint64), np.full(365, -1), 0
    for trial in range(n):
        for _person in range(23):
            day = below(state, 365)
            if last_seen[day] == trial:
                clashes += 1
                break
            last_seen[day] = trial
    return clashes / n


@njit
def full_house(n: int, _: np.random.Generator) -> float:
    state, deck, hits = np.ones(1, np.uint64), np.arange(52), 0
    for _trial in range(n):
        counts = pairs = 0
        for dealt in range(5):
            nibble = deal(state, deck, dealt) & ~3
            pairs += (counts >> nibble) & 15
            counts += 1 << nibble
        hits += pairs == 4
    return hits / n


@njit
def exponentials(n: int, rng: np.random.Generator) -> float:
    hits = 0
    for _trial in range(n):
        total = 0.0
        for _term in range(10):
            total += rng.standard_exponential()
        hits += total > 12
    return hits / n


@njit
def normals(n: int, rng: np.random.Generator) -> float:
    hits = 0
    for _trial in range(n):
        total = 0.0
        for _term in range(10):
            total += rng.standard_normal()
        hits += total > 2
    return hits / n


def estimate(name: str, trials: int) -> float:
    return float(globals()[name.replace("-", "_")](trials, np.random.default_rng(1)))
