"""Plasmas of more than two species, whose particles differ in weight."""

import json

import numpy as np
import pytest

from conftest import settings
from foreshock import Run
from foreshock.cli import main as post

DX, PPC = 0.25, 48

# Mass, charge, density and temperature ratio.
HELIUM = [(1, -1, 12 / 23, 1), (9, 1, 10 / 23, 2), (36, 2, 1 / 23, 3)]
POSITRONS = [(1, -1, 0.5, 1), (1, 1, 0.2, 1), (9, 1, 0.3, 0.5)]


def deck(mixture, cells, setup, periodic=False):
    sides = ('"PERIODIC"',) * 2 if periodic else ('"CONDUCTOR", "MATCH"', '"REFLECT", "ABSORB"')
    across = ', ["PERIODIC"]' * (len(cells) - 1)
    species = "".join(
        f"[[particles.species]]\nmass = {m}\ncharge = {q}\ndensity = {n:.6f}\n"
        f"temperature_ratio = {ratio}\n"
        for m, q, n, ratio in mixture
    )
    return f"""
simulation = {{runtime = 1000.0, pgen = "{"uniform" if periodic else "shock"}"}}
scales = {{larmor0 = 4.0, skindepth0 = 1.0}}
output = {{interval = 200, particles.stride = 1}}
[grid]
resolution = {cells}
extent = {[[0, n * DX] for n in cells]}
boundaries.fields = [[{sides[0]}]{across}]
boundaries.particles = [[{sides[1]}]{across}]
[particles]
ppc0 = {PPC}
{species}
[setup]
{setup}
"""


def particles(result, species, step=None):
    """Places in cells, four-velocities, and what each particle adds to N."""
    group = result.dump("particles", step)[f"particles/species_{species}"]
    x = np.array([place[...] for place in group["position"].values()]) / DX
    u = np.array([group["momentum"][a][...] for a in "xyz"], dtype=float)
    return x, u, group["weighting"].attrs["value"]


SHOCK = "mach_alfven = 4\nbeta = 1\ndrift_ux = 0.25\nBtheta = 80"
RECEDING = SHOCK + "\nfilling_fraction = 0.3\ninjector_velocity = 0.4"


@pytest.mark.parametrize("order", [1, 3])
def test_gauss_law_holds_with_helium_behind_a_receding_injector(foreshock, order):
    keys = {"output.debug.as_is": True, "algorithms.deposit.order": order}
    result = foreshock(deck(HELIUM, [160, 4], RECEDING), "--steps", 150, *settings(keys))
    rho = np.zeros((160, 4))
    for s, (_, charge, density, _) in enumerate(HELIUM, 1):
        x = particles(result, s)[0]
        across = (x[1] - np.arange(4)[:, None] + 2) % 4 - 2
        shapes = [shape(order, x[0] - np.arange(160)[:, None]), shape(order, across)]
        rho += charge * density * 3 / PPC * shapes[0] @ shapes[1].T
    ex, ey = (result.dump("fields")["meshes/E"][a][...].astype(float) for a in "xy")
    divergence = (ex - np.roll(ex, 1, 0) + ey - np.roll(ey, 1, 1)) / DX
    behind = slice(2, int(x[0].max()) - 1)
    assert behind.stop > 80  # the injector started at cell 48
    assert rho[behind].std() > 0.01
    # Densities are typed to six digits, and the current is rounded in each of 150 steps.
    np.testing.assert_allclose(divergence[behind] / 4.0, rho[behind], atol=1e-4)
    assert result.history["gauss_residual"].max() < 1e-4


def shape(order, distance):
    d = np.abs(distance)
    if order == 1:
        return np.maximum(1 - d, 0)
    return (np.maximum(2 - d, 0) ** 3 - 4 * np.maximum(1 - d, 0) ** 3) / 6


def test_moments_and_histograms_weigh_each_species(foreshock):
    keys = {"output.fields.quantities": ["N_3", "N", "Rho", "Charge", "T00", "V1", "Nppc"]}
    keys |= {"output.profiles.quantities": ["Tperp_1", "Tperp_2", "Tperp_3", "Tpar"]}
    keys |= {"output.stats.quantities": ["N", "Rho", "Charge", "Npart"], "particles.ppc0": 3000}
    setup = "temperature = 0.01\nBmag = 1\ndrift_ux = 0.1"
    result = foreshock(deck(HELIUM, [16], setup, periodic=True), "--steps", 1, *settings(keys))
    fields, profiles = (result.dump(series, 0)["meshes"] for series in ("fields", "profiles"))
    view = result.dump("particles", 0).file["Step0"]
    sums = np.zeros((6, 16))
    for s, (mass, charge, density, ratio) in enumerate(HELIUM, 1):
        x, u, weighting = particles(result, s, 0)
        weight, gamma = density / 1000, np.sqrt(1 + (u**2).sum(axis=0))
        assert [weighting, view[f"pW_{s}"][0] / 3000] == pytest.approx([weight] * 2, rel=1e-5)
        terms = np.broadcast_arrays(s == 3, 1, mass, charge, mass * gamma, mass * u[0] / gamma)
        sums += [np.bincount(x[0].astype(int), weight * term) for term in terms]
        kinetic = weight * mass * (gamma - 1).sum() / 16
        assert result.history[f"energy_kinetic_{s}"][0] == pytest.approx(kinetic, rel=1e-5)
        # Four standard errors of 16000 particles with two components each.
        assert profiles[f"Tperp_{s}"][...].mean() == pytest.approx(0.01 * ratio, rel=0.032)
        for series, name in ("phase_space", f"x_ux_{s}"), ("spectra", f"spectrum_{s}"):
            counts = result.dump(series, 0)["meshes"][name]
            cells = 16 if series == "phase_space" else 1
            total = counts[...].sum() + counts.attrs["underflow"] + counts.attrs["overflow"]
            per_count = counts.attrs["density_per_count"] * counts.attrs["gridSpacing"][-1]
            assert total * per_count / cells == pytest.approx(density, rel=1e-5)

    sums[5] /= sums[2]
    for name, expected in zip(["N_3", "N", "Rho", "Charge", "T00", "V1"], sums, strict=True):
        np.testing.assert_allclose(fields[name], expected, rtol=1e-5, atol=1e-6, err_msg=name)
    assert np.all(fields["Nppc"][...] == 3000)
    assert profiles["Tpar"][...].mean() == pytest.approx(0.01 * 35 / 23, rel=0.032)
    means = [result.history[name][0] for name in ("N", "Rho", "Charge", "Npart")]
    assert means == pytest.approx([1, 138 / 23, 0, 48000], rel=1e-5, abs=1e-12)


def test_three_species_oscillate_at_their_joint_plasma_frequency(foreshock):
    """Cold ions of two kinds flow through electrons that are held still."""
    mixture = [(1, -1, 0.6, 1), (1, 1, 0.3, 1), (2, 3, 0.1, 1)]
    keys = {"particles.species.1.pusher": "None", "output.format": "disabled"}
    keys |= {"output.stats.interval": 1, "algorithms.timestep.CFL": 0.5}
    keys |= {"particles.ppc0": 3000}  # noise in the density shifts the frequency
    cold = deck(mixture, [8], "drift_ux = 1e-3", periodic=True)
    history = foreshock(cold, "--steps", 200, *settings(keys)).history
    energy, dt = history["energy_electric"], 0.5 * DX
    # That of a uniform field goes as 1 - cos(2 omega t), and so obeys a three-term recurrence.
    twice_cosine = np.polyfit(energy[1:-1], energy[2:] + energy[:-2], 1)[0]
    omega = np.sqrt(0.3 + 0.1 * 3**2 / 2)
    leapfrog = 2 / dt * np.arcsin(omega * dt / 2)
    assert np.arccos(twice_cosine / 2) / (2 * dt) == pytest.approx(leapfrog, rel=1e-3)


def test_a_mixture_is_the_same_on_three_ranks_after_a_restart_and_from_its_saved_deck(foreshock):
    text, quiet = deck(HELIUM, [160, 4], RECEDING), settings({"output.format": "disabled"})
    whole = foreshock(text, "--steps", 120, *quiet)
    folder = foreshock(text, "--steps", 50, *quiet, ranks=3).folder
    resumed = foreshock(text, "--steps", 120, "--restart", *quiet, folder=folder)
    saved = foreshock(whole.folder / "deck.txt", "--steps", 120)
    assert "is now" not in resumed.stderr
    for other in resumed, saved:
        assert other.summary["state_checksum"] == whole.summary["state_checksum"]
        assert other.history["shock_compression"][-1] == whole.history["shock_compression"][-1]
    edit = settings({"setup.mach_alfven": 5})
    assert "setup.Bmag is" in foreshock(text, "--restart", *edit, folder=folder, check=False).stderr


@pytest.mark.parametrize(("mixture", "ion"), [(HELIUM, 2), (POSITRONS, 3)], ids=["He", "e+"])
def test_a_shock_in_a_mixture_is_tracked_balanced_and_drawn(foreshock, capsys, mixture, ion):
    keys = {"algorithms.current_filters": 2, "output.phase_space.u_bins": 32}
    result = foreshock(deck(mixture, [400], SHOCK), "--steps", 1600, *settings(keys))
    history, run = result.history, Run(result.folder)
    density = sum(run.fields.at(f"N_{s}").values for s in (1, 2, 3))
    front = round(history["shock_position"][-1] / DX)
    downstream = density[front // 5 : front - front // 5].mean()
    assert history["shock_compression"][-1] == pytest.approx(downstream, rel=1e-3)
    # The gas is between two and three degrees of freedom, whose jumps differ by a quarter.
    predicted = result.summary["predicted_shock"]
    assert downstream == pytest.approx(predicted["compression"], rel=0.25)
    assert np.abs(history["energy_error"]).max() < 2e-3  # as with two species
    assert history["energy_entered"][-1] > 0.5 * history[f"energy_kinetic_{ion}"][-1]

    assert run.ion.number == ion
    assert run.ion.skin_depth == pytest.approx(np.sqrt(9 / mixture[ion - 1][2]), rel=1e-5)
    assert post(["shock", str(result.folder), "--json"]) == 0
    measured = json.loads(capsys.readouterr().out)["measured"]
    assert measured["compression"] == pytest.approx(downstream, rel=0.05)
    mean = np.dot([one[2] for one in mixture], measured["temperature_across_b"])
    assert measured["temperature_sum"] == pytest.approx(2 * mean, rel=1e-5)
    assert post(["info", str(result.folder)]) == 0
    assert f"3: s3 (mass {mixture[2][0]}, density {mixture[2][2]:.4g})" in capsys.readouterr().out
    if mixture is HELIUM:
        assert post(["plot", str(result.folder), "--dpi", "50"]) == 0
        assert (result.folder / "overview.png").stat().st_size > 0
