"""A figure for every dump, with axes and colours that hold still."""

from dataclasses import replace
from pathlib import Path

from matplotlib.animation import AbstractMovieWriter, FFMpegWriter, PillowWriter
from matplotlib.figure import Figure
from tqdm import tqdm

from foreshock.figures import Kind, new_figure
from foreshock.panels import View
from foreshock.series import RunError


def _writer(path: Path, fps: int) -> AbstractMovieWriter:
    if path.suffix == ".gif":
        return PillowWriter(fps=fps)
    if path.suffix not in (".mp4", ".mov", ".mkv"):
        raise RunError(f"cannot write {path}: end its name in .mp4, .mov, .mkv or .gif")
    if not FFMpegWriter.isAvailable():
        raise RunError(f"writing {path} needs ffmpeg; install it, or end the name in .gif")
    return FFMpegWriter(fps=fps)


def _hold_still(frame: Figure, model: Figure) -> None:
    frame.texts[0].set_position(model.texts[0].get_position())  # the title
    for axes, fixed in zip(frame.axes, model.axes, strict=True):
        axes.set(xlim=fixed.get_xlim(), ylim=fixed.get_ylim(), position=fixed.get_position())
        for image, fixed_image in zip(axes.collections, fixed.collections, strict=True):
            image.set(cmap=fixed_image.get_cmap(), clim=fixed_image.get_clim())


def write_movie(kind: Kind, view: View, path: Path, fps: int, dpi: int) -> None:
    """Every frame takes its limits from the last, where the shock is most developed."""
    writer = _writer(path, fps)
    series = kind.frames(view.run)
    steps = series.steps[: view.index(series) + 1]
    with new_figure() as model:
        kind.draw(model, view)
        model.draw_without_rendering()
        frame = Figure(figsize=tuple(model.get_size_inches()))
        with writer.saving(frame, str(path), dpi):
            for step in tqdm(steps, desc=path.name, unit="frame"):
                frame.clear()
                kind.draw(frame, replace(view, step=step))
                _hold_still(frame, model)
                writer.grab_frame()
