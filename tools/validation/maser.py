"""The maser precursor of a cold 1D pair shock, against Plotnikov and Sironi (arXiv:1901.01029)."""

import math

import numpy as np

from validation.case import Array, Arrays, Case, Folder, Result
from validation.decks import Grid, cell_size, numerics, pair_flow, shock_box
from validation.front import collect_profiles, front_cell, measure_shock
from validation.mhd import perpendicular_jump, planar_juttner
from validation.report import Report

GAMMA = 10
SIGMAS = (2, 5, 10)
WINDOW = (5, 25)  # c / omega_p ahead of the leading soliton
KEPT = (-15, 45)  # c / omega_p from the step in density, which lies some way behind that soliton
FACTOR = 3  # the paper's laws are one-digit fits for all sigma above about 1


def wall_frame_fit(sigma: float) -> float:
    return 2e-3 / sigma


def shock_frame_fit(sigma: float) -> float:
    return 7e-4 / sigma**2


def cases(large: bool) -> dict[float, Case]:
    def case(sigma: float) -> Case:
        jump = perpendicular_jump(GAMMA, sigma, planar_juttner)
        # Light must gain all of that stretch on the front.
        runtime = 1600 if large else max(600, 1.15 * KEPT[1] / (1 - jump.speed))
        grid = Grid(1 / 40, 32) if large else Grid(1 / 14, 4)
        keys = shock_box(grid, runtime, 20, 1) | pair_flow(GAMMA, sigma) | numerics(1, 2, cfl=0.99)

        def collect(folder: Folder) -> Arrays:
            arrays = collect_profiles(folder)
            field = folder.stack("profiles", "meshes/B/z")["meshes/B/z"] / keys["setup.Bmag"]
            ahead = np.arange(*(round(side / grid.dx) for side in KEPT))
            cells = front_cell(arrays["density"], jump.compression)[:, None] + ahead
            cells = np.clip(cells, 0, field.shape[1] - 1)
            return arrays | {"field": np.take_along_axis(field, cells, axis=1)}

        return Case(keys, collect)

    return {sigma: case(sigma) for sigma in SIGMAS}


def precursor(field: Array, compression: float, dx: float) -> Array:
    """dB / B in the window. The soliton is the foremost place with the downstream's field."""
    first, last = (round(side / dx) for side in WINDOW)
    soliton = np.flatnonzero(field[:-last] > compression)[-1]
    return np.asarray(field[soliton + first : soliton + last] - 1, dtype=float)


def efficiencies(energy: float, sigma: float, speed: float) -> tuple[float, float]:
    """The share of the incoming energy that a light wave takes, in the wall and shock frames.

    `energy` is the wall frame's mean (dB / B)^2. The inflow carries B^2 beta (1 + 1 / sigma).
    """
    beta = math.sqrt(1 - GAMMA**-2)
    share = energy * sigma / (1 + sigma)
    wall = share * (1 - speed) / (beta + speed)  # through the moving front
    return wall, wall * (1 - speed) / (1 + beta * speed)


def judge(results: dict[float, Result], report: Report) -> None:
    rows, points = [], []
    with report.figure(1, 3, 3) as (profile, spectrum, scaling):
        for sigma, result in results.items():
            jump = perpendicular_jump(GAMMA, sigma, planar_juttner)
            shock, time = measure_shock(result, jump.compression), result["time"]
            lit = (time >= time[-1] / 2) & (time - shock.fronts > KEPT[1])
            dx = cell_size(result.keys)
            waves = np.array([precursor(row, jump.compression, dx) for row in result["field"][lit]])
            energy = float(np.mean(waves**2))
            wall, front = efficiencies(energy, sigma, shock.speed)
            row = [f"{sigma}", f"{shock.speed:.3f}", f"{energy:.2g}"]
            # The shock frame's follows from the wall frame's, so only one of them has a limit.
            name = f"the wall-frame efficiency over the paper's at sigma {sigma}"
            report.check(name, wall / wall_frame_fit(sigma), 1 / FACTOR, FACTOR)
            for value in (wall, wall_frame_fit(sigma), front, shock_frame_fit(sigma)):
                row.append(f"{value:.1e}")

            power = np.mean(abs(np.fft.rfft(waves * np.hanning(waves.shape[1]))) ** 2, axis=0)
            power = np.convolve(power, np.ones(5) / 5, mode="same")  # merges the single lines
            k = 2 * np.pi * np.fft.rfftfreq(waves.shape[1], dx)
            peak = math.hypot(1, k[np.argmax(k * power)])  # omega^2 = k^2 + omega_p^2
            rows.append([*row, f"{peak:.1f}", f"{3 * math.sqrt(sigma):.1f}"])
            points.append((sigma, wall, front))
            spectrum.loglog(
                k[1:], (k * power)[1:] / (k * power).max(), label=f"$\\sigma$ = {sigma}"
            )
            if sigma == SIGMAS[1]:
                ahead = shock.x - shock.fronts[-1]
                near = abs(ahead - 5) < 20
                profile.plot(
                    ahead[near], result["Bz"][near] / result.keys["setup.Bmag"], "C1", lw=1
                )
                profile.set(xlabel="from the front, $c/\\omega_p$", title=f"$\\sigma$ = {sigma}")
        profile.set_ylabel("$B_z$ over upstream")
        spectrum.set(
            xlabel="$kc/\\omega_p$", ylabel="power per log k", ylim=(1e-3, 2), xlim=(1, 70)
        )
        spectrum.legend(frameon=False, fontsize=8, loc="lower center")
        sigmas, walls, fronts = np.array(points).T
        scaling.loglog(sigmas, walls, "C4o", label="wall frame")
        scaling.loglog(sigmas, fronts, "C3s", label="shock frame")
        scaling.loglog(
            sigmas, list(map(wall_frame_fit, sigmas)), "k--", lw=1, label="the paper's fits"
        )
        scaling.loglog(sigmas, list(map(shock_frame_fit, sigmas)), "k--", lw=1)
        scaling.set(xlabel="$\\sigma$", ylabel="efficiency")
        scaling.set_xticks(SIGMAS, map(str, SIGMAS))
        scaling.set_xticks([], minor=True)
        scaling.legend(frameon=False, fontsize=8)
    header = ["sigma", "speed", "(dB / B)^2", "wall frame", "2e-3 / sigma", "shock frame"]
    report.table([*header, "7e-4 / sigma^2", "peak omega / omega_p", "3 sqrt(sigma)"], rows)
