"""One simulation of a study: its deck, how its folder is read, and what is kept of it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = dict[str, Array]
Keys = dict[str, Any]


@dataclass
class Folder:
    """The output of a finished run."""

    path: Path

    def dumps(self, series: str) -> Iterator[Any]:
        """The HDF5 group of each dump, in order of time."""
        for path in sorted((self.path / series).glob("*.h5")):
            with h5py.File(path) as file:
                yield from file["data"].values()

    def stack(self, series: str, *names: str) -> Arrays:
        """Datasets as [dump, ...] under their paths in a dump, and the dumps' `time`."""
        rows = [
            [dump.attrs["time"], *(dump[name][...] for name in names)]
            for dump in self.dumps(series)
        ]
        return dict(zip(("time", *names), map(np.array, zip(*rows, strict=True)), strict=True))

    def history(self, *columns: str) -> Arrays:
        table = np.genfromtxt(self.path / "history.csv", delimiter=",", names=True)
        return {name: table[name] for name in columns}


@dataclass
class Case:
    keys: Keys
    collect: Callable[[Folder], Arrays]  # the little that is kept of the output
    program: Literal["main", "cpu", "double"] = "main"

    @property
    def deck(self) -> str:
        return "".join(f"{key} = {toml(value)}\n" for key, value in self.keys.items())


@dataclass
class Result:
    keys: Keys
    arrays: Arrays
    hardware: str
    seconds: float

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return f"{value:.12g}" if isinstance(value, float) else json.dumps(value)
