"""Runs the program under test. FORESHOCK_BUILD names its build folder."""

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FORESHOCK_BUILD", ROOT / "build")).resolve()

# Entity's own shock decks, which are not part of this repository.
PUBLIC_DECKS = Path(os.environ.get("FORESHOCK_PUBLIC_DECKS", ROOT.parent / "shared/decks/public"))
needs_public_decks = pytest.mark.skipif(
    not PUBLIC_DECKS.is_dir(), reason="no decks in FORESHOCK_PUBLIC_DECKS"
)

# Isolated Open MPI processes all get the same session folder, which the first to end removes.
MPI_FOLDER = tempfile.TemporaryDirectory(prefix="foreshock-mpi-")


def cmake_setting(name):
    return re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)[1]


def launch_command(ranks, program="foreshock"):
    launcher = [cmake_setting("MPIEXEC_EXECUTABLE"), "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, str(BUILD / program)]


def environment(threads=1):
    """Lets Open MPI crowd a small machine, as root, and start without probing for networks."""
    return {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_hwloc_base_binding_policy": "none",
        "OMPI_MCA_mpi_yield_when_idle": "1",
        "OMPI_MCA_ess_singleton_isolated": "1",
        "OMPI_MCA_orte_tmpdir_base": MPI_FOLDER.name,
        "OMPI_MCA_odls_base_sigkill_timeout": "0",
        "OMPI_MCA_pml": "ob1",
        "OMPI_MCA_btl": "^ofi,openib,uct,tcp",
        "OMP_WAIT_POLICY": "passive",
        **os.environ,
        "OMP_NUM_THREADS": str(threads),
    }


def settings(values):
    """--set options for a dict of deck keys."""
    return [
        word for key, value in values.items() for word in ("--set", f"{key}={json.dumps(value)}")
    ]


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    folder: Path

    @cached_property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @cached_property
    def history(self):
        """Columns by name."""
        header, *rows = (self.folder / "history.csv").read_text().splitlines()
        values = np.array([row.split(",") for row in rows], dtype=float)
        return dict(zip(header.split(","), values.T, strict=True))

    def steps(self, series):
        return sorted(int(path.name.split(".")[1]) for path in (self.folder / series).glob("*.h5"))

    def dump(self, series, step=None):
        """The group of one step, by default the last."""
        step = self.steps(series)[-1] if step is None else step
        return h5py.File(self.folder / series / f"{series}.{step:08d}.h5")[f"data/{step}"]


@pytest.fixture
def foreshock(tmp_path):
    """Runs a deck, given as a path or as text, into a new folder unless `folder` names one."""
    runs = iter(range(10**6))

    def run(
        deck, *args, ranks=1, threads=1, check=True, folder=None, program="foreshock", env=None
    ):
        number = next(runs)
        folder = folder or tmp_path / f"run_{number}"
        if isinstance(deck, str):
            (path := tmp_path / f"deck_{number}.txt").write_text(deck)
            deck = path
        place = [] if deck is None else [str(deck), "--output", str(folder)]
        done = subprocess.run(
            [*launch_command(ranks, program), *place, *map(str, args)],
            cwd=tmp_path,
            env=environment(threads) | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return Result(done.returncode, done.stdout, done.stderr, folder)

    return run
