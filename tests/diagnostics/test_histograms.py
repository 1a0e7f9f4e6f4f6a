"""Every histogram is numpy's of the full particle dump, on any ranks and across a restart."""

import numpy as np
import pytest
from watched_shock import (
    CELLS,
    DRIFT,
    DX,
    LEFT_EDGE,
    PPC,
    assert_same_meshes,
    lorentz_factor,
    particles,
    seen_from,
    shock_deck,
    vector_field,
)

from conftest import settings

OWN = [
    {"axes": ["x"], "bins": [23], "window": [-1.3, 9.0], "species": [2]},
    {"axes": ["ux", "uy"], "bins": [120, 90], "range": [[-0.9, 0.3], [-0.3, 0.4]]},
    {"axes": ["u"], "scale": ["log"], "range": [[0.1, 1.0]], "frame": "upstream"},
    {"axes": ["energy", "uz"], "bins": [7, 9], "range": [[0.0, 0.3], [-0.2, 2.0]]},
    {
        "axes": ["u_parallel", "u_perp"],
        "scale": ["signed_log", "linear"],
        "bins": [31, 16],
        "range": [[-0.5, 2.0], [0.05, 1.0]],
        "linear_width": 0.03,
        "window": [-4.0, 2.5],
        "follow_shock": True,
    },
    {"axes": ["x", "pitch_cosine"], "bins": [700, 20], "frame": "upstream"},
    {
        "axes": ["pitch_angle", "energy"],
        "scale": ["linear", "log"],
        "bins": [18, 10],
        "range": [[], [1e-2, 1.0]],
        "frame": "shock",
    },
    {
        "name": "ramp",
        "axes": ["x", "ux"],
        "bins": [50, 300],
        "range": [[], [-1.5, 1.5]],
        "window": [-30.0, 10.0],
        "follow_shock": True,
        "frame": "shock",
    },
]
ACROSS = [
    {"axes": ["x", "y"], "bins": [9, 5]},
    {"axes": ["y", "uy"], "bins": [4, 11], "range": [[-2.9, -2.4], [-0.3, 0.3]]},
]
DEPTH = [{"axes": ["uz", "z"], "bins": [6, 3], "range": [[-1.0, 1.0], []]}]
DEFAULTS = {
    "phase_space": ["x_ux", "x_uy", "x_uz", "x_ux_log", "x_energy"],
    "spectra": ["spectrum", "spectrum_upstream", "spectrum_downstream"],
}


def name_of(keys):
    return keys.get("name", "_".join(keys["axes"]))


def variables(result, species, velocity):
    x, u, cell = particles(result, species)
    e, b = (vector_field(result, name)[(slice(None), *cell)] for name in "EB")
    u, direction = seen_from(np.outer([velocity, 0, 0], np.ones(u.shape[1])), u, e, b)
    size, parallel = np.linalg.norm(u, axis=0), (u * direction).sum(axis=0)
    return {
        **dict(zip("xyz", x, strict=False)),
        **dict(zip(["ux", "uy", "uz"], u, strict=True)),
        "x_from_shock": x[0] - result.history["shock_position"][-1],
        "u": size,
        "energy": size**2 / (lorentz_factor(u) + 1),
        "u_parallel": parallel,
        "u_perp": np.linalg.norm(np.cross(u, direction, axis=0), axis=0),
        "pitch_cosine": parallel / size,
        "pitch_angle": np.degrees(np.arccos(parallel / size)),
    }


def stored_edges(mesh):
    """By variable. Uneven edges must agree with the even grid that openPMD readers see."""
    edges = {}
    for axis, label in enumerate(mesh.attrs["axisLabels"].astype(str)):
        grid = mesh.attrs["gridGlobalOffset"][axis], mesh.attrs["gridSpacing"][axis]
        even = grid[0] + grid[1] * np.arange(mesh.shape[axis] + 1)
        name = label.removeprefix("log10_").removeprefix("asinh_")
        edges[name] = even if name == label else mesh.attrs[f"edges_{name}"]
        if label.startswith("log10_"):
            np.testing.assert_allclose(edges[name], 10**even, rtol=1e-12)
        if label.startswith("asinh_"):
            width = mesh.attrs["linear_width"]
            np.testing.assert_allclose(edges[name], width * np.sinh(even), atol=1e-12)
    return edges


def assert_is_numpys(mesh, result, species, window, velocity=0.0):
    assert mesh.attrs["frame_velocity"] == pytest.approx(velocity, rel=1e-13)
    np.testing.assert_allclose(mesh.attrs["window"], window, rtol=1e-13)
    values, edges = variables(result, species, mesh.attrs["frame_velocity"]), stored_edges(mesh)
    inside = (window[0] <= values["x"]) & (values["x"] < window[1])
    samples = [values[name][inside] for name in edges]
    expected = np.histogramdd(samples, list(edges.values()))[0]
    assert expected.any(), mesh.name
    np.testing.assert_array_equal(mesh[()], expected, err_msg=mesh.name)

    side = np.zeros(inside.sum())
    for sample, ends in zip(samples, edges.values(), strict=True):
        side = np.where(sample < ends[0], -1, np.where(sample > ends[-1], 1, side))
    outliers = mesh.attrs["underflow"], mesh.attrs["overflow"]
    assert outliers == ((side < 0).sum(), (side > 0).sum()), mesh.name


@pytest.mark.parametrize(
    ("dim", "split"), [(1, [3]), pytest.param(2, [2, 2], marks=pytest.mark.smoke), (3, [3, 1, 1])]
)
def test_every_histogram_is_numpys_on_any_ranks(foreshock, dim, split):
    own = OWN + ACROSS * (dim > 1) + DEPTH * (dim > 2)
    deck = shock_deck(dim, 215, own)
    one = foreshock(deck)
    resolved = (one.folder / "deck.txt").read_text()
    many = foreshock(
        resolved, *settings({"simulation.domain.decomposition": split}), ranks=np.prod(split)
    )
    assert one.summary["stage_seconds"]["histograms"] > 0

    front, speed = one.history["shock_position"][-1], one.history["shock_speed"][-1]
    assert front > LEFT_EDGE + 1 and speed > 0
    length = CELLS[dim][0] * DX
    box = np.array([0, length]) + LEFT_EDGE
    sides = {"spectrum_upstream": [front, front + length]}
    sides["spectrum_downstream"] = [front - length, front]
    velocities = {"wall": 0, "upstream": -DRIFT / np.hypot(1, DRIFT), "shock": speed}
    for series, names in DEFAULTS.items():
        assert_same_meshes(one, many, series)
        meshes = dict(one.dump(series)["meshes"])
        for species in (1, 2):
            for name in names:
                mesh = meshes.pop(f"{name}_{species}")
                assert_is_numpys(mesh, one, species, sides.get(name, box))
                assert mesh.attrs["overflow"] == 0
        for keys in own * (series == "phase_space"):
            window = np.array(keys.get("window", box)) + front * keys.get("follow_shock", False)
            for species in keys.get("species", (1, 2)):
                mesh = meshes.pop(f"{name_of(keys)}_{species}")
                assert list(mesh.shape) == keys.get("bins", [128])
                assert_is_numpys(mesh, one, species, window, velocities[keys.get("frame", "wall")])
        assert not meshes

    # Each species is half of the upstream density, whatever the axes and the window.
    start = one.dump("phase_space", 0)["meshes"]
    assert start["x_2"][()].mean() * start["x_2"].attrs["density_per_count"] == pytest.approx(
        0.5, abs=1 / (10.3 / DX * PPC)
    )
    mesh = start["x_ux_log_1"]
    per_count = mesh.attrs["density_per_count"] * mesh.attrs["gridSpacing"][1]
    assert mesh[5].sum() * per_count == pytest.approx(0.5)


def test_an_average_is_the_sum_of_its_steps_through_moving_cuts_and_restarts(foreshock):
    single = [OWN[1], OWN[5], OWN[7]]
    spans = [5, 19, 1000]
    averaged = [keys | {"average_steps": n} for keys, n in zip(single, spans, strict=True)]
    quiet = {f"output.{series}.enable": False for series in ("fields", "particles", "spectra")}
    quiet |= {"output.phase_space.u_bins": 4, "output.phase_space.x_bins": 4}
    every = foreshock(shock_deck(1, 60, single), *settings(quiet | {"output.interval": 1}))

    folder = None
    for end, ranks in ((8, 2), (47, 3), (60, 4)):
        options = "--restart", "--steps", end, *settings(quiet | {"output.interval": 30})
        chain = foreshock(shock_deck(1, 60, averaged), *options, ranks=ranks, folder=folder)
        folder = chain.folder
    assert chain.steps("phase_space") == [0, 8, 30, 47, 60]

    for keys, span in zip(single, spans, strict=True):
        for step, previous in ((8, 0), (30, 0), (47, 30), (60, 30)):
            first = min(max(previous + 30 - span, previous) + 1, step)
            path = f"meshes/{name_of(keys)}_2"
            parts = [every.dump("phase_space", n)[path] for n in range(first, step + 1)]
            mesh = chain.dump("phase_space", step)[path]
            np.testing.assert_array_equal(mesh[()], sum(part[()] for part in parts))
            assert mesh.attrs["samples"] == len(parts)
            assert mesh.attrs["underflow"] == sum(part.attrs["underflow"] for part in parts)
            per_count = mesh.attrs["density_per_count"] * len(parts)
            assert per_count == pytest.approx(parts[-1].attrs["density_per_count"])


def test_a_restart_may_edit_and_add_histograms(foreshock):
    before = [OWN[1] | {"average_steps": 10}]
    after = [before[0] | {"bins": [5, 5]}, OWN[2]]
    schedule = settings({"output.interval": 20})
    folder = foreshock(shock_deck(1, 20, before), *schedule, "--steps", 16).folder
    result = foreshock(shock_deck(1, 20, after), *schedule, "--restart", folder=folder)
    assert "output.histogram.1.bins is now [5, 5]; it was [120, 90]" in result.stderr
    assert "the histogram u is new" in result.stderr
    meshes = result.dump("phase_space")["meshes"]
    assert (meshes["ux_uy_1"].shape, meshes["ux_uy_1"].attrs["samples"]) == ((5, 5), 4)
    assert meshes["u_2"][()].any()


def test_each_mistake_in_a_histogram_is_named(foreshock):
    span = {"range": [[0.0, 1.0]]}
    mistakes = [
        ({}, "axes: missing"),
        ({"axes": ["enrgy"]}, 'did you mean "energy"?'),
        ({"axes": ["x", "y", "ux"]}, "one or two names"),
        ({"axes": ["z"]}, "a 2D run has no z"),
        ({"axes": ["y", "x"]}, "x must be the first axis"),
        ({"axes": ["y", "y"]}, "the two axes must differ"),
        ({"axes": ["ux"]}, "range: missing for ux"),
        ({"axes": ["uy"], "bins": [4, 4]} | span, "expected a list of 1"),
        ({"axes": ["uz"], "scale": ["log"]} | span, "must start above 0"),
        ({"axes": ["u"], "range": [[-1.0, 1.0]]}, "u is never negative"),
        ({"axes": ["x"]} | span, "x spans the window"),
        ({"axes": ["y"], "name": "x_ux"}, 'another histogram is called "x_ux"'),
        ({"axes": ["y"], "name": "a/b"}, "cannot name a mesh"),
        ({"axes": ["y"], "follow_shock": True}, "window: missing"),
        ({"axes": ["y"], "name": "far", "window": [900.0, 901.0]}, "misses the box"),
        ({"axes": ["pitch_angle"], "frmae": "wall"}, "did you mean output.histogram.16.frame?"),
    ]
    result = foreshock(shock_deck(2, 1, [keys for keys, _ in mistakes]), check=False)
    assert result.returncode == 2
    for _, message in mistakes:
        assert message in result.stderr
    assert len(result.stderr.splitlines()) == len(mistakes)
