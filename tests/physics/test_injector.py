"""The plasma that the injector supplies, and the fields at its edge."""

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    OPEN,
    TEST_PARTICLES,
    WALL_AND_INFLOW,
    Experiment,
    fields_every,
    mesh,
    setup,
    within,
)
from maxwell_juttner import assert_maxwell_juttner

LAYER = 32  # cells, by default


def edge_at(box, flow, step):
    """In cells."""
    moving_time = max(step * box.dt - flow.get("injection_start", 0), 0)
    edge = (
        flow["filling_fraction"] * box.cells[0] + flow["injector_velocity"] * moving_time / box.dx
    )
    return int(min(edge + 1e-6, box.cells[0] - LAYER))


def assert_upstream(box, result, flow, start):
    """Compares the plasma from cell `start` to the edge with the deck's."""
    edge = edge_at(box, flow, box.steps)
    per_plane = box.ppc / 2 * np.prod(box.cells[1:])
    for species, mass in enumerate(box.masses, 1):
        x, u = box.particles(result, species)
        x = x[0] / box.dx
        assert edge - 0.1 < x.max() < edge
        counts = np.histogram(x, 4 * (edge - start), (start, edge))[0]
        within("upstream density", counts.mean() * 4 / per_plane - 1, 0.01)
        # Each mode of shot noise has an exponential power of mean 1, and no plasma here has more.
        power = np.abs(np.fft.rfft(counts)[1:]) ** 2 / counts.sum()
        within("strongest stripe over shot noise", power.max(), np.log(power.size * 1e4))
        last = (counts[-4:].sum() - per_plane) / np.sqrt(per_plane)
        within("density in the last cell, in sigma", last, 5)
        theta = flow["temperature"] / mass
        assert_maxwell_juttner("upstream", u[:, x >= start], theta, [-flow["drift_ux"], 0, 0])


def flow(drift, temperature, velocity, filling, frequency, start=0):
    return {
        "drift_ux": drift,
        "temperature": temperature,
        "injector_velocity": velocity,
        "filling_fraction": filling,
        "injection_frequency": frequency,
        "injection_start": start,
    }


# The cells, the steps, the flow, and the first cell that the open left end has not disturbed.
SUPPLIES = {
    "subsonic, still": ([400], 1200, flow(0.02, 0.05, 0, 1, 100), 290),
    "subsonic, receding": ([400], 1200, flow(0.02, 0.05, 0.05, 0.8, 1), 280),
    "slow, still": ([300], 2000, flow(0.1, 0.01, 0, 1, 1000), 170),
    "slow, at c from nothing": ([500], 800, flow(0.1, 0.01, 1, 0, 100), 140),
    "hydrogen, receding": ([300], 1200, flow(0.1, 0.168, 0.1, 0.6, 100), 150),
    "fast, still": ([200, 5], 1000, flow(0.6, 0.05, 0, 0.7, 7), 60),
    "fast, late start": ([300, 5], 800, flow(0.6, 0.05, 0.8, 0.3, 1000, start=30), 70),
    "hot, meets the layer": ([200, 3, 2], 700, flow(1.5, 1, 1, 0.4, 20), 60),
    "relativistic, still": ([200], 1000, flow(10, 0.01, 0, 1, 1), 50),
    "relativistic, at c": ([250, 2, 3], 600, flow(5, 0.1, 1, 0, 100), 50),
}


@pytest.mark.parametrize("name", SUPPLIES)
def test_the_supply_is_the_upstream_plasma(foreshock, name):
    cells, steps, flow, start = SUPPLIES[name]
    masses = (1, 1836 if "hydrogen" in name else 9)
    box = Experiment(cells, steps, "shock", masses=masses, filters=4, sides=[OPEN])
    # The count fluctuates only by what crosses the window's ends, far less than its square root.
    box.ppc = round(2 * 40_000 / (edge_at(box, flow, steps) - start) / np.prod(cells[1:])) + 0.5
    result = box.run(foreshock, setup(**flow, Bmag=0.2, Btheta=70, Bphi=30) | ALL_PARTICLES)
    assert_upstream(box, result, flow, start)


def test_a_sparse_cold_supply_has_the_right_mean(foreshock):
    box = Experiment([160, 700], 400, "shock", ppc=0.3, sides=[OPEN])
    history = box.run(foreshock, setup(**flow(0.75, 0, 0, 1, 100)) | TEST_PARTICLES).history
    expected = 0.15 * 700 * 0.6 * box.steps * box.dt / box.dx
    within("sparse supply", history["entered_1"][-1] / expected - 1, 0.01)


def test_particles_that_stream_back_are_lost(foreshock):
    """Free particles bounce off the wall, overtake the injector and leave: the box then holds two
    beams, and the inflow has not noticed the outflow."""
    box = Experiment([400], 2000, "shock", ppc=200, masses=(1, 9), sides=[WALL_AND_INFLOW])
    upstream = flow(0.75, 1e-4, 0.2, 0.1, 10)
    result = box.run(foreshock, setup(**upstream) | TEST_PARTICLES | ALL_PARTICLES)
    expected = edge_at(box, upstream, box.steps) * box.ppc / 2
    history = result.history
    for species in (1, 2):
        count, entered, left = (history[f"{n}_{species}"] for n in ("particles", "entered", "left"))
        np.testing.assert_array_equal(count, count[0] + entered - left)
        ux = box.particles(result, species)[1][0]
        for beam in (ux < 0, ux > 0):
            within("density of each beam", beam.sum() / expected - 1, 0.01)


def test_the_history_accounts_for_the_energy_that_enters_and_leaves(foreshock):
    box = Experiment([150, 5], 400, "shock", masses=(1, 9), sides=[OPEN])
    history = box.run(foreshock, setup(**flow(1, 0.3, 0.5, 0.3, 10)) | TEST_PARTICLES).history
    kinetic = history["energy_kinetic_1"] + history["energy_kinetic_2"]
    assert history["energy_left"][-1] > kinetic[0]
    balance = kinetic - kinetic[0] - history["energy_entered"] + history["energy_left"]
    within("energy balance of free particles", balance / kinetic[-1], 1e-7)  # equal terms cancel


def field_errors(result, step):
    """E and B less their upstream values, which the vacuum has at the start."""
    now, first = result.dump("fields", step), result.dump("fields", 0)
    return np.concatenate([mesh(now, name) - mesh(first, name) for name in "EB"])


@pytest.mark.parametrize("cells", [[200], [200, 5]], ids=str)
def test_a_cold_magnetized_inflow_launches_no_waves(foreshock, cells):
    box = Experiment(cells, 1000, "shock", masses=(1, 9), filters=4, sides=[OPEN])
    keys = setup(**flow(0.5, 0, 0.2, 0.4, 100), Bmag=1, Btheta=70, Bphi=30)
    result = box.run(foreshock, keys | fields_every(100, "E", "B"))
    errors = [field_errors(result, step) for step in result.steps("fields")]
    # A requirement: under 1% of the motional field, whose mismatch would launch them.
    within("waves from a cold inflow, over B", errors, 1e-3)


SCATTER = 0.25  # of the energy of field noise, as a mean over ten dumps


def edge_history(foreshock, box, upstream, field, layer=LAYER):
    """Means over each quarter of a run: the density near the edge, and the energy of each field
    component's noise in the plasma there, and from the edge across the vacuum gap."""
    keys = setup(**upstream, Bmag=field, Btheta=70, Bphi=30)
    keys["grid.boundaries.match.ds"] = layer * box.dx
    result = box.run(foreshock, keys | fields_every(box.steps // 40, "E", "B", "N"))
    density, plasma, gap = [], [], []
    for step in result.steps("fields")[1:]:
        edge = edge_at(box, upstream, step)
        energy = np.mean(field_errors(result, step).reshape(6, box.cells[0], -1) ** 2, axis=2)
        density.append(mesh(result.dump("fields", step), "N")[edge - 24 : edge].mean())
        plasma.append(energy[:, edge - 24 : edge - 8].mean(axis=1))
        gap.append(energy[:, edge - 2 : edge + box.filters + 4].mean(axis=1))
    return [np.reshape(rows, (4, 10, -1)).mean(axis=1) for rows in (density, plasma, gap)]


@pytest.mark.parametrize(
    ("cells", "steps", "velocity"),
    [([96], 20000, 0), ([96, 12], 6000, 0), ([260, 12], 4000, 0.05), ([128, 4, 5], 2000, 0.03)],
    ids=str,
)
def test_a_magnetized_flow_stays_uniform_over_many_crossings(foreshock, cells, steps, velocity):
    box = Experiment(cells, steps, "shock", cfl=0.9, masses=(1, 4), filters=4, sides=[OPEN])
    box.ppc = round(200 / np.prod(cells[1:]))
    upstream = flow(0.4, 0.03, velocity, 64 / cells[0], 100)
    density, plasma, gap = edge_history(foreshock, box, upstream, 0.5)
    within("density over many crossings", density - 1, 0.01)
    # The gap has no sources, and holds only what the plasma's noise sends out.
    within("noise at the edge over that in the plasma", gap.sum(1) / plasma.sum(1), 1)
    for noise in (plasma, gap):
        within("late noise over early noise", noise[2:].sum() / noise[:2].sum(), 1 + 4 * SCATTER)


@pytest.mark.parametrize(("cells", "velocity"), [([700, 16], 0.6), ([700, 5, 6], 0.8)], ids=str)
def test_a_fast_edge_gathers_no_field(foreshock, cells, velocity):
    """The matching layer moves on by hundreds of cells, and Ex and Bx are rebuilt in each. The gap
    must hold the same radiation as in front of a layer so thick that it starts like free space."""
    box = Experiment(cells, 800, "shock", cfl=0.9, ppc=2, filters=4, sides=[WALL_AND_INFLOW])
    upstream = flow(0.2, 0.03, velocity, 0.1, 100)
    gap, free = (
        edge_history(foreshock, box, upstream, 0.02, layer)[2][2:].mean(axis=0)
        for layer in (LAYER, 280)
    )
    for components in ([0, 3], [1, 2, 4, 5]):  # those rebuilt, and the others
        error = gap[components].sum() / free[components].sum() - 1
        within("noise at a fast edge against free space", error, SCATTER)


def test_a_plasma_at_rest_neither_drains_nor_fills(foreshock):
    box = Experiment([96], 8000, "shock", cfl=0.9, ppc=400, masses=(1, 4), sides=[WALL_AND_INFLOW])
    history = box.run(foreshock, setup(**flow(0, 0.05, 0, 1, 100))).history
    assert history["left_2"][-1] > 4 * history["particles_2"][0]
    count = history["particles_2"]
    # A volume that is open to a reservoir holds a Poisson number of particles.
    within("count at rest, in sigma", (count - count[0]) / np.sqrt(count[0]), 5)
