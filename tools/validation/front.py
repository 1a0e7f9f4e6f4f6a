"""Measures a shock from the profiles along x."""

from dataclasses import dataclass

import numpy as np

from validation.case import Array, Arrays, Folder, Result
from validation.decks import cell_size

FITTED_FROM = 0.3  # the share of a run that is left to the forming of the shock


def collect_profiles(folder: Folder) -> Arrays:
    """The density at every dump, and at the last Bz and each species' pressure across it."""
    names = ("N_1", "N_2", "B/z", "T11_1", "T22_1", "T11_2", "T22_2")
    stack = folder.stack("profiles", *(f"meshes/{name}" for name in names))
    last = {name: stack[f"meshes/{name}"][-1] for name in names}
    return {
        "time": stack["time"],
        "density": (stack["meshes/N_1"] + stack["meshes/N_2"]).astype(np.float16),
        "Bz": last["B/z"],
        "P_1": (last["T11_1"] + last["T22_1"]) / 2,  # where the plasma is at rest
        "P_2": (last["T11_2"] + last["T22_2"]) / 2,
        "Pyy_2": last["T22_2"],  # also where it flows
    }


def front_cell(density: Array, compression: float) -> Array:
    """Where a step from `compression` down to 1 fits best, along the last axis."""
    excess = np.cumsum(density - (1 + compression) / 2, axis=-1, dtype=float)
    return np.asarray(np.argmax(excess, axis=-1) + 1)


@dataclass
class Shock:
    x: Array  # cell centres
    fronts: Array  # at each dump
    speed: float  # of a line through the fronts from FITTED_FROM on
    downstream: Array  # from 20% to 80% of the way from the wall to the last front
    density: Array  # at the last dump

    @property
    def compression(self) -> float:
        return float(self.density[self.downstream].mean())

    def temperature(self, pressure: Array, region: Array | None = None) -> float:
        """kT of a species with half of the density, by default downstream."""
        region = self.downstream if region is None else region
        return float(2 * pressure[region].mean() / self.density[region].mean())


def measure_shock(result: Result, compression: float) -> Shock:
    """`compression` is a first guess, which only sets the level that marks the front."""
    time, density, dx = result["time"], result["density"].astype(float), cell_size(result.keys)
    x = (np.arange(density.shape[1]) + 0.5) * dx
    fronts = front_cell(density, compression) * dx
    late = time >= FITTED_FROM * time[-1]
    speed = np.polyfit(time[late], fronts[late], 1)[0]
    return Shock(x, fronts, speed, abs(x / fronts[-1] - 0.5) < 0.3, density[-1])


def coarsen(values: Array, points: int = 400) -> Array:
    """Means over blocks, for drawing."""
    block = max(1, len(values) // points)
    return np.asarray(values[: len(values) // block * block].reshape(-1, block).mean(axis=1))
