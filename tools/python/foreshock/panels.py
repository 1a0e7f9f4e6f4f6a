"""The panels that figures are made of, and their labels."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from foreshock.run import Run
from foreshock.series import Array, Series

MAX_PIXELS = 2048  # read along one axis of a map
SIGNED = re.compile(r"[EBJV]|divE|Charge|T(?!00|11|22|33|p)")
# How a quantity's name begins, and its label.
LABELS = {
    r"([EB])([xyz])": r"$\1_\2 / B_0$",
    r"J([xyz])": r"$J_\1 / q_0 n_0 c$",
    r"divE": r"$\\nabla \\cdot E$ ($B_0$ per unit length)",
    r"Nppc": r"particles per cell",
    r"N": r"$n / n_0$",
    r"Rho": r"$\\rho / m_0 n_0$",
    r"Charge": r"$\\rho_q / q_0 n_0$",
    r"T(\w\w)": r"$T^{\1} / n_0 m_0 c^2$",
    r"Tpar": r"$k T_\\parallel / m_0 c^2$",
    r"Tperp": r"$k T_\\perp / m_0 c^2$",
    r"V(\w)": r"$V_\1 / c$",
}


@dataclass(frozen=True)
class View:
    """What to draw of a run. Lengths and times are in the units of the figure's axes."""

    run: Run
    step: float = np.inf  # each series shows its dump nearest to this
    ion_units: bool = True
    xlim: tuple[float, float] | None = None
    quantity: str | None = None
    plane: str = "xy"
    fit: tuple[float, float] | None = None

    @property
    def length_unit(self) -> float:
        return self.run.ion.skin_depth if self.ion_units else 1.0

    @property
    def time_unit(self) -> float:
        return self.run.ion_time if self.ion_units else 1.0

    @property
    def x_range(self) -> tuple[float, float]:
        newest = max(series.steps.max(initial=0) for series in self.run.series)
        low, high = self.run.box_range(min(self.step, newest))
        return self.xlim or (low / self.length_unit, high / self.length_unit)

    @property
    def time_label(self) -> str:
        if not self.ion_units:
            return "$t$"
        return r"$\Omega_i t$" if self.run.magnetized else r"$\omega_{pi} t$"

    def length_label(self, axis: str) -> str:
        return f"${axis} / d_i$" if self.ion_units else f"${axis}$"

    def index(self, series: Series) -> int:
        return series.nearest(min(self.step, series.steps.max(initial=0)))

    def moment(self, series: Series) -> str:
        return f"{self.time_label} = {series.times[self.index(series)] / self.time_unit:.4g}"

    def crop(self, data: xr.DataArray) -> xr.DataArray:
        """In the figure's units, within its x range, and with nodes named like cell centres."""
        data = data.rename({dim: str(dim).removesuffix("_node") for dim in data.dims})
        data = self.run.in_ion_units(data) if self.ion_units else data
        if "x" not in data.dims:
            return data
        # A point more on each side lets lines and images reach the frame.
        first, last = np.searchsorted(data["x"].values, self.x_range)
        return data.isel(x=slice(max(first - 1, 0), last + 1))


def quantity_label(run: Run, name: str) -> str:
    stem, *numbers = name.split("_")
    matches = ((re.fullmatch(pattern, stem), label) for pattern, label in LABELS.items())
    label = next((match.expand(label) for match, label in matches if match), stem)
    species = " and ".join(run.species[int(number) - 1].label for number in numbers)
    return f"{label}, {species}" if species else label


def edges(centres: Array) -> Array:
    """Of the cells around these points, which may be unevenly spaced."""
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    middles = (centres[1:] + centres[:-1]) / 2
    return np.concatenate([[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]])


def merge_x(data: xr.DataArray, most: int) -> xr.DataArray:
    """Averages neighbours until at most `most` points are left along x."""
    factor = -(-data.sizes["x"] // most)
    merged: xr.DataArray = data.astype(float).coarsen(x=factor, boundary="trim").reduce(np.mean)
    return merged


def draw_map(axes: Axes, sides: list[Array], values: Array, label: str, **style: Any) -> None:
    """Colours cells with these edges, the first across the page. The colour bar takes no room."""
    mesh = axes.pcolormesh(sides[0], sides[1], values.T, rasterized=True, **style)
    if not axes.child_axes:  # a movie keeps its first colour bar
        bar = axes.figure.colorbar(mesh, cax=axes.inset_axes((1.015, 0, 0.02, 1)), label=label)
        bar.minorticks_off()


def draw_field_map(axes: Axes, view: View, name: str, data: xr.DataArray) -> None:
    """Diverging about zero where the quantity takes both signs. Outliers saturate."""
    low, high = np.nanpercentile(data.values, [0.1, 99.9])
    reach = max(-low, high)
    diverging = SIGNED.match(name) and min(-low, high) > 0.1 * reach
    norm = Normalize(-reach, reach) if diverging else Normalize(low, high)
    colours = "RdBu_r" if diverging else "viridis"
    sides = [edges(data[dim].values) for dim in data.dims]
    draw_map(axes, sides, data.values, quantity_label(view.run, name), norm=norm, cmap=colours)


def draw_profiles(axes: Axes, view: View, curves: dict[str, str], label: str) -> None:
    """`curves` gives each quantity's entry in the legend."""
    fields = view.run.fields_or_profiles
    for name, entry in curves.items():
        x, values = fields.plain_profile(name, view.index(fields))
        profile = merge_x(view.crop(xr.DataArray(values, {"x": x})), MAX_PIXELS // 2)
        axes.plot(profile["x"], profile, label=entry)
    axes.set_ylabel(label)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1, handletextpad=0.4)
