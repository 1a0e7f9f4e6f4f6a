"""Runs variants of the decks in inputs/bench, and reads back what they cost."""

import csv
import json
import math
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DECKS = ROOT / "inputs" / "bench"
CELL = 0.25  # dx of all those decks

Keys = dict[str, Any]


@dataclass(frozen=True)
class Case:
    deck: str
    keys: Keys = field(default_factory=dict)
    steps: int | None = None  # None for the deck's own run time
    ranks: int = 1
    threads: int = 1

    @property
    def path(self) -> Path:
        return DECKS / f"{self.deck}.txt"

    @property
    def cells(self) -> list[int]:
        in_deck = re.findall(r"resolution *= *(\[.*\])", self.path.read_text())[0]
        return list(self.keys.get("grid.resolution") or json.loads(in_deck))

    def edited(self, keys: Keys) -> "Case":
        return replace(self, keys=self.keys | keys)

    def on_grid(self, *cells: int) -> "Case":
        extent = [[0, CELL * count] for count in cells]
        return self.edited({"grid.resolution": cells, "grid.extent": extent})

    def lasting(self, steps: int) -> "Case":
        return replace(self.edited({"simulation.runtime": (steps + 1) * CELL}), steps=steps)


@dataclass
class Timing:
    summary: dict[str, Any]
    history: list[dict[str, float]]
    process_seconds: float

    @property
    def seconds(self) -> float:
        return float(self.summary["loop_seconds"])

    @property
    def step_ms(self) -> float:
        return 1e3 * self.seconds / int(self.summary["steps"])

    @property
    def particle_ns(self) -> float:
        return 1e9 * self.seconds / int(self.summary["particle_steps"])

    @property
    def peak_mib(self) -> float:
        return int(self.summary["peak_bytes"]) / 2**20

    def particle_ns_between(self, first: float, last: float) -> float:
        """Over a part of the run, given as shares of it."""
        rows = [self.history[round(share * (len(self.history) - 1))] for share in (first, last)]
        count = sum(n for row in rows for name, n in row.items() if name.startswith("particles_"))
        seconds, steps = (rows[1][name] - rows[0][name] for name in ("wall_seconds", "step"))
        return 1e9 * seconds / (steps * count / 2)


def run_command(command: list[str], folder: Path | str, threads: int = 1) -> str:
    env = os.environ | {"OMP_NUM_THREADS": str(threads)}
    done = subprocess.run(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode != 0:
        sys.exit(f"error: {shlex.join(command)} failed:\n{done.stderr}")
    return done.stdout


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def one_core() -> Iterator[None]:
    """Programs started meanwhile inherit the core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


@dataclass
class Runner:
    build: Path
    launcher: str = "mpiexec -n"
    repeat: int = 1
    steps: int | None = None  # at most

    @property
    def program(self) -> str:
        return str(self.build.resolve() / "foreshock")

    @cached_property
    def on_gpu(self) -> bool:
        return bool(re.search(r"\b(hip|cuda)\b", run_command([self.program, "--version"], ".")))

    @cached_property
    def bandwidth(self) -> float:
        """Bytes a second, read plus written, in a plain copy."""
        with scratch() as folder:
            report = run_command([self.program, "--doctor"], folder)
        return 1e9 * float(re.findall(r"^bandwidth +(\S+) GB/s", report, re.MULTILINE)[0])

    def run_in(self, folder: Path, case: Case, *options: str) -> Timing:
        launcher = [*shlex.split(self.launcher), str(case.ranks)] if case.ranks > 1 else []
        command = [*launcher, self.program, str(case.path), "--output", "run", *options]
        command += [f"--set={key}={json.dumps(value)}" for key, value in case.keys.items()]
        steps = min(math.inf if case.steps is None else case.steps, self.steps or math.inf)
        start = time.perf_counter()
        run_command(command + ["--steps", str(steps)] * (steps < math.inf), folder, case.threads)
        seconds = time.perf_counter() - start
        with open(folder / "run" / "history.csv") as file:
            rows = [{name: float(row[name]) for name in row} for row in csv.DictReader(file)]
        return Timing(json.loads((folder / "run" / "summary.json").read_text()), rows, seconds)

    def run(self, case: Case) -> Timing:
        with scratch() as folder:
            return self.run_in(folder, case)

    def best(self, case: Case) -> Timing:
        return min((self.run(case) for _ in range(self.repeat)), key=lambda timing: timing.seconds)


def table(*columns: str) -> None:
    """Starts a table in Markdown."""
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: str | float) -> None:
    def text(cell: str | float) -> str:
        return cell if isinstance(cell, str) else f"{cell:.0f}" if cell >= 1000 else f"{cell:.3g}"

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)
