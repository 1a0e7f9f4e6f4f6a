"""Shocks given by Mach number, beta and sigma, and the checks of a mixture of species."""

import itertools
import math
import re

import numpy as np
import pytest

from test_deck import DECK, echo, refusal

BARE = DECK.split("drift_ux")[0]
SIGMA0 = 1 / 25
HELIUM = "[[particles.species]]\nmass = 100.0\ncharge = 2.0\n[setup]"


def with_setup(deck=BARE, **keys):
    return deck + "".join(f"{name} = {value!r}\n" for name, value in keys.items())


def densities(*values):
    return [f"particles.species.{s}.density={n}" for s, n in enumerate(values, 1) if n]


def all_terms(u, temperature, field, degrees):
    """Of electrons, protons twice as hot, and a tenth as much helium, three times as hot."""
    n, gamma = np.array([1.2, 1, 0.1]) / 2.3, math.hypot(1, u)
    mass, pressure = n @ [1, 25, 100], temperature * n @ [1, 2, 3]
    heat = 1.5 * pressure * (1 + 1.5 * pressure / (mass + 1.5 * pressure))
    angle = math.radians(degrees)
    rest_field = field * math.hypot(math.cos(angle), math.sin(angle) / gamma)
    alfven = rest_field * math.sqrt(SIGMA0 * gamma / (mass + heat + pressure))
    return {
        "drift_ux": u,
        "temperature": temperature,
        "Bmag": field,
        "mach_alfven": u / alfven,
        "beta": float(2 * pressure / (SIGMA0 * field**2)),
        "sigma": float(SIGMA0 * field**2 / (gamma * mass)),
    }


@pytest.mark.smoke
@pytest.mark.parametrize(
    "plasma", [(0.1, 0.01, 0.7, 30), (8.0, 0.5, 9.0, 75)], ids=["slow", "fast"]
)
def test_each_choice_of_keys_gives_the_same_plasma_or_is_refused(plasma):
    terms = all_terms(*plasma)
    mixture = [*densities(None, 1, 0.1), "setup.temperature_ratio=2"]
    mixture += ["particles.species.3.temperature_ratio=3", f"setup.Btheta={plasma[3]}"]
    deck = BARE.replace("[setup]", HELIUM)
    solvable = [
        "drift_ux,temperature,Bmag",
        "drift_ux,temperature,mach_alfven",
        "drift_ux,temperature,beta",
        "drift_ux,temperature,sigma",
        "drift_ux,Bmag,beta",
        "drift_ux,mach_alfven,beta",
        "drift_ux,beta,sigma",
        "temperature,Bmag,mach_alfven",
        "temperature,mach_alfven,beta",
        "temperature,mach_alfven,sigma",
        "Bmag,mach_alfven,beta",
        "mach_alfven,beta,sigma",
    ]
    for names in (names for k in range(1, 7) for names in itertools.combinations(terms, k)):
        result = echo(with_setup(deck, **{name: terms[name] for name in names}), *mixture)
        if ",".join(names) in solvable:
            derived = [result[f"setup.{name}"] for name in ("drift_ux", "temperature", "Bmag")]
            assert derived == pytest.approx(plasma[:3], rel=1e-9), names  # ten digits are kept
            assert echo(result.text).text == result.text
        elif names != ("drift_ux", "temperature"):  # which has no field
            assert result.status == 2, names
            assert all(text.count("setup.") >= 2 for text in result.messages), result.messages


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("keys", "override", "remedy"),
    [
        ("drift_ux temperature Bmag", "mach_alfven=5", "by setup.Bmag and by setup.mach_alfven"),
        ("drift_ux temperature Bmag", "beta=1", "by setup.beta with setup.temperature"),
        ("drift_ux temperature sigma", "Bmag=1", "by setup.Bmag and by setup.sigma"),
        ("mach_alfven beta sigma", "drift_ux=0.1", "setup.mach_alfven with setup.drift_ux"),
        ("beta", "mach_alfven=5", "add setup.drift_ux, setup.sigma or setup.Bmag"),
        ("drift_ux", "beta=1", "add setup.mach_alfven"),
        ("mach_alfven beta", "drift_ux=0", "cannot be 0 if setup.mach_alfven"),
        ("drift_ux beta", "sigma=0", "cannot be 0 if setup.beta"),
        ("drift_ux temperature", "beta=0", "infinite field"),
        ("drift_ux temperature", "mach_frame=shock", "frame of setup.mach_alfven"),
        ("drift_ux beta", "mach_alfven=0.01", "the nearest is"),
        ("temperature sigma", "mach_alfven=1e3", "the nearest is"),
    ],
)
def test_an_override_that_does_not_fit_is_named(keys, override, remedy):
    terms = all_terms(0.1, 0.01, 0.7, 0)
    message = refusal(with_setup(**{key: terms[key] for key in keys.split()}), f"setup.{override}")
    assert message.startswith(f"error: --set setup.{override}: ")
    assert remedy in message


@pytest.mark.parametrize("given", [{"drift_ux": 0.01}, {"sigma": 1e-6}])
def test_a_shock_frame_mach_number_obeys_rankine_hugoniot(given):
    mach, beta, index = 6.0, 0.5, 5 / 3
    keys = {"mach_alfven": mach, "mach_frame": "shock", "beta": beta, "Btheta": 90, "Bphi": 90}
    result = echo(with_setup(**keys, **given))
    # The compression of a slow perpendicular shock, whose downstream is at rest at the wall.
    quadratic = [2 - index, index * (1 + beta) + (index - 1) * mach**2, -(index + 1) * mach**2]
    compression = max(np.roots(quadratic))
    alfven = math.sqrt(2 * SIGMA0 / 26) * result["setup.Bmag"]
    expected = mach * (1 - 1 / compression)
    assert result["setup.drift_ux"] / alfven == pytest.approx(expected, rel=2e-4)  # (v / c)^2


def test_the_shock_frame_needs_a_shock():
    deck = with_setup(mach_alfven=6, mach_frame="shock", beta=1, drift_ux=0.1, Btheta=90)
    assert "reflecting wall" in refusal(deck, "simulation.pgen=uniform")
    assert "no single fast shock" in refusal(deck, "setup.mach_alfven=1.05")


@pytest.mark.parametrize("frame", ["wall", "shock"])
def test_the_overview_gives_back_what_was_asked_for(foreshock, frame):
    deck = with_setup(mach_alfven=7.5, mach_frame=frame, beta=0.25, sigma=0.3, Btheta=70)
    result = foreshock(deck, "--dry-run")
    assert re.search(f"Alfven 7.5, .* in the {frame} frame", result.stdout)
    assert "plasma beta = 0.25, sigma = 0.3\n" in result.stdout
    derived = dict(re.findall(r"Derived +(\S+) = (\S+)", result.stdout))
    saved = echo(deck)
    assert len(derived) == 3
    assert all(float(value) == saved[path] for path, value in derived.items())
    assert 'preset = "anti_cherenkov"' in result.stderr


def test_the_overview_names_numerics_that_are_not_the_default(foreshock):
    deck = with_setup(drift_ux=10.0, temperature=1e-3).replace("CFL = 0.5", "")
    plain = foreshock(deck, "--dry-run")
    assert not re.search("Shape|Solver|pusher|Derived", plain.stdout)
    assert "Debye" in plain.stderr
    keys = ["algorithms.deposit.order=3", "algorithms.fieldsolver.preset=anti_cherenkov"]
    keys += ["particles.species.2.pusher=Vay"]
    chosen = foreshock(deck, "--dry-run", *(word for key in keys for word in ("--set", key)))
    assert re.search("cubic.*extended.*anti_cherenkov.*s2: .*Vay pusher", chosen.stdout, re.S)
    assert not re.search("Debye|Cherenkov", chosen.stderr)


# Mixtures.

THREE = DECK.replace("[setup]", HELIUM)


@pytest.mark.smoke
@pytest.mark.parametrize(
    "typed",
    [(12, 10, 1), (None, 1, 0.1), (1.2, None, 0.1), (1.2, 1, None), (0.521739, 0.434783, 0.043478)],
)
def test_densities_are_made_neutral_and_add_up_to_one(typed):
    result = echo(THREE, *densities(*typed))
    n = np.array([result[f"particles.species.{s}.density"] for s in (1, 2, 3)])
    assert n == pytest.approx(np.array([12, 10, 1]) / 23, rel=1e-5)
    assert [n.sum(), n @ [-1, 1, 2]] == pytest.approx([1, 0], abs=1e-15)
    assert echo(result.text).text == result.text


@pytest.mark.smoke
@pytest.mark.parametrize(
    ("overrides", "remedy"),
    [
        (
            densities(1, 1, 0.1),
            "species.1.density=1: the plasma is not neutral; it would be with 1.2 ",
        ),
        (densities(1.2001, 1, 0.1), "with 1.2 here"),
        ([], "with 1 for each other, this one's is 3"),
        (densities(None, None, 0.1), "2.density: missing, as is that of species 1"),
        (densities(1, 2, None), "charge density is 1, which a charge of 2 cannot cancel"),
        (densities(None, 1, -0.1), "must be above 0"),
        ([*densities(3, 1, 1), "particles.species.1.temperature_ratio=2"], "can only be 1"),
        ([*densities(3, 1, 1), "particles.species.3.temperature=2"], "3.temperature_ratio?"),
        (
            [
                *densities(3, 1, 1),
                "particles.species.2.temperature_ratio=2",
                "setup.temperature_ratio=3",
            ],
            "setup.temperature_ratio gives as 3",
        ),
    ],
)
def test_a_wrong_mixture_gets_a_remedy(overrides, remedy):
    assert remedy in refusal(THREE, *overrides)


def test_two_species_need_no_densities():
    result = echo(DECK, "particles.species.2.charge=2")
    assert [result[f"particles.species.{s}.density"] for s in (1, 2)] == [2 / 3, 1 / 3]
    assert echo(DECK, *densities(7, 7)) == echo()


def test_later_species_take_the_temperature_and_the_output_of_the_second():
    result = echo(THREE, *densities(3, 1, 1), "particles.species.2.temperature_ratio=4")
    assert result["setup.temperature_ratio"] == result["particles.species.3.temperature_ratio"] == 4
    assert result["output.fields.quantities"] == ["E", "B", "N_1", "N_2", "N_3"]
    assert result["output.profiles.quantities"][-2:] == ["N_3", "V1_3"]


def test_there_may_be_eight_species_but_not_nine():
    more = [f"[[particles.species]]\nmass = {s}\ncharge = {(-1) ** s}\n" for s in range(3, 10)]
    assert echo(DECK + "".join(more[:-1]))["particles.species.8.density"] == 1 / 8
    assert "2 to 8 species, not 9" in refusal(DECK + "".join(more))
