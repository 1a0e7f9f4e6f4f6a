"""A run in pieces is the unbroken run."""

import os
import random
import shutil
import signal
from pathlib import Path

import h5py
import numpy as np
import pytest
from restart_kit import (
    TABLES,
    assert_same_run,
    block_checksum,
    box,
    checkpoint_path,
    checkpoint_steps,
    checksum,
    header_checksum,
    meddling,
    replace_particles,
    shock,
)

from conftest import settings

KEPT = {version: Path(__file__).parent / f"format_{version}.h5" for version in (1, 2)}


@pytest.mark.parametrize(
    ("dim", "splits"),
    [
        (1, [[2], [5], [1], [3], [4], [2]]),
        (2, [[1, 1], [3, 1], [2, 2], [1, 2], [4, 1], [2, 1]]),
        (3, [[2, 1, 1], [1, 1, 2], [1, 2, 2], [3, 1, 1], [1, 1, 1], [2, 2, 1]]),
    ],
)
def test_five_restarts_on_changing_ranks_equal_the_unbroken_run(foreshock, tmp_path, dim, splits):
    ends = [13, 20, 35, 36, 64, 90]  # on and off the schedules of dumps, rows and moving cuts
    for end, split in zip(ends, splits, strict=True):
        options = "--restart", "--steps", end, *settings({"simulation.domain.decomposition": split})
        chain = foreshock(shock(dim), *options, ranks=np.prod(split), folder=tmp_path / "chain")
        assert ("starts at step 0" in chain.stderr) == (end == ends[0])
    assert chain.summary["first_step"] == ends[-2]
    assert chain.history["left_2"][-1] > 0, "no ion escaped, so the supply was never corrected"
    assert checkpoint_steps(chain.folder) == ends[-2:]
    assert_same_run(chain, foreshock(shock(dim), "--steps", ends[-1]), ends)


@pytest.mark.parametrize(
    "keys",
    [
        pytest.param({}, marks=pytest.mark.smoke),
        {"particles.ppc0": 0},
        {"setup.filling_fraction": 0},
        {
            "simulation.pgen": "uniform",
            "grid.boundaries.fields": [["PERIODIC"], ["CONDUCTOR"]],
            "grid.boundaries.particles": [["PERIODIC"], ["REFLECT"]],
        },
    ],
    ids=["shock", "vacuum", "empty ranks", "periodic with side walls"],
)
def test_one_restart_equals_the_unbroken_run(foreshock, keys):
    first = foreshock(shock(), *settings(keys), "--steps", 7, ranks=2)
    options = *settings(keys), "--steps", 25
    second = foreshock(shock(), *options, "--restart", ranks=3, folder=first.folder)
    assert_same_run(second, foreshock(shock(), *options), [7])


def test_a_run_killed_at_fifty_random_moments_equals_the_unbroken_run(foreshock, tmp_path):
    rng, folder = random.Random(1), tmp_path / "killed"
    keys = settings({"checkpoint.interval": 9, "output.interval": 12})
    cut_short = []
    for kill in range(50):
        ranks = rng.choice([2, 3]) if kill % 7 == 3 else 1
        moment = {"event": rng.randint(1, 80), "microseconds": kill % 2 * rng.randint(1, 3000)}
        path = folder / rng.choice(["", "checkpoints", "fields"])
        env = meddling(path=path, signal=int(signal.SIGKILL), rank=rng.randrange(ranks), **moment)
        job = foreshock(
            shock(), *keys, "--restart", ranks=ranks, folder=folder, env=env, check=False
        )
        assert job.returncode in (-signal.SIGKILL, signal.SIGKILL, 128 + signal.SIGKILL), job.stderr
        assert "damaged" not in job.stderr
        cut_short += [path.parent.name for path in folder.rglob("*.h5.part")]
    assert {"checkpoints", "fields"} <= set(cut_short)

    options = *keys, "--steps", checkpoint_steps(folder)[-1] + 30
    last = foreshock(shock(), *options, "--restart", folder=folder)
    assert last.summary["first_step"] > 50
    assert_same_run(last, foreshock(shock(), *options))


def test_an_end_off_the_schedule_does_not_widen_later_histograms(foreshock):
    """A cold flow is heated at the wall at once, and its range outgrown."""
    keys = settings({"setup.temperature": 0, "setup.drift_ux": 0.49, "output.interval": 1000})
    job = foreshock(shock(1), *keys, "--steps", 200)

    def half_range(step):
        return -job.dump("phase_space", step)["meshes/x_ux_1"].attrs["gridGlobalOffset"][1]

    with h5py.File(checkpoint_path(job.folder, 200)) as file:
        assert file.attrs["half_range"][0] == half_range(0) < half_range(200)


def test_ranks_share_the_load_from_the_first_step_and_read_only_their_own(foreshock, tmp_path):
    keys = box(800, 1) | {"particles.ppc0": 500, "setup.drift_ux": 2, "output.format": "disabled"}
    options = *settings(keys | {"setup.injector_velocity": 0}), "--steps", 500
    first = foreshock(shock(1), *options)
    (first.folder / "summary.json").unlink()  # as if killed just before it
    env = meddling(path="checkpoint.", reads=tmp_path / "reads")
    again = foreshock(shock(1), *options, "--restart", ranks=4, folder=first.folder, env=env)

    with h5py.File(path := checkpoint_path(first.folder, 500)) as file:
        load = file["load"][()]
    assert load[:100].sum() > 1.2 * load.sum() / 4, "even cuts would have done"
    # A cut is off by at most half a plane.
    assert again.summary["load_imbalance"] <= 1 + load.max() / (load.sum() / 4)
    assert again.summary["particle_steps"] == 0
    assert list(again.history["step"]) == list(range(0, 501, 5))
    # A quarter each, and at either cut up to one tile of the densest plasma.
    reads = np.loadtxt(tmp_path / "reads")
    assert len(reads) == 4 and reads.sum() < 2 * path.stat().st_size


def test_a_window_moves_on_after_a_restart_as_it_would_have(foreshock):
    keys = box(200, 2) | {
        "grid.moving_window.downstream": 12,
        "setup.drift_ux": 3,
        "setup.Bmag": 10,
    }
    options = settings(keys | {"setup.injector_velocity": 1, "output.format": "disabled"})
    whole = foreshock(shock(), *options, "--steps", 900)
    folder = foreshock(shock(), *options, "--steps", 500).folder
    for steps, ranks in ((605, 3), (900, 2)):
        part = foreshock(
            shock(), *options, "--steps", steps, "--restart", ranks=ranks, folder=folder
        )
    assert len(set(whole.history["window_start"][whole.history["step"] > 500])) > 3
    assert part.summary["state_checksum"] == whole.summary["state_checksum"]
    for name in ("window_start", "energy_dropped", "left_1", "shock_speed"):
        np.testing.assert_array_equal(part.history[name], whole.history[name])


def assert_as_the_manual_says(file):
    assert file.attrs["header_checksum"] == header_checksum(file)
    fields = [checksum(file[field + axis][()]) for field in "EB" for axis in "xyz"]
    assert fields == list(file.attrs["field_checksum"])
    assert checksum(file["load"][()]) == file.attrs["load_checksum"]
    dim, load = file["Ex"].ndim, 0
    for species, count in zip(("species_1", "species_2"), file.attrs["particles"], strict=True):
        parts, blocks, position, u = (file[species][name][()] for name in TABLES)
        assert len(position) == blocks[:, 7].sum() == count
        load += np.bincount(position[:, 0] >> 24, minlength=len(file["load"]))
        for row in (*parts, *blocks):
            assert checksum(row[:9]) == row[9]
        for row in blocks.tolist():
            assert block_checksum(position, u, *row[6:8]) == row[8]
            cells = position[row[6] : row[6] + row[7], :dim] >> 24
            assert ((cells >= row[:dim]) & (cells < row[3 : 3 + dim])).all()
    np.testing.assert_array_equal(file["load"], load)


@pytest.mark.parametrize("version", KEPT)
def test_the_kept_checkpoint_is_as_the_manual_says(version):
    with h5py.File(KEPT[version]) as file:
        assert file.attrs["format_version"] == version
        assert_as_the_manual_says(file)


@pytest.mark.parametrize(
    ("split", "ppc"), [([1], 5000), ([2, 1], 700), ([1, 2, 1], 40), ([1, 1, 2], 40)]
)
def test_a_new_checkpoint_is_as_the_manual_says(foreshock, split, ppc):
    """With many blocks, lists that straddle them, and ids for one species."""
    keys = {"particles.ppc0": ppc, "particles.species.2.tracking": True}
    keys |= {"simulation.domain.decomposition": split, "output.format": "disabled"}
    job = foreshock(shock(len(split)), *settings(keys), "--steps", 3, ranks=np.prod(split))
    with h5py.File(checkpoint_path(job.folder, 3)) as file:
        assert len(file["species_2/blocks"]) > 4
        assert_as_the_manual_says(file)


@pytest.mark.smoke
@pytest.mark.parametrize("compression", [None, "gzip"])
def test_particles_may_come_in_any_order(foreshock, compression):
    keys = settings({"particles.ppc0": 64, "particles.species.2.tracking": True})
    folder = foreshock(shock(), *keys, "--steps", 20).folder
    with h5py.File(checkpoint_path(folder, 20), "r+") as file:
        for species in (file["species_1"], file["species_2"]):
            order = np.random.default_rng(1).permutation(len(species["u"]))
            replace_particles(
                species, species["position"][()][order], species["u"][()][order], compression
            )
    job = foreshock(shock(), *keys, "--restart", "--steps", 40, ranks=2, threads=2, folder=folder)
    assert job.summary["first_step"] == 20
    assert_same_run(job, foreshock(shock(), *keys, "--steps", 40))


@pytest.mark.smoke
@pytest.mark.parametrize(("version", "length"), [(1, 48), (2, 160)])
def test_the_kept_checkpoint_restarts(foreshock, tmp_path, version, length):
    with h5py.File(KEPT[version]) as file:
        deck, step = file.attrs["deck"].decode(), int(file.attrs["step"][0])
        moved = file.attrs.get("window", [0])[0]
        particles, u = file.attrs["particles"], file["species_2/u"][()].astype(float)
    (path := checkpoint_path(tmp_path / "old", step)).parent.mkdir(parents=True)
    shutil.copy(KEPT[version], path)
    history = foreshock(
        deck, "--restart", "--steps", step + 20, ranks=3, folder=tmp_path / "old"
    ).history
    assert list(history["step"][[0, -1]]) == [step, step + 20]
    assert [history["particles_1"][0], history["particles_2"][0]] == list(particles)
    assert history.get("window_start", [0])[0] == 0.5 * moved and bool(moved) == (version > 1)
    kinetic = 4.0 * (np.sqrt(1 + (u**2).sum(axis=1)) - 1).sum() / (4 * length * 4)
    assert history["energy_kinetic_2"][0] == pytest.approx(kinetic, rel=1e-6)  # single precision
    assert history["gauss_residual"].max() < 1e-4  # a misplaced particle would give 1e-2


@pytest.mark.skipif("FORESHOCK_OTHER_BUILD" not in os.environ, reason="no FORESHOCK_OTHER_BUILD")
def test_a_run_passes_to_another_build_and_back(foreshock):
    """Cool, so that no particle escapes: rounding would decide what is drawn to replace it."""
    other = Path(os.environ["FORESHOCK_OTHER_BUILD"]).resolve() / "foreshock"
    deck = shock().replace("temperature = 0.1", "temperature = 0.002")
    whole = foreshock(deck, "--steps", 60)
    folder = foreshock(deck, "--steps", 20).folder
    foreshock(deck, "--steps", 40, "--restart", folder=folder, program=other)
    back = foreshock(deck, "--steps", 60, "--restart", ranks=2, folder=folder)
    assert back.summary["first_step"] == 40 and back.history["left_1"][-1] == 0
    assert back.history["gauss_residual"].max() < 1e-4
    # Builds round differently. One particle more or less would move these by 3e-4.
    for name in ("step", "energy_magnetic", "energy_kinetic_1", "energy_kinetic_2", "particles_1"):
        np.testing.assert_allclose(back.history[name], whole.history[name], rtol=1e-5)
    field = [run.dump("fields")["meshes/B/z"][()] for run in (back, whole)]
    np.testing.assert_allclose(*field, atol=1e-3)
