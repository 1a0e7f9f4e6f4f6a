"""The jump conditions of a perpendicular shock in relativistic MHD, apart from the solver's own."""

import math
from collections.abc import Callable
from typing import NamedTuple

# Heat per particle over m c^2, as a function of kT / (m c^2).
Gas = Callable[[float], float]


def index_three_halves(theta: float) -> float:
    return 2 * theta


def planar_juttner(theta: float) -> float:
    """The mean of gamma - 1 under the weight exp(-gamma / theta) gamma d(gamma)."""
    return theta * (1 + 2 * theta) / (1 + theta)


class Jump(NamedTuple):
    speed: float  # of the front, in the wall frame
    compression: float  # of the wall-frame density, and of B
    theta: float  # downstream pressure over rest-mass density


def perpendicular_jump(
    gamma: float, sigma: float, gas: Gas, theta: float = 0, precursor: float = 0
) -> Jump:
    """The front that stops a flow of this Lorentz factor, magnetization and kT / (m c^2).

    `precursor` is the mean (dB / B)^2 of light that leaves the front for upstream.

    Densities are in the wall frame's upstream rest-mass density, so that B^2 is sigma gamma. For a
    conserved density U with flux F, speed U - F is the same on both sides of the front.
    """
    beta, field_square = math.sqrt(1 - gamma**-2), sigma * gamma
    pressure = theta / gamma
    inertia = (1 + gas(theta) + theta) * gamma
    field_energy = field_square * (1 + beta**2) / 2
    light = precursor * field_square  # its energy, its flux and its pressure alike
    energy = inertia - pressure + field_energy + light
    influx = (inertia + field_square) * beta - light
    stress = inertia * beta**2 + pressure + field_energy + light

    slow, fast = 0.0, 1.0
    for _ in range(60):
        speed = (slow + fast) / 2
        compression = 1 + beta / speed
        magnetic = field_square * compression**2 / 2
        heated = (stress + speed * influx - magnetic) / compression  # from the momentum
        heat = (energy + influx / speed - magnetic) / compression - 1  # from the energy
        if heated > 0 and gas(heated) > heat:
            fast = speed
        else:
            slow = speed
    return Jump(speed, compression, heated)
