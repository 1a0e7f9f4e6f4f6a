"""A run's folder: its deck, summary, history and output series."""

from __future__ import annotations

import json
import math
import sys
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from foreshock.series import SPACE, Array, MeshSeries, ParticleSeries, RunError, Series

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

if TYPE_CHECKING:
    import xarray as xr

Labelled = TypeVar("Labelled", "xr.DataArray", "xr.Dataset")


@dataclass(frozen=True)
class Species:
    """Scales are in the deck's units, from upstream wall-frame values and the rest mass."""

    number: int  # from 1
    label: str
    mass: float
    skin_depth: float  # also the inverse plasma frequency, since c = 1
    gyro_time: float  # the inverse gyrofrequency; infinite without a field
    charge: float
    density: float  # upstream, in n0; all add up to 1


class Run:
    """Reads nothing but the deck and the names of the dumps until it is asked."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        self.deck = _read_deck(self.folder)
        self.fields = MeshSeries(self.folder, "fields")
        self.profiles = MeshSeries(self.folder, "profiles")
        self.phase_space = MeshSeries(self.folder, "phase_space")
        self.spectra = MeshSeries(self.folder, "spectra")
        self.particles = ParticleSeries(self.folder, "particles")

    def __repr__(self) -> str:
        return f"<run in {self.folder}: {', '.join(map(repr, self.series))}>"

    @property
    def series(self) -> list[Series]:
        return [self.fields, self.profiles, self.phase_space, self.spectra, self.particles]

    @property
    def fields_or_profiles(self) -> MeshSeries:
        """The fields; or the profiles, for a run that wrote only those."""
        return self.profiles if len(self.profiles) and not len(self.fields) else self.fields

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json; empty until the run first stops."""
        path = self.folder / "summary.json"
        try:
            return dict(json.loads(path.read_text())) if path.exists() else {}
        except ValueError as error:
            raise RunError(f"{path} is damaged: {error}") from error

    @cached_property
    def plain_history(self) -> dict[str, Array]:
        """The columns of history.csv."""
        path = self.folder / "history.csv"
        # What follows the last newline is a row that is still being written.
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        if len(lines) < 2:
            raise RunError(f"{path} has no rows yet")
        try:
            table = np.loadtxt(lines[1:], delimiter=",", ndmin=2)
            columns = dict(zip(lines[0].split(","), table.T, strict=True))
        except ValueError as error:
            raise RunError(f"{path} is damaged: {error}") from error
        return columns | {"step": columns["step"].astype(np.int64)}

    @cached_property
    def history(self) -> xr.Dataset:
        """The same, along `t`."""
        import xarray as xr

        columns = dict(self.plain_history)
        coords = {"t": columns.pop("time"), "step": ("t", columns.pop("step"))}
        return xr.Dataset({name: ("t", values) for name, values in columns.items()}, coords)

    def box_range(self, step: float) -> tuple[float, float]:
        """The ends of the box along x. A moving window's are interpolated from the history."""
        low, high = self.deck["grid"]["extent"][0]
        if not self.deck["grid"].get("moving_window", {}).get("downstream"):
            return low, high
        start = float(
            np.interp(step, self.plain_history["step"], self.plain_history["window_start"])
        )
        return start, start + high - low

    @cached_property
    def upstream_b(self) -> Array:
        """The deck's magnetic field, in B0."""
        setup = self.deck["setup"]
        theta, phi = np.radians([setup["Btheta"], setup["Bphi"]])
        direction = [np.cos(theta), np.sin(theta) * np.sin(phi), np.sin(theta) * np.cos(phi)]
        return np.asarray(setup["Bmag"] * np.array(direction))

    @cached_property
    def species(self) -> list[Species]:
        entries, scales = self.deck["particles"]["species"], self.deck["scales"]
        field = float(np.linalg.norm(self.upstream_b))
        result = []
        for number, entry in enumerate(entries, start=1):
            mass, charge = entry["mass"], entry["charge"]
            density = entry.get("density", 1 / len(entries))  # older runs have no such key
            skin_depth = _ratio(scales["skindepth0"] * math.sqrt(mass / density), abs(charge))
            gyro_time = _ratio(scales["larmor0"] * mass, abs(charge) * field)
            result.append(
                Species(number, entry["label"], mass, skin_depth, gyro_time, charge, density)
            )
        return result

    @property
    def ion(self) -> Species:
        """Of all but the lightest species, that which holds the most mass; else the last."""
        lightest = min(s.mass for s in self.species)
        return max(self.species, key=lambda s: (s.density * s.mass * (s.mass > lightest), s.number))

    @property
    def magnetized(self) -> bool:
        return math.isfinite(self.ion.gyro_time)

    @property
    def ion_time(self) -> float:
        """The inverse ion gyrofrequency or, without a field, the inverse ion plasma frequency."""
        return self.ion.gyro_time if self.magnetized else self.ion.skin_depth

    def in_ion_units(self, data: Labelled) -> Labelled:
        """`data` with its places in ion skin depths and its times in `ion_time`.

        Meshes stay on disk; the places of particles are loaded.
        """
        import xarray as xr

        scales = {"t": (self.ion_time, "1/Omega_i" if self.magnetized else "1/omega_pi")}
        for axis in SPACE:
            scales[axis] = scales[f"{axis}_node"] = (self.ion.skin_depth, "d_i")
        for name in ("x_from_shock", "window_low", "window_high", "shock_position"):
            scales[name] = scales["x"]
        data = data.copy(deep=False)
        for name, (scale, units) in scales.items():
            if name in (data.variables if isinstance(data, xr.Dataset) else data.coords):
                old = data[name]
                if old.attrs.get("units") != units:
                    data[name] = (old.dims, old.values / scale, {"units": units})
        return data


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.inf


def _read_deck(folder: Path) -> dict[str, Any]:
    path = folder / "deck.txt"
    if not path.is_file():
        nearest = next(p for p in (folder, *folder.parents) if p.is_dir())
        runs = [str(parent) for parent in folder.parents if (parent / "deck.txt").is_file()]
        runs += sorted(str(deck.parent) for deck in nearest.glob("*/deck.txt"))
        problem = "is not a run's folder (no deck.txt)" if folder.exists() else "does not exist"
        hint = f"runs nearby: {', '.join(runs[:8])}" if runs else f"{nearest} holds no runs"
        raise RunError(f"{folder} {problem}; {hint}")
    try:
        deck = tomllib.loads(path.read_text())
    except ValueError as error:
        raise RunError(f"{path} is damaged: {error}") from error
    if missing := {"simulation", "grid", "scales", "particles", "setup"} - deck.keys():
        raise RunError(f"{path} is incomplete: it lacks [{min(missing)}]")
    return deck
