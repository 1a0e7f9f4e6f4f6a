"""A shock at the true mass ratio in single and double precision, against the scatter of seeds."""

import numpy as np

from validation.case import Arrays, Case, Folder, Result
from validation.decks import Grid, numerics
from validation.front import coarsen, collect_profiles, measure_shock
from validation.ion_setup import IonShock
from validation.report import Report

Label = tuple[str, int]  # precision, seed

FLOW = IonShock(mach=5, mass_ratio=1836, drift=0.1, beta=0.1)
PRECISIONS = ("single", "double")
# Student's t that chance exceeds once in 1000, by the number of seeds in each precision.
T_LIMIT = {3: 8.61, 8: 4.14}


def collect(folder: Folder) -> Arrays:
    return collect_profiles(folder) | folder.history("gauss_residual", "energy_error")


def cases(large: bool) -> dict[Label, Case]:
    seeds, keys = (8, FLOW.keys(Grid(0.5, 16), 8)) if large else (3, FLOW.keys(Grid(0.8, 8), 5))
    keys |= numerics(order=2, filters=4, cfl=0.5)
    return {
        (precision, seed): Case(
            keys | {"simulation.seed": seed}, collect, "cpu" if precision == "single" else "double"
        )
        for precision in PRECISIONS
        for seed in range(seeds)
    }


def measure(result: Result) -> dict[str, float]:
    shock = measure_shock(result, FLOW.jump.compression)
    ahead = abs((shock.x - shock.fronts[-1]) / FLOW.gyroradius - 1.2) < 0.3
    return {
        "speed": shock.speed,
        "compression": shock.compression,
        "downstream ion kT": shock.temperature(result["P_2"]),
        "downstream electron kT": shock.temperature(result["P_1"]),
        "upstream ion kT": shock.temperature(result["Pyy_2"], ahead),
        "energy error": result["energy_error"][-1],
    }


def judge(results: dict[Label, Result], report: Report) -> None:
    runs = [[run for label, run in results.items() if label[0] == name] for name in PRECISIONS]
    measured = [[measure(run) for run in group] for group in runs]
    rows = []
    for name in measured[0][0]:
        values = np.array([[run[name] for run in group] for group in measured])
        means, scatter, seeds = values.mean(axis=1), values.std(axis=1, ddof=1), values.shape[1]
        t = (means[0] - means[1]) / np.sqrt(np.sum(scatter**2) / seeds)
        report.check(f"Student's t of the {name}", t, -T_LIMIT[seeds], T_LIMIT[seeds])
        cells = [f"{mean:.4g} ± {width:.2g}" for mean, width in zip(means, scatter, strict=True)]
        rows.append([name, *cells, f"{t:+.1f}"])
    residuals = [max(run["gauss_residual"].max() for run in group) for group in runs]
    rows.append(["largest error of Gauss's law", *(f"{value:.1e}" for value in residuals), ""])
    report.table(["", *PRECISIONS, "t"], rows)

    with report.figure(1, 3, 2.8) as panels:
        for colour, precision, group in zip(("C0", "C1"), PRECISIONS, runs, strict=True):
            x = coarsen(measure_shock(group[0], FLOW.jump.compression).x, 150) / FLOW.gyroradius
            for panel, name in zip(panels, ("density", "Pyy_2", "P_1"), strict=True):
                last = (np.atleast_2d(run[name])[-1].astype(float) for run in group)
                profiles = np.array([coarsen(profile, 150) for profile in last])
                panel.fill_between(x, profiles.min(0), profiles.max(0), fc=colour, alpha=0.3)
                panel.plot(x, profiles.mean(axis=0), colour, lw=1, label=precision)
        names = ("density over upstream", "ion pressure", "electron pressure")
        for panel, name in zip(panels, names, strict=True):
            panel.set(xlabel="x, $u/\\Omega_i$", ylabel=name)
        panels[0].legend(frameon=False)
