"""The plasma as loaded, its instabilities and its energy."""

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    EVERY_AXIS,
    MIRRORS,
    Experiment,
    along,
    fields_every,
    lorentz_factor,
    setup,
    within,
)
from maxwell_juttner import assert_maxwell_juttner


@pytest.mark.parametrize(
    ("cells", "temperature", "drift"),
    [
        ([1000], 1e-6, [0, 0, 0]),
        ([1000], 0.168, [-0.1, 0, 0]),
        ([40, 25], 0.168, [3, -4, 0]),
        ([40, 25], 1.0, [0, 0, 0.5]),
        ([10, 10, 10], 30.0, [-1, 2, 2]),
        ([10, 10, 10], 1e-3, [-100, 0, 0]),
    ],
    ids=str,
)
def test_moments_of_the_boosted_maxwell_juttner(foreshock, cells, temperature, drift):
    box = Experiment(cells, steps=1, ppc=400, masses=(1, 20))
    keys = setup(u=drift, temperature=temperature, temperature_ratio=2) | ALL_PARTICLES
    result = box.run(foreshock, keys, "--steps", 0)
    for species, theta in ((1, temperature), (2, 2 * temperature / 20)):
        x, u = box.particles(result, species)
        assert u.shape[1] == 200_000
        assert_maxwell_juttner("loading", u, theta, drift)
        for within_cell in x / box.dx % 1:
            counts = np.histogram(within_cell, 10, (0, 1))[0]
            within("places within a cell, in sigma", (counts - 20_000) / np.sqrt(18_000), 5)


@pytest.mark.parametrize(("cells", "ppc"), [([100_000], 0.3), ([300, 300], 2.5)], ids=str)
def test_fractional_particles_per_cell(foreshock, cells, ppc):
    history = Experiment(cells, steps=1, pgen="uniform", ppc=ppc).run(foreshock, {}).history
    volume, fraction = np.prod(cells), ppc / 2 % 1
    assert history["particles_1"][0] == history["particles_2"][0]
    error = history["particles_1"][0] - volume * ppc / 2
    within("fractional count, in sigma", error / np.sqrt(volume * fraction * (1 - fraction)), 5)


def growth_rate(foreshock, dim, axis, wavelength, u, expected, seed):
    """Of the longest wave in two cold pair beams, fitted from the sixth e-fold to the eighth, when
    the stable waves that the seed also starts have fallen under 1%."""
    box = Experiment(along(axis, dim, 64, 2), 0, dx=wavelength / 64, ppc=256 >> dim, filters=2)
    interval = round(0.25 / (expected * box.dt))
    box.steps = 32 * interval
    modes = along(axis, dim, 1, 0)
    keys = setup(k=box.wave_vector(modes), u=u, counter=0.5, **seed)
    result = box.run(foreshock, keys | fields_every(interval, "E", "B"))
    field = "E" if "ripple" in seed else "B"
    amplitude = np.linalg.norm(box.mode_history(result, field, modes)[24:], axis=1)
    return np.polyfit(np.arange(9) * interval * box.dt, np.log(amplitude), 1)[0]


# Against the continuum: 1% for the stable waves, and 1% for the grid at 64 cells to a wavelength.
GROWTH_TOLERANCE = 0.02


@pytest.mark.parametrize(("dim", "axis"), EVERY_AXIS)
def test_two_stream_growth(foreshock, dim, axis):
    u = np.array(along(axis, 3, 0.5, 0))
    gamma = lorentz_factor(u)
    beam_frequency = np.sqrt(0.5 / gamma**3)
    # The fastest mode has k v = sqrt(3) / 2 of a beam's plasma frequency, and grows at half of it.
    wavelength = 2 * np.pi * (0.5 / gamma) / (np.sqrt(3) / 2 * beam_frequency)
    expected = beam_frequency / 2
    rate = growth_rate(foreshock, dim, axis, wavelength, u, expected, {"ripple": 1e-5})
    within("two-stream, growth rate", rate / expected - 1, GROWTH_TOLERANCE)


@pytest.mark.parametrize(("dim", "axis"), EVERY_AXIS)
def test_weibel_growth(foreshock, dim, axis):
    u = np.array(along((axis + 1) % 3, 3, 1.0, 0))
    gamma, k = lorentz_factor(u), 2.0
    # Cold symmetric beams: g^4 + (k^2 + wp^2 / gamma^3) g^2 = k^2 v^2 wp^2 / gamma.
    middle = k**2 + gamma**-3
    expected = np.sqrt((np.sqrt(middle**2 + 4 * k**2 / gamma**3) - middle) / 2)
    rate = growth_rate(foreshock, dim, axis, 2 * np.pi / k, u, expected, {"E": 2e-5 * u})
    within("Weibel, growth rate", rate / expected - 1, GROWTH_TOLERANCE)


def total_energy(history):
    parts = ("electric", "magnetic", "kinetic_1", "kinetic_2")
    return sum(history[f"energy_{part}"] for part in parts)


@pytest.mark.parametrize("sides", [[], [MIRRORS] * 3], ids=["periodic", "walls"])
@pytest.mark.parametrize("cells", [[333], [37, 19], [27, 18, 3]], ids=str)
def test_energy_is_conserved_through_an_instability(foreshock, cells, sides):
    box = Experiment(cells, 600, dx=0.2, ppc=32, masses=(1, 2), sides=sides, larmor=2, cfl=0.7)
    keys = setup(u=[0.1, 0.1, 1.2], counter=0.5, temperature=0.05)
    history = box.run(foreshock, keys | {"output.stats.interval": 10}).history
    total = total_energy(history)
    assert history["energy_magnetic"].max() > 0.02 * total[0]
    # The scheme is second order: of the energy that the fields take, (k dx)^2 at k = 2 / d0 may
    # be miscounted.
    exchanged = np.max(history["energy_electric"] + history["energy_magnetic"])
    within("energy error over field energy", (total - total[0]) / exchanged, (2 * box.dx) ** 2)
    # A requirement: well under the 4% to which shock jumps are checked.
    within("energy error over total", total / total[0] - 1, 0.01)
