"""Numerical heating of a uniform 2D plasma against shape, filter and resolution."""

import itertools
from typing import NamedTuple

import numpy as np

from validation.case import Arrays, Case, Folder, Result
from validation.decks import ion_flow, numerics, periodic_box
from validation.report import Report

DX = 0.25  # electron skin depths; the temperature sets the Debye length
MASSES = (1, 100)
PPC = 16
ORDERS = (1, 2, 3)


class Label(NamedTuple):
    order: int
    filters: int
    drift: float
    debye_cells: float


def case(label: Label, cells: int, runtime: float) -> Case:
    temperature = (label.debye_cells * DX) ** 2
    keys = periodic_box([cells, cells], DX, runtime, PPC) | numerics(label.order, label.filters)
    keys |= ion_flow(MASSES[1], label.drift, temperature, field=0) | {
        "output.particles.enable": True,
        "output.particles.stride": 1,
        "output.particles.interval_time": runtime / 20,
        "output.stats.interval_time": runtime / 20,
    }

    def collect(folder: Folder) -> Arrays:
        """The energy of particles and fields in the drifting frame, over the electrons' heat."""
        energies = []
        for number, mass in enumerate(MASSES, 1):
            names = [f"particles/species_{number}/momentum/{axis}" for axis in "xyz"]
            stack = folder.stack("particles", *names)
            u = np.array([stack[name] for name in names], dtype=float)
            gamma = (
                np.hypot(1, label.drift) * np.sqrt(1 + np.sum(u**2, axis=0)) + label.drift * u[0]
            )
            energies.append(mass * np.mean(gamma - 1, axis=1) / 2)
        history = folder.history("time", "energy_electric", "energy_magnetic")
        fields = history["energy_electric"] + history["energy_magnetic"]
        total = np.sum(energies, axis=0) + np.interp(stack["time"], history["time"], fields)
        return {"time": stack["time"], "energy": total / energies[0][0]}

    return Case(keys, collect, "cpu")


def cases(large: bool) -> dict[Label, Case]:
    if large:
        grid, cells, runtime = ((0, 4, 16), (0, 0.1), (0.05, 0.1, 0.3, 1)), 32, 2000
        labels = itertools.starmap(Label, itertools.product(ORDERS, *grid))
    else:
        cells, runtime = 16, 1000
        labels = itertools.starmap(Label, itertools.product(ORDERS, (0, 4), (0.1,), (0.1, 0.3)))
    return {label: case(label, cells, runtime) for label in labels}


class Rate(NamedTuple):
    """In % of the electrons' first heat per 1000 / omega_pe."""

    value: float
    doubt: float  # three standard errors of the fit

    def __str__(self) -> str:
        if abs(self.value) < self.doubt:
            return f"< {float(f'{abs(self.value) + self.doubt:.1g}'):g}"
        return f"{float(f'{self.value:.2g}'):g}"


def heating_rate(result: Result) -> Rate:
    # The first interval is left out: in it the particles fill the fields with noise.
    line, covariance = np.polyfit(
        result["time"][1:] / 1000, 100 * result["energy"][1:], 1, cov=True
    )
    return Rate(line[0], 3 * np.sqrt(covariance[0, 0]))


def judge(results: dict[Label, Result], report: Report) -> None:
    rates = {label: heating_rate(result) for label, result in results.items()}
    _, filters, drifts, resolutions = (sorted(set(axis)) for axis in zip(*rates, strict=True))
    for label, rate in rates.items():
        smoother = [label._replace(order=label.order + 1)]
        smoother += [label._replace(filters=more) for more in filters if more > label.filters]
        for other in smoother:
            if other in rates:
                name = f"the heating of {other}, against that of {label},"
                limit = abs(rate.value) + np.hypot(rate.doubt, rates[other].doubt)
                report.check(name, rates[other].value, -limit, limit)

    columns = list(itertools.product(drifts, resolutions))
    schemes = list(itertools.product(ORDERS, filters))
    report.table(
        ["order", "filters", *(f"u {drift}, {cells}" for drift, cells in columns)],
        [
            [
                f"{order}",
                f"{passes}",
                *(str(rates[Label(order, passes, *column)]) for column in columns),
            ]
            for order, passes in schemes
        ],
    )
    with report.figure(1, len(drifts), 3.4, sharey=True, squeeze=False) as (panels,):
        for panel, drift in zip(panels, drifts, strict=True):
            for order, passes in schemes:
                line = [rates[Label(order, passes, drift, cells)] for cells in resolutions]
                shown = [rate.value if rate.value > rate.doubt else np.nan for rate in line]
                style = f"C{order - 1}o" + ("-", "--", ":")[filters.index(passes)]
                name = f"order {order}, {passes} passes"
                panel.loglog(resolutions, shown, style, ms=3, label=name)
            panel.set(title=f"drift u = {drift}", xlabel="cells per Debye length")
            panel.set_xticks(resolutions, map(str, resolutions))
            panel.set_xticks([], minor=True)
        panels[0].set_ylabel("heating, % per 1000 / $\\omega_{pe}$")
        panels[-1].legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
