"""Small decks for the tests of ranks and memory, and comparisons of their runs."""

import os
import re

import h5py
import numpy as np
import pytest

from conftest import BUILD, cmake_setting, settings

ON_GPU = cmake_setting("FORESHOCK_BACKEND") != "cpu"
SERIES = ("fields", "phase_space", "particles", "spectra")
AUDITED = "tests/foreshock_audited"
FAULTY_MPI = {"LD_PRELOAD": str(BUILD / "tests/libfaulty_mpi.so")}
DX = 0.5
MIB = 2**20

alone_on_the_device = pytest.mark.skipif(
    ON_GPU and int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)) > 1,
    reason="a GPU's memory figure counts other tests too; run this without -n",
)

BASE = """
[simulation]
runtime = 1e6
[scales]
larmor0 = 4.0
skindepth0 = 1.0
[particles]
ppc0 = 4.0
[[particles.species]]
mass = 1.0
charge = -1.0
[[particles.species]]
mass = 4.0
charge = 1.0
[setup]
drift_ux = 0.4
temperature = 0.05
Bmag = 1.0
Btheta = 60.0
Bphi = 20.0
filling_fraction = 0.5
injector_velocity = 0.4
[algorithms]
current_filters = 2
[output]
interval = 1000000
[checkpoint]
keep = 0
"""

SIDES = {
    "periodic": (["PERIODIC"], ["PERIODIC"]),
    "shock": (["CONDUCTOR", "MATCH"], ["REFLECT", "ABSORB"]),
    "walls": (["CONDUCTOR"], ["REFLECT"]),
    "open": (["MATCH"], ["ABSORB"]),
}

EVERY_OUTPUT = {
    "output.interval": 25,
    "output.stats.interval": 10,
    "output.stats.quantities": ["B^2", "E^2", "ExB", "N", "Npart", "Rho", "Charge", "T0i"],
    "output.fields.quantities": ["E", "B", "J", "divE", "N_1", "Nppc", "Charge", "T00_2", "V_1"],
    "output.particles.stride": 3,
    "output.phase_space.x_bins": 13,
    "output.phase_space.u_bins": 16,
}


def box(cells, *sides, pgen=None):
    """Deck keys for a grid. Axes with no side named are periodic."""
    sides = [*sides, *["periodic"] * (len(cells) - len(sides))]
    return {
        "simulation.pgen": pgen or ("shock" if sides[0] == "shock" else "uniform"),
        "grid.resolution": cells,
        "grid.extent": [[0, n * DX] for n in cells],
        "grid.boundaries.fields": [SIDES[side][0] for side in sides],
        "grid.boundaries.particles": [SIDES[side][1] for side in sides],
    }


def split(*ranks, transport="auto", balance=True):
    """Deck keys for a decomposition."""
    return {
        "simulation.domain.decomposition": list(ranks),
        "simulation.domain.transport": transport,
        "simulation.domain.balance": balance,
    }


def run_keys(foreshock, keys, steps, *args, **options):
    """Runs the base deck with `keys`, by default on as many ranks as they decompose it into."""
    options.setdefault("ranks", int(np.prod(keys.get("simulation.domain.decomposition", 1))))
    return foreshock(BASE, *settings(keys), "--steps", steps, *args, **options)


def audit(result):
    """The figures that the audited program printed."""
    return {k: float(v) for k, v in re.findall(r"^audit (\w+) (.*)$", result.stdout, re.M)}


def forecast_by_purpose(result):
    """The bytes that a dry run lists."""
    rows = re.findall(r"^  (\w+) +(\S+) (|.i)B$", result.stdout.split("\ndisk")[0], re.M)
    units = ["", "Ki", "Mi", "Gi", "Ti", "Pi"]
    return {name: float(size) * 1024 ** units.index(unit) for name, size, unit in rows}


def contents(group):
    """Every array and attribute of a dump. Each species' particles are sorted as whole rows."""
    found = {}

    def note(name, node):
        found.update({f"{name}@{key}": value for key, value in node.attrs.items()})
        if isinstance(node, h5py.Dataset):
            found[name] = node[()]

    group.visititems(note)
    for species in group.get("particles", ()):
        columns = [n for n in found if n.startswith(f"particles/{species}/") and "@" not in n]
        order = np.lexsort([found[name] for name in columns])
        found.update({name: found[name][order] for name in columns})
    return found


def assert_same_run(result, reference):
    assert result.summary["state_checksum"] == reference.summary["state_checksum"]
    assert result.summary["particle_steps"] == reference.summary["particle_steps"]
    for name, column in reference.history.items():
        if not name.endswith(("_bytes", "_seconds", "load_imbalance")):
            np.testing.assert_array_equal(result.history[name], column, name)
    for series in SERIES:
        assert result.steps(series) == reference.steps(series)
        for step in reference.steps(series):
            found, expected = (contents(run.dump(series, step)) for run in (result, reference))
            assert found.keys() == expected.keys()
            for name in expected:
                np.testing.assert_array_equal(found[name], expected[name], f"{step} {name}")
