#!/usr/bin/env python3
"""How often the gate errs on real runs of the demo, at three runs a side.

It records a pool of rounds, each an ordinary run and then one with Lighting dearer by about
SLOWDOWN (0.1). A comparison takes neighbouring runs, as a CI job would. Comparisons share runs, so
they are not independent, and the rates are rougher than their counts suggest. Exits with 1 if a
rate misses its aim.

usage: gate_rates.py BUILD_FOLDER [ROUNDS [SLOWDOWN]]
"""

import json
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path
from statistics import mean, median, stdev
from typing import Any

from capture_pause import output

PASS = "Lighting"
FRAMES = "100"
RUNS_A_SIDE = 3
MOST_FALSE, LEAST_FOUND = 0.01, 0.95


class Pool:
    """Runs of the demo, kept as files so that each can be imported into many builds."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.framescope = str(build / "bin/framescope")
        self.demo = [str(build / "bin/framescope-demo"), "--fps", "0"]
        self.folder = folder
        self.copies = 0
        # Nothing listens on this port, so `run` saves each recording as a file.
        self.deaf = socket.socket()
        self.deaf.bind(("127.0.0.1", 0))
        listen = ["--data", str(folder / "archive"), "--listen", "127.0.0.1:0", "--json"]
        self.server = subprocess.Popen(
            [self.framescope, "serve", *listen], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self.server.stdout is not None
        self.url = str(json.loads(self.server.stdout.readline())["url"])

    def ask(self, command: str, *arguments: str) -> Any:
        words = [self.framescope, command, "--server", self.url, "--json", *arguments]
        return json.loads(output(words))

    def record(self, factor: float) -> Path:
        nowhere = f"http://127.0.0.1:{self.deaf.getsockname()[1]}"
        flags = ["--server", nowhere, "--wait", "0", "--frames", FRAMES, "--json"]
        labels = ["--build", "pool", "--branch", "", "--commit", ""]
        program = [*self.demo, "--heavy", f"{PASS}={factor:.3f}"]
        command = [self.framescope, "run", *flags, *labels, "--", *program]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, check=True)
        return Path(json.loads(done.stdout)[0]["file"])

    def store(self, run: Path, app: str, build: str) -> str:
        """Imports a run under an id of its own."""
        self.copies += 1
        new_id = f"{self.copies:016x}"
        copy = self.folder / "copy"
        copy.write_bytes(run.read_bytes().replace(run.stem.encode(), new_id.encode(), 1))
        self.ask("import", "--app", app, "--build", build, str(copy))
        return new_id

    def pass_ms(self, run: Path) -> float:
        passes = self.ask("show", self.store(run, "timed", "any"))["streams"][0]["passes"]
        return float(next(each["gpu_ms"] for each in passes if each["name"] == PASS))

    def compare(self, base: list[Path], head: list[Path]) -> Any:
        """Each comparison is of an app of its own, which so has no history."""
        app = f"app-{self.copies}"
        for build, runs in (("base", base), ("head", head)):
            for run in runs:
                self.store(run, app, build)
        return self.ask("compare", "build:base", "build:head", "--app", app)


def factor_for_slowdown(pool: Pool, wanted: float) -> float:
    """--heavy adds steps to a loop, whose cost on this machine has to be measured."""
    probe = 4
    ratios = [pool.pass_ms(pool.record(probe)) / pool.pass_ms(pool.record(1)) for _ in range(3)]
    if median(ratios) < 1.05:
        sys.exit("this machine is too busy to measure on")
    return 1 + (probe - 1) * wanted / (median(ratios) - 1)


def blamed(comparison: Any) -> list[str]:
    return [each["name"] for each in comparison["passes"] if each["verdict"] == "regression"]


def rate(name: str, count: int, total: int) -> float:
    print(f"  {name:36} {count:4} of {total:4} {count / total:7.1%}")
    return count / total


def measure(pool: Pool, rounds: int, wanted: float) -> bool:
    factor = factor_for_slowdown(pool, wanted)
    pairs = [(pool.record(1), pool.record(factor)) for _ in range(rounds)]
    plain, heavy = ([pair[side] for pair in pairs] for side in (0, 1))
    plain_ms, heavy_ms = ([pool.pass_ms(run) for run in runs] for runs in (plain, heavy))
    print(f"{rounds} rounds of {FRAMES} frames. {PASS} took {median(plain_ms):.2f} ms,", end=" ")
    print(f"with {stdev(plain_ms) / mean(plain_ms):.1%} noise between runs.")
    slowdown = median(after / before for before, after in zip(plain_ms, heavy_ms)) - 1
    print(f"--heavy {PASS}={factor:.3f} made it {slowdown:.1%} slower.")

    # Equal builds: six runs of one program in a row, by turns, with either side first.
    equal = [
        pool.compare(runs[start + first:start + 6:2], runs[start + 1 - first:start + 6:2])
        for runs in (plain, heavy)
        for start in range(rounds - 2 * RUNS_A_SIDE + 1)
        for first in (0, 1)
    ]
    # A slowdown: every three rounds within a span of four.
    triples = [each for each in combinations(range(rounds), RUNS_A_SIDE) if each[-1] - each[0] < 4]
    slower = [pool.compare([plain[i] for i in each], [heavy[i] for i in each]) for each in triples]

    print("Equal builds:")
    verdicts = Counter(each["verdict"] for each in equal)
    false = rate("false regressions", verdicts["regression"], len(equal))
    rate("inconclusive", verdicts["inconclusive"], len(equal))
    print(f"{PASS} slower:")
    found = rate("found", sum(PASS in blamed(each) for each in slower), len(slower))
    rate("found, and no other pass blamed", sum(blamed(c) == [PASS] for c in slower), len(slower))
    passed = sum(each["verdict"] in ("no-change", "improvement") for each in slower)
    rate("passed the gate", passed, len(slower))
    return false <= MOST_FALSE and found >= LEAST_FOUND


def main(build: str, rounds: str = "32", slowdown: str = "0.1") -> int:
    with tempfile.TemporaryDirectory() as folder:
        pool = Pool(Path(build).resolve(), Path(folder))
        try:
            return int(not measure(pool, int(rounds), float(slowdown)))
        finally:
            pool.server.terminate()
            pool.server.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
