"""The size and the style that all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from foreshock.series import RunError

WIDTH = 7.0  # inches: the two columns of a journal's page
STYLE = {
    # Okabe and Ito's colours, which colour-blind readers can tell apart.
    "axes.prop_cycle": "cycler(color=['#0072B2', '#D55E00', '#009E73', '#CC79A7', '#E69F00'])",
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "font.family": "STIXGeneral",
    "font.size": 10,
    "legend.frameon": False,
    "lines.linewidth": 0.9,
    "mathtext.fontset": "stix",
    "pdf.fonttype": 42,
    "xtick.direction": "in",
    "xtick.top": True,
    "ytick.direction": "in",
    "ytick.right": True,
}


@contextmanager
def new_figure() -> Iterator[Figure]:
    """Draw and save within the context: matplotlib reads the style at both times."""
    with matplotlib.style.context(STYLE):
        yield Figure(layout="constrained")


def save(figure: Figure, path: Path, dpi: int) -> None:
    formats = figure.canvas.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise RunError(f"cannot write {path}: end its name in .png, .pdf or .svg")
    figure.savefig(path, dpi=dpi)
