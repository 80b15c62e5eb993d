#!/usr/bin/env python3
"""Checks timing and capturing on this machine's GPU, which CI has not got. It needs no display.

It runs the demo through EGL's default driver, prints what it finds, and exits with 1 on a fault.

usage: gpu.py BUILD_FOLDER
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

PASS = "Lighting"
LARGE = ["--size", "3840x2160"]
# Differenced timing needs 195 frames to sweep the demo's passes.
FRAMES = "600"


def output(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


class Trial:
    def __init__(self, build: Path, data: str) -> None:
        self.framescope = str(build / "bin/framescope")
        self.demo = [str(build / "bin/framescope-demo"), "--fps", "0"]
        self.data = ["--data", data]
        self.faults = 0

    def ask(self, *words: str) -> Any:
        return json.loads(output([self.framescope, *words, *self.data, "--json"]))

    def record(self, flags: list[str], demo_flags: list[str]) -> str:
        return output([self.framescope, "run", *self.data, *flags, "--", *self.demo, *demo_flags])

    def stream(self, flags: list[str], demo_flags: list[str]) -> Any:
        self.record(flags, [*LARGE, "--frames", FRAMES, *demo_flags])
        return self.ask("show", "latest")["streams"][0]

    def report(self, good: bool, text: str) -> None:
        print("ok   " if good else "FAULT", text)
        self.faults += not good

    def picture(self) -> None:
        flags = ["--frames", "6", "--hash"]
        alone = output([*self.demo, *flags])
        captured = self.record(["--capture-frame", "3"], flags)
        self.report(alone == captured, "the pixels are the same when recorded and captured")
        draws = [d for each in self.ask("inspect", "latest")["passes"] for d in each["draws"]]
        pictured = sum(draw["has_picture"] for draw in draws)
        self.report(pictured == len(draws) > 0, f"{pictured} of {len(draws)} draws have a picture")

    def methods(self) -> None:
        """A GPU-bound frame lasts as long as its passes, which the demo's own clock can check."""
        heavy = ["--heavy", f"{PASS}=100"]
        lines = output([*self.demo, *LARGE, *heavy, "--frames", FRAMES, "--times"]).splitlines()
        times = [float(line.split()[-1]) for line in lines[100:]]
        alone = sum(times) / len(times)
        for method in ("auto", "elapsed", "differenced"):
            stream = self.stream(["--gpu-timing", method], heavy)
            passes = {each["name"]: each["gpu_ms"] for each in stream["passes"]}
            total = sum(passes.values())
            self.report(
                abs(total / alone - 1) < 0.1,
                f"{stream['renderer']}, {method}: the passes take {total:.3f} ms, of which {PASS} "
                f"{passes[PASS]:.3f}; an unwatched frame takes {alone:.3f}",
            )

    def gate(self) -> None:
        for _ in range(3):
            for build, factor in (("base", 50), ("same", 50), ("slow", 55)):
                self.stream(["--build", build], ["--heavy", f"{PASS}={factor}"])
        for build, expected in (("same", []), ("slow", [PASS])):
            found = self.ask("compare", "build:base", f"build:{build}")
            blamed = [each["name"] for each in found["passes"] if each["verdict"] == "regression"]
            changes = {each["name"]: each["change"] for each in found["passes"]}
            self.report(
                blamed == expected,
                f"{build} build: {found['verdict']}, blaming {blamed}; "
                f"{PASS} {changes[PASS]:+.1%}, the median pass {median(changes.values()):+.1%}",
            )


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as data:
        trial = Trial(Path(sys.argv[1]).resolve(), data)
        trial.picture()
        trial.methods()
        trial.gate()
        return 1 if trial.faults else 0


if __name__ == "__main__":
    sys.exit(main())
