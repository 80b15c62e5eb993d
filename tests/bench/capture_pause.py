#!/usr/bin/env python3
"""How long a capture pauses a program, against its ordinary frame, beside RenderDoc.

Each round runs bench_many_draws alone, under Framescope and under RenderDoc, so that a noisy
neighbour hits all alike, and the median round counts. Exits with 1 if a pause misses its aim.

usage: capture_pause.py BUILD_FOLDER
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROUNDS = 5
FRAME = "12"
# The most ordinary frames that a pause should take, by the number of draws.
AIMS = {1_000: 10, 10_000: 4}


def output(command: list[str], **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


def one_round(build: Path, draws: int) -> list[float]:
    """The ordinary frame and both pauses in ms, then how many draws were pictured."""
    program = [str(build / "tests/bin/bench_many_draws"), str(draws), FRAME]
    framescope = str(build / "bin/framescope")
    ordinary = output(program).split()[0]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as data:
        ours = output([framescope, "run", "--data", data, "--capture-frame", FRAME, "--", *program])
        capture = json.loads(output([framescope, "inspect", "--data", data, "--json", "latest"]))
    theirs = output(program, LD_PRELOAD="librenderdoc.so")
    if capture["draws"] != draws:
        sys.exit(f"the capture has {capture['draws']} draws of {draws}")
    times = [ordinary, ours.split()[1], theirs.split()[1]]
    return [*map(float, times), capture["pictured_draws"]]


def main(build: str) -> int:
    print(f"{'Draws':>6} {'Ordinary':>10} {'Framescope':>16} {'Pictured':>9} {'RenderDoc':>16}")
    missed = False
    for draws, aim in AIMS.items():
        rounds = [one_round(Path(build), draws) for _ in range(ROUNDS)]
        ordinary, ours, theirs, pictured = (median(column) for column in zip(*rounds))
        pauses = [f"{ms:6.0f} ms {ms / ordinary:5.1f}x" for ms in (ours, theirs)]
        print(f"{draws:6} {ordinary:7.1f} ms {pauses[0]} {pictured:9.0f} {pauses[1]}", flush=True)
        missed |= ours > aim * ordinary
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
