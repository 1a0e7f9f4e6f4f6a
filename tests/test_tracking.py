"""Tracked particles keep their ids, whatever the ranks, the injector and restarts do."""

import numpy as np
import pytest

from conftest import settings
from post_deck import DUMP_STEPS, DX, shock_deck

# Hot electrons, which the injector often replaces, and an edge that recedes.
BUSY = {
    "setup.temperature": 0.3,
    "setup.filling_fraction": 0.5,
    "setup.injector_velocity": 0.5,
    "output.particles.stride": 1,
    "checkpoint.keep": 1,
}
TRACKED = BUSY | {f"particles.species.{s}.tracking": True for s in (1, 2)}


def by_id(result, species, step):
    """Every column of one dump, in order of id."""
    group = result.dump("particles", step)[f"particles/species_{species}"]
    order = np.argsort(group["id"][...])
    vectors = ("position", "momentum", "E", "B")
    columns = {f"{name}/{a}": group[name][a][...][order] for name in vectors for a in group[name]}
    return columns | {"id": group["id"][...][order]}


@pytest.mark.smoke
def test_ids_are_unique_and_stable_through_injection_ranks_and_restart(foreshock):
    whole = foreshock(shock_deck(), *settings(TRACKED))
    broken = foreshock(shock_deck(), *settings(TRACKED), "--steps", 20, ranks=3)
    broken = foreshock(shock_deck(), *settings(TRACKED), "--restart", ranks=2, folder=broken.folder)
    assert whole.history["left_1"][-1] > 0

    seen, gone, before = set(), set(), None
    for step in DUMP_STEPS:
        electrons, ions = (by_id(whole, species, step) for species in (1, 2))
        np.testing.assert_equal(by_id(broken, 1, step), electrons)
        ids = {*electrons["id"], *ions["id"]}
        assert len(ids) == len(electrons["id"]) + len(ions["id"])
        assert not ids & gone
        gone |= seen - ids
        seen |= ids
        if before:  # an id still names the same particle: none has outrun light
            _, old, new = np.intersect1d(before["id"], electrons["id"], return_indices=True)
            moved = np.abs(electrons["position/x"][new] - before["position/x"][old])
            assert 0 < moved.max() < 10 * whole.dump("particles").attrs["dt"]
        before = electrons
    assert gone


def test_a_sample_holds_the_same_particles_in_every_dump_and_changes_no_physics(foreshock):
    everyone = foreshock(shock_deck(), *settings(TRACKED))
    sampled = foreshock(shock_deck(), *settings(TRACKED | {"output.particles.stride": 7}))
    untracked = foreshock(shock_deck(), *settings(BUSY))
    assert sampled.summary["state_checksum"] == untracked.summary["state_checksum"]

    chosen = np.concatenate([by_id(sampled, 1, step)["id"] for step in DUMP_STEPS])
    for step in DUMP_STEPS:
        present, sample = by_id(everyone, 1, step)["id"], by_id(sampled, 1, step)["id"]
        np.testing.assert_array_equal(sample, np.intersect1d(present, chosen))
        assert abs(len(sample) - len(present) / 7) < 5 * np.sqrt(len(sample))


@pytest.mark.parametrize("dim", [1, 2, 3])
def test_the_fields_at_a_particle_are_interpolated_from_the_yee_grid(foreshock, dim):
    result = foreshock(shock_deck(dim), *settings(TRACKED | {"output.debug.as_is": True}), ranks=2)
    particles, meshes = by_id(result, 2, DUMP_STEPS[-1]), result.dump("fields")["meshes"]
    clear_of_wall = particles["position/x"] > DX / 2
    places = np.array([particles[f"position/{a}"][clear_of_wall] for a in "xyz"[:dim]]) / DX
    for name in (f"{field}/{a}" for field in "EB" for a in "xyz"):
        grid, shifted = meshes[name][...], places - meshes[name].attrs["position"][:, None]
        cell = np.floor(shifted).astype(int)
        expected = 0
        for corner in np.ndindex((2,) * dim):
            node = cell + np.array(corner)[:, None]
            weight = np.prod(1 - np.abs(shifted - node), axis=0)
            expected += weight * grid[tuple(node % np.array(grid.shape)[:, None])]
        rounding = 8 * 2**-24 * np.abs(grid).max()  # of up to seven interpolations in float32
        np.testing.assert_allclose(particles[name][clear_of_wall], expected, rtol=0, atol=rounding)
