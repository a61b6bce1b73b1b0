#!/usr/bin/env python3
"""Checks that the sampler's standard errors mean what they say.

Runs each case over many seeds. The distances from the exact answer, in standard errors, should have a root
mean square near 1, and no run should end in `disagree`. Exits with 1 if a case fails.
"""

import argparse
import json
import math
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

Json = dict[str, Any]


class Case(NamedTuple):
    name: str
    source: str
    samples: str = "2e4"
    method: str = "auto"


COIN = "t = uniform()\nobserve binomial(20, t) == 6\n"
MEASURED = "m = normal(0, sd=2)\nobserve normal(m, sd=1) == 1.5\n"
ROLLS = "xs = [die(20) for _ in range(12)]\nobserve max(xs) == 6\n"
WEATHER = """wet = flip()
for t in range(80):
    wet = wet if flip(0.9) else not wet
    observe flip(0.8 if wet else 0.2) == (t * t // 7 % 3 == 0)
"""
CASES = [
    Case("probability", "P(die() + die() == 7)"),
    Case("mean", "E[max(die(), die(), die())]"),
    Case("skewed mean", "E[exponential(rate=1)^2]"),
    Case("variance", "Var(geometric(1/3))"),
    Case("correlation", "a, b = die(), die()\nask Corr(a, max(a, b))"),
    Case("ratio", "a = die()\nask P(a > 4) / P(a < 4)"),
    Case("quantile", "quantile(uniform() + uniform(), 0.3)"),
    Case("table", "dist(die() + die())"),
    Case("table of means", "a, b = die(), die()\nask E[a | max(a, b, 2)]"),
    Case("loop", "x = 3\nwhile 0 < x < 8:\n    x += choice([-1, 1])\nask P(x == 8)"),
    Case("weighted mean", COIN + "ask E[t]"),
    Case("weighted variance", MEASURED + "ask Var(m)"),
    Case("weighted table", "n = die(8)\nobserve binomial(n, 1/2) == 2\nask dist(n)"),
    Case("boosted draw", "ill = flip(1e-7)\nobserve flip(0.99 if ill else 0.001)\nask P(ill)"),
    Case("resampled filter", WEATHER + "ask P(wet)"),
    Case("resampled mean", ROLLS + "ask E[mean(xs)]"),
    Case("resampled variance", ROLLS + "ask Var(xs[0])"),
    Case("resampled table", ROLLS + "ask dist(xs[0])"),
    Case("steered tail", "P(sum(flip() for _ in range(40)) >= 37)"),
    Case("split tail", "P(normal() + normal() > 7)"),
    Case("tempered", "m = normal(0, sd=100)\nobserve normal(m, sd=0.01) == 3\nask E[m]"),
    Case("chain mean", COIN + "ask E[t]", method="mcmc"),
    Case("chain variance", MEASURED + "ask Var(m)", method="mcmc"),
    Case("chain table", "a, b = die(), die()\nobserve a + b >= 9\nask dist(a)", method="mcmc"),
]


def ask(program: str, case: Case, seed: int) -> Json:
    options = ["--samples", case.samples, "--method", case.method, "--seed", str(seed), "--threads", "1"]
    command = [program, "run", "-e", case.source, "--format", "json", *options]
    report = subprocess.run(command, capture_output=True, check=False).stdout
    question: Json = json.loads(report)["questions"][0]
    return question


def calibrate(case: Case, questions: list[Json], tolerance: float) -> bool:
    cells = [cell for question in questions for cell in question.get("rows", [question])]
    distances = [cell["sigmas"] for cell in cells if cell.get("sigmas") is not None] or [math.nan]
    spread = math.sqrt(sum(distance**2 for distance in distances) / len(distances))
    verdicts = Counter(question["verdict"] for question in questions)
    passed = abs(spread - 1) <= tolerance and verdicts["disagree"] == 0
    print(
        f"| {case.name} | {spread:.2f} | {max(map(abs, distances)):.1f} | {verdicts['unchecked']} "
        f"| {verdicts['disagree']} |{'' if passed else ' FAILED'}",
        flush=True,
    )
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/surely")
    parser.add_argument("--seeds", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("words", nargs="*", help="run only the cases with one of these in their name")
    arguments = parser.parse_args()
    cases = [case for case in CASES if any(word in case.name for word in arguments.words or [""])]
    # A short run gets room for three standard errors of its own root mean square.
    tolerance = max(0.15, 3 / math.sqrt(2 * arguments.seeds))
    print("| Case | RMS distance | Largest | Unchecked | Disagree |\n|---|---|---|---|---|")
    results = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for case in cases:
            runs = [pool.submit(ask, arguments.program, case, seed + 1) for seed in range(arguments.seeds)]
            results.append(calibrate(case, [run.result() for run in runs], tolerance))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
