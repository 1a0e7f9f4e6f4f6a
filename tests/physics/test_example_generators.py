"""The worked examples of pgens/ against theory."""

import numpy as np
import pytest
from experiment import WALL_AND_INFLOW, Experiment, fields_every, mesh, setup, within

from conftest import ROOT


@pytest.mark.parametrize("name", ["clumpy_shock", "counter_streams"])
def test_an_example_deck_gives_no_warning(foreshock, name):
    assert foreshock(ROOT / f"inputs/generators/{name}.txt", "--dry-run").stderr == ""


def test_a_shock_compresses_the_clumps_that_the_flow_brings(foreshock):
    """Ahead of the shock they are where the flow has carried them. Behind it each plane of plasma
    has kept its ratio of density to field."""
    box = Experiment([1800], 2000, "clumps", cfl=0.9, ppc=48, filters=4, larmor=2)
    box.sides = [WALL_AND_INFLOW]
    keys = setup(drift_ux=0.5, temperature=0.01, Bmag=1, Btheta=90, contrast=0.5, spacing=64)
    keys |= setup(filling_fraction=0.1, injector_velocity=0.6, injection_frequency=10)
    result = box.run(foreshock, keys | fields_every(box.steps, "N", "B"))
    density, bz = mesh(result.dump("fields"), "N"), mesh(result.dump("fields"), "B")[2]
    x, k = (np.arange(1800) + 0.5) * box.dx, 2 * np.pi / 64
    ahead = slice(1000, 1256)
    expected = 1 + 0.5 * np.sin(k * (x + 0.5 / np.hypot(1, 0.5) * box.steps * box.dt))
    blocks = (density - expected)[ahead].reshape(-1, 32).mean(axis=1)
    within("density ahead of the shock", blocks, 0.05)

    # The field is frozen in and was uniform, so its flux from the wall is a plane's first place.
    start = np.cumsum(bz[:768]) * box.dx
    frozen = bz[:768] * (1 + 0.5 * np.sin(k * start))
    found, predicted = (a[:768].reshape(-1, 16).mean(axis=1)[2:] for a in (density, frozen))
    assert found.mean() > 1.8
    within("density behind the shock, rms", np.std(found / predicted), 0.05)
    within("Gauss's law", result.history["gauss_residual"], 2e-5)
    within("energy budget", result.history["energy_error"], 2e-3)


@pytest.mark.parametrize(("angle", "field", "component"), [(0, "E", 0), (90, "B", 1)])
def test_counter_streams_grow_at_the_cold_rates(foreshock, angle, field, component):
    """The two-stream and the Weibel instability, with omega_p = 1 for all the plasma."""
    gamma, v = np.sqrt(2), np.sqrt(0.5)
    if angle == 0:
        k, rate = np.sqrt(3 / 8 / gamma**3) / v, np.sqrt(1 / 8 / gamma**3)  # the fastest wave
    else:
        k = 1.0
        roots = np.roots([1, -(k**2 + 1 / gamma**3), -((k * v) ** 2) / gamma])
        rate = np.sqrt(-roots.min())
    box = Experiment([64], 1, "streams", dx=2 * np.pi / k / 64, cfl=0.9, ppc=2000, filters=2)
    box.steps = round(12 / rate / box.dt)
    every = box.steps // 60
    keys = setup(stream_u=1, stream_angle=angle, temperature=1e-5) | fields_every(every, field)
    result = box.run(foreshock, keys)
    size = np.abs(box.mode_history(result, field, [1])[:, component])
    time = np.array(result.steps("fields")) * box.dt
    linear = (size > size.max() / 150) & (size < size.max() / 6) & (time < time[size.argmax()])
    assert linear.sum() >= 10
    within("growth rate", np.polyfit(time[linear], np.log(size[linear]), 1)[0] / rate - 1, 0.05)
