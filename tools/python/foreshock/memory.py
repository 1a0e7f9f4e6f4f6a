"""Did a run's memory stay flat?"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from foreshock.run import Run
from foreshock.series import Array, RunError

MIB = 2**20
# The heap and the MPI and HDF5 libraries move the resident size a little, even with no leak.
RSS_TOLERANCE = 2 * MIB


@dataclass(frozen=True)
class MemoryRecord:
    """Growth is in bytes, from the baseline row to the highest later one."""

    history: dict[str, Array]
    baseline_step: int
    rss_growth: int
    device_growth: int

    @property
    def grew(self) -> bool:
        return self.device_growth > 0 or self.rss_growth >= RSS_TOLERANCE

    @property
    def verdict(self) -> str:
        return (
            f"memory {'GREW' if self.grew else 'is flat'} from step {self.baseline_step} to "
            f"{int(self.history['step'][-1])}: host {self.rss_growth / MIB:+.2f} MiB "
            f"(limit {RSS_TOLERANCE // MIB} MiB), device {self.device_growth:+d} bytes (limit 0)"
        )


def check_memory(run: Run) -> MemoryRecord:
    """Judges the newest job of the run, once the libraries have made their first allocations."""
    resumed = np.flatnonzero(np.diff(run.plain_history["wall_seconds"]) < 0)
    first = resumed[-1] + 1 if resumed.size else 0
    history = {name: column[first:] for name, column in run.plain_history.items()}
    steps = history["step"]

    # Each series has written twice by then, unless that would leave most of the job unjudged.
    first_dumps = [step for s in run.series for step in s.steps[s.steps >= steps[0]][:2]]
    warm_step = min(max(first_dumps, default=steps[0]), steps[0] + (steps[-1] - steps[0]) // 4)
    judged = {name: column[steps > warm_step] for name, column in history.items()}
    if (rows := len(judged["step"])) < 2:
        raise RunError(
            f"too short to judge: history.csv has {rows} rows after step {warm_step} "
            "and needs 2; run longer or lower output.stats.interval"
        )
    rss, device = (int(judged[c].max() - judged[c][0]) for c in ("rss_bytes", "device_bytes"))
    return MemoryRecord(history, int(judged["step"][0]), rss, device)


def draw_memory(record: MemoryRecord, path: Path, dpi: int) -> None:
    """Host and device memory of the largest rank, against the step."""
    from foreshock.canvas import WIDTH, new_figure, save

    history = record.history
    columns = {"rss_bytes": "host"}
    if history["device_bytes"].any():
        columns["device_bytes"] = "device"
    with new_figure() as figure:
        figure.set_size_inches(WIDTH, 1.0 + 1.8 * len(columns))
        panels = figure.subplots(len(columns), sharex=True, squeeze=False)[:, 0]
        for axes, (column, place) in zip(panels, columns.items(), strict=True):
            size = history[column] / MIB
            axes.plot(history["step"], size)
            axes.axvspan(history["step"][0], record.baseline_step, color="0.9", label="not judged")
            axes.set(ylabel=f"{place} memory [MiB]", ylim=(size.min() - 2, size.max() + 2))
            axes.ticklabel_format(axis="y", useOffset=False)
            axes.margins(x=0)
        panels[0].legend(loc="lower right")
        panels[-1].set_xlabel("step")
        figure.suptitle(record.verdict)
        save(figure, path, dpi)
