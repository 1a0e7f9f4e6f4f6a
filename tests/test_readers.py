"""Other people's openPMD tools read our files as they are, and get SI units right."""

import numpy as np
import pytest
from scipy import constants

import foreshock as post
from conftest import settings
from foreshock.cli import main
from foreshock.tracks import follow, kinetic_energy, most_energetic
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
    result = foreshock(
        shock_deck(dim),
        *settings({"setup.filling_fraction": filling, "particles.species.1.tracking": True}),
        ranks=ranks,
    )
    every_series = {file.parent.name for file in result.folder.glob("*/*.h5")} - {"checkpoints"}
    assert every_series >= {"fields", "phase_space", "particles", "spectra"}
    for series in every_series:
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


@pytest.mark.filterwarnings("ignore")
def test_entitys_reader_opens_fields_particles_and_spectra(foreshock):
    nt2 = pytest.importorskip("nt2")
    folder = foreshock(shock_deck(), "--set", "particles.species.2.tracking=true", ranks=2).folder
    theirs, ours = nt2.Data(str(folder), num_cpus=1), post.open(folder)

    for name in ("Bz", "Ex", "N_2"):
        field = theirs.fields[name].isel(t=-1).transpose("x", "y")
        np.testing.assert_array_equal(field, ours.fields.at(name))
    assert field.x.values == pytest.approx((np.arange(CELLS[0]) + 0.5) * DX)
    assert theirs.fields.t.values == pytest.approx(ours.fields.times)
    assert list(theirs.fields.s.values) == DUMP_STEPS

    ions = theirs.particles.isel(t=-1).sel(sp=2).load().sort_values("id")
    expected = ours.particles.at(2).sortby("id")
    np.testing.assert_array_equal(ions["id"], expected["id"])
    for name in ("x", "y", "ux", "uz"):
        np.testing.assert_array_equal(ions[name], expected[name].astype(ions[name].dtype))

    spectrum = theirs.spectra.N_1.isel(t=-1)
    np.testing.assert_array_equal(spectrum, ours.spectra.at("spectrum_1"))
    assert spectrum.E.values[[0, -1]] == pytest.approx([1e-3, 1e3], rel=0.04)  # half a bin


def test_tracks_follow_the_most_energetic_particles(foreshock, tmp_path):
    folder = foreshock(shock_deck(), "--set", "particles.species.2.tracking=true").folder
    series = post.open(folder).particles
    ids = most_energetic(series, 2, 3)
    tracks = follow(series, 2, ids)
    assert tracks["x"].shape == (len(DUMP_STEPS), 3)
    assert kinetic_energy(tracks)[-1, 0] == pytest.approx(kinetic_energy(series.at(2)).max().item())
    assert main(["plot", str(folder), "--kind", "tracks", "-o", str(tmp_path / "tracks.png")]) == 0
    with pytest.raises(post.RunError, match="species 1 is not tracked"):
        follow(series, 1, ids)
