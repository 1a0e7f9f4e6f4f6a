"""The shock tracker, the energy budget and the notice of escaping particles."""

import re

import numpy as np
import pytest
from watched_shock import DX, LEFT_EDGE, shock_deck, time_step

from conftest import settings

NO_DUMPS = {"output.format": "disabled", "checkpoint.keep": 0}
SHOCK_AND_ENERGY = re.compile("shock_|energy_")


def held_energy(history):
    parts = "electric", "magnetic", "kinetic_1", "kinetic_2"
    return sum(history[f"energy_{part}"] for part in parts)


def assert_error_is_the_rest(history):
    flows = history["energy_entered"] - history["energy_left"]
    flows += history["energy_poynting"] - history["energy_absorbed"]
    held = held_energy(history)
    np.testing.assert_allclose(history["energy_error"], 1 - (held[0] + flows) / held, atol=1e-12)


def front_in(profiles):
    """As post-processing finds it: the last place where the density over 4 d0 is above 1.8."""
    density = profiles["meshes/N"][()]
    smooth = np.convolve(density, np.ones(16) / 16, mode="same")
    return LEFT_EDGE + (np.flatnonzero(smooth > 1.8)[-1] + 0.5) * DX


def test_tracker_and_budget_in_a_shock(foreshock):
    keys = {"particles.ppc0": 48, "output.profiles.quantities": ["N"], "output.interval": 100}
    keys |= {f"output.{name}.enable": False for name in ("fields", "phase_space", "particles")}
    keys |= {"output.spectra.enable": False, "diagnostics.interval": 500}
    keys |= {"grid.resolution": [640], "grid.extent": [[LEFT_EDGE, LEFT_EDGE + 640 * DX]]}
    deck = shock_deck(1, 1500)
    result = foreshock(deck, *settings(keys))
    history, predicted = result.history, result.summary["predicted_shock"]

    late = history["step"] >= 500
    fronts = [front_in(result.dump("profiles", int(step))) for step in history["step"][late]]
    # The two definitions may put the front anywhere in the ramp, as seen over 4 d0.
    np.testing.assert_allclose(history["shock_position"][late], fronts, atol=4.0)
    weights = history["step"] / 100 + 1
    line = np.polyfit(history["time"], history["shock_position"], 1, w=weights)
    assert history["shock_speed"][-1] == pytest.approx(line[0], rel=1e-9)
    cells = round((history["shock_position"][-1] - LEFT_EDGE) / DX)
    downstream = result.dump("profiles")["meshes/N"][cells // 5 : cells - cells // 5]
    assert history["shock_compression"][-1] == pytest.approx(downstream.mean(), rel=1e-6)
    # The gas is between two and three degrees of freedom, whose jumps differ by a quarter.
    assert history["shock_speed"][-1] == pytest.approx(predicted["speed"], rel=0.25)
    assert history["shock_compression"][-1] == pytest.approx(predicted["compression"], rel=0.25)
    shown = re.findall(r"shock at x = (\S+), speed (\S+), compression (\S+)", result.stdout)[-1]
    columns = [history[f"shock_{name}"][-1] for name in ("position", "speed", "compression")]
    assert list(map(float, shown)) == pytest.approx(columns, rel=5e-3)

    assert_error_is_the_rest(history)
    # What is left is the scheme's own error, far below the smallest flow that the budget needs.
    assert np.abs(history["energy_error"]).max() < 2e-3
    assert history["energy_poynting"][-1] > 0.05 * held_energy(history)[-1]
    assert "through the injector" not in result.stderr

    # Neither other rows, nor other ranks, nor a stop between two of the tracker's steps matter.
    keys |= {"output.stats.interval": 150, "output.format": "disabled"}
    folder = foreshock(deck, *settings(keys), "--steps", 333, ranks=3).folder
    resumed = foreshock(deck, *settings(keys), "--steps", 600, "--restart", folder=folder).history
    for name in filter(SHOCK_AND_ENERGY.match, history):
        np.testing.assert_array_equal(resumed[name][::2], history[name][[0, 3, 6]], err_msg=name)


def test_the_budget_follows_a_wave_into_matching_layers(foreshock):
    """In a vacuum, the wall reflects the upstream E as a step, which every open side absorbs."""
    keys = NO_DUMPS | {"particles.ppc0": 0, "output.stats.interval": 40}
    keys |= {"grid.resolution": [96, 64], "grid.extent": [[0, 96 * DX], [0, 64 * DX]]}
    keys |= {"grid.boundaries.fields": [["CONDUCTOR", "MATCH"], ["MATCH"]]}
    keys |= {"grid.boundaries.particles": [["REFLECT", "ABSORB"], ["ABSORB"]]}
    keys |= {"simulation.domain.decomposition": [2, 2]}
    history = foreshock(shock_deck(2, 600), *settings(keys), ranks=4).history
    assert_error_is_the_rest(history)
    held = held_energy(history)
    assert history["energy_absorbed"][-1] > held[-1]
    # Sampling the flows every fourth step misplaces up to two steps of the 600.
    assert np.abs(history["energy_error"] * held).max() < 0.01 * history["energy_absorbed"][-1]


def test_particles_that_stream_out_through_the_injector_get_a_notice(foreshock):
    """Without fields, the wall's mirror beam leaves with as much energy as the inflow brings."""
    keys = NO_DUMPS | {"setup.Bmag": 0, "setup.injector_velocity": 0, "setup.temperature": 1e-4}
    keys |= {"algorithms.deposit.enable": False, "setup.filling_fraction": 0.1}
    result = foreshock(shock_deck(1, 300), *settings(keys))
    history = result.history
    np.testing.assert_array_equal(history["energy_escaped"], history["energy_left"])
    notices = re.findall(r"by t = (\S+) reflected particles have carried (\S+)% ", result.stderr)
    assert notices
    for time, percent in notices:
        row = list(history["step"]).index(round(float(time) / time_step(1)))
        share = history["energy_escaped"][row] / history["energy_entered"][row]
        assert float(percent) == pytest.approx(100 * share, rel=0.05)  # printed to two digits
