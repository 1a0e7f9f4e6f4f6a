"""Every diagnostic against numpy's version of it, made from raw fields and all particles."""

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    AXES,
    EPSILON,
    TEST_PARTICLES,
    WALL_AND_INFLOW,
    Experiment,
    fields_every,
    lorentz_factor,
    mesh,
    setup,
    smoke,
    within,
)

CHARGES = (-1, 1)
FLOW = setup(
    drift_ux=0.6,
    temperature=0.02,
    Bmag=0.4,
    Btheta=60,
    Bphi=30,
    filling_fraction=0.5,
    injector_velocity=0.2,
)
CASES = [([301], 1), ([171, 13], 3), ([131, 5, 7], 2)]  # cells, ranks


def small_shock(cells, steps=60):
    return Experiment(
        cells, steps, "shock", ppc=6, masses=(1, 9), filters=2, sides=[WALL_AND_INFLOW]
    )


def bin_edges(record):
    grid = zip(
        record.attrs["gridGlobalOffset"], record.attrs["gridSpacing"], record.shape, strict=True
    )
    return [low + width * np.arange(count + 1) for low, width, count in grid]


def assert_histogram(record, samples):
    edges = bin_edges(record)
    np.testing.assert_array_equal(record[...], np.histogramdd(samples, edges)[0])
    assert record.attrs["underflow"] == np.sum(samples[-1] < edges[-1][0])
    assert record.attrs["overflow"] == np.sum(samples[-1] > edges[-1][-1])
    assert record[...].sum() + record.attrs["underflow"] + record.attrs["overflow"] == len(
        samples[0]
    )


FIXED_BINS = {
    "output.phase_space.x_bins": 37,
    "output.phase_space.u_bins": 50,
    "output.phase_space.u_range": [-0.7, 0.2],
    "output.spectra.log_bins": False,
    "output.spectra.e_min": 0.1,
    "output.spectra.e_max": 0.3,
    "output.spectra.n_bins": 17,
}
FINE_BINS = {"output.phase_space.x_bins": 1000, "output.phase_space.u_bins": 31}


@pytest.mark.parametrize(
    ("cells", "ranks", "bins"),
    [
        ([301], 1, {}),
        ([301], 3, FINE_BINS),
        ([171, 13], 1, FIXED_BINS),
        smoke([171, 13], 3, FIXED_BINS),
        ([131, 5, 7], 3, {}),
        ([40, 131], 3, {"output.phase_space.x_bins": 7}),
    ],
)
def test_phase_space_and_spectra_are_histograms_of_the_particles(foreshock, cells, ranks, bins):
    box = small_shock(cells)
    series = {"output.phase_space.enable": True, "output.spectra.enable": True}
    result = box.run(foreshock, FLOW | ALL_PARTICLES | series | bins, ranks=ranks)

    for step in (0, box.steps):
        for species in (1, 2):
            x, u = box.particles(result, species, step)
            for axis, component in zip(AXES, u, strict=True):
                record = result.dump("phase_space", step)[f"meshes/x_u{axis}_{species}"]
                assert_histogram(record, (x[0], component))
                assert record.shape[0] == bins.get("output.phase_space.x_bins", cells[0])
                if bins is not FIXED_BINS:
                    assert record[...].sum() == component.size
                volume = np.prod(record.attrs["gridSpacing"]) / box.dx * np.prod(cells[1:])
                assert record.attrs["density_per_count"] * volume * box.ppc == pytest.approx(1)
            kinetic = lorentz_factor(u) - 1
            spectrum = result.dump("spectra", step)[f"meshes/spectrum_{species}"]
            assert_histogram(spectrum, (kinetic if bins is FIXED_BINS else np.log10(kinetic),))


def test_the_default_momentum_range_only_doubles(foreshock):
    """Particles at rest in crossed fields speed up and slow down again."""
    box = Experiment([40], 400)
    series = {"output.phase_space.enable": True, "output.phase_space.interval": 10}
    keys = setup(drift_ux=2, Bmag=2, Btheta=90) | TEST_PARTICLES | series
    result = box.run(foreshock, keys)

    records = [result.dump("phase_space", n)["meshes/x_ux_1"] for n in result.steps("phase_space")]
    assert all(record[...].sum() == 160 for record in records)
    ends = np.array([bin_edges(record)[1][[0, -1]] for record in records])
    np.testing.assert_array_equal(ends[:, 0], -ends[:, 1])
    doublings = np.diff(np.log2(ends[:, 1]))
    assert set(doublings) == {0, 1}


def particle_terms(name, u, species, box):
    """What each particle adds to a moment, times ppc0."""
    mass, gamma = box.masses[species - 1], lorentz_factor(u)
    four = np.array([gamma, *u])
    if name[0] == "T":
        return mass * four[int(name[1])] * four[int(name[2])] / gamma
    if name[0] == "V":
        return mass * four[int(name[1])] / gamma
    weights = {"N": 1, "Rho": mass, "Charge": CHARGES[species - 1]}
    return np.full(gamma.size, (weights | {"Nppc": box.ppc, "Npart": box.ppc})[name])


def moment(record, particles, box):
    """A moment such as T01_2 in each cell."""
    name, *chosen = record.split("_")
    edges = [np.arange(cells + 1) * box.dx for cells in box.cells]
    total = 0
    for species in map(int, chosen or (1, 2)):
        x, u = particles[species]
        total += np.histogramdd(x.T, edges, weights=particle_terms(name, u, species, box))[0]
    if name[0] != "V":
        return total / box.ppc
    mass = moment("_".join(["Rho", *chosen]), particles, box) * box.ppc
    return np.divide(total, mass, out=np.zeros_like(mass), where=mass > 0)


MOMENTS = [
    "N",
    "N_2",
    "Nppc",
    "Nppc_1",
    "Rho",
    "Rho_1_2",
    "Charge",
    "T00",
    "T0i_2",
    "Tij",
    "V",
    "V_1",
]
STATISTICS = ["E^2", "B^2", "ExB", "N_1", "Npart", "Rho", "Charge_1", "T00_2", "T0i", "Tij_1"]


def centred(values, staggered_axes):
    """The mean around each cell's centre. The last cell along x is wrong, unless periodic."""
    for a in set(range(values.ndim)) - set(staggered_axes):
        values = (values + np.roll(values, -1, a)) / 2
    return values


def centred_vector(values, name):
    own_axes = [{0, 1, 2} - {c} if name == "B" else {c} for c in range(3)]
    return np.array([centred(*pair) for pair in zip(values, own_axes, strict=True)])


def assert_rounded(name, actual, expected):
    """Equal but for a few roundings to float32 of values the size of the largest."""
    scale = np.abs(expected).max()
    assert scale > 0
    within(f"{name}, in float32 spacings", (actual - expected) / (scale * EPSILON), 4)


@pytest.mark.parametrize(("cells", "ranks"), [smoke(*case) for case in CASES], ids=str)
def test_moments_and_statistics(foreshock, cells, ranks):
    box = small_shock(cells)
    box.larmor = 0.7
    keys = FLOW | ALL_PARTICLES | fields_every(box.steps, "E", "B", *MOMENTS)
    result = box.run(foreshock, keys | {"output.stats.quantities": STATISTICS}, ranks=ranks)
    dump, particles = result.dump("fields"), {s: box.particles(result, s) for s in (1, 2)}

    records = set(dump["meshes"]) - {"E", "B"}
    assert len(records) == 23
    for record in records:
        assert_rounded("moments", mesh(dump, record), moment(record, particles, box))

    e, b = mesh(dump, "E"), mesh(dump, "B")
    sigma = (box.skin_depth / box.larmor) ** 2
    expected = {"E^2": 3 * np.mean(e**2), "B^2": 3 * np.mean(b**2)}
    expected["energy_electric"] = sigma * expected["E^2"] / 2
    expected["energy_magnetic"] = sigma * expected["B^2"] / 2
    for s, (_, u) in particles.items():
        expected[f"particles_{s}"] = u.shape[1]
        kinetic = box.masses[s - 1] * np.sum(lorentz_factor(u) - 1)
        expected[f"energy_kinetic_{s}"] = kinetic / (box.ppc * np.prod(cells))
    columns = list(result.history)
    for name in columns[columns.index("N_1") :]:
        in_cells = moment(name, particles, box)
        expected[name] = in_cells.sum() if name == "Npart" else in_cells.mean()
    assert len(expected) == 22
    for name, value in expected.items():
        assert_rounded("statistics", result.history[name][-1], value)

    flux = np.cross(centred_vector(e, "E"), centred_vector(b, "B"), axis=0)
    flux[:, -1] = flux[:, -2]  # both lie in the undisturbed vacuum
    columns = np.array([result.history[f"ExB_{c}"][-1] for c in (1, 2, 3)])
    assert_rounded("statistics", columns, flux.reshape(3, -1).mean(1))


def curl_of_b(b, dx):
    def difference(component, a):
        return (b[component] - np.roll(b[component], 1, a)) / dx if a < b.ndim - 1 else 0 * b[0]

    return np.array(
        [
            difference((c + 2) % 3, (c + 1) % 3) - difference((c + 1) % 3, (c + 2) % 3)
            for c in range(3)
        ]
    )


def block_means(values, blocks):
    for a, block in enumerate(blocks, values.ndim - len(blocks)):
        starts = np.arange(0, values.shape[a], block)
        values = np.add.reduceat(values, starts, a) / np.add.reduceat(values * 0 + 1, starts, a)
    return values


@pytest.mark.parametrize(("cells", "ranks"), CASES, ids=str)
def test_raw_centred_and_downsampled_fields(foreshock, cells, ranks):
    box = small_shock(cells)
    keys = FLOW | fields_every(box.steps - 1, "E", "B", "J", "divE", "N_1")
    blocks = [7, 4, 2][: box.dim]
    raw = box.run(foreshock, keys, ranks=ranks)
    keys["output.debug.as_is"] = False
    centres = box.run(foreshock, keys, ranks=ranks).dump("fields")
    coarse = box.run(foreshock, keys | {"output.fields.downsampling": blocks}, ranks=ranks)
    coarse, before, now = (
        coarse.dump("fields"),
        raw.dump("fields", box.steps - 1),
        raw.dump("fields"),
    )

    for name in "EBJ":
        expected = centred_vector(mesh(now, name), name)
        assert_rounded("centred fields", mesh(centres, name)[:, :-1], expected[:, :-1])
        for c, axis in enumerate(AXES):
            halves = [0.5 * ((a == c) != (name == "B")) for a in range(box.dim)]
            assert list(now[f"meshes/{name}/{axis}"].attrs["position"]) == halves
            assert set(centres[f"meshes/{name}/{axis}"].attrs["position"]) == {0.5}
    for name in coarse["meshes"]:
        assert_rounded("downsampled", mesh(coarse, name), block_means(mesh(centres, name), blocks))
        assert list(coarse["meshes"][name].attrs["gridSpacing"]) == [n * box.dx for n in blocks]

    plasma = slice(1, cells[0] // 2)
    e = mesh(now, "E")
    divergence = sum(e[a] - np.roll(e[a], 1, a) for a in range(box.dim)) / box.dx
    assert_rounded("div E", mesh(now, "divE")[plasma], divergence[plasma])
    assert_rounded("div E", mesh(centres, "divE")[plasma], centred(divergence, [])[plasma])

    # Ampere's law. B at the half step is the mean of its neighbours plus dt / 4 of curl (E' - E).
    change = e - mesh(before, "E")
    curl_of_change = -np.flip(
        curl_of_b(np.flip(change, range(1, e.ndim)), box.dx), range(1, e.ndim)
    )
    b = (mesh(now, "B") + mesh(before, "B")) / 2 + box.dt / 4 * curl_of_change
    current = (curl_of_b(b, box.dx) - change / box.dt) * box.skin_depth**2 / box.larmor
    rounding = 4 * EPSILON * np.abs(b).max() / box.dt
    within("J against Ampere's law", (mesh(now, "J") - current)[:, plasma], rounding)


def test_current_of_a_beam(foreshock):
    box = Experiment([37, 19], 1, ppc=6)
    u = np.array([0.3, -0.4, 1.2])
    fixed = ("--set", 'particles.species.2.pusher="None"')
    result = box.run(foreshock, setup(u=u) | fields_every(1, "J"), *fixed)
    mean = mesh(result.dump("fields"), "J").mean(axis=(1, 2))
    # A particle's current is rounded to one quantum, 2^-21 of its charge, in a step.
    within("mean current", mean + 0.5 * u / lorentz_factor(u), 2.0**-21 * box.dx / box.dt)


def test_the_particle_sample(foreshock):
    box = small_shock([171, 13])
    everything = box.run(foreshock, FLOW | ALL_PARTICLES)
    keys = FLOW | ALL_PARTICLES | {"output.particles.stride": 10, "output.particles.species": [2]}
    runs = (everything, box.run(foreshock, keys), box.run(foreshock, keys, ranks=3))
    whole, sample, shared = (set(map(tuple, np.vstack(box.particles(run, 2)).T)) for run in runs)
    assert sample == shared
    assert sample < whole
    within(
        "sample size, in sigma", (len(sample) - 0.1 * len(whole)) / np.sqrt(0.09 * len(whole)), 5
    )
    species = runs[1].dump("particles")["particles"]
    assert list(species) == ["species_2"]
    assert species["species_2/weighting"].attrs["value"] == pytest.approx(10 / box.ppc)


def test_schedule_and_summary(foreshock):
    box = Experiment([50], 100, "uniform", dx=0.2)  # dt = 0.1, which binary cannot hold
    series = ("fields", "phase_space", "particles", "spectra")
    keys = {f"output.{name}.enable": True for name in series} | {
        "output.interval": 40,
        "output.fields.interval_time": 2.55,
        "output.phase_space.interval_time": 2.1,
        "output.spectra.interval": 31,
        "output.stats.interval_time": 3.0,
    }
    result = box.run(foreshock, keys, "--steps", 93)
    assert [result.steps(name) for name in series] == [
        [0, 26, 51, 77, 93],
        [0, 21, 42, 63, 84, 93],
        [0, 40, 80, 93],
        [0, 31, 62, 93],
    ]
    assert list(result.history["step"]) == [0, 30, 60, 90, 93]
    assert result.history["time"] == pytest.approx(0.1 * result.history["step"])
    assert result.dump("fields").attrs["time"] == pytest.approx(9.3)
    assert {"wall_seconds", "rss_bytes", "device_bytes"} < set(result.history)

    summary = result.summary
    assert (summary["status"], summary["steps"]) == ("finished", 93)
    assert (summary["particle_steps"], summary["load_imbalance"]) == (93 * 400, 1)
    assert min(summary["loop_seconds"], sum(summary["stage_seconds"].values())) > 0
    assert min(summary["forecast_bytes"], summary["peak_bytes"]) > 0

    silent = box.run(foreshock, keys | {"output.format": "disabled"}, "--steps", 93)
    assert not list(silent.folder.rglob("*.h5"))
    assert list(silent.history["step"]) == [0, 30, 60, 90, 93]
    assert silent.summary["state_checksum"] == summary["state_checksum"]
