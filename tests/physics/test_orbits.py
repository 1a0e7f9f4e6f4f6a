"""Test particles in given fields, and at the edges of the box."""

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    EPSILON,
    TEST_PARTICLES,
    Experiment,
    lorentz_factor,
    setup,
    smoke,
    within,
)

from conftest import settings

GRIDS = [[45], [37, 19], [11, 9, 10]]
THETA, PHI = np.radians([60, 30])
OBLIQUE = {"Btheta": 60, "Bphi": 30}
B_DIRECTION = np.array([np.cos(THETA), np.sin(THETA) * np.sin(PHI), np.sin(THETA) * np.cos(PHI)])


def rotate(vector, axis, angle):
    parallel = axis * (axis @ vector)
    return parallel + (vector - parallel) * np.cos(angle) + np.cross(axis, vector) * np.sin(angle)


def pushed_by(pusher):
    return settings({f"particles.species.{s}.pusher": pusher for s in (1, 2)})


def shift_error(box, start, end, shift):
    """How far a rigid periodic shift misses the cloud `end`, from the phase of its longest wave."""
    k = 2 * np.pi / box.size[:, None]
    moved = start + shift[: box.dim, None]
    return np.angle(np.exp(1j * k * end).sum(1) / np.exp(1j * k * moved).sum(1)) / k[:, 0]


@pytest.mark.parametrize("cells", GRIDS, ids=str)
@pytest.mark.parametrize(("pusher", "order"), [("Boris", 1), ("Vay", 2)])
def test_gyration(foreshock, cells, pusher, order):
    box = Experiment(cells, steps=500, ppc=0.3, masses=(1, 4), larmor=2, order=order)
    u0, field = np.array([1.0, -2.0, 0.5]), 3.0
    keys = setup(u=u0, Bmag=field, **OBLIQUE) | TEST_PARTICLES | ALL_PARTICLES
    result = box.run(foreshock, keys, *pushed_by(pusher))

    gamma = lorentz_factor(u0)
    for species, charge_to_mass in ((1, -1), (2, 1 / 4)):
        # Both turn by 2 atan(omega dt / 2) in a step. Each step may round u once, and the place.
        turn = -2 * np.arctan(charge_to_mass * field / (box.larmor * gamma) * box.dt / 2)
        path = np.array([rotate(u0, B_DIRECTION, turn * (n + 1)) for n in range(box.steps)])
        (start, _), (end, u) = box.particles(result, species, 0), box.particles(result, species)
        rounding = box.steps * EPSILON
        within("gyration, u", (u.T - path[-1]) / gamma, rounding)
        error = shift_error(box, start, end, path.sum(0) * box.dt / gamma)
        within("gyration, place in cells", error / box.dx, 4 * rounding)


@pytest.mark.parametrize("cells", GRIDS, ids=str)
def test_drift_across_the_field(foreshock, cells):
    """A particle released at rest is at rest again after each gyration in the drifting frame."""
    box = Experiment(cells, steps=1200, ppc=0.3, masses=(1, 2))
    flow = np.array([-0.6, 0, 0])
    drift = np.cross(np.cross(B_DIRECTION, flow), B_DIRECTION)  # E x B / B^2
    duration = box.steps * box.dt
    # The period in the box is 2 pi gamma^3 m r0 / B: one for the heavy species, two for the light.
    field = 2 * np.pi * (1 - drift @ drift) ** -1.5 * 2 / duration
    keys = setup(drift_ux=0.75, Bmag=field, **OBLIQUE) | TEST_PARTICLES | ALL_PARTICLES
    result = box.run(foreshock, keys)

    for species, turns in ((1, 2), (2, 1)):
        second_order = (2 * np.pi * turns / box.steps) ** 2
        (start, _), (end, u) = box.particles(result, species, 0), box.particles(result, species)
        error = shift_error(box, start, end, drift * duration)
        within("drift, velocity", error / duration, second_order)
        within("drift, u after whole turns", u, 2 * np.pi * turns * second_order)


def test_only_vay_lets_a_fast_flow_cross_a_strong_field_freely(foreshock):
    box = Experiment([45], steps=200, ppc=1)
    u0 = np.array([-10.0, 0, 0])
    keys = setup(drift_ux=10, u=u0, Bmag=8, **OBLIQUE) | TEST_PARTICLES | ALL_PARTICLES
    stray = {
        pusher: box.particles(box.run(foreshock, keys, *pushed_by(pusher)), 1)[1].T / 10 - u0 / 10
        for pusher in ("Boris", "Vay")
    }
    # The rounding of E and B leaves a force of epsilon times either.
    rounding = 4 * EPSILON * 8 / 10 * box.steps * box.dt
    within("free drift with Vay, u", stray["Vay"], rounding)
    assert np.abs(stray["Boris"]).max() > 100 * rounding


def test_a_heavy_ion_keeps_kicks_smaller_than_its_last_place(foreshock):
    """A cold ion gyrates in the drifting frame. Each kick is a tenth of the spacing of its ux."""
    box = Experiment([32], steps=200_000, ppc=1, masses=(1, 1836))
    drift, gyration, turn = 0.1, 1e-4, np.pi / 2
    field = turn * 1836 * (1 + drift**2) / (box.steps * box.dt)
    keys = setup(drift_ux=drift, u=[-drift, gyration, 0], Bmag=field, Btheta=90)
    keys |= TEST_PARTICLES | ALL_PARTICLES | {"output.stats.enable": False}
    u = box.particles(box.run(foreshock, keys, *pushed_by("Vay")), 2)[1]
    spacing = float(np.spacing(np.float32(drift)))
    assert gyration * turn / box.steps < spacing / 8
    # Rounding at random walks by under half a spacing a step. The drift itself is known to one.
    expected = [-drift + gyration * np.hypot(1, drift), 0, 0]
    within("gyration of a heavy ion, u", u.T - expected, 2 * spacing * np.sqrt(box.steps))


def test_the_orbit_is_the_same_ten_million_cells_away(foreshock):
    box = Experiment([10**7 + 4096], steps=8, ppc=0.004)
    keys = setup(u=[2.0, 0.1, 0], Bmag=0.5, **OBLIQUE) | TEST_PARTICLES | ALL_PARTICLES
    result = box.run(foreshock, keys)

    (start, _), (end, u) = box.particles(result, 1, 0), box.particles(result, 1)
    assert start.size == end.size
    assert start.min() < 4096 * box.dx
    assert start.max() > 10**7 * box.dx
    assert np.all(u == u[:, :1])
    shifts = (np.sort(end[0]) - np.sort(start[0])) / box.dx
    assert shifts.min() > 3
    within("spread of the shift over 1e7 cells", np.ptp(shifts), EPSILON)


SIDES = [("PERIODIC",) * 2, ("REFLECT",) * 2, ("REFLECT", "ABSORB"), ("ABSORB", "REFLECT")]


def fly(x, u, length, sides, duration):
    """Free flight along one axis: the place, the sign of u, and whether the particle remains."""
    aim = x + u * duration
    if sides[0] == "PERIODIC":
        return aim % length, 1, True
    reflected = np.floor(aim / length) % 2 == 1
    low = 0 if sides[0] == "ABSORB" else -length if sides[1] == "ABSORB" else -np.inf
    high = length if sides[1] == "ABSORB" else 2 * length if sides[0] == "ABSORB" else np.inf
    place = np.where(reflected, -aim % length, aim % length)
    return place, np.where(reflected, -1, 1), (aim >= low) & (aim < high)


@pytest.mark.parametrize("sides", [*SIDES[:3], smoke(SIDES[3])], ids="-".join)
@pytest.mark.parametrize("cells", GRIDS, ids=str)
def test_free_particles_at_the_boundaries(foreshock, cells, sides):
    fields = "PERIODIC" if sides[0] == "PERIODIC" else "CONDUCTOR"
    box = Experiment(cells, steps=50, ppc=6, sides=[([fields], sides)] * 3)
    result = box.run(foreshock, setup(temperature=1) | TEST_PARTICLES | ALL_PARTICLES)

    x, u = box.particles(result, 1, 0)
    gamma, remains = lorentz_factor(u), np.ones(x.shape[1], dtype=bool)
    for a in range(box.dim):
        x[a], sign, inside = fly(x[a], u[a] / gamma, box.size[a], sides, box.steps * box.dt)
        u[a] *= sign
        remains &= inside
    assert remains.all() != ("ABSORB" in sides)
    assert result.history["left_1"][-1] == np.sum(~remains)

    x, u = x[:, remains], u[:, remains]
    x_end, u_end = box.particles(result, 1)
    order, order_end = np.lexsort(u), np.lexsort(u_end)
    np.testing.assert_array_equal(u_end[:, order_end], u[:, order])
    error = (x_end[:, order_end] - x[:, order]) / box.dx
    within("free flight, place in cells", error, box.steps * EPSILON)
