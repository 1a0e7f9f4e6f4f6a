"""A million steps of proton gyration and drift in given fields, against the exact orbits."""

import math

import numpy as np

from validation.case import Array, Arrays, Case, Folder, Result
from validation.decks import ion_flow, numerics, periodic_box, species
from validation.report import Report

Label = tuple[str, str]  # flow, precision

MASS, STEPS, CELLS, DX, DT = 1836, 10**6, 32, 0.25, 0.125
TURN = 2e-5  # radians a step, as at omega_pe / Omega_e = 3.4
GYROFREQUENCY = TURN / DT
# The four-velocities of the drift and of the thermal spread. A kick is TURN times the spread,
# and single precision holds 0.1 to 7e-9.
FLOWS = {"at rest": (0, 0.01), "warm drift": (0.1, 0.01), "cold drift": (0.1, 1e-4)}


def collect(folder: Folder) -> Arrays:
    group = "particles/species_2"
    names = [f"{group}/{name}" for name in ("id", "position/x", "momentum/x", "momentum/y")]
    names += [f"{group}/momentum/z"]
    stack = folder.stack("particles", *names)
    order = np.argsort(stack[names[0]], axis=1)
    x, *u = (np.take_along_axis(stack[name], order, axis=1).astype(float) for name in names[1:])
    return {"time": stack["time"], "x": x, "u": np.array(u)}


def cases(large: bool) -> dict[Label, Case]:
    def keys(drift: float, spread: float) -> dict[str, object]:
        return (
            periodic_box([CELLS], DX, (STEPS + 0.5) * DT, ppc=8 if large else 1)
            | numerics(order=1, filters=0, cfl=DT / DX)
            | ion_flow(MASS, drift, MASS * spread**2, field=MASS * GYROFREQUENCY)
            | {
                "particles.species": [species(1, -1), species(MASS, 1, tracking=True)],
                "algorithms.deposit.enable": False,
                "algorithms.fieldsolver.enable": False,
                "setup.Btheta": 90,
                "output.particles.enable": True,
                "output.particles.stride": 1,
                "output.particles.interval": STEPS // 40,
            }
        )

    return {
        (name, precision): Case(keys(*flow), collect, "cpu" if precision == "single" else "double")
        for name, flow in FLOWS.items()
        for precision in ("single", "double")
    }


def exact_orbits(u: Array, drift: float, time: Array) -> tuple[Array, Array]:
    """ux + i uy, and the way gone along x, as [time, ion]: circles in the drifting frame."""
    boost = math.hypot(1, drift)
    gamma = np.sqrt(1 + np.sum(u**2, axis=0))
    own_gamma = boost * gamma + drift * u[0]
    start = boost * u[0] + drift * gamma + 1j * u[1]
    rate = GYROFREQUENCY / boost  # per unit of proper time
    own_way = np.zeros(1)
    for _ in range(20):  # the proper time at a wall-frame time depends on the way gone
        proper_time = (time[:, None] + drift * own_way) / (boost * own_gamma)
        turned = start * np.exp(-1j * rate * proper_time)
        own_way = (start - turned).imag / rate
    ux = boost * turned.real - drift * own_gamma
    return ux + 1j * turned.imag, boost * own_way - drift * own_gamma * proper_time


def judge(results: dict[Label, Result], report: Report) -> None:
    rows = []
    with report.figure(1, 2, 3) as (momenta, places):
        for (name, precision), result in results.items():
            drift, spread = FLOWS[name]
            time, u = result["time"], result["u"]
            exact, _ = exact_orbits(u[:, 0], drift, time)
            # A step moves by the momentum that it ends with, which is that of its middle.
            way = exact_orbits(u[:, 0], drift, time + DT / 2)[1]
            miss = result["x"] - result["x"][0] - (way - way[0])
            place_error = abs((miss / DX + CELLS / 2) % CELLS - CELLS / 2).max(axis=1)
            u_error = abs(u[0] + 1j * u[1] - exact).max(axis=1)

            # Each step rounds u at random by up to its spacing, and the pusher lags by TURN^3 / 12.
            spacing = np.finfo(np.float32 if precision == "single" else float).eps * abs(u).max()
            u_limit = 2 * spacing * math.sqrt(STEPS) + 5 * spread * STEPS * TURN**3 / 12
            # That shifts the guiding centre, and each move is rounded to 2^-24 of a cell.
            place_limit = 2 * u_limit / GYROFREQUENCY / DX + STEPS * 2.0**-25
            report.check(f"the error of u, {name}, {precision},", u_error.max(), 0, u_limit)
            report.check(f"the error of x, {name}, {precision},", place_error.max(), 0, place_limit)
            errors = (u_error.max() / spread, u_limit / spread, place_error.max(), place_limit)
            rows.append([name, precision, *(f"{error:.1e}" for error in errors)])

            style = f"C{list(FLOWS).index(name)}" + ("-" if precision == "single" else "--")
            momenta.semilogy(time[1:] / DT, u_error[1:] / spread, style)
            places.semilogy(time[1:] / DT, place_error[1:], style, label=f"{name}, {precision}")
        momenta.set(xlabel="steps", ylabel="error of u over thermal spread")
        places.set(xlabel="steps", ylabel="error of x, cells")
        places.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
    report.table(["flow", "precision", "u / spread", "limit", "x / cell", "limit"], rows)
