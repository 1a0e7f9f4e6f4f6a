"""A folder of openPMD files as labelled arrays, which read from disk only what is asked of them.

Importing xarray takes longer than the commands that do without it, so it waits until it is needed.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import xarray as xr

Array = NDArray[Any]
Key = tuple[int | slice, ...]

SPACE = ("x", "y", "z")
# Attributes of a histogram that change from dump to dump.
TALLIES = ("underflow", "overflow", "density_per_count", "samples", "frame_velocity")
# The most values that a reduction holds in memory at once.
BLOCK_VALUES = 2**21


class RunError(Exception):
    """The run lacks what was asked for. The message is one line that says what it has."""


def blocks(length: int, values_per_row: int = 1) -> Iterator[slice]:
    """Cuts an axis into pieces that are safe to load."""
    rows = max(1, BLOCK_VALUES // values_per_row)
    return (slice(start, start + rows) for start in range(0, length, rows))


class Series:
    """The finished dumps of one series. `index` arguments count dumps, as in a list."""

    def __init__(self, run_folder: Path, name: str) -> None:
        self.name = name
        self.folder = run_folder / name
        numbered = ((path.name.split(".")[1], path) for path in self.folder.glob(f"{name}.*.h5"))
        dumps = sorted((int(step), path) for step, path in numbered if step.isdigit())
        self.steps = np.array([step for step, _ in dumps], dtype=np.int64)
        self.paths = [path for _, path in dumps]

    def __len__(self) -> int:
        return len(self.paths)

    def __repr__(self) -> str:
        return f"<{self.name}: {len(self)} dumps>"

    @cached_property
    def times(self) -> Array:
        with self._dump(-1) as dump:
            return self.steps * float(dump.attrs["dt"])

    def nearest(self, step: float) -> int:
        """The index of the dump closest to a step."""
        self._require_dumps()
        return int(np.abs(self.steps - step).argmin())

    def _require_dumps(self) -> None:
        if not self.paths:
            run = self.folder.parent
            others = sorted({path.parent.name for path in run.glob("*/*.h5")} - {"checkpoints"})
            raise RunError(f"{run} has no {self.name} dumps; it has {', '.join(others) or 'none'}")

    @contextmanager
    def _dump(self, index: int) -> Iterator[h5py.Group]:
        self._require_dumps()
        path = self.paths[index]
        try:
            # A file with this name never changes, and many cluster file systems refuse locks.
            with h5py.File(path, "r", locking=False) as file:
                yield file[f"data/{self.steps[index]}"]
        except (OSError, KeyError) as error:
            raise RunError(f"{path} is damaged or gone; copy it again or remove it") from error


@dataclass
class _Layout:
    """One mesh in one dump, without its values."""

    path: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    coordinates: dict[str, Array]
    tallies: dict[str, float]
    uneven: dict[str, dict[str, Array]]  # further coordinates of an axis with uneven bins
    unit_si: float


def _mesh_paths(dump: h5py.Group) -> dict[str, str]:
    """Where each quantity is. Components are named as in "Bz"."""
    paths: dict[str, str] = {}
    for name, record in dump.get("meshes", {}).items():
        components = record if isinstance(record, h5py.Group) else [""]
        paths |= {name + part: f"meshes/{name}/{part}".rstrip("/") for part in components}
    return paths


def axis_variable(label: str) -> str:
    """What a histogram's axis shows: `energy` for `log10_energy`, and `ux` for `asinh_ux`."""
    return label.removeprefix("log10_").removeprefix("asinh_")


def _uneven_bins(attrs: h5py.AttributeManager, label: str, centres: Array) -> dict[str, Array]:
    """The variable itself at the centre and the two edges of each bin."""
    name = axis_variable(label)
    edges = attrs[f"edges_{name}"]
    values = 10**centres if label.startswith("log10_") else attrs["linear_width"] * np.sinh(centres)
    return {name: values, f"{name}_low": edges[:-1], f"{name}_high": edges[1:]}


def _read_layout(dump: h5py.Group, path: str) -> _Layout:
    dataset = dump[path]
    record = dataset.attrs if "axisLabels" in dataset.attrs else dataset.parent.attrs
    coordinates = {}
    for axis, label in enumerate(record["axisLabels"].astype(str)):
        position = dataset.attrs["position"][axis]
        cells = np.arange(dataset.shape[axis]) + position
        name = f"{label}_node" if label in SPACE and position == 0 else str(label)
        coordinates[name] = record["gridGlobalOffset"][axis] + record["gridSpacing"][axis] * cells
    tallies = {name: dataset.attrs[name] for name in TALLIES if name in dataset.attrs}
    if "window" in dataset.attrs:
        tallies["window_low"], tallies["window_high"] = dataset.attrs["window"]
    uneven = {
        label: _uneven_bins(dataset.attrs, label, centres)
        for label, centres in coordinates.items()
        if axis_variable(label) != label
    }
    unit_si = float(dataset.attrs["unitSI"])
    return _Layout(path, dataset.shape, dataset.dtype, coordinates, tallies, uneven, unit_si)


class MeshSeries(Series):
    """Fields, profiles or histograms, by name."""

    @cached_property
    def _meshes(self) -> dict[str, str]:
        with self._dump(-1) as dump:
            return _mesh_paths(dump)

    def keys(self) -> list[str]:
        """The quantities of the newest dump."""
        return list(self._meshes) if self.paths else []

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> xr.DataArray:
        """Every dump, along `t`.

        An axis whose bins change, such as `ux` when its range doubles, becomes the dimension
        `ux_bin` with a coordinate `ux` that depends on `t`.
        """
        return self._stack(name, range(len(self)))

    def at(self, name: str, index: int = -1) -> xr.DataArray:
        """One dump."""
        return self._stack(name, [index]).isel(t=0)

    def profile(self, name: str, index: int = -1) -> xr.DataArray:
        """One dump averaged over all axes but x, read a block at a time."""
        mesh = self.at(name, index)
        along, *across = mesh.dims
        row = mesh.isel(dict.fromkeys(across, 0), drop=True).rename({along: "x"})
        return row.copy(data=self.plain_profile(name, index)[1])

    def plain_profile(self, name: str, index: int = -1) -> tuple[Array, Array]:
        """The places and the values of `profile`, without labels."""
        layout = self._layout(name, index)
        x, *across = layout.coordinates.values()
        with self._dump(index) as dump:
            means = [
                dump[layout.path][rows].mean(tuple(range(1, 1 + len(across))), dtype=float)
                for rows in blocks(len(x), math.prod(map(len, across)))
            ]
        return x, np.concatenate(means)

    def _layout(self, name: str, index: int) -> _Layout:
        with self._dump(index) as dump:
            if name not in self._meshes or self._meshes[name] not in dump:
                saved = ", ".join(_mesh_paths(dump))
                raise RunError(f"{name} is not in {self.paths[index]}, which has {saved}")
            return _read_layout(dump, self._meshes[name])

    def _stack(self, name: str, indices: Sequence[int]) -> xr.DataArray:
        import xarray as xr

        from foreshock.on_disk import OnDisk

        self._require_dumps()
        layouts = [self._layout(name, index) for index in indices]
        last = layouts[-1]
        axes = last.shape, list(last.coordinates)
        if any((layout.shape, list(layout.coordinates)) != axes for layout in layouts):
            raise RunError(f"{name} changes shape within {self.folder}; read one dump with at()")

        dims = ["t"]
        chosen = list(indices)
        coords: dict[str, Any] = {"t": self.times[chosen], "step": ("t", self.steps[chosen])}
        for axis, newest in last.coordinates.items():
            by_dump = [layout.coordinates[axis] for layout in layouts]
            fixed = all(np.array_equal(values, newest) for values in by_dump)
            dims.append(axis if fixed else f"{axis}_bin")
            coords[axis] = newest if fixed else (("t", dims[-1]), np.array(by_dump))
            for extra in last.uneven.get(axis, ()):
                table = np.array([layout.uneven[axis][extra] for layout in layouts])
                coords[extra] = (axis, table[-1]) if fixed else (("t", dims[-1]), table)
        for tally in last.tallies:
            coords[tally] = ("t", [layout.tallies[tally] for layout in layouts])

        values = OnDisk((len(chosen), *last.shape), last.dtype, partial(self._read, last, chosen))
        array = xr.DataArray(values.labelled(dims), coords, name=name)
        return array.assign_attrs(unitSI=last.unit_si)

    def _read(self, layout: _Layout, indices: list[int], key: Key) -> Array:
        when, where = key[0], key[1:]
        if not isinstance(when, slice):
            with self._dump(indices[when]) as dump:
                return np.asarray(dump[layout.path][where])
        shape = np.broadcast_to(0, layout.shape)[where].shape
        values = np.empty((len(indices[when]), *shape), layout.dtype)
        for row in range(len(values)):
            values[row] = self._read(layout, indices[when], (row, *where))
        return values


def _columns(records: h5py.Group) -> dict[str, h5py.Dataset]:
    paths = {axis: f"position/{axis}" for axis in records["position"]}
    paths |= {f"u{axis}": f"momentum/{axis}" for axis in SPACE}
    if "id" in records:
        paths |= {"id": "id"} | {f + axis: f"{f}/{axis}" for f in "EB" for axis in SPACE}
    return {name: records[path] for name, path in paths.items()}


class ParticleSeries(Series):
    """Sampled particles, by species."""

    @cached_property
    def species(self) -> list[int]:
        """The species of the newest dump, counted from 1."""
        if not self.paths:
            return []
        with self._dump(-1) as dump:
            return [int(name.removeprefix("species_")) for name in dump.get("particles", ())]

    def at(self, species: int, index: int = -1) -> xr.Dataset:
        """Places `x`, `y`, `z` (as many as the run has) and four-velocities `ux`, `uy`, `uz`.

        A tracked species also has `id`, and the fields `Ex` to `Bz` at each particle.
        """
        import xarray as xr

        from foreshock.on_disk import OnDisk

        with self._dump(index) as dump:
            records = self._records(dump, species, index)
            variables = {}
            for name, column in _columns(records).items():
                read = partial(self._read_column, index, column.name)
                variables[name] = OnDisk(column.shape, column.dtype, read).labelled(["particle"])
            attrs = {key: records[key].attrs["value"] for key in ("mass", "charge", "weighting")}
        return xr.Dataset(variables, {"t": self.times[index], "step": self.steps[index]}, attrs)

    def plain_blocks(self, species: int, names: Sequence[str], index: int = -1) -> Iterator[Array]:
        """Some variables of `at`, one to a row, for as many particles at a time as is safe."""
        with self._dump(index) as dump:
            columns = _columns(self._records(dump, species, index))
            for rows in blocks(len(columns["x"]), len(names)):
                yield np.array([columns[name][rows] for name in names], dtype=float)

    def _records(self, dump: h5py.Group, species: int, index: int) -> h5py.Group:
        if f"particles/species_{species}" not in dump:
            saved = ", ".join(dump.get("particles", ()))
            raise RunError(f"species {species} is not in {self.paths[index]}; it has {saved}")
        return dump[f"particles/species_{species}"]

    def _read_column(self, index: int, path: str, key: Key) -> Array:
        with self._dump(index) as dump:
            return np.asarray(dump[path][key])
