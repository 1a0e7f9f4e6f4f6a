"""Other people's decks, which are not part of this repository."""

import re

import pytest
from restart_kit import errors

from conftest import PUBLIC_DECKS, needs_public_decks, settings


@needs_public_decks
@pytest.mark.parametrize("name", [path.name for path in sorted(PUBLIC_DECKS.glob("*.txt"))])
def test_a_public_deck_runs_or_is_told_why_not(foreshock, name):
    """With fewer particles and no files, since one of them would take gigabytes."""
    keys = {"particles.ppc0": 0.5, "output.format": "disabled", "checkpoint.keep": 0}
    job = foreshock(PUBLIC_DECKS / name, *settings(keys), "--steps", 2, ranks=2, check=False)
    if job.returncode:
        assert job.returncode == 2 and errors(job)
        named = rf"{re.escape(name)}:\d+: \w+\.[\w.]+: "
        assert all(re.search(named, message) for message in errors(job))
    else:
        assert list(job.history["step"]) == [0, 2] and job.history["particles_1"].min() > 0
