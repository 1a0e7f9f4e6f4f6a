"""Deck keys for the studies. Every dump is off until a study switches it on."""

import math
from dataclasses import dataclass

from validation.case import Keys

PRESET: Keys = {"algorithms.fieldsolver.preset": "anti_cherenkov"}


def numerics(order: int, filters: int, cfl: float = 0.95) -> Keys:
    return {
        "algorithms.deposit.order": order,
        "algorithms.current_filters": filters,
        "algorithms.timestep.CFL": cfl,
    }


def species(mass: float, charge: float, **more: object) -> Keys:
    return {"mass": mass, "charge": charge, **more}


def periodic_box(cells: list[int], dx: float, runtime: float, ppc: float) -> Keys:
    return {
        "simulation.pgen": "uniform",
        "simulation.runtime": runtime,
        "grid.resolution": cells,
        "grid.extent": [[0, count * dx] for count in cells],
        "grid.boundaries.fields": [["PERIODIC"]] * len(cells),
        "grid.boundaries.particles": [["PERIODIC"]] * len(cells),
        "particles.ppc0": ppc,
        "checkpoint.keep": 0,
        "output.stats.interval_time": runtime / 200,
    } | {
        f"output.{series}.enable": False
        for series in ("fields", "phase_space", "particles", "spectra")
    }


@dataclass
class Grid:
    dx: float
    ppc: float
    across: tuple[int, ...] = ()  # cells along y and z


def shock_box(grid: Grid, runtime: float, lead: float, injector_speed: float) -> Keys:
    """Plasma reaches `lead` from the wall at first, and the box is as long as it ever needs."""
    cells = math.ceil((lead + injector_speed * runtime) / grid.dx) + 64
    keys = periodic_box([cells, *grid.across], grid.dx, runtime, grid.ppc)
    keys["grid.boundaries.fields"][0] = ["CONDUCTOR", "MATCH"]
    keys["grid.boundaries.particles"][0] = ["REFLECT", "ABSORB"]
    return keys | {
        "simulation.pgen": "shock",
        "setup.Btheta": 90,
        "setup.filling_fraction": lead / (cells * grid.dx),
        "setup.injector_velocity": injector_speed,
        "output.profiles.interval_time": runtime / 60,
        "output.profiles.quantities": ["B", "N_1", "N_2", "T11_1", "T22_1", "T11_2", "T22_2"],
    }


def cell_size(keys: Keys) -> float:
    return float(keys["grid.extent"][0][1] / keys["grid.resolution"][0])


def pair_flow(gamma: float, sigma: float) -> Keys:
    """Cold pairs. Lengths are in c / omega_p, with omega_p^2 = n q^2 / (gamma m) of both species.

    The density n and the field in sigma = B^2 / (gamma n m c^2) are those of the wall frame.
    """
    return {
        "scales.skindepth0": gamma**-0.5,
        "scales.larmor0": 1 / gamma,
        "particles.species": [species(1, -1), species(1, 1)],
        "setup.drift_ux": math.sqrt(gamma**2 - 1),
        "setup.temperature": 1e-4,
        "setup.Bmag": math.sqrt(sigma),
    }


def ion_flow(mass_ratio: float, drift: float, temperature: float, field: float) -> Keys:
    """Electrons and ions of one temperature. Lengths are in electron skin depths.

    `drift` is a four-velocity, and `field` is Omega_e / omega_pe.
    """
    return {
        "scales.skindepth0": 0.5**0.5,
        "scales.larmor0": 1,
        "particles.species": [species(1, -1), species(mass_ratio, 1)],
        "setup.drift_ux": drift,
        "setup.temperature": temperature,
        "setup.Bmag": field,
    }
