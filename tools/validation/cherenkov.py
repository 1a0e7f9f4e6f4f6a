"""The numerical Cherenkov instability of a cold pair plasma at gamma 10 in 2D."""

import numpy as np

from validation.case import Array, Arrays, Case, Folder, Result
from validation.decks import PRESET, numerics, pair_flow, periodic_box
from validation.report import Report

GAMMA = 10
LEAST_CUT = 100
LINEAR_PHASE = (3e-6, 3e-5)  # magnetic over kinetic energy: above the noise, below saturation
YEE = {"Yee": numerics(1, 0), "Yee with 8 filter passes": numerics(1, 8)}
SOLVERS = YEE | {"preset": PRESET, "preset at order 2": PRESET | {"algorithms.deposit.order": 2}}


def collect(folder: Folder) -> Arrays:
    return folder.history("time", "energy_magnetic", "energy_kinetic_1", "energy_kinetic_2")


def cases(large: bool) -> dict[str, Case]:
    cells, runtime, ppc = ([512, 256], 1000, 16) if large else ([64, 32], 400, 8)
    keys = periodic_box(cells, 0.125, runtime, ppc) | pair_flow(GAMMA, sigma=0)
    return {name: Case(keys | solver, collect) for name, solver in SOLVERS.items()}


def growth_rate(time: Array, energy: Array) -> str:
    """Of the amplitude, while the energy passes through LINEAR_PHASE."""
    if energy.max() < LINEAR_PHASE[1]:
        return "too slow to show"
    levels = np.log(LINEAR_PHASE)
    start, end = np.interp(levels, np.log(np.maximum.accumulate(energy[1:])), time[1:])
    return f"{np.ptp(levels) / (2 * (end - start)):.2g}"


def judge(results: dict[str, Result], report: Report) -> None:
    energies = {
        name: result["energy_magnetic"]
        / (result["energy_kinetic_1"][0] + result["energy_kinetic_2"][0])
        for name, result in results.items()
    }
    rows = []
    with report.figure(1, 1, 3) as panel:
        for name, energy in energies.items():
            time = results[name]["time"]
            cut = energy.max() / energies["preset"].max()
            if name in YEE:
                report.check(f"the peak energy of {name} over the preset's", cut, LEAST_CUT, np.inf)
            rows.append([name, growth_rate(time, energy), f"{energy.max():.1e}", f"{cut:.3g}"])
            panel.semilogy(time[1:], energy[1:], label=name)
        panel.set(xlabel="$\\omega_p t$", ylabel="magnetic over kinetic energy")
        panel.legend(frameon=False)
    report.table(["solver", "growth rate / omega_p", "peak energy", "over the preset's"], rows)
