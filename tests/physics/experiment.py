"""Small decks for the physics tests, and their dumps as arrays."""

import json
import math
from dataclasses import dataclass

import numpy as np
import pytest

AXES = "xyz"
EPSILON = 2.0**-23  # the spacing of float32 at 1

# Every axis of every number of dimensions.
EVERY_AXIS = [(dim, axis) for dim in (1, 2, 3) for axis in range(dim)]

# The boundaries of one axis: for fields, and for particles.
PERIODIC = (["PERIODIC"], ["PERIODIC"])
MIRRORS = (["CONDUCTOR"], ["REFLECT"])
OPEN = (["MATCH"], ["ABSORB"])
WALL_AND_INFLOW = (["CONDUCTOR", "MATCH"], ["REFLECT", "ABSORB"])

YEE = ((0, 0, 0),) * 3

# Extended stencils: one with nine different weights, and that of the anti-Cherenkov preset.
LOPSIDED = ((-0.05, 0.03, 0.02), (0.06, -0.02, -0.01), (0.04, 0.05, -0.03))
WIDE_ALONG_X = ((-1 / 16, 0, 0),) * 3

# Particles move in the initial fields and do not act back.
TEST_PARTICLES = {"algorithms.deposit.enable": False, "algorithms.fieldsolver.enable": False}
ALL_PARTICLES = {"output.particles.enable": True, "output.particles.stride": 1}


def smoke(*values):
    return pytest.param(*values, marks=pytest.mark.smoke)


def within(name, error, limit):
    """Asserts |error| <= limit everywhere. `pytest -rP` shows the figures."""
    error, limit = np.broadcast_arrays(np.abs(error), limit)
    worst = np.argmax(error / np.maximum(limit, 1e-300))
    print(f"measured {name}: {error.flat[worst]:.3g} of {limit.flat[worst]:.3g}")
    assert np.all(error <= limit), f"{name}: {error.flat[worst]} exceeds {limit.flat[worst]}"


def setup(**values):
    """Keys of [setup]. `k`, `E` and `u` are the probe generator's vectors."""
    for name in {"k", "E", "u"} & set(values):
        values |= dict(zip([name + a for a in AXES], values.pop(name), strict=True))
    return {f"setup.{name}": value for name, value in values.items()}


def fields_every(steps, *quantities):
    return {
        "output.fields.enable": True,
        "output.fields.interval": steps,
        "output.fields.quantities": quantities,
        "output.debug.as_is": True,
    }


def along(axis, dim, value, elsewhere):
    return [value if a == axis else elsewhere for a in range(dim)]


def lorentz_factor(u):
    return np.sqrt(1 + np.sum(np.square(u), axis=0))


def spline(order, distance):
    """The particle shape, in its textbook closed form."""
    powers = (
        (-1) ** k * math.comb(order + 1, k) * np.maximum(distance + (order + 1) / 2 - k, 0) ** order
        for k in range(order + 2)
    )
    return sum(powers) / math.factorial(order)


def mesh(dump, name):
    """A scalar mesh, or the three components of a vector mesh stacked, in double precision."""
    record = dump["meshes"][name]
    if hasattr(record, "shape"):
        return record[...].astype(float)
    return np.array([record[a][...] for a in AXES], dtype=float)


@dataclass
class Experiment:
    """A box from the origin. Every dump is off until `run` is given keys that switch it on."""

    cells: list
    steps: int
    pgen: str = "probe"
    dx: float = 0.25
    cfl: float = 0.5
    ppc: float = 8
    masses: tuple = (1, 1)
    filters: int = 0
    sides: list = ()  # boundaries of the first axes; the others are periodic
    larmor: float = 1.0
    skin_depth: float = 1.0
    order: int = 1
    stencil: tuple = YEE  # delta_a at [a][a], beta_ab at [a][b]

    def __post_init__(self):
        self.dim = len(self.cells)
        self.size = np.array(self.cells) * self.dx
        self.sides = [*self.sides, PERIODIC, PERIODIC, PERIODIC][: self.dim]

    @property
    def dt(self):
        return self.cfl * self.dx / np.sqrt(self.dim)

    def deck(self, keys):
        keys = {
            "simulation.pgen": self.pgen,
            "simulation.runtime": (self.steps + 0.5) * self.dt,
            "grid.resolution": self.cells,
            "grid.extent": [[0, length] for length in self.size],
            "grid.boundaries.fields": [side[0] for side in self.sides],
            "grid.boundaries.particles": [side[1] for side in self.sides],
            "scales.larmor0": self.larmor,
            "scales.skindepth0": self.skin_depth,
            "algorithms.current_filters": self.filters,
            "algorithms.timestep.CFL": self.cfl,
            "algorithms.deposit.order": self.order,
            **{
                "algorithms.fieldsolver." + (f"delta_{a}" if a == b else f"beta_{a}{b}"): weight
                for a, row in zip(AXES, self.stencil, strict=True)
                for b, weight in zip(AXES, row, strict=True)
            },
            "particles.ppc0": self.ppc,
            "checkpoint.keep": 0,
            "output.interval": 10**9,
            "output.fields.enable": False,
            "output.phase_space.enable": False,
            "output.particles.enable": False,
            "output.spectra.enable": False,
        } | keys
        lines = []
        for key, value in sorted(keys.items(), key=lambda item: item[0].split(".")[:-1]):
            section, name = key.rsplit(".", 1)
            lines += [f"[{section}]"] * (f"[{section}]" not in lines)
            lines += [f"{name} = {json.dumps(value)}"]
        for mass, charge in zip(self.masses, (-1, 1), strict=True):
            lines += ["[[particles.species]]", f"mass = {mass}", f"charge = {charge}"]
        return "\n".join(lines) + "\n"

    def run(self, foreshock, keys, *args, **options):
        program = "tests/foreshock_physics" if self.pgen == "probe" else "foreshock"
        return foreshock(self.deck(keys), *args, program=program, **options)

    def particles(self, result, species, step=None):
        """Places [axis, particle] and four-velocities [component, particle]; species from 1."""
        group = result.dump("particles", step)[f"particles/species_{species}"]
        x = [group["positionOffset"][a][...] + group["position"][a][...] for a in AXES[: self.dim]]
        return np.array(x), np.array([group["momentum"][a][...] for a in AXES], dtype=float)

    def wave_vector(self, modes):
        """That of so many whole waves along each axis."""
        return np.pad(2 * np.pi * np.array(modes) / self.size, (0, 3 - self.dim))

    def mode_history(self, result, name, modes):
        """The complex amplitude [dump, component] of one Fourier mode of a vector field."""
        axes = tuple(range(1, self.dim + 1))
        spectra = (
            np.fft.fftn(mesh(result.dump("fields", step), name), axes=axes, norm="forward")
            for step in result.steps("fields")
        )
        return np.array([2 * spectrum[(slice(None), *modes)] for spectrum in spectra])
