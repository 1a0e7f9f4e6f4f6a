"""Other people's openPMD tools read our files as they are, and get SI units right."""

import numpy as np
import pytest
from scipy import constants

import foreshock as post
from post_deck import CELLS, DRIFT, DUMP_STEPS, DX, ION_MASS, LARMOR0, shock_deck

DENSITY_SI = 1e6
# The deck's unit of length, since its skindepth0 is 1.
METRES = constants.c / np.sqrt(DENSITY_SI * constants.e**2 / (constants.epsilon_0 * constants.m_e))
# Editions of CODATA differ by 1e-9, and single precision rounds at 1e-7.
CLOSE = 1e-6


def view(folder):
    viewer = pytest.importorskip("openpmd_viewer")
    return viewer.OpenPMDTimeSeries(str(folder), backend="h5py")


@pytest.mark.parametrize(
    ("dim", "ranks", "filling"),
    [(1, 1, 1.0), pytest.param(2, 2, 0.0, marks=pytest.mark.smoke), (3, 1, 1.0)],
)
def test_every_series_is_valid_openpmd(foreshock, dim, ranks, filling):
    validator = pytest.importorskip("openpmd_validator.check_h5")
    result = foreshock(shock_deck(dim), "--set", f"setup.filling_fraction={filling}", ranks=ranks)
    for series in ("fields", "phase_space", "particles", "spectra"):
        files = sorted((result.folder / series).iterdir())
        assert [file.name for file in files] == [f"{series}.{s:08d}.h5" for s in DUMP_STEPS]
        for file in files[0], files[-1]:
            errors, _ = validator.check_file(str(file))
            assert errors == 0, file


def test_viewer_reads_fields_in_si_units(foreshock):
    folder = foreshock(shock_deck()).folder
    fields = view(folder / "fields")
    assert list(fields.iterations) == DUMP_STEPS
    seconds = post.open(folder).fields.times * METRES / constants.c
    assert fields.t == pytest.approx(seconds, rel=CLOSE, abs=0)

    b0 = constants.m_e * constants.c / (constants.e * LARMOR0 * METRES)
    bz, grid = fields.get_field("B", "z", iteration=0)
    ey, _ = fields.get_field("E", "y", iteration=0)
    ions, _ = fields.get_field("N_2", iteration=0)
    middle = slice(8, -16)  # clear of the wall and the matching layer
    assert grid.x == pytest.approx((np.arange(CELLS[0]) + 0.5) * DX * METRES, rel=CLOSE)
    assert bz[middle] == pytest.approx(b0, rel=CLOSE)
    speed = constants.c * DRIFT / np.hypot(1, DRIFT)
    assert ey[middle] == pytest.approx(-speed * b0, rel=CLOSE)
    assert ions[middle].mean() == pytest.approx(DENSITY_SI / 2, rel=0.02)


def test_viewer_reads_particles_and_phase_space(foreshock):
    folder = foreshock(shock_deck()).folder
    last = DUMP_STEPS[-1]
    x, ux, mass, weight = view(folder / "particles").get_particle(
        ["x", "ux", "mass", "w"], species="species_2", iteration=last
    )
    ours = post.open(folder).particles.at(2)
    assert x == pytest.approx(ours["x"].values * METRES, rel=CLOSE)
    assert ux == pytest.approx(ours["ux"].values, rel=CLOSE)
    assert mass == pytest.approx(ION_MASS * constants.m_e, rel=CLOSE, abs=0)
    assert weight == pytest.approx(DENSITY_SI * (DX * METRES) ** 2 / 16, rel=CLOSE)

    counts, bins = view(folder / "phase_space").get_field("x_ux_2", iteration=last)
    assert counts.sum() == len(x)
    assert np.average(bins.ux, weights=counts.sum(axis=0)) == pytest.approx(ux.mean(), abs=bins.dux)
