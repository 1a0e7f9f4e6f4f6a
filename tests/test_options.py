"""The command line, and what the program says before the first step."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
ELECTRON_ION = ROOT / "inputs" / "reference" / "ei_perp_1d.txt"
PAIR = ROOT / "inputs" / "reference" / "pair_perp_1d.txt"


@pytest.fixture
def dry_run(foreshock):
    def run(deck, *overrides):
        return foreshock(deck, "--dry-run", *(f"--set={override}" for override in overrides))

    return run


def figure(pattern, text):
    """The number that stands at the # of the pattern."""
    return float(re.search(pattern.replace("#", r"([-+.e\d]*\d)"), text)[1])


def predicted_jump(result):
    return figure("predicted speed #", result.stdout), figure("compression #", result.stdout)


def test_help_names_the_options(foreshock):
    named = set(re.findall(r"--([a-z-]+)", foreshock(None, "--help").stdout))
    assert named >= {"set", "output", "steps", "restart", "overwrite", "dry-run", "doctor", "keys"}


def test_the_reference_page_is_current(foreshock):
    page = (ROOT / "docs" / "keys.md").read_text()
    assert foreshock(None, "--keys").stdout == page, "run: build/foreshock --keys > docs/keys.md"


def test_entitys_spellings_work(foreshock):
    spellings = ["-continue", "-restart", "-resume", "-checkpoint"]
    assert "ei_perp_1d" in foreshock(None, "-input", ELECTRON_ION, *spellings, "--dry-run").stdout


@pytest.mark.parametrize(
    ("deck", "arguments", "remedy"),
    [
        (None, "", "no deck is given"),
        (None, "absent.txt", "absent.txt: No such file"),
        (None, ".", "Is a directory"),
        (PAIR, "setup.Bmag=2", "use --set"),
        (PAIR, "--frobnicate", "unknown option --frobnicate"),
        (PAIR, "--check", "did you mean --checkpoint?"),
        (PAIR, "--steps --dry-run", "--steps needs a value"),
        (PAIR, "--steps 1.5", "whole number"),
        (PAIR, "--restart --overwrite", "only one"),
        (PAIR, "--ranks 4", "mpirun -n 4"),
        (PAIR, "--pgen mine.c", "cannot read the generator mine.c: No such file"),
        (PAIR, "--pgen a.c --pgen b.c", "given twice"),
        (PAIR, "--dry-run --ranks 4096", "multiply to 4096"),
    ],
)
def test_a_wrong_command_line_is_refused(foreshock, deck, arguments, remedy):
    result = foreshock(deck, *arguments.split(), check=False)
    assert result.returncode == 2
    assert remedy in result.stderr


@pytest.mark.smoke
def test_a_mistake_is_reported_once_on_several_ranks(foreshock):
    result = foreshock(PAIR, "--set", "setup.bmag=2", ranks=3, check=False)
    assert result.returncode == 2
    assert result.stderr.count("did you mean setup.Bmag?") == 1


def test_the_overview_gives_the_plasmas_parameters(dry_run):
    result = dry_run(ELECTRON_ION, "setup.temperature_ratio=3")
    sigma0, gamma, dx = 5.7735**-2, math.hypot(1, 0.15), 0.25
    expected = {
        "# steps": 22857,
        "mass ratio #": 25,
        "T_1 = #": 0.01,
        "T_2 = #": 0.03,
        "plasma beta = #": 0.04 / sigma0,
        "sigma = #": 2 * sigma0 / (26 * gamma),
        "# cells per skin depth": math.sqrt(2) / dx,
        "# per Debye length": math.sqrt(0.02) / dx,
        "# ion gyro-times": 4000 / (25 * gamma * 5.7735),
        "Alfven #,.* wall frame": 0.15 / math.sqrt(2 * sigma0 / (26 * gamma)),
    }
    printed = {pattern: figure(pattern, result.stdout) for pattern in expected}
    assert printed == pytest.approx(expected, rel=5e-3)  # three digits are printed
    assert "warning" not in result.stderr


@pytest.mark.parametrize(
    ("deck", "jump"), [(ELECTRON_ION, (0.0903, 2.64)), (PAIR, (0.690, 2.42))], ids=["ei", "pair"]
)
def test_the_reference_shocks_are_predicted(dry_run, deck, jump):
    assert predicted_jump(dry_run(deck)) == pytest.approx(jump, rel=0.01)


@pytest.mark.parametrize("sigma", [0.1, 1, 3])
def test_an_ultra_relativistic_pair_shock_has_the_limiting_speed(dry_run, sigma):
    gamma, index = 1e4, 3 / 2
    result = dry_run(PAIR, f"setup.drift_ux={gamma}", f"scales.larmor0={(gamma * sigma) ** -0.5}")
    speed = max(np.roots([2 + 2 / sigma, -index - 2 * (index - 1) / sigma, index - 2]))
    assert predicted_jump(result) == pytest.approx((speed, 1 + 1 / speed), rel=3e-3)


@pytest.mark.parametrize("degrees", [0, 20, 60])
def test_a_slow_oblique_shock_lies_on_the_shock_adiabatic(dry_run, degrees):
    flow, temperature, Bmag, index = 0.01, 1e-4, 0.15, 5 / 3
    overrides = {"drift_ux": flow, "temperature": temperature, "Bmag": Bmag, "Btheta": degrees}
    result = dry_run(ELECTRON_ION, *(f"setup.{key}={value}" for key, value in overrides.items()))
    speed, compression = predicted_jump(result)

    # The non-relativistic cubic for the compression r, in squares of shock-frame speeds.
    v, alfven, sound = (flow + speed) ** 2, (Bmag / 5.7735) ** 2 / 13, index * temperature / 13
    cos2, r = math.cos(math.radians(degrees)) ** 2, np.polynomial.Polynomial([0, 1])
    gas = (v - r * alfven * cos2) ** 2 * (r * sound + v * (r * (index - 1) - index - 1) / 2)
    bend = (index + r * (2 - index)) * v - r * alfven * cos2 * (index + 1 - r * (index - 1))
    roots = (gas + alfven * (1 - cos2) * v * r * bend / 2).roots()
    assert compression == pytest.approx(min(roots[abs(roots.imag) < 1e-9].real), rel=5e-3)


def test_the_filter_lowers_the_debye_length_that_is_warned_of(dry_run):
    half_a_cell = f"setup.temperature={0.125**2 / 2}"
    assert "Debye" in dry_run(ELECTRON_ION, half_a_cell, "algorithms.current_filters=0").stderr
    assert "Debye" not in dry_run(ELECTRON_ION, half_a_cell, "algorithms.current_filters=4").stderr


def test_an_unresolved_debye_length_gets_a_warning(dry_run):
    result = dry_run(ELECTRON_ION, "setup.temperature=1e-4")
    cells = figure("warning: the Debye length .* only # cells", result.stderr)
    assert cells == pytest.approx(math.sqrt(2e-4) / 0.25, rel=5e-3)


@pytest.mark.parametrize(
    ("filling", "velocity", "start", "place"),
    [
        (0.25, 0, 0, lambda time: 128),
        (0.25, 1, 5000, lambda time: 128),
        (0.25, 0.02, 100, lambda time: 128 + 0.02 * (time - 100)),
        (0, 1, 0, lambda time: 504),
    ],
    ids=["still", "late", "slow", "at the matching layer"],
)
def test_a_shock_that_will_reach_the_injector_gets_a_warning(
    dry_run, filling, velocity, start, place
):
    injector = {
        "filling_fraction": filling,
        "injector_velocity": velocity,
        "injection_start": start,
    }
    overrides = [f"setup.{key}={value}" for key, value in injector.items()]
    result = dry_run(ELECTRON_ION, "simulation.runtime=6000", *overrides)
    time = figure("warning: .* reaches the injector at t = #", result.stderr)
    assert predicted_jump(result)[0] * time == pytest.approx(place(time), rel=2e-3)
