"""Tables in Markdown on standard output, figures, and the verdict."""

import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image  # a dependency of matplotlib

from validation.case import Result


def expectation(value: float, expected: float) -> str:
    return f"{expected:#.3g} ({value / expected - 1:+.1%})"


class Report:
    def __init__(self, figures: Path) -> None:
        self.figures = figures
        self.study = ""
        self.checks = 0
        self.misses: list[str] = []

    def begin(self, study: str, results: Collection[Result]) -> None:
        self.study = study
        hardware = " and ".join(sorted({result.hardware for result in results}))
        seconds = sum(result.seconds for result in results)
        print(f"\n## {study}\n\n{len(results)} runs, {seconds:.0f} s in all on {hardware}")

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
        for row in rows:
            print("| " + " | ".join(row) + " |", flush=True)

    def check(self, name: str, value: float, low: float, high: float) -> None:
        self.checks += 1
        if not low <= value <= high:  # so that NaN misses
            self.misses.append(
                f"{self.study}: {name} is {value:.3g}, outside {low:.3g} to {high:.3g}"
            )

    def compare(self, name: str, value: float, expected: float, limit: float) -> list[str]:
        """Checks the relative error, and gives table cells for the value and the expectation."""
        error = value / expected - 1
        self.check(f"the relative error of {name}", error, -limit, limit)
        return [f"{value:#.3g}", expectation(value, expected)]

    @contextmanager
    def figure(self, rows: int, columns: int, height: float, **sharing: Any) -> Iterator[Any]:
        """Gives the axes of the study's figure, `height` inches tall, and then saves it."""
        figure = Figure(figsize=(9, height), dpi=100, layout="constrained")
        yield figure.subplots(rows, columns, **sharing)
        full_colour = io.BytesIO()
        figure.savefig(full_colour, format="png")
        self.figures.mkdir(parents=True, exist_ok=True)
        small = Image.open(full_colour).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
        small.save(self.figures / f"{self.study}.png", optimize=True)

    def finish(self) -> int:
        """Prints the misses, and returns the exit status."""
        print()
        for miss in self.misses:
            print(f"MISS {miss}")
        print(f"{self.checks - len(self.misses)} of {self.checks} results are within their limits")
        return 1 if self.misses else 0
