"""Perpendicular electron-ion shocks against Rankine-Hugoniot, and the ions that they reflect."""

from typing import Any

import numpy as np
from matplotlib.colors import LogNorm

from validation.case import Array, Arrays, Case, Folder, Result
from validation.decks import Grid, numerics
from validation.front import Shock, collect_profiles, measure_shock
from validation.ion_setup import IonShock
from validation.report import Report

LIMIT = 0.03
GYRO_TIMES = 20  # the front reforms every two or so, which a fit of its speed must average out
FLOWS = {mach: IonShock(mach, mass_ratio=25, drift=0.2, beta=1) for mach in (3, 5, 10, 20)}
U_RANGE, U_BINS, X_BINS = (-0.6, 0.8), 112, 1024
U = np.linspace(*U_RANGE, 2 * U_BINS + 1)[1::2]


def collect(folder: Folder) -> Arrays:
    counts = folder.stack("phase_space", "meshes/x_ux_2")["meshes/x_ux_2"]
    return collect_profiles(folder) | {"counts": counts[len(counts) // 2 :]}


def cases(large: bool) -> dict[int, Case]:
    def case(flow: IonShock) -> Case:
        # Particle noise cools the downstream as time over count, and low Mach numbers are cheap.
        ppc = 640 / flow.mach
        keys = flow.keys(Grid(0.25, ppc, (32,)) if large else Grid(0.4, ppc), GYRO_TIMES)
        phase_space = {
            "enable": True,
            "interval_time": keys["output.profiles.interval_time"],
            "x_bins": X_BINS,
            "u_bins": U_BINS,
            "u_range": list(U_RANGE),
        }
        keys |= {f"output.phase_space.{name}": value for name, value in phase_space.items()}
        return Case(keys | numerics(order=2, filters=4), collect)

    # At Mach 20 a run short enough for a CPU scatters between seeds by as much as the limit.
    return {mach: case(flow) for mach, flow in FLOWS.items() if large or mach < 20}


def pressure_with_waves(result: Result, shock: Shock) -> Array:
    """MHD has a uniform downstream, so it counts the field of the standing waves as heat."""
    field = result["Bz"] * result.keys["scales.skindepth0"] / result.keys["scales.larmor0"]
    waves = (field - field[shock.downstream].mean()) ** 2 / 2
    return np.asarray(result["P_1"] + result["P_2"] + waves)


def reflected_fraction(flow: IonShock, result: Result, shock: Shock) -> tuple[float, float]:
    """Ions that cross the front towards upstream over the inflow, and the standard error."""
    counts = result["counts"]
    length = result.keys["grid.extent"][0][1]
    bins = (shock.fronts[-len(counts) :] / length * counts.shape[1]).astype(int)
    gyroradius = flow.gyroradius / length * counts.shape[1]
    upstream = np.arange(round(gyroradius), round(1.3 * gyroradius))  # beyond the foot
    at_front = counts[np.arange(len(counts)), bins]
    velocity = U / np.hypot(1, U) - shock.speed
    inflow = -(counts[-1, bins[-1] + upstream] @ velocity)
    shares = at_front @ np.maximum(velocity, 0) / inflow.mean()
    return shares.mean(), shares.std(ddof=1) / np.sqrt(len(shares))


def draw(panels: Any, flow: IonShock, result: Result, shock: Shock) -> None:
    def from_front(x: Array) -> Array:
        return np.asarray((x - shock.fronts[-1]) / flow.gyroradius)

    phase_space, profile = panels
    counts = result["counts"][-1]
    left, right = from_front(np.array(result.keys["grid.extent"][0]))
    phase_space.imshow(
        counts.T / counts.max(),
        extent=(left, right, *U_RANGE),
        norm=LogNorm(1e-3, 1),
        origin="lower",
        aspect="auto",
        cmap="magma_r",
    )
    phase_space.set(title=f"$M_A$ = {flow.mach}", ylim=(-0.5, 0.6))
    profile.plot(from_front(shock.x), shock.density, lw=1, label="measured")
    heights = [flow.jump.compression] * 2 + [1, 1]
    profile.plot([left, 0, 0, right], heights, "k", lw=1, label="MHD")
    profile.set(xlabel="from the front, $u/\\Omega_i$", xlim=(-2, 0.7), ylim=(0, 7))


def judge(results: dict[int, Result], report: Report) -> None:
    rows = []
    with report.figure(2, len(results), 4.2, sharex=True, sharey="row") as panels:
        for column, (mach, result) in zip(panels.T, results.items(), strict=True):
            flow = FLOWS[mach]
            shock = measure_shock(result, flow.jump.compression)
            theta = shock.temperature(pressure_with_waves(result, shock)) / (1 + flow.mass_ratio)
            row = [f"{mach}"]
            for name, value, expected in (
                ("speed", shock.speed, flow.jump.speed),
                ("compression", shock.compression, flow.jump.compression),
                ("temperature", theta / flow.drift**2, flow.jump.theta / flow.drift**2),
            ):
                row += report.compare(f"the {name} at Mach {mach}", value, expected, LIMIT)
            reflected, error = reflected_fraction(flow, result, shock)
            if mach > 3:  # above any first critical Mach number, a shock must reflect ions
                report.check(f"the reflected fraction at Mach {mach}", reflected, 0.05, 1)
            rows.append([*row, f"{100 * reflected:.1f} ± {100 * error:.1f}%"])
            draw(column, flow, result, shock)
        panels[0, 0].set_ylabel("ion $u_x$, wall frame")
        panels[1, 0].set_ylabel("density over upstream")
        panels[1, 0].legend(frameon=False)
    header = ["Mach", "speed", "MHD", "compression", "MHD", "temperature", "MHD", "reflected"]
    report.table(header, rows)
