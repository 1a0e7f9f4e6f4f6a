"""What the hooks of a generator describe is what enters the box, and their mistakes are refused."""

import re

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    OPEN,
    TEST_PARTICLES,
    WALL_AND_INFLOW,
    WIDE_ALONG_X,
    YEE,
    Experiment,
    fields_every,
    mesh,
    setup,
    within,
)
from maxwell_juttner import assert_maxwell_juttner

from conftest import ROOT, settings

FOUR_SPECIES = (
    "[[particles.species]]\nmass = 4\ncharge = -1\n[[particles.species]]\nmass = 9\ncharge = 1\n"
)


def run(foreshock, box, keys, *args, more="", **options):
    return foreshock(box.deck(keys) + more, *args, program="tests/foreshock_hooks", **options)


def speed(u):
    return u / np.hypot(1, u)


def amplitude(values, pattern):
    """Complex, of the part of `values` that is the real part of a multiple of `pattern`."""
    parts = np.stack([pattern.real.ravel(), -pattern.imag.ravel()], axis=1)
    return complex(*np.linalg.lstsq(parts, values.ravel(), rcond=None)[0])


@pytest.mark.parametrize(("velocity", "filling"), [(0, 1), (0.3, 0)], ids=["still", "receding"])
def test_an_alfven_wave_enters_with_its_amplitude_and_phase(foreshock, velocity, filling):
    """All that is measured came in through the injector, and an echo from the far end, which runs
    more slowly than the flow, cannot come back."""
    box = Experiment([700], 2200, "inflow", cfl=0.9, ppc=96, filters=4, sides=[OPEN], larmor=4)
    flow = setup(drift_ux=0.5, temperature=1e-3, Bmag=1, alfven=0.15, wavelength=80)
    flow |= setup(injector_velocity=velocity, filling_fraction=filling)
    result = run(foreshock, box, flow | fields_every(box.steps, "B"))
    alfven = (1 + 4**2 / np.hypot(1, 0.5)) ** -0.5
    wave_speed = np.tanh(np.arctanh(alfven) + np.arcsinh(0.5))
    x = (np.arange(200, 520) + 0.5) * box.dx
    pattern = np.exp(2j * np.pi / 80 * (x + wave_speed * box.steps * box.dt))
    found = amplitude(mesh(result.dump("fields"), "B")[1, 200:520], pattern) / 0.15
    within("amplitude of the Alfven wave", abs(found) - 1, 0.02)
    # Dispersion slows it by (k d)^2 / 2 of the Alfven speed, over up to 20 radians.
    within("phase of the Alfven wave", np.angle(found), 0.05)
    within("energy budget with a wave", result.history["energy_error"], 1e-3)


@pytest.mark.parametrize("stencil", [YEE, WIDE_ALONG_X], ids=["yee", "wide"])
def test_magnetic_loops_enter_with_their_amplitude(foreshock, stencil):
    """No wave in a vacuum could carry these across the gap."""
    box = Experiment([260, 32], 1000, "inflow", ppc=8, filters=4, sides=[OPEN], stencil=stencil)
    flow = setup(drift_ux=0.75, temperature=1e-4, eddies=0.02, wavelength=16)
    flow |= setup(injector_velocity=0.2, filling_fraction=0.5)
    result = run(foreshock, box, flow | fields_every(box.steps, "B"))
    x, y = np.meshgrid(np.arange(130, 194) + 0.5, np.arange(32), indexing="ij")
    pattern = np.exp(2j * np.pi / 16 * (x * box.dx + 0.6 * box.steps * box.dt))
    by = mesh(result.dump("fields"), "B")[1, 130:194]
    found = amplitude(by, pattern * np.cos(2 * np.pi * y / 32)) / 0.02
    within("amplitude and phase of the loops", found - 1, 0.05)


@pytest.mark.parametrize(("wave", "velocity"), [("alfven", 0.2), ("stir", 0)])
def test_the_energy_budget_counts_the_work_of_the_upstream_field(foreshock, wave, velocity):
    box = Experiment([200, 16], 1500, "inflow", ppc=0, filters=2, sides=[WALL_AND_INFLOW])
    flow = setup(drift_ux=0.75, temperature=0, Bmag=0.2, wavelength=24, **{wave: 0.1})
    flow |= setup(injector_velocity=velocity, filling_fraction=0.1)
    history = run(foreshock, box, flow).history
    held = history["energy_electric"] + history["energy_magnetic"]
    error = history["energy_error"] * held
    within("energy budget in a vacuum, over the work", error / history["energy_poynting"][-1], 0.01)


def stirred(cells, stencil, steps):
    box = Experiment(cells, steps, "inflow", filters=2, sides=[WALL_AND_INFLOW], stencil=stencil)
    keys = setup(drift_ux=1, temperature=0.02, Bmag=0.3, Btheta=90, wavelength=8, gust=0.3)
    keys |= setup(bead=0.8, stir=0.05, injector_velocity=0.8, filling_fraction=0.2)
    return box, keys | {"output.stats.interval": 50, "checkpoint.keep": 1}


@pytest.mark.parametrize(
    ("cells", "stencil", "split"),
    [([140, 8], YEE, [3, 1]), ([100, 4, 4], WIDE_ALONG_X, [1, 2, 1])],
    ids=["2d", "3d"],
)
def test_constraints_and_bits_hold_on_any_ranks_and_over_a_restart(
    foreshock, cells, stencil, split
):
    box, keys = stirred(cells, stencil, 300)
    keys |= fields_every(box.steps, "B")
    whole = run(foreshock, box, keys, more=FOUR_SPECIES)
    within("Gauss's law", whole.history["gauss_residual"], 2e-5)
    b = mesh(whole.dump("fields"), "B")
    divergence = sum(np.roll(b[a], -1, a) - b[a] for a in range(box.dim))
    within("div B before the layer", divergence[: min(cells[0] - 32, 88)], 2e-5)

    keys["simulation.domain.decomposition"] = split
    options = {"more": FOUR_SPECIES, "ranks": np.prod(split)}
    folder = run(foreshock, box, keys, "--steps", 130, **options).folder
    resumed = run(foreshock, box, keys, "--restart", folder=folder, **options)
    assert resumed.summary["state_checksum"] == whole.summary["state_checksum"]


def test_the_window_keeps_the_upstream_in_place(foreshock):
    box, keys = stirred([420], YEE, 1400)
    box.ppc = 32
    keys |= setup(gust=0, stir=0, temperature=1e-4) | {"grid.moving_window.downstream": 20}
    keys |= fields_every(box.steps, "N_4")
    result = run(foreshock, box, keys, more=FOUR_SPECIES)
    start = result.history["window_start"][-1]
    assert start > 20
    x = start + (np.arange(310, 374) + 0.5) * box.dx
    pattern = -1j * np.exp(2j * np.pi / 8 * (x + speed(1) * box.steps * box.dt))
    found = amplitude(4 * mesh(result.dump("fields"), "N_4")[310:374] - 1, pattern)
    within("beads ahead of a window", found / 0.8 - 1, 0.1)
    within("Gauss's law", result.history["gauss_residual"], 2e-5)
    split = run(foreshock, box, keys, more=FOUR_SPECIES, ranks=2)
    assert split.summary["state_checksum"] == result.summary["state_checksum"]


def test_a_hot_oblique_flow_enters_as_it_is(foreshock):
    box = Experiment([160], 200, "inflow", ppc=1000, masses=(1, 4), sides=[OPEN])
    flow = setup(drift_ux=0.8, sideways=1.5, temperature=0.5, injector_velocity=0)
    result = run(foreshock, box, flow | TEST_PARTICLES | ALL_PARTICLES)
    for species, mass in enumerate(box.masses, 1):
        x, u = box.particles(result, species)
        near = x[0] > 106 * box.dx  # the edge is at 126, and the open end is too far to matter
        within("density of an oblique flow", near.sum() / (20 * 500) - 1, 0.04)
        assert_maxwell_juttner("oblique flow", u[:, near], 0.5 / mass, [-0.8, 1.5, 0])


def test_a_thin_hot_plasma_at_rest_neither_drains_nor_fills(foreshock):
    """The supply must expect the escapes of this plasma, which are half those of the deck's."""
    box = Experiment([96], 4000, "inflow", cfl=0.9, ppc=400, masses=(1, 4), sides=[WALL_AND_INFLOW])
    history = run(foreshock, box, setup(drift_ux=0, temperature=0.02, thin=0.25)).history
    count = history["particles_2"]
    assert count[0] == pytest.approx(70 * 50, rel=0.01)  # less the layer and the gap
    assert history["left_2"][-1] > 2 * count[0]
    within("count at rest, in sigma", (count - count[0]) / np.sqrt(count[0]), 5)


def test_the_flux_follows_the_flow_in_time(foreshock):
    box = Experiment([160], 400, "inflow", ppc=200, sides=[OPEN])
    flow = setup(drift_ux=1, gust=1, temperature=0, injector_velocity=0)
    history = run(foreshock, box, flow | TEST_PARTICLES | {"output.stats.interval": 20}).history
    t = (np.arange(box.steps) + 0.5) * box.dt
    flux = 100 * speed((1 + np.cos(2 * np.pi * t / 32)) / 2) * box.dt / box.dx
    expected = np.cumsum([0, *flux])[::20]
    # Random thinning would miss by the square root of the count, which is 90.
    within("particles entered", history["entered_2"] - expected, 20)


@pytest.mark.parametrize(
    ("flaw", "time", "message"),
    [
        (1, 0, "a density that is negative or not a number"),
        (2, 1, "a density that is negative or not a number"),
        (3, 0, "a density above its density_bound"),
        (3, 1, "a density above its density_bound"),
        (4, 0, "densities whose charges do not cancel"),
        (4, 1, "densities whose charges do not cancel"),
        (5, 0, "a negative temperature"),
        (6, 1, "not a finite number"),
        (7, 1, "flows out through the injector"),
        (8, 1, "more than density_bound times the deck's flux"),
        (9, 0, "a field that is not a finite number"),
        (9, 1, "a field that is not a finite number"),
        (10, 0, "initial E has a divergence"),
        (11, 0, "initial B has a divergence"),
        (12, 0, 'the density_bound of "inflow" is -1'),
    ],
)
def test_a_mistake_in_a_hook_is_named(foreshock, flaw, time, message):
    box = Experiment([64, 4], 60, "inflow", sides=[WALL_AND_INFLOW])
    keys = setup(drift_ux=0.5, temperature=0.01, flaw=flaw, flaw_time=time)
    result = run(foreshock, box, keys, check=False)
    assert result.returncode == 2, result.stderr
    assert message in result.stderr


def test_a_varying_field_needs_periodic_sides(foreshock):
    box = Experiment([64, 16], 1, "inflow", sides=[WALL_AND_INFLOW, OPEN])
    result = run(foreshock, box, setup(drift_ux=0.5, temperature=0.01), check=False)
    assert result.returncode == 2
    assert "every axis but x must be periodic" in result.stderr


def test_the_bound_enters_the_plan_and_the_stability_check(foreshock):
    def dry_run(keys):
        deck = ROOT / "inputs/generators/clumpy_shock.txt"
        return foreshock(deck, "--dry-run", *settings(keys), check=False)

    def particles(contrast):
        text = dry_run(setup(contrast=contrast)).stdout
        return float(re.search(r"up to (\S+) particles in all", text)[1])

    assert particles(0.9) / particles(0) == pytest.approx(1.9, rel=0.01)
    coarse = {"scales.skindepth0": 0.1}  # the plasma frequency times dt is 1.68
    assert dry_run(coarse | setup(contrast=0)).returncode == 0
    assert "densest plasma's frequency" in dry_run(coarse | setup(contrast=0.9)).stderr


def test_the_keys_of_a_generator_are_listed(foreshock):
    text = foreshock(None, "--keys", "--pgen", ROOT / "pgens/clumps.c").stdout
    assert "| `contrast` | number: from 0 to 0.95 | `0.5` | fixed | The density swings" in text
    assert "drift_ux" not in text
