"""What a user waits for outside the step, on a small and a large run."""

import mmap
import os
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchmarks.runner import Case, Keys, Runner, row, run_command, scratch, table

SERIES = ("fields", "phase_space", "particles", "spectra", "profiles")
CHUNK = 8 << 20  # bytes at a time in a plain write or read
ROUNDS = 5  # of each write and read, of which the fastest counts
MOMENTS = ["T00", "V", "Tpar_2", "Tperp_2"]


def sizes(runner: Runner) -> list[Case]:
    large = Case("gpu_shock_2d").on_grid(*((32768, 256) if runner.on_gpu else (8192, 128)))
    return [case.lasting(4) for case in (large.on_grid(1024, 32), large)]


def only(series: str) -> Keys:
    enabled = {f"output.{name}.enable": name == series for name in SERIES}
    return {"output.format": "hdf5", "output.interval": 2, **enabled}


def dump_ms(runner: Runner, case: Case) -> float:
    """The mean of the three dumps in the case's four steps."""
    stages = runner.best(case).summary["stage_seconds"]
    return 1e3 * float(stages["output"] + stages["histograms"]) / 3


def evict(path: Path) -> None:
    with open(path, "rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def settle(size: int) -> None:
    """Gives each timed write or read of `size` bytes the same start: an idle disk, and free memory
    that has been in use. A virtual machine's first touch of a page can cost more than the disk."""
    os.sync()
    with mmap.mmap(-1, min(4 * size, 2 << 30), mmap.MAP_PRIVATE) as memory:
        with suppress(OSError):  # the page cache takes large blocks where the system has them
            memory.madvise(mmap.MADV_HUGEPAGE)
        touch(memory)


def touch(memory: mmap.mmap) -> None:
    memory[:: mmap.PAGESIZE] = bytes(-(-len(memory) // mmap.PAGESIZE))


def plain_write(path: Path, size: int) -> float:
    """Seconds to put as many bytes safely on the same disk."""
    chunk = memoryview(os.urandom(CHUNK))
    settle(size)
    start = time.perf_counter()
    with open(path, "xb", buffering=0) as file:
        for done in range(0, size, CHUNK):
            file.write(chunk[: size - done])
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def plain_read(path: Path) -> float:
    with mmap.mmap(-1, CHUNK, mmap.MAP_PRIVATE) as chunk:
        touch(chunk)  # as Foreshock has its own buffers before its clock starts
        evict(path)
        settle(path.stat().st_size)
        start = time.perf_counter()
        with open(path, "rb", buffering=0) as file:
            while file.readinto(chunk):
                pass
        return time.perf_counter() - start


def checkpoint_round(runner: Runner, case: Case, folder: Path, saved: Path) -> list[float]:
    """Seconds for a plain read and write, and those of a restart that ends in a new checkpoint."""
    size = saved.stat().st_size
    plain = [plain_read(saved), plain_write(folder / "plain", size)]
    evict(saved)
    settle(size)
    summary = runner.run_in(folder, case, "--restart").summary
    for path in {*saved.parent.iterdir(), folder / "run" / "summary.json"} - {saved}:
        path.unlink()
    return [*plain, summary["load_seconds"], summary["stage_seconds"]["checkpoint"]]


def checkpoint_costs(runner: Runner, case: Case) -> dict[str, float]:
    """Both writes end in a flush, and both reads start with the file out of the page cache."""
    case = case.edited({"checkpoint.keep": -1})
    with scratch() as folder:
        runner.run_in(folder, replace(case, steps=0))
        [saved] = (folder / "run" / "checkpoints").glob("*.h5")
        size = saved.stat().st_size
        rounds = [checkpoint_round(runner, case, folder, saved) for _ in range(ROUNDS)]
    least_read, least_write, read, write = map(min, zip(*rounds, strict=True))
    return {
        "checkpoint, MB": size / 1e6,
        "writing it, ms": 1e3 * write,
        "speed over a plain write": least_write / write,
        "reading it, ms": 1e3 * read,
        "speed over a plain read": least_read / read,
    }


def post_seconds(runner: Runner, case: Case) -> dict[str, float]:
    """Nothing where foreshock-post is not installed."""
    path = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    program, seconds = shutil.which("foreshock-post", path=path), {}
    if program is None:
        return {}
    fast = {"setup.drift_ux": 1, "particles.species.2.mass": 4, "setup.Bmag": 4}
    with scratch() as folder:
        keys = fast | {"output.format": "hdf5", "output.interval": 40, "output.stats.interval": 20}
        runner.run_in(folder, case.lasting(400).edited(keys))
        for command in ("info", "plot -o a.png", "shock", "memory", "movie -o a.gif"):
            name, *options = command.split()
            start = time.perf_counter()
            run_command([program, name, "run", *options], folder)
            seconds[f"foreshock-post {name} of 11 dumps, s"] = time.perf_counter() - start
    return seconds


def costs(runner: Runner, case: Case) -> dict[str, float]:
    plain, idle = runner.best(case), runner.best(replace(case, steps=0))
    moments = case.edited(only("fields") | {"output.fields.quantities": MOMENTS})
    return {
        "a whole process of no steps, s": idle.process_seconds,
        "of which taking memory and loading, s": idle.summary["load_seconds"],
        "a row of the history, ms": 1e3 * plain.summary["stage_seconds"]["history"] / 2,
        **{f"a dump of {name}, ms": dump_ms(runner, case.edited(only(name))) for name in SERIES},
        f"a dump of {', '.join(MOMENTS)}, ms": dump_ms(runner, moments),
        **checkpoint_costs(runner, case),
        **post_seconds(runner, case),
    }


def waits(runner: Runner) -> None:
    """Start-up, each diagnostic, checkpoints and foreshock-post."""
    cases = sizes(runner)
    columns = [costs(runner, case) for case in cases]
    table("wait", *(" x ".join(map(str, case.cells)) + " cells" for case in cases))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))
