"""The Courant limit of each stencil, and the numerical Cherenkov instability."""

import re

import numpy as np
import pytest
from experiment import LOPSIDED, YEE, Experiment, setup, within

COLE_KARKKAINEN = ((0, 1 / 8, 0), (1 / 8, 0, 0), (0, 0, 0))


@pytest.mark.parametrize(
    ("stencil", "correction", "limit"),
    [
        (YEE, 1.025, 1 / 1.025),
        (COLE_KARKKAINEN, 1, np.sqrt(2)),
        (LOPSIDED, 1, np.sqrt(2 / (2 - 4 * np.sum(np.array(LOPSIDED)[:2, :2])))),
    ],
    ids=["corrected", "Cole-Karkkainen", "lopsided"],
)
def test_the_courant_limit_follows_the_stencil(foreshock, stencil, correction, limit):
    box = Experiment([8, 8], 2000, ppc=0, cfl=1.001 * limit, stencil=stencil)
    k = box.wave_vector([4, 4])  # the shortest wave, which is the first to grow
    keys = setup(k=k, E=[0, 0, 1]) | {"algorithms.timestep.correction": correction}
    refused = box.run(foreshock, keys, check=False)
    assert refused.returncode == 2
    box.cfl = float(re.search(r"Courant limit, which is ([\d.]+)", refused.stderr)[1])
    within("Courant limit", box.cfl - limit, 1e-5)

    box.cfl *= 0.999
    energy = box.run(foreshock, keys).history["energy_electric"]
    assert 0 < energy.max() <= 1.01 * energy[0]


def test_a_stencil_that_is_never_stable_is_refused(foreshock):
    box = Experiment([8], 1, ppc=0, stencil=((0.3, 0, 0), *YEE[1:]))
    refused = box.run(foreshock, {}, check=False)
    assert refused.returncode == 2
    assert "delta_x: with this stencil short light waves grow" in refused.stderr


def test_the_preset_cuts_cherenkov_radiation_a_hundredfold(foreshock):
    """Both runs have the preset's filter, so this is the gain from its stencil and time step."""
    box = Experiment([64, 24], 2300, "uniform", dx=0.5, ppc=4, cfl=0.95, filters=8)
    keys = setup(drift_ux=np.sqrt(99), temperature=1e-3)
    plain = box.run(foreshock, keys)
    left_to_it = re.sub(
        r"^(CFL|current_filters|delta_.|beta_..) = .*\n", "", box.deck(keys), flags=re.M
    )
    preset = foreshock(left_to_it, "--set", "algorithms.fieldsolver.preset=anti_cherenkov")
    assert "tuned to" not in preset.stderr
    energy = [run.history["energy_magnetic"].max() for run in (plain, preset)]
    within("Cherenkov energy with the preset over that without", energy[1] / energy[0], 0.01)

    overruled = box.run(foreshock, {"algorithms.fieldsolver.preset": "anti_cherenkov"}, "--dry-run")
    assert "tuned to CFL = 0.7071" in overruled.stderr
