"""Waves in vacuum and in cold plasma, and what walls and matching layers do to them."""

import numpy as np
import pytest
from experiment import (
    EPSILON,
    EVERY_AXIS,
    LOPSIDED,
    MIRRORS,
    OPEN,
    PERIODIC,
    WIDE_ALONG_X,
    YEE,
    Experiment,
    along,
    fields_every,
    mesh,
    setup,
    smoke,
    spline,
    within,
)


def frequency(series, interval):
    """Of a sinusoid plus a constant: its differences obey d[n+1] + d[n-1] = 2 cos(w T) d[n]."""
    d = np.diff(series)
    cosine = np.vdot(d[1:-1], d[2:] + d[:-2]).real / (2 * np.vdot(d[1:-1], d[1:-1]).real)
    return np.arccos(cosine) / interval


def grid_wave_vector(box, k):
    return 2 / box.dx * np.sin(k * box.dx / 2)


def vacuum_square(box, k):
    """The curl of the curl, by the dispersion relation of Blinne et al. (2018)."""
    cosine, total = np.cos(np.multiply(k, box.dx)), 0
    for a, row in enumerate(box.stencil):
        beside = sum(2 * row[b] * (cosine[b] - 1) for b in range(3) if b != a)
        total += grid_wave_vector(box, k[a]) ** 2 * (1 + row[a] * (2 * cosine[a] - 2) + beside)
    return total


def leapfrog_frequency(box, square):
    return 2 / box.dt * np.arcsin(np.sqrt(square) * box.dt / 2)


def across(k):
    """A unit vector across k with a share of both polarisations."""
    vector = np.cross(k, [1.0, -2.0, 3.0])
    return vector / np.linalg.norm(vector)


@pytest.mark.parametrize(
    ("cells", "modes"), [([37], [5]), ([37, 19], [5, 2]), ([13, 9, 11], [2, 1, 3])], ids=str
)
@pytest.mark.parametrize(("wide", "correction"), [(False, 1), (True, 1.025)])
def test_light_in_vacuum(foreshock, cells, modes, wide, correction):
    box = Experiment(cells, steps=40, ppc=0, cfl=0.95)
    if wide:
        box.stencil, box.cfl = LOPSIDED, 0.8
    k = box.wave_vector(modes)
    grid_k = grid_wave_vector(box, k)
    keys = setup(k=k, E=across(grid_k)) | {"algorithms.timestep.correction": correction}
    result = box.run(foreshock, keys | fields_every(2, "E"))

    expected = leapfrog_frequency(box, correction**2 * vacuum_square(box, k))  # exact
    waves = box.mode_history(result, "E", modes)
    for component in np.flatnonzero(across(grid_k)):
        error = frequency(waves[:, component], 2 * box.dt) / expected - 1
        within("light in vacuum, frequency", error, 8 * EPSILON)


def plasma_response(box, k, component):
    """What the filter and the shapes leave of the plasma frequency squared. Gather and deposit
    overlap in a spline of order 2 p + 1, or of order 2 p along the current's own axis."""
    response, cells = 1, np.arange(-4, 5)
    for a in range(3):
        overlap = spline(2 * box.order + (a != component), cells) @ np.cos(k[a] * box.dx * cells)
        response *= np.cos(k[a] * box.dx / 2) ** (2 * box.filters) * overlap
    return response


PLASMA_MODES = [along(axis, dim, 1, 0) for dim, axis in EVERY_AXIS] + [[1, 1], [1, 1, 1]]


@pytest.mark.parametrize(
    ("modes", "order"),
    [(modes, 1) for modes in PLASMA_MODES]
    + [([1], 2), ([1], 3), ([1, 1], 2), ([1, 1], 3), ([0, 0, 1], 2), ([0, 1, 0], 3)],
    ids=str,
)
def test_langmuir_and_light_waves_in_cold_plasma(foreshock, modes, order):
    cells = [18 if mode else 3 for mode in modes]
    box = Experiment(
        cells,
        steps=120,
        ppc=2 * (20000 // np.prod(cells).item() + 8),
        masses=(1, 4),
        filters=2,
        larmor=0.3,
        skin_depth=0.5,
        order=order,
    )
    k = box.wave_vector(modes)
    # On a diagonal, only a wave that has the same response in all its components is a pure mode.
    light = across(k) if sum(modes) != 2 else np.array([0, 0, 1.0])
    result = box.run(foreshock, setup(k=k, E=1e-3 * light, ripple=1e-3) | fields_every(6, "E"))

    waves = box.mode_history(result, "E", modes)
    waves *= np.exp(-0.5j * k * box.dx)  # from where each component sits to the node
    plasma = (1 + 1 / 4) / 2 / box.skin_depth**2
    vacuum = np.sum(grid_wave_vector(box, k) ** 2)
    for name, direction, square in (("Langmuir", k, 0), ("light in plasma", light, vacuum)):
        square += plasma * plasma_response(box, k, np.argmax(np.abs(direction)))
        error = frequency(waves @ direction, 6 * box.dt) / leapfrog_frequency(box, square) - 1
        # Places are random within cells, which perturbs the shapes' part, some 2%, by up to 10%.
        within(f"{name}, frequency", error, 2e-3)


def test_warm_langmuir_wave(foreshock):
    """At k = 0.4 / Debye length, Landau's root is omega = (1.2850 - 0.0661 i) omega_p."""
    thermal_speed, plasma_frequency = 0.05, np.sqrt(0.5)
    dx = 2 * np.pi * thermal_speed / (0.4 * plasma_frequency) / 32
    box = Experiment([32], steps=600, dx=dx, cfl=0.95, ppc=20000)
    k = box.wave_vector([1])
    keys = setup(k=k, ripple=0.15 * thermal_speed / k[0], temperature=thermal_speed**2)
    fixed_ions = ("--set", 'particles.species.2.pusher="None"')
    result = box.run(foreshock, keys | fields_every(20, "E"), *fixed_ions)

    wave = box.mode_history(result, "E", [1])[5:, 0]  # the other roots have died away by then
    time = np.arange(wave.size) * 20 * box.dt * plasma_frequency
    undamped = (wave * np.exp(-0.5j * k[0] * dx)).imag * np.exp(0.0661 * time)
    trials = np.linspace(1, 1.5, 1001)
    misfit = [
        np.linalg.lstsq(np.c_[np.cos(w * time), np.sin(w * time)], undamped, rcond=None)[1][0]
        for w in trials
    ]
    # Relativity and the grid each shift it by 0.4%; noise is 5% of the wave, over 15 radians.
    within("warm Langmuir, frequency", trials[np.argmin(misfit)] / 1.2850 - 1, 0.02)


BACKGROUND = {"Bmag": 1, "Btheta": 60, "Bphi": 30}
PACKET_BOX = 384  # cells


def split_packet(
    foreshock, dim, axis, sides, cfl, cells_travelled, wavelength, stencil, **background
):
    """A packet in the middle of an axis parts into two of unit amplitude, one for each end."""
    steps = round(cells_travelled * np.sqrt(dim) / cfl)
    cells, sides = along(axis, dim, PACKET_BOX, 2), along(axis, dim, sides, PERIODIC)
    box = Experiment(cells, steps, cfl=cfl, ppc=0, sides=sides, stencil=stencil)
    k = np.array(along(axis, 3, 2 * np.pi / (wavelength * box.dx), 0))
    keys = setup(k=k, E=2 * across(k), width=2 * np.pi * 20 / wavelength, **background)
    result = box.run(foreshock, keys | fields_every(steps, "E", "B"))
    return box, result.dump("fields", 0), result.dump("fields")


@pytest.mark.parametrize(
    ("dim", "axis", "cfl", "wavelength", "stencil"),
    [(1, 0, 0.1, 16, YEE), (1, 0, 1, 8, YEE), smoke(1, 0, 0.5, 1000, YEE)]
    + [(dim, axis, (0.2, 0.5, 0.95)[axis], 16, YEE) for dim, axis in EVERY_AXIS]
    + [(2, 0, 0.7, 16, WIDE_ALONG_X), (3, 2, 0.7, 16, LOPSIDED)],
)
def test_matching_layers_reflect_under_one_percent(foreshock, dim, axis, cfl, wavelength, stencil):
    """The end is timed so that echoes from the front and the back of both layers are inside."""
    _, first, last = split_packet(
        foreshock, dim, axis, OPEN, cfl, 320, wavelength, stencil, drift_ux=0.5, **BACKGROUND
    )
    for name in "EB":
        upstream = mesh(first, name).reshape(3, -1)[:, :1]
        echo = np.linalg.norm(mesh(last, name).reshape(3, -1) - upstream, axis=0)
        within("echo of a matching layer", echo, 0.01)


@pytest.mark.parametrize(("dim", "axis"), EVERY_AXIS)
@pytest.mark.parametrize("stencil", [YEE, LOPSIDED], ids=["Yee", "wide"])
def test_conductors_mirror_a_wave_and_leave_the_normal_field(foreshock, dim, axis, stencil):
    box, first, last = split_packet(
        foreshock, dim, axis, MIRRORS, 0.7, 400, 16, stencil, **BACKGROUND
    )
    np.testing.assert_array_equal(mesh(last, "B")[axis], mesh(first, "B")[axis])
    assert np.all(mesh(last, "B")[axis] > 0.4)

    # Between conductors, tangential E is a sine series whose terms keep the grid's frequencies.
    start, end = (np.moveaxis(mesh(dump, "E"), axis + 1, -1) for dump in (first, last))
    odd = np.concatenate([start, 0 * start[..., :1], -start[..., :0:-1]], axis=-1)
    k = 2 * np.pi * np.fft.rfftfreq(2 * PACKET_BOX, box.dx)
    phase = (
        leapfrog_frequency(box, vacuum_square(box, along(axis, 3, k, 0 * k))) * box.steps * box.dt
    )
    expected = np.fft.irfft(np.fft.rfft(odd) * np.cos(phase))[..., :PACKET_BOX]
    within("wave between conductors", end - expected, box.steps * EPSILON)
