"""A panel for any histogram of the phase-space series."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LogNorm
from matplotlib.ticker import NullLocator, SymmetricalLogLocator

from foreshock.panels import View, draw_map, edges, merge_x
from foreshock.series import SPACE, Array, axis_variable

MAX_COLUMNS = 512  # drawn along x: merging bins lifts the tails out of the shot noise
SYMBOLS = {
    "x_from_shock": r"(x - x_\mathrm{sh})",
    "ux": "u_x",
    "uy": "u_y",
    "uz": "u_z",
    "u": "|u|",
    "energy": r"\gamma - 1",
    "u_parallel": r"u_\parallel",
    "u_perp": r"u_\perp",
    "pitch_cosine": r"\mu",
    "pitch_angle": r"\alpha",
}
UNITS = {"energy": "", "pitch_cosine": r"$= \cos \alpha$", "pitch_angle": "[degrees]"}


@dataclass(frozen=True)
class _Bins:
    """One axis, in the figure's units."""

    dim: str
    edges: Array
    label: str
    scale: dict[str, Any]  # arguments of set_xscale

    @property
    def is_place(self) -> bool:
        return self.dim in (*SPACE, "x_from_shock")

    @property
    def symbol(self) -> str:
        """Of what the density is per unit of."""
        name = axis_variable(self.dim)
        symbol = "x" if name == "x_from_shock" else SYMBOLS.get(name, name)
        return rf"\log_{{10}}({symbol})" if self.dim.startswith("log10_") else symbol


def _bins(view: View, data: xr.DataArray, dim: str) -> _Bins:
    name = axis_variable(dim)
    symbol = SYMBOLS.get(name, name)
    label = f"${symbol}$ {UNITS[name]}".strip() if name in UNITS else f"${symbol} / c$"
    if name in (*SPACE, "x_from_shock"):
        label = view.length_label(symbol)
    if name == dim:
        return _Bins(dim, edges(data[dim].values), label, {"value": "linear"})
    sides = np.append(data[f"{name}_low"].values, data[f"{name}_high"].values[-1])
    if dim.startswith("log10_"):
        return _Bins(dim, sides, label, {"value": "log"})
    outermost = np.abs(data[dim].values).argmax()
    width = data[name].values[outermost] / np.sinh(data[dim].values[outermost])
    return _Bins(dim, sides, label, {"value": "asinh", "linear_width": width})


def _density(view: View, name: str) -> tuple[xr.DataArray, list[_Bins]]:
    """In n0, per decade of a logarithmic axis and per unit of any other but a place."""
    series = view.run.phase_space
    counts = view.crop(series.at(name, view.index(series)))
    density = merge_x(counts, MAX_COLUMNS) if "x" in counts.dims else counts.astype(float)
    density = density * float(counts["density_per_count"])
    axes = [_bins(view, density, str(dim)) for dim in density.dims]
    for bins in axes:
        if bins.dim.startswith("asinh_"):
            stretch = np.diff(edges(density[bins.dim].values)) / np.diff(bins.edges)
            density = density * xr.DataArray(stretch, dims=bins.dim)
    return density, axes


def _density_label(axes: list[_Bins]) -> str:
    speeds = sum(bins.dim.removeprefix("asinh_").startswith("u") for bins in axes)
    unit = "n_0" + ["", " / c", " / c^2"][speeds]
    symbol = "n" if all(bins.is_place for bins in axes) else "f"
    return f"${symbol}({', '.join(bins.symbol for bins in axes)})$  [${unit}$]"


def _tick_decades(axis: Axis, bins: _Bins) -> None:
    """On a signed-logarithmic axis, leaves out the decades that would crowd around zero."""
    if width := bins.scale.get("linear_width"):
        first = 10 ** np.ceil(np.log10(width))
        axis.set_major_locator(SymmetricalLogLocator(linthresh=first, base=10))
        axis.set_minor_locator(NullLocator())


def _show_occupied(axes: Axes, bins: _Bins, occupied: Array) -> None:
    """Limits the vertical axis to the bins with particles, and a twentieth more on each side."""
    rows = np.flatnonzero(occupied)
    if rows.size:
        scale = axes.yaxis.get_transform()
        bottom, top = scale.transform(bins.edges[[rows[0], rows[-1] + 1]])
        margin = 0 if bins.is_place or bins.dim.startswith("pitch") else 0.05 * (top - bottom)
        axes.set_ylim(*scale.inverted().transform(np.array([bottom - margin, top + margin])))


def draw_histogram(axes: Axes, view: View, name: str) -> None:
    """A map for two axes and a line for one. Labels the horizontal axis unless it is x."""
    density, (across, *rest) = _density(view, name)
    values, label = density.values, _density_label([across, *rest])
    axes.set_xscale(**across.scale)
    _tick_decades(axes.xaxis, across)
    if rest:
        occupied = values[values > 0]
        low, high = (occupied.min(), occupied.max()) if occupied.size else (1.0, 1.0)
        norm = LogNorm(min(low, high / 100), high)  # two decades at least, to show two labels
        draw_map(axes, [across.edges, rest[0].edges], values, label, norm=norm, cmap="magma_r")
        axes.set_yscale(**rest[0].scale)
        _tick_decades(axes.yaxis, rest[0])
        axes.set_ylabel(rest[0].label)
        _show_occupied(axes, rest[0], values.sum(axis=0))
    else:
        axes.stairs(np.where(values > 0, values, np.nan), across.edges, baseline=None)
        axes.set(ylabel=label, yscale="log" if values.any() else "linear")
    if across.dim != "x":
        axes.set(xlabel=across.label, xlim=across.edges[[0, -1]])

    notes = []
    if velocity := float(density["frame_velocity"]):
        notes.append(f"frame at {velocity:.3g} $c$")
    if (samples := int(density["samples"])) > 1:
        notes.append(f"mean of {samples} steps")
    if outside := int(density["underflow"] + density["overflow"]):
        notes.append(f"{outside} out of range")
    species = view.run.species[int(name.rpartition("_")[2]) - 1]
    note = f"{species.label} ({', '.join(notes)})" if notes else species.label
    if across.dim == "x":  # the upstream end has room for it
        axes.text(0.985, 0.94, note, transform=axes.transAxes, ha="right", va="top")
    else:
        axes.set_title(note, loc="right")
