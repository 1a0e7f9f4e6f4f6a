"""Describe, measure and draw a Foreshock run.

Exit status: 0 done, 1 memory grew, 2 the command or the run is at fault.
"""

# Only the commands that draw import matplotlib and xarray, which are slow to load.

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from foreshock.memory import MIB, check_memory, draw_memory
from foreshock.run import Run
from foreshock.series import MeshSeries, RunError
from foreshock.shock import FRONT_DENSITY, measure_shock

if TYPE_CHECKING:
    from foreshock.panels import View

Options = argparse.Namespace
DPI = 200


def _newest_row(run: Run) -> dict[str, str]:
    """What the solver last said of the shock and of its energy budget."""
    row = {name: float(column[-1]) for name, column in run.plain_history.items()}
    lines = {}
    if "shock_position" in row:
        lines["shock"] = (
            f"at x = {row['shock_position']:.6g}, speed {row['shock_speed']:.3g} c, "
            f"compression {row['shock_compression']:.3g}"
        )
    if "energy_error" in row:
        lines["energy"] = f"the budget is off by {row['energy_error']:.2g} of the box's energy"
    return lines


def info(run: Run, _: Options) -> int:
    """say what the run holds"""
    grid = run.deck["grid"]
    status = run.summary.get("status", "no summary yet: still running, or killed")
    size = " x ".join(f"{(high - low) / run.ion.skin_depth:.4g}" for low, high in grid["extent"])
    time_unit = "gyro-time" if run.magnetized else "plasma time"
    rows = {
        "run": f"{run.deck['simulation']['name']} ({status})",
        "grid": f"{' x '.join(map(str, grid['resolution']))} cells, {size} ion skin depths",
        "species": ", ".join(
            f"{s.number}: {s.label} (mass {s.mass:g}, density {s.density:.4g})" for s in run.species
        ),
        "ion scales": f"skin depth {run.ion.skin_depth:.4g}, {time_unit} {run.ion_time:.4g}",
    }
    for series in run.series:
        rows[series.name] = "no dumps"
        if len(series):
            saved = series.keys() if isinstance(series, MeshSeries) else run.particles.species
            size = f"{sum(path.stat().st_size for path in series.paths) / MIB:.1f} MiB"
            rows[series.name] = (
                f"{len(series)} dumps to step {series.steps[-1]} (t = {series.times[-1]:.6g}), "
                f"{size}: {', '.join(map(str, saved))}"
            )
    try:
        last_step = run.plain_history["step"][-1]
        columns = (name for name in run.plain_history if name not in ("step", "time"))
        rows["history"] = f"to step {last_step}: {', '.join(columns)}"
        rows |= _newest_row(run)
    except RunError as error:
        rows["history"] = str(error)
    for name, text in rows.items():
        print(f"{name:<13}{text}")
    return 0


def _view(run: Run, options: Options) -> View:
    from foreshock.figures import KINDS
    from foreshock.panels import View

    for name in ("xlim", "fit"):
        if (span := getattr(options, name)) and not span[0] < span[1]:
            raise RunError(f"--{name} takes the lower value first")
    view = View(
        run,
        ion_units=options.units == "ion",
        xlim=options.xlim,
        quantity=options.quantity,
        plane=options.plane,
        fit=options.fit,
    )
    low, high = replace(view, xlim=None).x_range
    if view.x_range[0] >= high or view.x_range[1] <= low:
        raise RunError(f"--xlim misses the box, which runs from {low:.4g} to {high:.4g}")
    if options.time is not None:
        series = KINDS[options.kind].frames(run)
        nearest = abs(series.times - options.time * view.time_unit).argmin()
        return replace(view, step=series.steps[nearest])
    return view if options.step is None else replace(view, step=options.step)


def _output(run: Run, options: Options, default_name: str) -> Path:
    path: Path = options.output or run.folder / default_name
    if not path.parent.is_dir():
        raise RunError(f"cannot write {path}: there is no folder {path.parent}")
    return path


def plot(run: Run, options: Options) -> int:
    """draw one figure"""
    from foreshock.canvas import new_figure, save
    from foreshock.figures import KINDS

    path = _output(run, options, f"{options.kind}.png")
    with new_figure() as figure:
        KINDS[options.kind].draw(figure, _view(run, options))
        save(figure, path, options.dpi)
    print(f"wrote {path}")
    return 0


def movie(run: Run, options: Options) -> int:
    """draw a figure for every dump"""
    from foreshock.figures import KINDS
    from foreshock.movie import write_movie

    path = _output(run, options, f"{options.kind}.mp4")
    write_movie(KINDS[options.kind], _view(run, options), path, options.fps, options.dpi)
    print(f"wrote {path}")
    return 0


def shock(run: Run, options: Options) -> int:
    """compare the measured jump with Rankine-Hugoniot"""
    measured = measure_shock(run, options.threshold)
    predicted = run.summary.get("predicted_shock")
    if options.json:
        print(json.dumps({"measured": asdict(measured), "predicted": predicted}, indent=2))
        return 0

    print(
        f"At t = {measured.time:.6g} the front is at x = {measured.front:.6g}. In the wall frame:"
    )
    print(f"{'':<32}{'measured':>10}{'predicted':>11}{'difference':>12}")
    two_halves = [species.density for species in run.species] == [0.5, 0.5]
    labels = {
        "speed": "speed / c",
        "compression": "density jump",
        "field_compression": "transverse B jump",
        "temperature_sum": f"{'sum of' if two_halves else '2 x mean'} kT across B / m0 c^2",
    }
    for key, label in labels.items():
        value, expected = getattr(measured, key), (predicted or {}).get(key)
        if value is not None:
            comparison = f"{expected:11.4g}{value / expected - 1:+12.1%}" if expected else ""
            print(f"{label:<32}{value:10.4g}{comparison}")
    if measured.temperature_across_b and measured.temperature_along_b:
        for species, across, along in zip(
            run.species, measured.temperature_across_b, measured.temperature_along_b, strict=True
        ):
            print(f"{'  ' + species.label:<32}{across:10.4g}   ({along:.4g} along B)")
    else:
        print("No temperatures: they need a late particle dump of every species.")
    if not predicted:
        print("No prediction: summary.json has none, or is not written yet.")
    return 0


def memory(run: Run, options: Options) -> int:
    """check that memory stayed flat, and draw it"""
    record = check_memory(run)
    print(record.verdict)
    path = _output(run, options, "memory.png")
    draw_memory(record, path, DPI)
    print(f"wrote {path}")
    return int(record.grew)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _add_view_options(parser: argparse.ArgumentParser, dpi: int) -> None:
    from foreshock.figures import KINDS

    add = parser.add_argument
    span = ("LOW", "HIGH")
    add("-k", "--kind", choices=KINDS, default="overview", help="default: overview")
    add(
        "-q",
        "--quantity",
        help="a field such as Bz or N_2; for phase-space, uy or any histogram, such as x_energy or "
        "x_uy_2; for spectra, upstream or downstream",
    )
    add("--units", choices=["ion", "deck"], default="ion", help="of lengths and times")
    add("--xlim", type=float, nargs=2, metavar=span, help="the range of x, in those units")
    add("--plane", choices=["xy", "xz", "yz"], default="xy", help="of a slice")
    add("--fit", type=float, nargs=2, metavar=span, help="gamma - 1 over which spectra are fitted")
    add("--dpi", type=positive, default=dpi, help="default: %(default)s")
    when = parser.add_mutually_exclusive_group()
    when.add_argument("--step", type=int, help="use the dump nearest this step, not the newest")
    when.add_argument("--time", type=float, help="or nearest this time, in those units")


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="foreshock-post", description=__doc__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    commands: dict[Callable[[Run, Options], int], argparse.ArgumentParser] = {}
    for action in (info, plot, movie, shock, memory):
        summary = action.__doc__
        commands[action] = subparsers.add_parser(action.__name__, help=summary, description=summary)
        commands[action].add_argument("run", metavar="RUN", help="the run's folder")
        commands[action].set_defaults(action=action)
    for action in (plot, movie, memory):
        commands[action].add_argument(
            "-o", "--output", type=Path, metavar="FILE", help="default: in the run's folder"
        )
    for action, dpi in ((plot, DPI), (movie, 120)):
        if action.__name__ in arguments:
            _add_view_options(commands[action], dpi)
    commands[movie].add_argument("--fps", type=positive, default=12, help="default: %(default)s")
    commands[shock].add_argument("--json", action="store_true", help="print for a script")
    commands[shock].add_argument(
        "--threshold", type=float, default=FRONT_DENSITY, help="density that marks the front"
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = _parser(arguments).parse_args(arguments)
    try:
        return int(options.action(Run(options.run), options))
    except (RunError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
