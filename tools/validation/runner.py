"""Runs cases side by side, and saves what each keeps so that it can be judged again."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from validation.case import Case, Folder, Result

# Processes on a GPU take turns. A second one only hides the first one's start-up and output.
GPU_JOBS = 2


class RunFailed(Exception):
    pass


class Programs(NamedTuple):
    """Build folders, by the names that a case asks for."""

    main: Path
    cpu: Path
    double: Path


def execute(*command: str | Path) -> str:
    # Isolated Open MPI processes would share a session folder, which the first to end removes.
    with tempfile.TemporaryDirectory() as session:
        environment = os.environ | {
            "OMP_NUM_THREADS": "1",
            "OMPI_MCA_ess_singleton_isolated": "1",
            "OMPI_MCA_orte_tmpdir_base": session,
            "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self",
        }
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise RunFailed(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


@cache
def runs_on_cpu(program: Path, precision: str) -> bool:
    """Also refuses a program that is missing or has the other precision."""
    if not program.is_file() or f"{precision} precision" not in (
        version := execute(program, "--version")
    ):
        raise RunFailed(
            f"{program} is not a {precision}-precision Foreshock; make one with "
            f"tools/build FOLDER -D FORESHOCK_PRECISION={precision}"
        )
    return "cpu back end" in version


def processor() -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"one core of {name[1] if name else 'the CPU'}"


def load(case: Case, path: Path) -> Result | None:
    """The result saved at `path`, if it is that of this case's deck."""
    if not path.is_file():
        return None
    with np.load(path) as file:
        arrays = dict(file)
    deck, hardware, seconds = (arrays.pop(name).item() for name in ("deck", "hardware", "seconds"))
    return Result(case.keys, arrays, hardware, seconds) if deck == case.deck else None


def simulate(case: Case, program: Path, on_cpu: bool, path: Path) -> Result:
    deck, folder = path.with_suffix(".txt"), path.with_suffix(".run")
    deck.write_text(case.deck)
    execute(program, deck, "--output", folder, "--overwrite")
    summary = json.loads((folder / "summary.json").read_text())
    hardware = processor() if on_cpu else summary["device"]
    result = Result(case.keys, case.collect(Folder(folder)), hardware, summary["loop_seconds"])
    saved: dict[str, Any] = {"deck": case.deck, "hardware": hardware, "seconds": result.seconds}
    saved |= result.arrays
    np.savez_compressed(path, **saved)
    shutil.rmtree(folder)
    return result


class Runner:
    def __init__(self, programs: Programs, output: Path, jobs: int, reuse: bool) -> None:
        self.programs, self.output, self.reuse = programs, output, reuse
        self.cpu, self.gpu = ThreadPoolExecutor(jobs), ThreadPoolExecutor(GPU_JOBS)

    def __enter__(self) -> "Runner":
        return self

    def __exit__(self, *exception: object) -> None:
        for pool in (self.cpu, self.gpu):
            pool.shutdown(wait=False, cancel_futures=True)

    def start(self, study: str, cases: dict[Any, Case]) -> dict[Any, Future[Result]]:
        (self.output / study).mkdir(parents=True, exist_ok=True)
        return {label: self.start_case(study, label, case) for label, case in cases.items()}

    def start_case(self, study: str, label: object, case: Case) -> Future[Result]:
        name = "_".join(re.findall(r"[\w.]+", str(label)))
        path = self.output / study / f"{name}.npz"
        if self.reuse and (saved := load(case, path)):
            done: Future[Result] = Future()
            done.set_result(saved)
            return done
        program = getattr(self.programs, case.program).resolve() / "foreshock"
        on_cpu = runs_on_cpu(program, "double" if case.program == "double" else "single")
        return (self.cpu if on_cpu else self.gpu).submit(simulate, case, program, on_cpu, path)
