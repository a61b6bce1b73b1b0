"""Times the exact solver beside Icepool and pyAgrum, and prints the table as Markdown.

Each problem in models/ is written in three ways. The peers get the version in peers.py.
`./dev bench solver` installs them and runs this. Exits with 1 if any two answers differ.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
SIZES = {
    "max-of-rolls": 50,
    "increasing-run": 52,
    "sum-of-d20": 100,
    "sum-of-d6": 1000,
    "keep-highest": 20,
    "run-of-heads": 1000,
    "birthday": 23,
    "coupons": 50,
    "ruin": 200,
    "full-house": 13,
    "caesar": 200,
    "hidden-markov": 1000,
    "no-fixed-point": 20,
    "network": 37,
}
PEER_TIMEOUT = 300
OWN_TIMEOUT = 4

Runs = list[tuple[float, Any]]


@dataclass(frozen=True)
class Timing:
    whole: float
    solving: float
    answers: dict[str, float]


def run_json(command: list[str], timeout: float) -> tuple[float, Any] | None:
    """The seconds that the command took and what it printed, unless it failed or ran out of time."""
    start = time.perf_counter()
    try:
        output = subprocess.run(command, capture_output=True, timeout=timeout, check=True).stdout
    except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
        return None
    return time.perf_counter() - start, json.loads(output)


def take_turns(commands: list[tuple[list[str], float]]) -> list[Runs]:
    """Runs each command, within its timeout, seven times or until it has had two seconds.

    They take turns, so that a slow spell of the host falls on all alike.
    """
    all_runs: list[Runs] = [[] for _ in commands]
    for turn in range(7):
        for (command, timeout), runs in zip(commands, all_runs, strict=True):
            is_due = len(runs) == turn and sum(seconds for seconds, _ in runs) < 2
            if is_due and (run := run_json(command, timeout)):
                runs.append(run)
    return all_runs


def peer_command(problem: str) -> tuple[list[str], float]:
    return [sys.executable, str(HERE / "peers.py"), problem, str(SIZES[problem])], PEER_TIMEOUT


def own_command(program: Path, model: Path, size: int) -> tuple[list[str], float]:
    options = ["--only", "exact", "--format", "json", "--threads", "1", "--set", f"n={size}"]
    return [str(program), "run", str(model), *options], OWN_TIMEOUT


def peer_timing(runs: Runs) -> Timing:
    return Timing(
        min(seconds for seconds, _ in runs), min(out["seconds"] for _, out in runs), runs[0][1]["answers"]
    )


def own_timing(runs: Runs) -> Timing | None:
    if not runs:
        return None
    questions = [out["questions"][0] for _, out in runs]
    rows = questions[0].get("rows") or [{"outcome": "", "exact": questions[0]["exact"]}]
    rows = [row for row in rows if not row.get("rest")]
    if any(row["exact"]["kind"] not in ("fraction", "digits") for row in rows):
        return None
    answers = {row["outcome"]: row["exact"]["value"] for row in rows}
    return Timing(min(seconds for seconds, _ in runs), min(q["exact"]["seconds"] for q in questions), answers)


def agree(ours: dict[str, float], theirs: dict[str, float]) -> bool:
    return all(math.isclose(ours.get(key, 0), theirs.get(key, 0), abs_tol=1e-300) for key in ours | theirs)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f}"


def ratio(value: float) -> str:
    return f"{value:.{1 if value < 20 else 0}f}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def compare(program: Path, problem: str, ratios: list[tuple[float, float]]) -> bool:
    """Prints a row for each spelling, and adds its two ratios. False if an answer is missing or differs."""
    size = SIZES[problem]
    models = sorted((HERE / "models" / problem).glob("*.prob"))
    peer_runs, *own_runs = take_turns(
        [peer_command(problem), *(own_command(program, m, size) for m in models)]
    )
    if not peer_runs:
        sys.exit(f"the peer did not answer {problem}")
    peer = peer_timing(peer_runs)
    all_agree = True
    for number, (model, runs) in enumerate(zip(models, own_runs, strict=True)):
        name = f"{problem}, n = {size}" if number == 0 else ""
        own = own_timing(runs)
        if own is None or not agree(own.answers, peer.answers):
            print_row(name, model.stem, "no answer" if own is None else "the answers differ", *[""] * 6)
            all_agree = False
            continue
        ratios.append((peer.whole / own.whole, peer.solving / own.solving))
        growth = ""
        if number == 0:
            larger = own_timing(*take_turns([own_command(program, model, 10 * size)]))
            growth = f"none in {OWN_TIMEOUT} s" if larger is None else ms(larger.solving)
        whole = (ms(own.whole), ms(peer.whole), ratio(ratios[-1][0]))
        print_row(name, model.stem, *whole, ms(own.solving), ms(peer.solving), ratio(ratios[-1][1]), growth)
    return all_agree


def gain_from_threads(program: Path) -> float:
    """Of a second thread, on a large table."""
    command = [str(program), "run", str(HERE / "large-table.prob"), "--only", "exact", "--format", "json"]
    all_runs = take_turns([([*command, "--threads", threads], PEER_TIMEOUT) for threads in ("1", "2")])
    one, two = (min(seconds for seconds, _ in runs) for runs in all_runs)
    return one / two


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"of {', '.join(SIZES)}; by default, all")
    parser.add_argument("--program", type=Path, default=BUILD / "surely")
    arguments = parser.parse_args()
    if unknown := set(arguments.problems) - set(SIZES):
        parser.error(f"there is no problem named {min(unknown)}")
    print_row(
        "Problem",
        "Spelling",
        "Process, ms",
        "Peer",
        "Ratio",
        "Solving, ms",
        "Peer",
        "Ratio",
        "Solving at 10 n, ms",
    )
    print_row("---", "---", *["---:"] * 7)
    ratios: list[tuple[float, float]] = []
    results = [compare(arguments.program, problem, ratios) for problem in arguments.problems or SIZES]
    print()
    for name, column in zip(("Whole process", "Solving alone"), zip(*ratios, strict=True), strict=False):
        print(
            f"- {name}: the geometric mean of the ratios is {ratio(statistics.geometric_mean(column))}",
            end="",
        )
        print(f", the lowest is {ratio(min(column))}", end="")
        print(f", and {sum(value >= 10 for value in column)} of {len(column)} reach 10.")
    if not arguments.problems:
        gain = gain_from_threads(arguments.program)
        print(f"- On `large-table.prob`, two threads are {gain:.2f} times as fast as one.")
    print(f"- The peers are Icepool {version('icepool')} and pyAgrum {version('pyAgrum')}.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
