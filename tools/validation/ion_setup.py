"""A perpendicular electron-ion shock given by its Mach number, with its MHD solution."""

import math
from dataclasses import dataclass

from validation.case import Keys
from validation.decks import Grid, ion_flow, shock_box
from validation.mhd import Jump, perpendicular_jump, planar_juttner


@dataclass
class IonShock:
    """Lengths are in electron skin depths, and times in inverse electron plasma frequencies."""

    mach: float  # the inflow's four-speed in the shock frame, over B / sqrt(rho) at rest
    mass_ratio: float
    drift: float  # four-velocity in the wall frame
    beta: float  # upstream gas pressure over magnetic pressure

    def __post_init__(self) -> None:
        self.gamma = math.hypot(1, self.drift)
        self.alfven = self.drift / self.mach
        for _ in range(100):  # the front's speed and the field depend on each other
            self.theta = self.beta * self.alfven**2 / 2
            self.jump: Jump = perpendicular_jump(
                self.gamma, self.alfven**2, planar_juttner, self.theta
            )
            speed = self.jump.speed
            self.inflow = (self.drift + self.gamma * speed) / math.sqrt(1 - speed**2)
            self.alfven = self.inflow / self.mach
        self.field = self.alfven * math.sqrt(self.gamma * (1 + self.mass_ratio))
        self.gyro_time = self.mass_ratio / self.field
        self.gyroradius = self.inflow * self.gyro_time  # of an ion at the inflow's speed

    def keys(self, grid: Grid, gyro_times: float, injector_pace: float = 1) -> Keys:
        """The injector starts clear of the foot, at `injector_pace` times the front's speed."""
        temperature = self.theta * (1 + self.mass_ratio) / 2
        speed = injector_pace * self.jump.speed
        box = shock_box(grid, gyro_times * self.gyro_time, 2 * self.gyroradius, speed)
        return box | ion_flow(self.mass_ratio, self.drift, temperature, self.field)
