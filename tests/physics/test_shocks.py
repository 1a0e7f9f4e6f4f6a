"""The decks of inputs/reference against Entity's results, as the README there describes."""

from pathlib import Path

import numpy as np
import pytest
from experiment import mesh, within

REFERENCE = Path(__file__).resolve().parents[2] / "inputs" / "reference"


def front_position(density, dx):
    width = round(4 / dx)
    smooth = np.convolve(density, np.ones(width) / width, mode="same")
    return (np.max(np.flatnonzero(smooth > 1.8), initial=0) + 0.5) * dx


@pytest.mark.parametrize(
    ("deck", "speed", "jump"), [("ei_perp_1d", 0.0898, 2.60), ("pair_perp_1d", 0.693, 2.43)]
)
def test_shock_speed_and_jump(foreshock, deck, speed, jump):
    off = ("--set", "output.particles.enable=false", "--set", "output.phase_space.enable=false")
    result = foreshock(REFERENCE / f"{deck}.txt", *off)
    dumps = [result.dump("fields", step) for step in result.steps("fields")]
    dx = dumps[0]["meshes/N_1"].attrs["gridSpacing"][0]
    times = np.array([dump.attrs["time"] for dump in dumps])
    densities = [mesh(dump, "N_1") + mesh(dump, "N_2") for dump in dumps]
    fronts = np.array([front_position(density, dx) for density in densities])

    late = times >= 0.3 * times[-1]
    downstream = slice(round(0.2 * fronts[-1] / dx), round(0.8 * fronts[-1] / dx))
    for name, value, expected in (
        ("speed", np.polyfit(times[late], fronts[late], 1)[0], speed),
        ("density jump", densities[-1][downstream].mean(), jump),
        ("field jump", mesh(dumps[-1], "B")[2, downstream].mean(), jump),
    ):
        within(f"{deck}, {name} {value:.4g}", value / expected - 1, 0.04)
