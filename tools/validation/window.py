"""A shock in the moving window against the same shock in a box that holds all of it."""

import math

import numpy as np

from validation.case import Arrays, Case, Folder, Result
from validation.decks import Grid, numerics
from validation.front import FITTED_FROM, front_cell
from validation.ion_setup import IonShock
from validation.report import Report

LIMIT = 0.03
FLOW = IonShock(mach=5, mass_ratio=25, drift=0.2, beta=1)
# In ion gyroradii from the front.
WINDOW = (-6, 4)
COMPARED = (-4, 1)
QUANTITIES = {
    "ion density": "N_2",
    "field": "B/z",
    "ion pressure": "T22_2",
    "electron pressure": "T22_1",
}


def collect(folder: Folder) -> Arrays:
    """The front's place, and the profiles around it once the shock has formed."""
    time, fronts, profiles = [], [], []
    for dump in folder.dumps("profiles"):
        meshes = dump["meshes"]
        (start,), (dx,) = (meshes["N_2"].attrs[a] for a in ("gridGlobalOffset", "gridSpacing"))
        front = front_cell(2 * meshes["N_2"][...], FLOW.jump.compression)
        first, last = (front + round(side * FLOW.gyroradius / dx) for side in COMPARED)
        time.append(dump.attrs["time"])
        fronts.append(start + front * dx)
        profiles.append([meshes[name][max(first, 0) : last] for name in QUANTITIES.values()])
    formed = np.searchsorted(time, FITTED_FROM * time[-1])
    arrays = {"time": np.array(time), "fronts": np.array(fronts)}
    arrays["profiles"] = np.mean(profiles[formed:], axis=0)
    history = folder.history("time", "particles_2")
    return arrays | {"ions": np.interp(time, history["time"], history["particles_2"])}


def cases(large: bool) -> dict[str, Case]:
    grid, gyro_times = (Grid(0.25, 32, (32,)), 100) if large else (Grid(0.4, 48), 50)
    # The window needs an injector that is faster than the shock.
    full = FLOW.keys(grid, gyro_times, injector_pace=1.2) | numerics(order=2, filters=4)
    full["output.profiles.interval_time"] = FLOW.gyro_time / 5  # resolves the front's reforming
    cells = math.ceil((WINDOW[1] - WINDOW[0]) * FLOW.gyroradius / grid.dx)
    window = full | {
        "grid.resolution": [cells, *grid.across],
        "grid.extent": [[0, cells * grid.dx], *full["grid.extent"][1:]],
        "grid.moving_window.downstream": -WINDOW[0] * FLOW.gyroradius,
        "setup.filling_fraction": full["setup.filling_fraction"]
        * full["grid.resolution"][0]
        / cells,
    }
    return {"full box": Case(full, collect), "window": Case(window, collect)}


def judge(results: dict[str, Result], report: Report) -> None:
    x = np.linspace(*COMPARED, results["window"]["profiles"].shape[1])
    measured = {}
    with report.figure(1, 4, 2.8) as (*panels, count):
        for (name, result), style in zip(results.items(), ("k-", "C1--"), strict=True):
            time, profiles = result["time"], result["profiles"]
            late = time >= FITTED_FROM * time[-1]
            speed = np.polyfit(time[late], result["fronts"][late], 1)[0]
            measured[name] = [speed, *profiles[:, x < 0].mean(axis=1)]
            for panel, quantity in zip(panels, (0, 2, 3), strict=True):
                panel.plot(x, profiles[quantity], style, lw=1.2)
                panel.set(xlabel="from the front, $u/\\Omega_i$", ylabel=list(QUANTITIES)[quantity])
            count.plot(time / FLOW.gyro_time, result["ions"] / result["ions"][0], style, label=name)
        count.set(xlabel="$\\Omega_i t$", ylabel="particles over their first count")
        count.legend(frameon=False)
    rows = [
        [name, *report.compare(f"the {name}", value, expected, LIMIT)]
        for name, value, expected in zip(
            ("speed", *QUANTITIES), measured["window"], measured["full box"], strict=True
        )
    ]
    share = results["window"]["ions"][-1] / results["full box"]["ions"][-1]
    report.check("the window's share of the particles, which shows that it moved,", share, 0, 0.5)
    report.table(["", "window", "full box"], rows)
