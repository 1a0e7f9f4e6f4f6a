"""Decks edited between jobs."""

import h5py
import numpy as np
import pytest
from restart_kit import DX, LAYER, box, checkpoint_path, errors, shock, snapshot

from conftest import settings


def test_safe_edits_apply_and_are_reported(foreshock):
    first = foreshock(shock(), "--set=simulation.runtime=1.8")
    assert first.summary["steps"] == 20
    old_rho = first.history["Rho"]
    edits = {
        "simulation.runtime": 3.6,
        "output.fields.interval": 10,
        "output.fields.downsampling": 4,
        "output.spectra.enable": False,
        "output.stats.interval": 10,
        "output.stats.quantities": ["Npart", "B^2"],
        "checkpoint.keep": 1,
        "particles.species.1.label": "electrons",
    }
    job = foreshock(shock(), *settings(edits), "--restart", ranks=2, folder=first.folder)
    assert all(job.stderr.count(f"notice: {key} is now ") == 1 for key in edits)
    assert job.stderr.count(" is now ") == len(edits)
    assert "runtime = 3.6" in (job.folder / "deck.txt").read_text()
    assert job.steps("fields") == [0, 20, 30, 40] and job.steps("spectra") == [0, 20]
    whole = foreshock(shock(), "--steps", 40)
    assert job.summary["state_checksum"] == whole.summary["state_checksum"]

    history = job.history
    assert list(history["step"]) == [0, 5, 10, 15, 20, 30, 40]
    np.testing.assert_array_equal(history["B^2"], whole.history["B^2"][[0, 1, 2, 3, 4, 6, 8]])
    np.testing.assert_array_equal(history["Rho"], [*old_rho, np.nan, np.nan])
    count = history["particles_1"] + history["particles_2"]
    np.testing.assert_array_equal(history["Npart"], [*[np.nan] * 5, *count[5:]])


@pytest.mark.smoke
def test_unsafe_edits_are_all_refused_by_name_and_lose_nothing(foreshock):
    folder = foreshock(shock(), "--steps", 10).folder
    before = snapshot(folder)
    edits = {
        "simulation.seed": 3,
        "grid.boundaries.match.ds": 3.0,
        "scales.larmor0": 6.0,
        "algorithms.current_filters": 3,
        "algorithms.timestep.CFL": 0.4,
        "particles.ppc0": 9,
        "particles.species.2.mass": 5,
        "setup.Btheta": 61,
        "setup.filling_fraction": 0.6,
    }
    job = foreshock(shock(), *settings(edits), "--restart", ranks=3, folder=folder, check=False)
    assert job.returncode == 2
    assert [message.split()[1] for message in errors(job)[:-1]] == list(edits)
    assert "setup.Btheta is 61.0, but the run was saved with 60.0" in job.stderr
    assert snapshot(folder) == before


def test_only_a_longer_box_of_the_same_cells_is_admitted(foreshock):
    folder = foreshock(shock(), "--steps", 1).folder

    def status(keys):
        options = *settings(keys), "--restart", "--dry-run"
        return foreshock(shock(), *options, folder=folder, check=False).returncode

    assert status(box(320)) == 0
    assert status(box(320) | {"setup.filling_fraction": 0.25}) == 0
    assert status(box(150)) == 2
    assert status(box(320) | {"grid.extent": [[-40, 40], [0, 2]]}) == 2
    assert status({"grid.resolution": [320, 16]}) == 2
    assert status({"grid.resolution": [320, 16], "grid.extent": [[0, 80], [0, 4]]}) == 2


def test_a_run_killed_before_its_first_checkpoint_refuses_unsafe_edits_too(foreshock):
    folder = foreshock(shock(1), "--steps", 10, "--set=checkpoint.keep=0").folder
    (folder / "summary.json").unlink()
    job = foreshock(shock(1), "--restart", "--set=setup.Bmag=2", folder=folder, check=False)
    assert job.returncode == 2 and "setup.Bmag" in errors(job)[0]


def test_a_box_lengthened_in_time_equals_one_that_was_long_from_the_start(foreshock):
    """In 1D only: elsewhere random numbers go by a cell's number, which changes with the length."""
    folder = foreshock(shock(1), "--steps", 50).folder
    longer = settings(box(320, 1))
    foreshock(shock(1), *longer, "--steps", 400, "--restart", ranks=3, folder=folder)
    job = foreshock(shock(1), *longer, "--steps", 800, "--restart", ranks=2, folder=folder)
    whole = foreshock(shock(1), *longer, "--steps", 800, "--set=setup.filling_fraction=0.25")
    assert job.summary["state_checksum"] == whole.summary["state_checksum"]


def edge(file):
    return np.flatnonzero(file["load"][()])[-1] + 1


def largest_div_b(file, dim):
    """As a difference across a cell, behind the matching layer."""
    end = len(file["load"]) - LAYER
    divergence = np.diff(file["Bx"][: end + 1].astype(float), axis=0)
    for axis in range(1, dim):
        component = file["B" + "xyz"[axis]][:end].astype(float)
        divergence += np.roll(component, -1, axis) - component
    return abs(divergence).max()


@pytest.mark.parametrize(("dim", "split"), [(1, [3]), (2, [2, 2]), (3, [2, 1, 1])])
def test_an_edge_that_had_stopped_moves_on_without_a_jump(foreshock, dim, split):
    keys = {"setup.filling_fraction": 1, "checkpoint.keep": -1, "output.stats.interval": 1}
    first = foreshock(shock(dim), *settings(keys | box(64, dim)), "--steps", 100)
    keys |= box(128, dim) | {"checkpoint.interval": 101, "simulation.domain.decomposition": split}
    options = *settings(keys), "--restart", "--steps", 200
    job = foreshock(shock(dim), *options, ranks=np.prod(split), folder=first.folder)

    cells_per_step = 0.25 * 0.5 / dim**0.5
    for step in (100, 101, 200):
        with h5py.File(checkpoint_path(job.folder, step)) as file:
            assert edge(file) == int(64 - LAYER + 0.5 + cells_per_step * (step - 100))
            # Rounding in single precision gives 1e-6, and an unmended layer more than 1e-3.
            assert largest_div_b(file, dim) < 2e-5
    assert job.history["gauss_residual"].max() < 1e-4
    assert job.dump("fields")["meshes/N"].shape[0] == 128


def test_a_short_box_keeps_its_default_layer_when_lengthened(foreshock):
    deck = shock(1).replace("grid.boundaries.match.ds", "#")
    folder = foreshock(deck, *settings(box(64, 1)), "--steps", 5).folder
    for steps in (10, 15):
        foreshock(deck, *settings(box(256, 1)), "--steps", steps, "--restart", folder=folder)
    assert f"ds = [[0.0, {16 * DX}]]" in (folder / "deck.txt").read_text()
