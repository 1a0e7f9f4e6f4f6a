"""Tracked particles, followed through the particle dumps."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from foreshock.series import Array, ParticleSeries, RunError


def tracked_species(series: ParticleSeries) -> list[int]:
    """The species whose particles have ids; an error if there is none."""
    if found := [species for species in series.species if "id" in series.at(species)]:
        return found
    raise RunError(f"{series.folder} has no tracked species; set tracking = true for one")


def kinetic_energy(particles: xr.Dataset) -> xr.DataArray:
    """gamma - 1."""
    square = particles["ux"] ** 2 + particles["uy"] ** 2 + particles["uz"] ** 2
    return square / (1 + (1 + square) ** 0.5)


def most_energetic(series: ParticleSeries, species: int, count: int, index: int = -1) -> Array:
    """The ids of the `count` most energetic particles in one dump, the first first."""
    particles = series.at(species, index)
    return np.asarray(particles["id"].values[np.argsort(-kinetic_energy(particles).values)[:count]])


def follow(series: ParticleSeries, species: int, ids: Sequence[int] | Array) -> xr.Dataset:
    """Every quantity against `t` and `id`; NaN while a particle is not in the box."""
    if species not in tracked_species(series):
        raise RunError(f"species {species} is not tracked; these are: {tracked_species(series)}")
    wanted = np.asarray(ids, dtype=np.uint64)
    names = [str(name) for name in series.at(species).data_vars if name != "id"]
    values = {name: np.full((len(series), len(wanted)), np.nan) for name in names}
    for index in range(len(series)):
        particles = series.at(species, index)
        _, columns, rows = np.intersect1d(wanted, particles["id"].values, return_indices=True)
        for name in names:
            values[name][index, columns] = particles[name].values[rows]
    coordinates = {"t": series.times, "step": ("t", series.steps), "id": wanted}
    return xr.Dataset({name: (("t", "id"), table) for name, table in values.items()}, coordinates)
