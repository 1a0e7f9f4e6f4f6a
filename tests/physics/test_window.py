"""The moving window, against the same shock in a box that holds all of it."""

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    MIRRORS,
    OPEN,
    WALL_AND_INFLOW,
    WIDE_ALONG_X,
    Experiment,
    fields_every,
    mesh,
    setup,
    smoke,
    within,
)

FLOW = setup(drift_ux=0.6, temperature=0.02, Bmag=0.3, Btheta=80, injector_velocity=0.7)


def shock(cells, steps, sides=(), **options):
    options = {"dx": 0.5, "cfl": 0.7, "masses": (1, 4), "filters": 2} | options
    return Experiment(cells, steps, "shock", sides=[WALL_AND_INFLOW, *sides], **options)


def window(length):
    return {"grid.moving_window.downstream": length}


def starting_with(box, cells):
    return FLOW | setup(filling_fraction=cells / box.cells[0])


def first_cell(box, dump):
    return round(dump["meshes/B"].attrs["gridGlobalOffset"][0] / box.dx)


def test_nothing_changes_until_light_from_the_new_wall_arrives(foreshock):
    full, short = shock([2048], 1000), shock([1024], 1000)
    keys = fields_every(20, "E", "B", "N") | ALL_PARTICLES | {"output.particles.interval": 20}
    whole = full.run(foreshock, keys | starting_with(full, 256))
    moved = short.run(foreshock, keys | starting_with(short, 256) | window(40))

    step = next(n for n in moved.steps("fields") if first_cell(short, moved.dump("fields", n)))
    start = first_cell(short, moved.dump("fields", step))
    # For the 20 steps since the dump before, the filter, a shape and the curl each carry it on.
    clear = start + 20 * (short.filters + 3)
    for name in ("E", "B", "N"):
        found, expected = (mesh(run.dump("fields", step), name) for run in (moved, whole))
        np.testing.assert_array_equal(
            found[..., clear - start :], expected[..., clear : start + 1024]
        )
    found, expected = (np.sort(short.particles(run, 2, step)[0][0]) for run in (moved, whole))
    assert found[0] >= start * short.dx > expected[0]
    found, expected = (x[x > clear * short.dx] for x in (found, expected))
    assert found.size > 1000
    np.testing.assert_allclose(found, expected, rtol=1e-14)


def test_the_shock_is_that_of_the_full_box(foreshock):
    """The window passes over three times its own length. The field is perpendicular: behind an
    oblique shock the heat slowly turns isotropic, far beyond what this window keeps."""
    full, short = shock([2400], 9000, ppc=24), shock([512], 9000, ppc=24)
    keys = fields_every(150, "B", "N_2", "T00_2") | setup(injector_velocity=0.33, Btheta=90)

    def near_the_front(box, more):
        """The speed, and means from 100 cells behind the front up to it, in the second half."""
        result = box.run(foreshock, starting_with(box, 256) | keys | more)
        history, means = result.history, []
        late = history["step"] >= box.steps / 2
        for step in (n for n in result.steps("fields") if n >= box.steps / 2):
            dump = result.dump("fields", step)
            place = np.interp(step, history["step"], history["shock_position"])
            front = round(place / box.dx) - first_cell(box, dump)
            values = mesh(dump, "B")[2], mesh(dump, "N_2"), mesh(dump, "T00_2")
            means.append([profile[front - 100 : front].mean() for profile in values])
        speed = np.polyfit(history["time"][late], history["shock_position"][late], 1)[0]
        return np.array([speed, *np.mean(means, axis=0)]), history

    expected, _ = near_the_front(full, {})
    found, history = near_the_front(short, window(100))
    assert history["window_start"][-1] > 3 * short.size[0]
    # The same limit as for our shocks against MHD.
    within("window against full box: speed, B, density, ion energy", found / expected - 1, 0.03)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        smoke([300], {}),
        ([260, 9], {"order": 2, "stencil": WIDE_ALONG_X, "filters": 8}),
        ([250, 3, 4], {"order": 3, "ppc": 2, "sides": [MIRRORS]}),
    ],
    ids=["1D", "2D, quadratic, wide", "3D, cubic, side walls"],
)
def test_a_long_run_has_a_fixed_size_and_keeps_its_books(foreshock, cells, options):
    box = shock(cells, 2500, **options)
    history = box.run(foreshock, starting_with(box, 100) | window(32)).history
    late = history["step"] > box.steps / 2
    behind = (history["shock_position"] - history["window_start"])[late]
    lag = 100 * box.dt + 32 * box.dx
    assert history["window_start"][-1] > 0.3 * box.size[0]
    assert np.all((behind > 32 - lag) & (behind < 32 + lag))
    assert np.ptp(history["particles_1"][late]) < 0.4 * history["particles_1"][-1]
    for s in (1, 2):
        count = history[f"particles_{s}"]
        assert np.all(count == count[0] + history[f"entered_{s}"] - history[f"left_{s}"])
    within("Gauss in a window", history["gauss_residual"], 1e-4)
    held = sum(
        history[f"energy_{kind}"] for kind in ("electric", "magnetic", "kinetic_1", "kinetic_2")
    )
    assert history["energy_dropped"][-1] > 0.3 * held[-1]
    # The scheme's own heating adds up over all the plasma that has passed through.
    within(
        "energy budget of a window",
        (history["energy_error"] * held / (held + history["energy_dropped"])),
        0.02,
    )


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        (window(1), "only 2 cells"),
        (window(140), "no room for the upstream"),
        (window(40) | {"simulation.domain.balance": False}, "balance = true"),
        (window(40) | {"algorithms.fieldsolver.delta_y": -0.01}, "all derivatives alike"),
        (window(40) | {"grid.boundaries.fields": [OPEN[0], ["PERIODIC"]]}, "shock to follow"),
        (window(40) | {"simulation.domain.decomposition": [9, 1]}, "35 cells along x for each"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_window_that_cannot_work_is_refused(foreshock, keys, cause):
    result = shock([300, 8], 1).run(foreshock, FLOW | keys, "--dry-run", "--ranks", 9, check=False)
    assert result.returncode == 2 and cause in result.stderr
