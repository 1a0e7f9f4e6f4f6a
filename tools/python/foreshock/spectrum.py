"""Energy spectra and the slopes of their tails. Energy is gamma - 1."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from foreshock.series import Array

# A Maxwellian's E^2 dN/dE peaks at 2.5 kT, so a default fit starts at 10 kT and must reach 30 kT,
# where no thermal particles are left.
TAIL_START, TAIL_REACH = 4.0, 12.0
MIN_COUNT = 5  # particles in a bin of the fit
MIN_BINS = 4


@dataclass(frozen=True)
class PowerLaw:
    """dN/dE = amplitude E^slope, between the two energies of `span`."""

    slope: float
    amplitude: float
    span: Array


@dataclass(frozen=True)
class Spectrum:
    energy: Array  # at the centre of each bin
    width: Array
    counts: Array

    @classmethod
    def from_mesh(cls, mesh: xr.DataArray) -> "Spectrum":
        (axis,) = mesh.dims
        centres = mesh[axis].values
        spacing = centres[1] - centres[0] if len(centres) > 1 else 1.0
        low, high = centres - spacing / 2, centres + spacing / 2
        if axis == "log10_energy":
            centres, low, high = 10**centres, 10**low, 10**high
        return cls(centres, high - low, mesh.values.astype(float))

    @property
    def density(self) -> Array:
        """dN/dE, in simulation particles."""
        return np.asarray(self.counts / self.width)

    def fit(self, span: tuple[float, float] | None = None) -> PowerLaw | None:
        """Least squares in log-log, weighted by counting error. None if the tail is too short."""
        if span is None:
            peak = self.energy[np.argmax(self.energy**2 * self.density)]
            if not (self.counts[self.energy >= TAIL_REACH * peak] >= MIN_COUNT).any():
                return None
            span = (TAIL_START * peak, np.inf)
        used = (span[0] <= self.energy) & (self.energy <= span[1]) & (self.counts >= MIN_COUNT)
        if used.sum() < MIN_BINS:
            return None
        energy = self.energy[used]
        slope, intercept = np.polyfit(
            np.log(energy), np.log(self.density[used]), 1, w=np.sqrt(self.counts[used])
        )
        return PowerLaw(float(slope), float(np.exp(intercept)), energy[[0, -1]])
