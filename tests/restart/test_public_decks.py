"""Other people's decks, which are not part of this repository."""

import os
import re
from pathlib import Path

import pytest
from restart_kit import errors

from conftest import ROOT, settings

FOLDER = Path(os.environ.get("FORESHOCK_PUBLIC_DECKS", ROOT.parent / "shared" / "decks" / "public"))
ABSENT = pytest.param(None, marks=pytest.mark.skip(reason="no decks in FORESHOCK_PUBLIC_DECKS"))


@pytest.mark.parametrize("name", [path.name for path in sorted(FOLDER.glob("*.txt"))] or [ABSENT])
def test_a_public_deck_runs_or_is_told_why_not(foreshock, name):
    """With fewer particles and no files, since one of them would take gigabytes."""
    keys = {"particles.ppc0": 0.5, "output.format": "disabled", "checkpoint.keep": 0}
    job = foreshock(FOLDER / name, *settings(keys), "--steps", 2, ranks=2, check=False)
    if job.returncode:
        assert job.returncode == 2 and errors(job)
        named = rf"{re.escape(name)}:\d+: \w+\.[\w.]+: "
        assert all(re.search(named, message) for message in errors(job))
    else:
        assert list(job.history["step"]) == [0, 2] and job.history["particles_1"].min() > 0
