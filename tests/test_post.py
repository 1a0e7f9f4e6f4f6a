"""The Python package and foreshock-post, on the solver's own files.

Where a test needs a known answer, it overwrites the values in those files.
"""

import json
import subprocess
import sys
import tracemalloc

import h5py
import numpy as np
import pytest
import xarray as xr
from PIL import Image

import foreshock as post
from conftest import settings
from foreshock import cli, series
from foreshock.canvas import new_figure
from foreshock.figures import KINDS
from foreshock.panels import View
from foreshock.spectrum import Spectrum
from post_deck import CELLS, DUMP_STEPS, DX, ION_MASS, LARMOR0, STEPS, shock_deck

MIB = 2**20


@pytest.fixture
def folder(foreshock):
    return foreshock(shock_deck()).folder


@pytest.fixture
def command(capsys):
    """Runs foreshock-post, and gives its exit status, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        return cli.main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run


def open_dump(folder, name, step, mode="r"):
    return h5py.File(folder / name / f"{name}.{step:08d}.h5", mode)


def test_fields_are_labelled_and_indexed_like_the_files(folder, monkeypatch):
    run = post.open(folder)
    ey = run.fields["Ey"]
    assert ey.dims == ("t", "x", "y")
    assert list(ey["step"]) == DUMP_STEPS
    assert ey["x"].values == pytest.approx((np.arange(CELLS[0]) + 0.5) * DX)
    with open_dump(folder, "fields", 30) as file:
        stored = file["data/30/meshes/E/y"][:]
        assert ey["t"][3] == pytest.approx(file["data/30"].attrs["time"])
    assert np.array_equal(ey[3], stored)
    assert np.array_equal(ey[1::2, ::-3, [1, 4]][1], stored[::-3, [1, 4]])

    monkeypatch.setattr(series, "BLOCK_VALUES", 100)
    assert run.fields.profile("Ey", 3).values == pytest.approx(stored.mean(axis=1, dtype=float))

    scaled = run.in_ion_units(run.in_ion_units(ey))  # the second changes nothing
    assert scaled["x"].values == pytest.approx(ey["x"].values / np.sqrt(2 * ION_MASS))
    assert scaled["t"].values == pytest.approx(ey["t"].values / (ION_MASS * LARMOR0))


def test_staggered_fields_keep_their_own_places(foreshock):
    run = post.open(foreshock(shock_deck(), "--set", "output.debug.as_is=true").folder)
    fields = xr.Dataset(dict(run.fields))
    assert fields["Ex"].dims == ("t", "x", "y_node")
    assert fields["Bx"].dims == ("t", "x_node", "y")
    assert fields["x_node"][1] == DX


def test_a_mesh_larger_than_memory_is_read_in_part(folder):
    with open_dump(folder, "fields", STEPS, "r+") as file:
        meshes = file[f"data/{STEPS}/meshes"]
        huge = meshes.create_dataset("huge", (2**18, 2**18), "f4", chunks=True, fillvalue=7)
        huge.attrs.update(meshes["N_1"].attrs)
    tracemalloc.start()
    run = post.open(folder)
    corner = run.in_ion_units(run.fields.at("huge"))[-4:, -4:].values
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (corner == 7).all()
    assert peak < 100 * MIB  # the axes; the values are 256 GiB


def test_phase_space_follows_its_range_and_agrees_with_the_particles(folder):
    with open_dump(folder, "phase_space", 0, "r+") as file:
        file["data/0/meshes/x_ux_2"].attrs["gridSpacing"] *= [1, 0.5]
    run = post.open(folder)
    counts = run.phase_space["x_ux_2"]
    assert counts["ux"].dims == ("t", "ux_bin")

    ions, newest = run.particles.at(2), counts[-1]
    assert newest.sum() == ions.sizes["particle"] == run.history["particles_2"][-1]
    for axis, other in ("x", "ux_bin"), ("ux", "x"):
        mean = np.average(newest[axis], weights=newest.sum(other))
        assert mean == pytest.approx(float(ions[axis].mean()), abs=np.diff(newest[axis])[0] / 2)


def test_a_run_that_is_still_going_can_be_read(folder, command):
    (folder / "summary.json").unlink()
    newest = folder / "fields" / f"fields.{STEPS:08d}.h5"
    newest.rename(f"{newest}.part")
    with (folder / "history.csv").open("a") as history:
        history.write("42,3.")
    run = post.open(folder)
    assert list(run.fields.steps) == DUMP_STEPS[:-1]
    assert run.history["step"][-1] == STEPS
    status, output, _ = command("info", folder)
    assert status == 0
    assert "still running" in output
    assert "4 dumps to step 30" in output


def test_shock_recovers_a_planted_jump(folder, command):
    speed, start, jump, temperature = 2.0, 10.0, 2.6, 0.01
    run = post.open(folder)
    x = run.fields.at("N_1")["x"].values
    for step, time in zip(run.fields.steps, run.fields.times, strict=True):
        profile = np.where(x < start + speed * time, jump, 1.0)[:, None]
        with open_dump(folder, "fields", step, "r+") as file:
            for name, upstream in {"N_1": 0.5, "N_2": 0.5, "B/x": 0, "B/y": 0, "B/z": 1}.items():
                file[f"data/{step}/meshes/{name}"][:] = upstream * profile
    with open_dump(folder, "particles", STEPS, "r+") as file:
        random = np.random.default_rng(1)
        for axis, heat in zip("xyz", [temperature, temperature, 4 * temperature], strict=True):
            u = file[f"data/{STEPS}/particles/species_2/momentum/{axis}"]
            u[:] = random.normal(0.03, np.sqrt(heat / ION_MASS), u.shape)

    status, output, _ = command("shock", folder, "--json")
    assert status == 0
    measured, predicted = json.loads(output).values()
    assert predicted == run.summary["predicted_shock"]
    assert measured["speed"] == pytest.approx(speed, rel=0.08)  # one cell in 14
    assert measured["compression"] == pytest.approx(jump)
    assert measured["field_compression"] == pytest.approx(jump)
    # Four standard errors, for 2500 ions.
    assert measured["temperature_across_b"][1] == pytest.approx(temperature, rel=0.08)
    assert measured["temperature_along_b"][1] == pytest.approx(4 * temperature, rel=0.12)
    assert f"{predicted['compression']:.4g}" in command("shock", folder)[1]


@pytest.mark.parametrize("axis", ["log10_energy", "energy"])
def test_a_slope_is_fitted_to_a_tail_and_not_to_a_maxwellian(axis):
    centres = np.linspace(-2, 3, 200) if axis == "log10_energy" else np.arange(0.25, 500, 0.5)
    bins = Spectrum.from_mesh(xr.DataArray(np.ones(len(centres)), {axis: centres}))

    def spectrum(density):
        return Spectrum(bins.energy, bins.width, np.round(1e9 * density * bins.width))

    thermal = np.sqrt(bins.energy) * np.exp(-bins.energy)
    tail = np.where(bins.energy > 5, bins.energy**-2.5, 0)
    assert spectrum(thermal).fit() is None
    assert spectrum(thermal + tail).fit().slope == pytest.approx(-2.5, abs=0.05)
    assert spectrum(thermal + tail).fit((30, 300)).slope == pytest.approx(-2.5, abs=1e-3)


def test_memory_verdict(folder, command):
    steps = np.arange(STEPS + 1)
    warm_up, late = 8 * MIB * (steps > 10), steps > 30
    cases = [
        (warm_up + late * (2 * MIB - 1), warm_up, steps, 0),
        (warm_up + late * 2 * MIB, warm_up, steps, 1),
        (warm_up, warm_up + late, steps, 1),
        (late * 9 * MIB, 0 * steps, steps % 31, 0),  # resumed, in a larger process
    ]
    for rss, device, seconds, expected in cases:
        np.savetxt(
            folder / "history.csv",
            np.column_stack([steps, steps, seconds, 50 * MIB + rss, device]),
            delimiter=",",
            header="step,time,wall_seconds,rss_bytes,device_bytes",
            comments="",
        )
        status, output, _ = command("memory", folder)
        assert (status, "GREW" in output) == (expected, bool(expected)), output
    assert Image.open(folder / "memory.png").width > 500


def colours(path):
    pixels = np.asarray(Image.open(path).convert("RGB")).astype(int)
    return len(np.unique(pixels[np.ptp(pixels, axis=2) > 30] @ [1 << 16, 1 << 8, 1]))


@pytest.mark.parametrize(
    ("dim", "options"),
    [
        (1, []),
        (1, ["--kind", "spectra", "--fit", "0.01", "0.1"]),
        (2, ["--step", "0", "--units", "deck", "--xlim", "2", "10"]),
        (2, ["--kind", "phase-space", "--quantity", "uy", "--time", "0.01"]),
        (2, ["--kind", "stack", "--quantity", "Bz"]),
        (3, ["--kind", "slice", "--plane", "xz", "--quantity", "Ex"]),
    ],
)
def test_every_kind_of_figure_shows_data(foreshock, command, tmp_path, dim, options):
    folder, picture = foreshock(shock_deck(dim)).folder, tmp_path / "figure.png"
    status, _, errors = command("plot", folder, "-o", picture, "--dpi", 60, *options)
    assert (status, errors) == (0, "")
    assert colours(picture) > 20  # frames and text are grey


OWN_HISTOGRAMS = """output.histogram=[
  {axes = ["pitch_angle"]},
  {axes = ["x", "u"], scale = ["linear", "log"], range = [[], [0.01, 1]],
   window = [-2, 8], follow_shock = true},
  {axes = ["uy", "ux"], scale = ["signed_log", "linear"], range = [[-1, 1], [-1, 1]],
   frame = "upstream", average_steps = 3}]"""


def test_uneven_bins_have_their_edges_and_every_histogram_is_drawn(foreshock, command, tmp_path):
    folder = foreshock(shock_deck(), "--set", OWN_HISTOGRAMS).folder
    run, picture = post.open(folder), tmp_path / "figure.png"
    ux = run.particles.at(2)["ux"].values
    counts = run.phase_space.at("x_ux_log_2")
    edges = np.append(counts["ux_low"], counts["ux_high"][-1])
    np.testing.assert_array_equal(counts.sum("x"), np.histogram(ux, edges)[0])
    assert ((counts["ux_low"] < counts["ux"]) & (counts["ux"] < counts["ux_high"])).all()
    assert list(run.phase_space["uy_ux_1"]["samples"]) == [1, 3, 3, 3, 3]
    sides = run.spectra["spectrum_upstream_2"] + run.spectra["spectrum_downstream_2"]
    np.testing.assert_array_equal(sides, run.spectra["spectrum_2"])

    figures = [("phase-space", name) for name in ("x_ux_log_2", "energy", "pitch_angle", "x_u_1")]
    for kind, quantity in [*figures, ("phase-space", "uy_ux_2"), ("spectra", "upstream")]:
        options = "--kind", kind, "--quantity", quantity, "--dpi", 60
        assert command("plot", folder, "-o", picture, *options)[::2] == (0, "")
        only_lines = quantity in ("pitch_angle", "upstream")
        assert colours(picture) > (0 if only_lines else 20), quantity


def test_profiles_alone_give_the_figures_and_the_front(foreshock, command, tmp_path):
    keys = "output.fields.enable=false", "output.profiles.interval=50", "simulation.runtime=35"
    keys += "output.interval=1000", "setup.drift_ux=0.5", "particles.species.2.mass=1"
    keys += "setup.Bmag=3", "particles.ppc0=64"
    folder = foreshock(shock_deck(1), *(word for key in keys for word in ("--set", key))).folder
    for kind in "overview", "stack":
        picture = tmp_path / f"{kind}.png"
        assert command("plot", folder, "-o", picture, "--kind", kind, "--dpi", 60)[::2] == (0, "")
        assert colours(picture) > 20
    front = float(post.open(folder).history["shock_position"][-1])
    assert f"at x = {front:.6g}" in command("info", folder)[1]
    measured = json.loads(command("shock", folder, "--json")[1])["measured"]
    assert measured["front"] == pytest.approx(front, abs=4.0)  # the length it smooths over


def test_an_empty_unmagnetized_box_is_drawn(foreshock, command):
    empty = "--set", "setup.filling_fraction=0", "--set", "setup.Bmag=0"
    folder = foreshock(shock_deck(1), *empty).folder
    for kind in "overview", "spectra", "stack":
        assert command("plot", folder, "--kind", kind, "--step", 0, "--dpi", 40)[::2] == (0, "")


def test_movie_has_a_frame_per_dump(folder, command, tmp_path):
    movie = tmp_path / "movie.gif"
    status, _, progress = command("movie", folder, "-o", movie, "--step", 20, "--dpi", 40)
    assert status == 0
    assert "3/3" in progress
    assert Image.open(movie).n_frames == 3


def test_mistakes_get_one_line_that_says_what_is_there(foreshock, command, monkeypatch):
    folder = foreshock(shock_deck(1), "--set", "output.spectra.enable=false").folder
    (folder / "phase_space" / "phase_space.00000010.h5").write_text("cut short by a copy")
    monkeypatch.setenv("PATH", "")
    mistakes = {
        ("info", f"{folder}x"): f"runs nearby: {folder}",
        ("info", folder / "fields"): f"runs nearby: {folder}",
        ("plot", folder, "--kind", "stack", "-q", "T00"): "Ez, N_1, N_2",
        ("plot", folder, "--kind", "phase-space", "-q", "Bz"): "x_ux_1",
        ("plot", folder, "--kind", "spectra"): "it has fields, particles, phase_space",
        ("plot", folder, "--kind", "slice"): "a 1D run has no xy plane",
        ("plot", folder, "--step", 10): "00000010.h5 is damaged",
        ("plot", folder, "--xlim", 50, 60): "runs from 0 to 3.394",
        ("plot", folder, "-o", folder / "no" / "a.png"): "there is no folder",
        ("plot", folder, "-k", "stack", "-o", folder / "a.doc"): ".png, .pdf or .svg",
        ("movie", folder): "needs ffmpeg",
        ("shock", folder, "--threshold", 9): "no shock to measure",
    }
    for arguments, expected in mistakes.items():
        status, _, errors = command(*arguments)
        assert (status, errors.count("\n")) == (2, 1), arguments
        assert expected in errors


def test_a_moving_window_is_measured_and_drawn_where_it_was(foreshock, command, tmp_path):
    keys = {"grid.resolution": [240, 2], "grid.extent": [[0, 240 * DX], [0, 2 * DX]]}
    keys |= {"setup.drift_ux": 2, "setup.injector_velocity": 1, "simulation.runtime": 600 * DX}
    keys |= {"grid.moving_window.downstream": 80 * DX, "output.interval": 100}
    result = foreshock(shock_deck(), *settings(keys))
    start, front = (result.history[name][-1] for name in ("window_start", "shock_position"))
    run = post.open(result.folder)
    assert start > 60 * DX and run.box_range(run.fields.steps[-1])[0] == start
    assert run.fields.at("Bz")["x"].values[0] == pytest.approx(start + DX / 2)
    assert start < run.phase_space.at("x_ux_1")["x"].values[0] < start + 4 * DX
    assert start < run.particles.at(1)["x"].values.min() < start + 80 * DX

    measured = json.loads(command("shock", result.folder, "--json")[1])["measured"]
    # The two find the front in different ways, which agree to the width of the ramp.
    assert measured["front"] == pytest.approx(front, abs=40 * DX)
    for kind in ("overview", "stack"):
        assert (
            command("plot", result.folder, "--kind", kind, "-o", tmp_path / f"{kind}.png")[0] == 0
        )
        assert np.array(Image.open(tmp_path / f"{kind}.png")).std() > 30


@pytest.mark.parametrize(
    ("name", "unused"),
    [("info", "xarray matplotlib"), ("shock", "xarray matplotlib"), ("memory", "xarray")],
)
def test_a_command_imports_only_what_it_uses(folder, name, unused):
    script = "import sys; from foreshock import cli; cli.main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, name, folder], capture_output=True, text=True, check=True
    )
    assert "h5py" in done.stdout.split()
    assert not set(unused.split()) & set(done.stdout.split())


@pytest.mark.parametrize("kind", ["overview", "phase-space", "stack", "spectra", "slice"])
def test_a_reused_figure_keeps_nothing_of_the_last_step(folder, kind):
    def contents(*steps):
        with new_figure() as figure:
            for step in steps:
                KINDS[kind].draw(figure, View(post.open(folder), step))
        return [
            (
                [(line.get_color(), line.get_xydata().tobytes()) for line in axes.lines],
                [image.get_array().tobytes() for image in axes.collections],
                [text.get_text() for text in (*axes.texts, *figure.texts)],
                len(axes.child_axes),
            )
            for axes in figure.axes
        ]

    assert contents(STEPS, 20) == contents(20)
