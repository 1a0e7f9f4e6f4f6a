"""The decks as they stand: time per stage, share of the memory bandwidth, and the peers."""

import math
import os
import re
import shutil
from contextlib import nullcontext

from benchmarks.runner import (
    DECKS,
    Case,
    Runner,
    Timing,
    one_core,
    row,
    run_command,
    scratch,
    table,
)

# Entity's best on an H100, in ms a step; see docs/performance.md.
ENTITY_MS = {
    "gpu_shock_1d": 2.6,
    "gpu_shock_2d": 11.3,
    "gpu_shock_2d_dense": 16.4,
    "gpu_shock_3d": 23.0,
}


def least_bytes(case: Case, timing: Timing) -> float:
    """One read and one write of each particle, and of E, B and J, in single precision."""
    particles = 2 * 4 * (len(case.cells) + 3) * int(timing.summary["particle_steps"])
    return particles + 2 * 4 * 9 * math.prod(case.cells) * int(timing.summary["steps"])


def warpx_seconds(case: Case, steps: int, search_path: str | None) -> float | None:
    """In WarpX's loop for the same work, or None if it is not installed or has no such input."""
    inputs = DECKS / "warpx" / case.deck.removeprefix("cpu_")
    program = shutil.which(f"warpx.{len(case.cells)}d", path=search_path)
    if not inputs.exists() or program is None:
        return None
    command = [os.path.abspath(program), str(inputs), f"max_step={steps}", "warpx.verbose=1"]
    with scratch() as folder:
        return float(re.findall(r"Evolve time = (\S+) s", run_command(command, folder))[-1])


def peer(case: Case, timing: Timing, warpx_path: str | None) -> str:
    if case.deck in ENTITY_MS and "H100" in timing.summary["device"]:
        return f"{ENTITY_MS[case.deck] / timing.step_ms:.1f} x Entity's best"
    seconds = warpx_seconds(case, timing.summary["steps"], warpx_path)
    if seconds is None:
        return ""
    ratio = seconds / timing.seconds
    return f"{ratio:.1f} x WarpX, at {ratio * timing.particle_ns:.0f} ns"


def measure(runner: Runner, names: list[str], warpx_path: str | None) -> None:
    print(f"A plain copy moves {runner.bandwidth / 1e9:.0f} GB/s.")
    costs = "ms a step", "ns a particle-step", "whole process, s", "peak MiB"
    table("deck", *costs, "of the bandwidth", "peer", "stages, ms")
    for case in map(Case, names):
        with nullcontext() if runner.on_gpu else one_core():
            timing = runner.best(case)
            against = peer(case, timing, warpx_path)
        stages = [
            f"{stage} {1e3 * seconds / timing.summary['steps']:.3g}"
            for stage, seconds in timing.summary["stage_seconds"].items()
            if seconds > 0.005 * timing.seconds
        ]
        share = least_bytes(case, timing) / timing.seconds / runner.bandwidth
        numbers = (
            f"{timing.step_ms:.4g}",
            timing.particle_ns,
            timing.process_seconds,
            timing.peak_mib,
        )
        row(case.deck, *numbers, f"{share:.0%}", against, ", ".join(stages))
