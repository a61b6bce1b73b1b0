"""Times each way into the program on a small and a large input, and prints the table as Markdown.

`./dev bench commands` runs this. A time is the best of up to nine runs by the clock, and the memory is the
peak of one more. Exits with 1 if a command fails.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

BUILD = Path(__file__).resolve().parents[2] / "build"

MODELS = {
    "urn.prob": """param n = 5
red = sum(ball == "red" for ball in sample(["red"] * n + ["blue"] * 2 * n, n))
ask E[red]
claim E[red] == n / 3
""",
    "table.prob": "ask dist(die(300) * 1000 + die(100))\n",
    "fractions.prob": "ask dist(binomial(2000, 1/3))\n",
    "questions.prob": "a, b = die(40), die(25)\n" + "".join(f"ask P(a * b <= {k})\n" for k in range(1000)),
    "walk.prob": "x = 0\nfor _ in range(20_000):\n    x += choice([-1, 0, 1])\nask E[x]\n",
    "loop.prob": """param n = 1
total = 0
for i in range(n):
    total += i * i % 7
ask P(die() <= total % 6)
""",
    "observations.prob": """param n = 1
p = choice([0.3, 0.5, 0.7])
for seen in [i % 3 == 0 for i in range(n)]:
    observe flip(p) == seen
ask P(p == 0.3)
""",
    **{f"many/{k}.prob": f"claim E[die({k})] == ({k} + 1) / 2\n" for k in range(1, 1001)},
}


class Case(NamedTuple):
    command: str
    about: str = ""
    stdin: str = os.devnull


FORMATS = ["text", "json", "csv", "markdown", "latex"]
CASES = [
    Case("surely run -e P(die()==1) --only exact"),
    Case("surely run -e P(die()==1)"),
    Case("surely run urn.prob", "a question and a claim"),
    Case("surely run questions.prob --only exact", "1,000 questions"),
    Case("surely run questions.prob"),
    Case("surely run loop.prob --only exact --set n=100000", "a constant loop of n steps"),
    Case("surely run loop.prob --only exact --set n=1000000"),
    Case("surely run observations.prob --only exact --set n=10000", "a list of n observations"),
    Case("surely run observations.prob --only exact --set n=100000"),
    Case("surely run table.prob", "30,000 rows"),
    *(Case(f"surely run table.prob --only exact --rows 1e9 --format {name}") for name in FORMATS),
    Case("surely run table.prob --only exact --plot table.svg --junit table.xml"),
    Case("surely run fractions.prob --only exact", "2,001 fractions of up to 1,900 digits"),
    Case("surely run fractions.prob --only exact --format json"),
    Case("surely run pi-darts --samples 1e6", "the sampler's memory"),
    Case("surely run pi-darts --samples 5e9"),
    Case("surely check", "the built-in scenarios"),
    Case("surely check many --only exact", "1,000 files"),
    Case("surely sweep urn.prob n=1..10"),
    Case("surely sweep urn.prob n=1..100 --only exact"),
    Case("surely sweep loop.prob n=1..2000 --only exact"),
    Case("surely explain urn.prob"),
    Case("surely explain walk.prob", "20,000 draws"),
    Case("library_calls 1000 exact", "1,000 calls of `run_model` on `urn.prob`", "urn.prob"),
    Case("library_calls 1 both", "one call, with the sampler", "urn.prob"),
    Case("library_calls 1 exact", "one call on `table.prob`", "table.prob"),
]


def run(case: Case, folder: Path, wrapper: tuple[str, ...] = ()) -> float:
    program, *arguments = case.command.split()
    command = [
        *wrapper,
        str(BUILD / "bench" / program if program != "surely" else BUILD / program),
        *arguments,
    ]
    with open(folder / case.stdin) as stdin:
        start = time.perf_counter()
        status = subprocess.call(command, stdin=stdin, stdout=subprocess.DEVNULL, cwd=folder)
    if status != 0:
        sys.exit(f"{case.command} ended with status {status}")
    return time.perf_counter() - start


def measure(case: Case, folder: Path) -> str:
    times: list[float] = []
    while len(times) < 9 and sum(times) < 0.5:
        times.append(run(case, folder))
    # A child of Python would report Python's own peak, if that is higher.
    run(case, folder, ("/usr/bin/time", "--format=%M", "--output=peak"))
    megabytes = int((folder / "peak").read_text()) / 1024
    milliseconds = 1000 * min(times)
    shown = f"{milliseconds:.1f}" if milliseconds < 10 else f"{milliseconds:,.0f}"
    return f"| `{case.command}` | {case.about} | {shown} | {megabytes:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the commands with one of these in them")
    words = parser.parse_args().words or [""]
    subprocess.run(["cmake", "--build", BUILD, "--target", "library_calls"], stdout=sys.stderr, check=True)
    print("| Command | Input | Time, ms | Memory, MB |\n| --- | --- | ---: | ---: |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "many").mkdir()
        for name, text in MODELS.items():
            (folder / name).write_text(text)
        for case in CASES:
            if any(word in case.command for word in words):
                print(measure(case, folder), flush=True)


if __name__ == "__main__":
    main()
