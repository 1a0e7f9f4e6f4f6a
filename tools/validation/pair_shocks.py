"""Relativistic perpendicular pair shocks against MHD.

The limit applies to a Maxwell-Juttner gas in two dimensions, with the measured precursor.
The same gas with no precursor is reported beside it, and so is its hot limit, the index 3/2.
"""

import numpy as np

from validation.case import Arrays, Case, Folder, Result
from validation.decks import PRESET, Grid, cell_size, numerics, pair_flow, shock_box
from validation.front import FITTED_FROM, coarsen, collect_profiles, front_cell, measure_shock
from validation.mhd import index_three_halves, perpendicular_jump, planar_juttner
from validation.report import Report, expectation

Label = tuple[float, float]  # gamma, sigma

LIMIT = 0.03
RUNTIME = 1000  # in 1 / omega_p; at sigma 0.1 the front takes some hundreds to settle
FLOWS = ((10, 0.1), (10, 1), (10, 3), (100, 0.1))
PRECURSOR = (10, 40)  # c / omega_p ahead of the front, clear of its foot


def cases(large: bool) -> dict[Label, Case]:
    if large:
        box = shock_box(Grid(0.1, 8, (64,)), RUNTIME, 20, 1) | PRESET
    else:
        box = shock_box(Grid(0.125, 8), RUNTIME, 20, 1) | numerics(order=1, filters=2)
    box |= {
        "output.fields.enable": True,
        "output.fields.quantities": ["B"],
        "output.fields.interval_time": box["output.profiles.interval_time"],
    }

    def case(gamma: float, sigma: float) -> Case:
        keys = box | pair_flow(gamma, sigma)
        first, last = (round(side / cell_size(keys)) for side in PRECURSOR)

        def collect(folder: Folder) -> Arrays:
            arrays = collect_profiles(folder)
            jump = perpendicular_jump(gamma, sigma, planar_juttner)
            fronts = front_cell(arrays["density"], jump.compression)
            energies = [
                sum(
                    np.var(dump[f"meshes/B/{axis}"][front + first : front + last]) for axis in "xyz"
                )
                for dump, front in zip(folder.dumps("fields"), fronts, strict=True)
            ]
            return arrays | {"precursor": np.array(energies) / keys["setup.Bmag"] ** 2}

        return Case(keys, collect)

    return {flow: case(*flow) for flow in FLOWS}


def judge(results: dict[Label, Result], report: Report) -> None:
    rows = []
    with report.figure(1, len(results), 2.8, sharey=True) as panels:
        for panel, ((gamma, sigma), result) in zip(panels, results.items(), strict=True):
            precursor = result["precursor"][result["time"] >= FITTED_FROM * RUNTIME].mean()
            simple = perpendicular_jump(gamma, sigma, index_three_halves)
            juttner = perpendicular_jump(gamma, sigma, planar_juttner)
            full = perpendicular_jump(gamma, sigma, planar_juttner, precursor=precursor)
            shock = measure_shock(result, juttner.compression)
            for quantity in ("speed", "compression"):
                value, name = getattr(shock, quantity), f"the {quantity} at {gamma, sigma}"
                measured, expected = report.compare(name, value, getattr(full, quantity), LIMIT)
                others = (expectation(value, getattr(jump, quantity)) for jump in (simple, juttner))
                flow = [f"{gamma}", f"{sigma}", f"{precursor:.2g}"]
                rows.append([*flow, quantity, measured, *others, expected])

            speeds = shock.x / result["time"][-1]
            panel.plot(coarsen(speeds, 150), coarsen(shock.density, 150), label="measured")
            for jump, style, label in ((juttner, "k-", "Juttner"), (simple, "C3--", "index 3/2")):
                heights = [jump.compression, jump.compression, 1, 1]
                panel.plot([0, jump.speed, jump.speed, 1], heights, style, lw=1, label=label)
            panel.set(title=f"$\\gamma$ = {gamma}, $\\sigma$ = {sigma}", xlabel="x / ct")
            panel.set(xlim=(0, 1), ylim=(0, 4))
        panels[0].set_ylabel("density over upstream")
        panels[2].legend(frameon=False, loc="lower left")
    theories = ["index 3/2", "Juttner", "Juttner with precursor"]
    report.table(["gamma", "sigma", "(dB / B)^2", "", "measured", *theories], rows)
