"""The deck, comparisons and checkpoint format that the restart tests share."""

import re
import subprocess
import time
from contextlib import contextmanager

import h5py
import numpy as np

from conftest import BUILD, cmake_setting, environment, launch_command

ON_GPU = cmake_setting("FORESHOCK_BACKEND") != "cpu"
SERIES = ("fields", "phase_space", "particles", "spectra")
DX = 0.25
LAYER = 8


def box(cells=160, dim=2):
    resolution = [cells, 8, 4][:dim]
    return {"grid.resolution": resolution, "grid.extent": [[0, n * DX] for n in resolution]}


def shock(dim=2):
    """Small, with all the state there is: hot ions that escape, and an edge that moves."""
    across = ', ["PERIODIC"]' * (dim - 1)
    return f"""
simulation.runtime = 1e5
grid.resolution = {box(dim=dim)["grid.resolution"]}
grid.extent = {box(dim=dim)["grid.extent"]}
grid.boundaries.fields = [["CONDUCTOR", "MATCH"]{across}]
grid.boundaries.particles = [["REFLECT", "ABSORB"]{across}]
grid.boundaries.match.ds = {LAYER * DX}
scales.larmor0 = 5.0
scales.skindepth0 = 1.0
algorithms.current_filters = 2
algorithms.timestep.CFL = 0.5
particles.ppc0 = 8.0
[[particles.species]]
  mass = 1.0
  charge = -1.0
[[particles.species]]
  mass = 4.0
  charge = 1.0
[setup]
  drift_ux = 0.2
  temperature = 0.1
  temperature_ratio = 10.0
  Bmag = 1.0
  Btheta = 60.0
  Bphi = 30.0
  filling_fraction = 0.5
  injector_velocity = 0.25
  injection_frequency = 7
[output]
  interval = 20
  fields.quantities = ["E", "B", "J", "N"]
  phase_space.x_bins = 16
  phase_space.u_bins = 16
  particles.stride = 10
  stats.interval = 5
"""


def meddling(**settings):
    """The environment for meddle.c."""
    return {
        "LD_PRELOAD": str(BUILD / "tests" / "librestart_meddle.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0",
        **{f"MEDDLE_{name.upper()}": str(value) for name, value in settings.items()},
    }


@contextmanager
def running(tmp_path, folder, *args, ranks=1):
    """A run of the shock that has got past its first step, and would go on for long."""
    (deck := tmp_path / "running.txt").write_text(shock())
    command = [*launch_command(ranks), deck, "--output", folder, *args]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment(), text=True, **streams) as process:
        try:
            deadline = time.monotonic() + 120
            while not (folder / "fields" / "fields.00000020.h5").exists():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.01)
            yield process
        finally:
            process.terminate()


def errors(result):
    return re.findall(r"^error: .*", result.stderr, re.M)


def checkpoint_path(folder, step):
    return folder / "checkpoints" / f"checkpoint.{step:08d}.h5"


def checkpoint_steps(folder):
    return sorted(int(path.name.split(".")[1]) for path in folder.glob("**/checkpoint.*.h5"))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def arrays(path):
    """Every dataset of a file by name. Those of particles are sorted, as their order is free."""
    found = {}

    def take(name, node):
        if isinstance(node, h5py.Dataset):
            found[name] = np.sort(node[()]) if re.search("/particles/|Step0/p", name) else node[()]

    with h5py.File(path) as file:
        file.visititems(take)
    return found


def assert_whole_and_finite(folder):
    paths = list(folder.rglob("*.h5"))
    assert paths
    for path in paths:
        assert all(np.isfinite(values).all() for values in arrays(path).values()), path


def assert_same_run(broken, unbroken, ends=()):
    """`ends` are the steps at which a job of the broken run ended normally, with dumps."""
    assert broken.summary["state_checksum"] == unbroken.summary["state_checksum"]
    for name, column in unbroken.history.items():
        if not re.search("wall_seconds|_bytes|load_imbalance", name):
            np.testing.assert_array_equal(broken.history[name], column, err_msg=name)
    for series in SERIES:
        steps = unbroken.steps(series)
        assert broken.steps(series) == (sorted({*steps, *ends}) if steps else [])
        for path in (unbroken.folder / series).glob("*.h5"):
            np.testing.assert_equal(arrays(broken.folder / series / path.name), arrays(path))
    assert not list(broken.folder.rglob("*.part*"))


# The format, as docs/restart.md gives it.

HEADER = (
    "step species edge_origin supplied supply_rate entered left escaped energetic poynting "
    "absorbed initial_energy half_range front_fit averages particles parts real_bytes "
    "field_checksum load_checksum"
)
TABLES = ("parts", "blocks", "position", "u")


def words(values):
    values = np.ravel(values)
    return (values.astype(np.float64) if values.dtype.kind == "f" else values).view(np.uint64)


def checksum(values, first=0):
    golden, u64 = np.uint64(0x9E3779B97F4A7C15), np.uint64
    values = words(values)
    z = ((np.arange(first, first + values.size, dtype=u64) * golden) ^ values) + golden
    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
    return int((z ^ (z >> u64(31))).sum())


def header_checksum(file):
    deck = np.frombuffer(file.attrs["deck"], np.uint8).astype(np.uint64)
    names = HEADER.split() + ["window", "dropped", "dropped_fields"] * int(
        file.attrs["format_version"] > 1
    )
    return checksum(np.concatenate([*(words(file.attrs[name]) for name in names), deck]))


def block_checksum(position, u, first, count):
    rows = slice(first, first + count)
    return (
        checksum(position[rows], position.shape[1] * first) + checksum(u[rows], 3 * first)
    ) % 2**64


def replace_particles(species, position, u, compression=None):
    """For a file from one rank. The index stays sound, and each block spans the whole part."""
    blocks = species["blocks"][()]
    blocks[:, :6] = species["parts"][0, :6]
    for row in blocks:
        row[8] = block_checksum(position, u, *row[6:8].tolist())
        row[9] = checksum(row[:9])
    for name, values in {"position": position, "u": u, "blocks": blocks}.items():
        del species[name]
        species.create_dataset(name, data=values, compression=compression)
