"""The decks in inputs/ are sound as they stand."""

import pytest

from conftest import ROOT

INPUTS = ROOT / "inputs"
DECKS = sorted(INPUTS.glob("*.txt"))


# The soak test shrinks its box on purpose, and is warned of that.
@pytest.mark.parametrize(
    "deck", [deck for deck in DECKS if deck.stem != "soak"], ids=lambda deck: deck.stem
)
def test_a_dry_run_has_no_warning(foreshock, deck):
    result = foreshock(deck, "--dry-run")
    assert "Shock" in result.stdout
    assert result.stderr == ""


def test_the_readme_lists_every_deck():
    readme = (INPUTS / "README.md").read_text()
    assert DECKS
    assert [deck.name for deck in DECKS if f"({deck.name})" not in readme] == []
