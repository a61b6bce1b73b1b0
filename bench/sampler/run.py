"""Times the sampler beside hand-written C++, NumPy and Numba, and prints the ratios as Markdown.

Times on one thread are processor time; those of surely and of the C++ programs are of the whole process.
Each is the best of a few runs, which are long enough that starting up is at most a tenth of them.
Names of models, as arguments, choose the rows.

The models of untuned/ show what a new model can expect, so no change to the sampler is made for their sake.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import with_numba
import with_numpy

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
SECONDS_PER_RUN = 0.3
MOST_SHARE_OF_SET_UP = 0.1
FEWEST_TRIALS = 100_000
REPEATS = 2

Simulation = Callable[[int], float]


@dataclass
class Timing:
    nanoseconds: float
    trials: int
    estimate: float

    @property
    def seconds(self) -> float:
        return self.nanoseconds * self.trials / 1e9


def processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(simulate: Simulation, trials: int, clock: Callable[[], float] = processor_time) -> Timing:
    start = clock()
    estimate = simulate(trials)
    return Timing((clock() - start) * 1e9 / trials, trials, estimate)


def measure(simulate: Simulation, least_trials: int = FEWEST_TRIALS) -> Timing:
    simulate(1000)  # Numba compiles here.
    wanted = max(SECONDS_PER_RUN, timed(simulate, 1000).seconds / MOST_SHARE_OF_SET_UP)
    timing = timed(simulate, least_trials)
    while timing.seconds < wanted:
        timing = timed(simulate, int(timing.trials * 1.3 * wanted / timing.seconds))
    repeats = [timed(simulate, timing.trials) for _ in range(REPEATS - 1)]
    return min([timing, *repeats], key=lambda run: run.nanoseconds)


def sampled(model: Path, target: str, threads: int, trials: int) -> dict[str, float]:
    options = [
        "--only",
        "sample",
        "--format",
        "json",
        "--threads",
        str(threads),
        "--samples",
        str(trials),
    ]
    command = [str(BUILD / "surely"), "run", str(model), *options]
    output = subprocess.check_output(command, env={**os.environ, "SURELY_SIMD": target})
    return dict(json.loads(output)["questions"][0]["sampled"])


def surely(model: Path, target: str, threads: int = 1) -> Simulation:
    return lambda trials: sampled(model, target, threads, trials)["value"]


def plain_trials(model: Path) -> int:
    """Enough trials to see each unlikely outcome often, as a default run does. A shorter run boosts them."""
    trials = FEWEST_TRIALS
    while "method" in sampled(model, "", 1, trials):
        trials *= 8
    return trials


def scalar(name: str, trials: int) -> float:
    return float(subprocess.check_output([BUILD / "scalar", name, str(trials)]))


def build_scalar() -> None:
    sources = [HERE / "scalar.cpp", HERE / "untuned.cpp", *HERE.glob("students/*.cpp")]
    program = BUILD / "scalar"
    if not program.exists() or any(
        path.stat().st_mtime > program.stat().st_mtime for path in HERE.rglob("*pp")
    ):
        compiler = os.environ.get("CXX", "c++")
        subprocess.check_call([compiler, "-std=c++20", "-O3", "-march=native", *sources, "-o", program])


def require_agreement(model: Path, timings: list[Timing]) -> None:
    """A ratio means nothing unless both programs simulate the same thing."""
    trials = 200_000
    reference = sampled(model, "", 1, trials)
    for timing in timings:
        error = reference["stderr"] * (1 + trials / timing.trials) ** 0.5
        if abs(timing.estimate - reference["value"]) > 6 * error:
            sys.exit(f"{model.stem}: {timing.estimate} is far from {reference['value']}")


def two_thread_gain(model: Path, trials: int) -> float:
    def fastest(threads: int) -> float:
        runs = [timed(surely(model, "", threads), 2 * trials, time.perf_counter) for _ in range(REPEATS)]
        return min(run.nanoseconds for run in runs)

    return fastest(1) / fastest(2)


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table(folder: str, peers: dict[str, Callable[[str, int], float]], targets: list[str]) -> None:
    models = [
        path for path in sorted((HERE / folder).glob("*.prob")) if path.stem in (sys.argv[1:] or [path.stem])
    ]
    if not models:
        return
    with_threads = folder == "workloads" and len(os.sched_getaffinity(0)) > 1
    heads = [folder, *peers, *targets, *(f"{target} ratio" for target in targets)] + [
        "2 threads"
    ] * with_threads
    print_row(heads)
    print_row(["---"] + ["---:"] * (len(heads) - 1))
    ratios = []
    for model in models:
        theirs = [measure(partial(peer, model.stem)) for peer in peers.values()]
        ours = [measure(surely(model, target), plain_trials(model)) for target in targets]
        require_agreement(model, theirs + ours)
        ratios.append([min(peer.nanoseconds for peer in theirs) / run.nanoseconds for run in ours])
        gain = [two_thread_gain(model, ours[0].trials)] if with_threads else []
        times = [f"{run.nanoseconds:{'.3g' if run.nanoseconds < 100 else '.0f'}}" for run in theirs + ours]
        print_row([model.stem, *times, *(f"{ratio:.2f}" for ratio in ratios[-1] + gain)])
    means = [f"**{statistics.geometric_mean(column):.2f}**" for column in zip(*ratios, strict=True)]
    print_row(["geometric mean"] + [""] * (len(peers) + len(targets)) + means + [""] * with_threads)
    print()


def main() -> None:
    build_scalar()
    flags = Path("/proc/cpuinfo").read_text().split()
    targets = [name for name, flag in [("avx512", "avx512_vbmi2"), ("avx2", "avx2")] if flag in flags] or [
        "baseline"
    ]
    print("Nanoseconds a trial on one thread. A ratio is the fastest peer's time over surely's.\n")
    print_table(
        "workloads",
        {"NumPy": with_numpy.estimate, "Numba": with_numba.estimate, "C++": scalar},
        targets,
    )
    print_table("students", {"C++": scalar}, targets)
    print_table("untuned", {"C++": scalar}, targets)


if __name__ == "__main__":
    main()
