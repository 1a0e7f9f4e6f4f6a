"""Threads and ranks against as many independent runs, which load caches and memory alike."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from benchmarks.runner import DECKS, Case, Runner, row, table


def seconds_apart(runner: Runner, case: Case, copies: int) -> float:
    """The mean over some copies of a run, all started at once."""
    with ThreadPoolExecutor(copies) as pool:
        return statistics.fmean(timing.seconds for timing in pool.map(runner.run, [case] * copies))


def scaling(runner: Runner) -> None:
    """Two threads, and two ranks, against two independent runs."""
    table("deck", "two threads", "two ranks")
    for deck in sorted(DECKS.glob("cpu_thermal*.txt")):
        case = Case(deck.stem, steps=20 if "ppc64" in deck.stem else None)
        ways = replace(case, threads=2), replace(case, ranks=2)
        # In turns, so that a machine whose speed drifts treats the three alike.
        rounds = [
            [seconds_apart(runner, case, 2) / 2, *(runner.run(way).seconds for way in ways)]
            for _ in range(runner.repeat)
        ]
        ideal, *shared = map(min, zip(*rounds, strict=True))
        row(case.deck, *(f"{ideal / seconds:.0%}" for seconds in shared))
