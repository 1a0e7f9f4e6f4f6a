"""Smoothed moments, temperatures and profiles are numpy's of the full dumps, on any ranks."""

import numpy as np
import pytest
from watched_shock import (
    CELLS,
    MASS,
    PPC,
    assert_same_meshes,
    lorentz_factor,
    particles,
    seen_from,
    shock_deck,
    vector_field,
)

from conftest import settings

MOMENTS = ["N_1", "Rho", "T01_2", "V2_1", "V1", "Tpar_1", "Tperp_1", "Tpar_2", "Tperp"]
# A value passes through up to five roundings to single precision, and a temperature through those
# of its frame's velocity as well.
ROUNDING = 16 * 2.0**-24


def smoother(weights):
    """Mirrors at the ends of x, and wraps around the other axes."""
    reach, weights = len(weights) // 2, np.array(weights) / sum(weights)

    def smooth(values):
        for axis in range(values.ndim):
            widths = [(reach, reach) if a == axis else (0, 0) for a in range(values.ndim)]
            padded = np.pad(values, widths, mode="wrap" if axis else "symmetric")
            values = np.apply_along_axis(np.convolve, axis, padded, weights, "valid")
        return values

    return smooth


def over_planes(values):
    return np.broadcast_to(values.mean(tuple(range(1, values.ndim)), keepdims=True), values.shape)


def expected_moment(result, record, shape, spread):
    name, *chosen = record.split("_")
    groups = {s: particles(result, s) for s in map(int, chosen or MASS)}
    u = np.concatenate([group[1] for group in groups.values()], axis=1)
    cell = tuple(np.concatenate([group[2] for group in groups.values()], axis=1))
    mass = np.concatenate([np.full(g[1].shape[1], MASS[s]) for s, g in groups.items()])
    gamma = lorentz_factor(u)

    def total(terms):
        sums = np.zeros(shape)
        np.add.at(sums, cell, terms)
        return spread(sums / PPC)

    def ratio(terms, divisor):
        return np.divide(total(terms), total(divisor), np.zeros(shape), where=total(divisor) > 0)

    if name in ("N", "Rho", "T01"):
        return total({"N": 1.0, "Rho": mass, "T01": mass * u[0]}[name])
    velocity = np.array([ratio(mass * component / gamma, mass) for component in u])
    if name[0] == "V":
        return velocity[int(name[1]) - 1]
    local = (slice(None), *cell)
    v, e, b = velocity[local], vector_field(result, "E")[local], vector_field(result, "B")[local]
    at_rest, direction = seen_from(v, u, e, b)
    along = (at_rest * direction).sum(axis=0) ** 2
    across = (np.cross(at_rest, direction, axis=0) ** 2).sum(axis=0) / 2
    pressure = mass * (along if name == "Tpar" else across) / gamma
    return ratio(pressure / np.sqrt(1 - (v**2).sum(axis=0)), 1.0)


def assert_close(values, expected, name):
    assert np.abs(expected).max() > 0
    limit = ROUNDING * np.abs(expected).max()
    np.testing.assert_allclose(values, expected, rtol=0, atol=limit, err_msg=name)


@pytest.mark.parametrize(
    ("dim", "split", "smoothing", "weights"),
    [
        (1, [3], {"smoothing.order": 3}, [1, 76, 230, 76, 1]),
        pytest.param(2, [2, 2], {"smoothing.order": 1}, [1, 6, 1], marks=pytest.mark.smoke),
        (3, [1, 3, 1], {"mom_smooth": 5}, [1] * 11),
    ],
)
def test_moments_and_profiles_are_numpys_on_any_ranks(foreshock, dim, split, smoothing, weights):
    keys = {
        f"output.{series}.quantities": ["E", "B", *MOMENTS] for series in ("fields", "profiles")
    }
    keys |= {f"output.fields.{key}": value for key, value in smoothing.items()}
    keys |= {"output.phase_space.enable": False, "output.spectra.enable": False}
    one = foreshock(shock_deck(dim, 90), *settings(keys))
    keys["simulation.domain.decomposition"] = split
    many = foreshock(shock_deck(dim, 90), *settings(keys), ranks=np.prod(split))
    assert_same_meshes(one, many, "fields")
    assert_same_meshes(one, many, "profiles")

    fields, profiles = one.dump("fields")["meshes"], one.dump("profiles")["meshes"]
    first_row = (slice(None), *[0] * (dim - 1))
    for name in MOMENTS:
        smoothed = expected_moment(one, name, CELLS[dim], smoother(weights))
        assert_close(fields[name][()], smoothed, name)
        plane = expected_moment(one, name, CELLS[dim], over_planes)
        assert_close(profiles[name][()], plane[first_row], name)
    for name in (f"{field}/{axis}" for field in "EB" for axis in "xyz"):
        mean = over_planes(fields[name][()].astype(float))[first_row]
        assert_close(profiles[name][()], mean, name)


def test_a_relativistic_flow_shows_the_temperature_of_its_rest_frame(foreshock):
    keys = {"setup.drift_ux": 5.0, "setup.temperature": 0.8, "setup.temperature_ratio": 0.25}
    keys |= {"particles.ppc0": 400, "output.particles.enable": False, "checkpoint.keep": 0}
    keys |= {"output.profiles.quantities": ["Tpar_1", "Tperp_1", "Tpar_2", "Tperp_2"]}
    result = foreshock(shock_deck(2, 1), *settings(keys), "--steps", 0)
    for name, profile in result.dump("profiles")["meshes"].items():
        # Each of the 1.1e5 particles adds a term that scatters by less than twice its mean.
        expected = 0.8 if name.endswith("1") else 0.2
        assert profile[4:96].mean() == pytest.approx(expected, rel=4 * 2 / np.sqrt(1.1e5)), name


def test_smoothing_wraps_around_a_periodic_box(foreshock):
    keys = {"simulation.pgen": "uniform", "output.fields.quantities": ["Rho"]}
    keys |= {f"grid.boundaries.{what}": [["PERIODIC"]] for what in ("fields", "particles")}
    keys |= {"output.fields.smoothing.order": 2, "output.profiles.quantities": ["Rho"]}
    result = foreshock(shock_deck(1, 10), *settings(keys), ranks=3)
    raw = result.dump("profiles")["meshes/Rho"][()].astype(float)
    smoothed = (np.roll(raw, 1) + 4 * raw + np.roll(raw, -1)) / 6
    assert_close(result.dump("fields")["meshes/Rho"][()], smoothed, "Rho")


def test_a_box_without_particles_gives_zeros_on_many_ranks(foreshock):
    keys = {"particles.ppc0": 0, "output.fields.smoothing.order": 2}
    keys |= {f"output.{series}.quantities": ["V", "Tpar"] for series in ("fields", "profiles")}
    own = [{"axes": ["x", "pitch_angle"], "average_steps": 3}]
    result = foreshock(shock_deck(2, 5, own), *settings(keys), ranks=7)
    for series in "fields", "profiles", "phase_space", "spectra":
        meshes = result.dump(series)["meshes"]
        assert len(meshes) >= 2
        assert not any(mesh[()].any() for mesh in meshes.values()), series
