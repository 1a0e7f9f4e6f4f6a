"""Did a run's memory stay flat?"""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from foreshock.run import Run
from foreshock.series import RunError

MIB = 2**20
# The heap and the MPI and HDF5 libraries move the resident size a little, even with no leak.
RSS_TOLERANCE = 2 * MIB


@dataclass(frozen=True)
class MemoryRecord:
    """Growth is in bytes, from the baseline row to the highest later one."""

    history: xr.Dataset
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
    resumed = np.flatnonzero(np.diff(run.history["wall_seconds"]) < 0)
    history = run.history.isel(t=slice(resumed[-1] + 1 if resumed.size else 0, None))
    steps = history["step"].values

    # Each series has written twice by then, unless that would leave most of the job unjudged.
    first_dumps = [step for s in run.series for step in s.steps[s.steps >= steps[0]][:2]]
    warm_step = min(max(first_dumps, default=steps[0]), steps[0] + (steps[-1] - steps[0]) // 4)
    judged = history.isel(t=steps > warm_step)
    if judged.sizes["t"] < 2:
        raise RunError(
            f"too short to judge: history.csv has {judged.sizes['t']} rows after step {warm_step} "
            "and needs 2; run longer or lower output.stats.interval"
        )
    rss, device = (int(judged[c].max() - judged[c][0]) for c in ("rss_bytes", "device_bytes"))
    return MemoryRecord(history, int(judged["step"][0]), rss, device)
