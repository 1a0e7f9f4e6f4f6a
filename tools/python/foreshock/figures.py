"""Whole figures. Each function in KINDS draws a view on a matplotlib figure.

The figure is empty, or has the panels that the same function made for another step.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from foreshock.canvas import WIDTH
from foreshock.histograms import draw_histogram
from foreshock.panels import (
    MAX_PIXELS,
    View,
    draw_field_map,
    draw_profiles,
    merge_x,
    quantity_label,
)
from foreshock.run import Run
from foreshock.series import SPACE, MeshSeries, RunError, Series
from foreshock.spectrum import Spectrum
from foreshock.tracks import follow, kinetic_energy, most_energetic, tracked_species

MAX_STACK_ROWS = 512
TRACKS_DRAWN = 5


def _panels(figure: Figure, rows: int = 1, columns: int = 1, **options: Any) -> list[Axes]:
    """Row by row. Those of an earlier step are emptied and kept, since making ticks is slow."""
    for axes in figure.axes:
        for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.texts):
            artist.remove()
        axes.set_prop_cycle(None)
    return figure.axes or list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def _column(figure: Figure, view: View, heights: list[float]) -> list[Axes]:
    """Panels of these heights, in inches, that share x."""
    figure.set_size_inches(WIDTH, sum(heights) + 0.7)
    panels = _panels(figure, len(heights), sharex=True, height_ratios=heights)
    panels[-1].set(xlim=view.x_range, xlabel=view.length_label("x"))
    figure.align_ylabels(panels)
    return panels


def _title(figure: Figure, view: View, *shown: Series) -> None:
    moments = {series.name.replace("_", " "): view.moment(series) for series in shown}
    if len(set(moments.values())) > 1:
        when = ", ".join(f"{name} at {moment}" for name, moment in moments.items())
    else:
        when = view.moment(shown[0])
    figure.suptitle(f"{view.run.deck['simulation']['name']}:  {when}")


def _profile_panels(run: Run) -> dict[str, dict[str, str]]:
    """Axis label, then quantity and legend entry, for those of N, B and E that were saved."""
    panels, saved = {}, run.fields_or_profiles.keys()
    for moment in ("N", "Rho"):
        names = [name for name in saved if re.fullmatch(rf"{moment}(_\d+)*", name)]
        if names:
            entries = {name: quantity_label(run, name).partition(", ")[2] for name in names}
            panels[quantity_label(run, moment)] = {n: e or "all" for n, e in entries.items()}
            break
    for field in "BE":
        if curves := {field + a: f"${field}_{a}$" for a in SPACE if field + a in saved}:
            panels[f"${field} / B_0$"] = curves
    return panels


def overview(figure: Figure, view: View) -> None:
    """Each species' x-ux phase space, heaviest first, over profiles of density and fields."""
    run = view.run
    profiles = _profile_panels(run)
    species = sorted(run.species, key=lambda s: -s.mass) if len(run.phase_space) else []
    if not species and not profiles:
        saved = ", ".join(run.fields) or "nothing"
        raise RunError(f"{run.folder} has no phase space, and no N, B or E; fields/ has {saved}")
    panels = _column(figure, view, [1.7] * len(species) + [1.0] * len(profiles))
    for axes, one in zip(panels, species, strict=False):
        draw_histogram(axes, view, f"x_ux_{one.number}")
    for axes, (label, curves) in zip(panels[len(species) :], profiles.items(), strict=True):
        draw_profiles(axes, view, curves, label)
    _title(figure, view, *filter(len, (run.phase_space, run.fields_or_profiles)))


def phase_space(figure: Figure, view: View) -> None:
    """x against each component of u, or what `quantity` names: ux, x_energy, or x_ux_2."""
    run, series = view.run, view.run.phase_space
    index = view.index(series)
    stems = [view.quantity, f"x_{view.quantity}"] if view.quantity else [f"x_u{a}" for a in SPACE]
    heaviest_first = sorted(run.species, key=lambda s: -s.mass)
    chosen = [[f"{stem}_{one.number}" for one in heaviest_first] for stem in stems]
    chosen = [found for names in chosen if (found := [name for name in names if name in series])]
    if view.quantity and view.quantity in series:
        chosen = [[view.quantity]]
    if not chosen:
        saved = ", ".join(series)
        raise RunError(f"there is no histogram {view.quantity}; choose ux, uy, uz or {saved}")
    names = chosen[0] if view.quantity else [n for one in zip(*chosen, strict=True) for n in one]
    if series.at(names[0], index).dims[0] == "x":
        panels = _column(figure, view, [max(1.3, 4.0 / len(names))] * len(names))
    else:
        figure.set_size_inches(0.7 * WIDTH, 0.5 + 2.5 * len(names))
        panels = _panels(figure, len(names))
    for axes, name in zip(panels, names, strict=True):
        draw_histogram(axes, view, name)
    _title(figure, view, series)


def _field_name(view: View, series: MeshSeries) -> str:
    choices = [f"N_{view.run.ion.number}", "N", "Bz"]
    saved = [name for name in choices if name in series] + series.keys()
    return view.quantity or next(iter(saved), "N")


def _stack_source(view: View) -> MeshSeries:
    """The profiles, which are written more often, unless only the fields have the quantity."""
    run = view.run
    return (
        run.profiles if _field_name(view, run.profiles) in run.profiles else run.fields_or_profiles
    )


def _on_one_grid(rows: list[xr.DataArray]) -> xr.DataArray:
    """Profiles stacked along `t`, with NaN where a box did not reach."""
    places = [row["x"].values for row in rows]
    low, high = min(x[0] for x in places), max(x[-1] for x in places)
    spacing = max(np.diff(x).max(initial=(high - low) / MAX_PIXELS) for x in places)
    grid = np.linspace(low, high, round((high - low) / spacing) + 1 if spacing else 1)
    values = [np.interp(grid, row["x"], row, left=np.nan, right=np.nan) for row in rows]
    return xr.DataArray(values, {"x": grid}, ("t", "x"))


def stack(figure: Figure, view: View) -> None:
    """One quantity against x and time, averaged across x, with the tracked front."""
    fields = _stack_source(view)
    name = _field_name(view, fields)
    last = view.index(fields)
    indices = np.unique(np.linspace(0, last, MAX_STACK_ROWS).round().astype(int))
    if view.xlim is None:  # all that a moving window has passed over
        low, high = view.run.box_range(0)[0], view.run.box_range(fields.steps[last])[1]
        view = replace(view, xlim=(low / view.length_unit, high / view.length_unit))
    times = fields.times[indices] / view.time_unit
    rows = [view.crop(fields.profile(name, i)) for i in indices]
    data = _on_one_grid([merge_x(row, MAX_PIXELS) for row in rows]).assign_coords(t=times)
    (axes,) = _column(figure, view, [3.8])
    draw_field_map(axes, view, name, data.transpose("x", "t"))
    with suppress(RunError, KeyError):  # no rows yet, or no shock
        front = view.run.history["shock_position"]
        track = front.values / view.length_unit, front["t"].values / view.time_unit
        axes.plot(*track, color="white", linestyle=":", scalex=False, scaley=False)
    axes.set(ylabel=view.time_label, ylim=times[[0, -1]] if last else None)
    figure.suptitle(view.run.deck["simulation"]["name"])


def field_slice(figure: Figure, view: View) -> None:
    """One quantity over a plane, which in 3D passes through the middle of the box."""
    fields, name = view.run.fields, _field_name(view, view.run.fields)
    data = view.crop(fields.at(name, view.index(fields)))
    if not set(view.plane) <= set(data.dims):
        raise RunError(f"a {data.ndim}D run has no {view.plane} plane; try --kind stack")
    data = data.isel({d: n // 2 for d, n in data.sizes.items() if str(d) not in view.plane})
    data = data.isel({d: slice(None, None, -(-n // MAX_PIXELS)) for d, n in data.sizes.items()})

    # True to scale, unless that would leave a sliver.
    across, up = (float(np.ptp(data[axis].values)) for axis in view.plane)
    height = 0.8 * WIDTH * up / across if across else 0.0
    figure.set_size_inches(WIDTH, float(np.clip(height, 1.2, 5.0)) + 0.9)
    (axes,) = _panels(figure)
    draw_field_map(axes, view, name, data.load())
    axes.set(xlabel=view.length_label(view.plane[0]), ylabel=view.length_label(view.plane[1]))
    axes.set_aspect("equal" if height > 0.8 else "auto")
    _title(figure, view, fields)


def spectra(figure: Figure, view: View) -> None:
    """Each species' energy spectrum, with a power law where it has a tail.

    That of the whole box comes with its two sides of the shock, unless `quantity` picks one side.
    """
    series = view.run.spectra
    index = view.index(series)
    sides = {"downstream": "-.", "upstream": ":"} if "spectrum_upstream_1" in series else {}
    if view.quantity and view.quantity not in sides:
        choice = " or ".join(sides) or "nothing, as this run has only that of the whole box"
        raise RunError(f"there is no spectrum {view.quantity}; choose {choice}")
    figure.set_size_inches(0.9 * WIDTH, 3.7)
    (axes,) = _panels(figure)
    axes.set(xscale="log", yscale="log", xlabel=r"$\gamma - 1$", title=view.quantity or "")
    axes.set_ylabel(r"$(\gamma - 1)\, dN / d\gamma$  [simulation particles]")

    def draw(number: int, side: str | None, **style: Any) -> Spectrum:
        name = f"spectrum_{side}_{number}" if side else f"spectrum_{number}"
        spectrum = Spectrum.from_mesh(series.at(name, index))
        per_decade = np.where(spectrum.counts > 0, spectrum.energy * spectrum.density, np.nan)
        axes.plot(spectrum.energy, per_decade, color=f"C{number - 1}", **style)
        return spectrum

    beside = {} if view.quantity else sides
    for species in view.run.species:
        spectrum = draw(species.number, view.quantity, drawstyle="steps-mid", label=species.label)
        for side, dashes in beside.items():
            draw(species.number, side, linestyle=dashes, linewidth=0.7)
        if law := spectrum.fit(view.fit):
            label = rf"$dN/d\gamma \propto (\gamma - 1)^{{{law.slope:.2f}}}$"
            raised = 2 * law.amplitude * law.span ** (law.slope + 1)  # clear of the data
            axes.plot(law.span, raised, "--", color=f"C{species.number - 1}", label=label)
    for side, dashes in beside.items():
        axes.plot([], [], color="0.3", linestyle=dashes, linewidth=0.7, label=side)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    _title(figure, view, series)


def tracks(figure: Figure, view: View) -> None:
    """Place and energy against time, for the most energetic particles of each tracked species."""
    series = view.run.particles
    numbers, last = tracked_species(series), view.index(series)
    figure.set_size_inches(WIDTH, 4.6)
    panels = _panels(figure, 2, len(numbers), sharex=True)
    for number, place, energy in zip(numbers, panels, panels[len(numbers) :], strict=False):
        ids = most_energetic(series, number, TRACKS_DRAWN, last)
        paths = follow(series, number, ids).sel(t=slice(series.times[last]))
        times = paths["t"].values / view.time_unit
        place.plot(times, paths["x"].values / view.length_unit)
        place.set(ylabel=view.length_label("x"), title=view.run.species[number - 1].label)
        energy.plot(times, kinetic_energy(paths).values)
        energy.set(xlabel=view.time_label, ylabel=r"$\gamma - 1$", yscale="log")
    _title(figure, view, series)


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Figure, View], None]
    frames: Callable[[Run], Series]  # whose dumps are the frames of its movie


KINDS = {
    "overview": Kind(overview, lambda run: run.phase_space or run.fields_or_profiles),
    "phase-space": Kind(phase_space, lambda run: run.phase_space),
    "stack": Kind(stack, lambda run: run.profiles or run.fields),
    "spectra": Kind(spectra, lambda run: run.spectra),
    "slice": Kind(field_slice, lambda run: run.fields),
    "tracks": Kind(tracks, lambda run: run.particles),
}
