"""Read, measure and draw the output of a Foreshock run.

>>> run = foreshock.open("runs/small_shock")
>>> run.in_ion_units(run.fields["Bz"]).isel(t=-1).plot()
"""

from os import PathLike

from foreshock.run import Run
from foreshock.series import RunError

__all__ = ["Run", "RunError", "open"]


def open(folder: str | PathLike[str]) -> Run:
    """The run in `folder`, with the dumps that are finished now."""
    return Run(folder)
