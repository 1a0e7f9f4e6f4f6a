"""A figure for every dump, with axes and colours that hold still."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from matplotlib.animation import AbstractMovieWriter, FFMpegWriter, PillowWriter
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from tqdm import tqdm

from foreshock.canvas import new_figure
from foreshock.figures import Kind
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


def _hold_still(figure: Figure) -> Callable[[], None]:
    """Notes the figure's layout, limits and colours, and returns what restores them."""
    title = figure.texts[0].get_position()
    limits = [(axes.get_xlim(), axes.get_ylim(), axes.get_position()) for axes in figure.axes]
    colours = [(image.cmap, image.norm) for axes in figure.axes for image in axes.collections]

    for axes in figure.axes:  # or each frame would measure all ticks to place the labels
        for axis in (axes.xaxis, axes.yaxis):
            to_axes = axis.label.get_transform() + axes.transAxes.inverted()
            axis.set_label_coords(*to_axes.transform(axis.label.get_position()))

    def restore() -> None:
        figure.texts[0].set_position(title)
        for axes, (xlim, ylim, position) in zip(figure.axes, limits, strict=True):
            axes.set(xlim=xlim, ylim=ylim, position=position)
        images = [image for axes in figure.axes for image in axes.collections]
        for image, (cmap, norm) in zip(images, colours, strict=True):
            image.set(cmap=cmap, norm=norm)

    return restore


def write_movie(kind: Kind, view: View, path: Path, fps: int, dpi: int) -> None:
    """Every frame takes its limits from the last, where the shock is most developed."""
    writer = _writer(path, fps)
    series = kind.frames(view.run)
    steps = series.steps[: view.index(series) + 1]
    with new_figure() as figure:
        FigureCanvasAgg(figure)  # a lasting canvas sets each text only once
        kind.draw(figure, view)
        figure.draw_without_rendering()
        figure.set_layout_engine(None)
        restore = _hold_still(figure)
        with writer.saving(figure, str(path), dpi):
            for step in tqdm(steps, desc=path.name, unit="frame"):
                kind.draw(figure, replace(view, step=step))
                restore()
                writer.grab_frame()
