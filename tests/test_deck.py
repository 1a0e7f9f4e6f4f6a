"""The deck reader, through tests/deck_echo.c, which starts much faster than an MPI program."""

import math
import random
import re
import subprocess
import sys
from dataclasses import dataclass

import pytest

from conftest import BUILD, PUBLIC_DECKS, ROOT, needs_public_decks

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


pytestmark = pytest.mark.smoke

DECK = """\
[simulation]
name = "shock"
runtime = 100.0
[grid]
resolution = [1024, 16]
extent = [[0.0, 256.0], [0.0, 4.0]]
[grid.boundaries]
fields = [["CONDUCTOR", "MATCH"], ["PERIODIC"]]
particles = [["REFLECT", "ABSORB"], ["PERIODIC"]]
[scales]
larmor0 = 5.0
skindepth0 = 1.0
[algorithms.timestep]
CFL = 0.5
[particles]
ppc0 = 8.0
[[particles.species]]
mass = 1.0
charge = -1.0
[[particles.species]]
mass = 25.0
charge = 1.0
[setup]
drift_ux = 0.15
temperature = 0.01
Bmag = 1.0
"""


@dataclass
class Echo:
    status: int
    text: str
    messages: list

    def __getitem__(self, path):
        assert self.status == 0, self.messages
        return flatten(tomllib.loads(self.text))[path]


def echo(deck=DECK, *overrides, ranks=1):
    result = subprocess.run(
        [BUILD / "tests" / "deck_echo", str(ranks), *overrides],
        input=deck.encode() if isinstance(deck, str) else deck,
        capture_output=True,
        timeout=10,
    )
    assert result.returncode in (0, 2), result.stderr
    messages = result.stderr.decode(errors="replace").splitlines()
    return Echo(result.returncode, result.stdout.decode(), messages)


def refusal(*arguments, **options):
    """The one message of a deck with one mistake."""
    result = echo(*arguments, **options)
    assert result.status == 2
    assert len(result.messages) == 1, result.messages
    return result.messages[0]


def edited(old, new):
    assert old in DECK
    return DECK.replace(old, new)


def flatten(table, prefix=""):
    flat = {}
    for name, value in table.items():
        if prefix + name == "particles.species":
            value = {str(number): species for number, species in enumerate(value, 1)}
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


# Spelling.

SAME_DECK = {
    "windows line ends": DECK.replace("\n", "\r\n"),
    "old mac line ends": DECK.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + DECK,
    "no final line end": DECK.rstrip(),
    "tabs": DECK.replace(" ", "\t").replace("\n", "\t\n\t"),
    "long comments": DECK.replace("\n", " # ωₚ = [1; 'x\" " + "long " * 2000 + "\n"),
    "latin-1 comment": b"# \xe9\n" + DECK.encode(),
    "single quotes": DECK.replace('"', "'"),
    "integers for floats": re.sub(r"\.0\b", "", DECK),
    "floats for counts": edited("[1024, 16]", "[1.024e3, 16.0]"),
    "underscores": edited("1024", "1_024"),
    "bare points": edited("0.5", ".5").replace("8.0", "8."),
    "lists over lines": edited("[1024, 16]", "[ # cells\n1024, # ]\n\n16,\n]"),
    "long line": edited("[1024, 16]", "[1024," + " " * 5000 + "16]"),
    "dotted keys": edited("[algorithms.timestep]\n", '[ algorithms ]\n"timestep" . '),
    "inline table": edited("[algorithms.timestep]\nCFL = 0.5", "[algorithms]\ntimestep={CFL=0.5}"),
    "letter case": edited("PERIODIC", "periodic").replace("MATCH", "Match"),
    "both sides named": edited('["PERIODIC"]', '["PERIODIC", "PERIODIC"]'),
    "section opened twice": DECK + "[simulation]\nengine = 'SRPIC'\n",
}


@pytest.mark.parametrize("variant", SAME_DECK)
def test_spelling_does_not_change_the_run(variant):
    assert echo(SAME_DECK[variant]) == Echo(0, echo().text, [])


def random_settings(rng):
    dim, dx = rng.randint(1, 3), rng.uniform(0.01, 0.3)
    cells = [rng.randint(8, 5000) for _ in range(dim)]
    lows = [rng.uniform(-9, 9) for _ in range(dim)]

    def text(letters="ab #;=:,[]{}'\"\\%é😀"):
        return "s" + "".join(rng.choices(letters, k=rng.randint(0, 25)))

    return {
        "simulation.name": text(),
        "simulation.runtime": 10 ** rng.uniform(-3, 6),
        "simulation.seed": rng.getrandbits(rng.choice([8, 40, 63])),
        "grid.resolution": cells,
        "grid.extent": [[low, low + n * dx] for low, n in zip(lows, cells, strict=True)],
        "grid.boundaries.fields": [["CONDUCTOR", "MATCH"]] + [["PERIODIC"]] * (dim - 1),
        "grid.boundaries.particles": [["REFLECT", "ABSORB"]] + [["PERIODIC"]] * (dim - 1),
        "scales.larmor0": rng.uniform(1, 100),
        "scales.skindepth0": float(rng.randint(1, 2000)),
        "algorithms.deposit.enable": rng.random() < 0.5,
        "particles.ppc0": rng.uniform(0, 100),
        "particles.species.1.label": text(),
        "particles.species.1.mass": 1.0,
        "particles.species.1.charge": -1.0,
        "particles.species.2.mass": rng.uniform(1, 1836),
        "particles.species.2.charge": 1.0,
        "setup.drift_ux": 10 ** rng.uniform(-9, 3),
        "setup.temperature": 10 ** rng.uniform(-9, 3),
        "setup.Btheta": rng.uniform(-180, 180),
        "output.fields.quantities": rng.sample(["E", "B", "J", "N_1", "Rho_1_2", "T00"], 3),
        "checkpoint.write_path": "/".join(text() for _ in range(rng.randint(1, 9))),
    }


def spell_value(rng, value):
    if isinstance(value, list):
        gaps = ["", " ", "\t", "\n", ' # ], "\n  ']
        items = [rng.choice(gaps) + spell_value(rng, item) + rng.choice(gaps) for item in value]
        return "[" + ",".join(items) + rng.choice(["]", ",]"])
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        escaped = value.replace("\\", "\\\\").replace('"', '\\"')
        coded = "".join(f"\\U{ord(letter):08x}" for letter in value)
        return rng.choice([f'"{escaped}"', f'"{coded}"'] + [f"'{value}'"] * ("'" not in value))
    forms = [f"{value}", f"{value:+}", f"{value:_}"]
    if abs(value) < 2**53:
        forms += [f"{value:.16e}", f"{value:.16E}"] + [f"{value:.0f}"] * (value == int(value))
    return rng.choice(forms)


def spell_deck(rng, settings):
    """Valid TOML with random layout: each top-level table is dotted, or split into sections."""

    def blank():
        return rng.choice(["", " ", "\t", "    "])

    def spell_key(words):
        quoted = [rng.choice(["{}", "{}", '"{}"', "'{}'"]).format(word) for word in words]
        return blank() + f"{blank()}.{blank()}".join(quoted) + blank()

    depths = {path.split(".")[0]: rng.randint(0, 2) for path in settings}
    sections = {(): []}
    for path, value in rng.sample(list(settings.items()), len(settings)):
        words = tuple(path.split("."))
        depth = len(words) - 1 if words[0] == "particles" else depths[words[0]]
        depth = min(depth, len(words) - 1)
        line = f"{spell_key(words[depth:])}={blank()}{spell_value(rng, value)}"
        sections.setdefault(words[:depth], []).append(line)
    lines = []
    for words in sorted(sections):
        if words:
            species = words[-1].isdigit()
            lines.append(f"[[{spell_key(words[:-1])}]]" if species else f"[{spell_key(words)}]")
        lines += sections[words]
    endings = ["\n", "\r\n", "\n\n", " # é = '\n", "#\n"]
    return "".join(blank() + line + blank() + rng.choice(endings) for line in lines)


def test_random_decks_read_as_tomllib_reads_them():
    for seed in range(200):
        rng = random.Random(seed)
        deck = spell_deck(rng, random_settings(rng))
        result = echo(deck)
        assert result.status == 0, (seed, result.messages)
        ours, theirs = flatten(tomllib.loads(result.text)), flatten(tomllib.loads(deck))
        assert {path: ours[path] for path in theirs} == theirs, seed
        assert echo(result.text).text == result.text, seed


def test_a_damaged_deck_is_refused_or_read_as_tomllib_reads_it():
    rng = random.Random(1)
    compared = 0
    for _ in range(400):
        at = rng.randrange(len(DECK))
        deck = DECK[:at] + rng.choice(["", *"[]{}=,.#'\"\n _-e19"]) + DECK[at + rng.randint(0, 1) :]
        result = echo(deck)
        if result.status != 0:
            assert result.messages[0].startswith("error: deck:"), deck
            continue
        try:
            theirs = flatten(tomllib.loads(deck))
        except tomllib.TOMLDecodeError:  # Only numbers such as .5, 5. and 05 get past us.
            assert re.search(r"(?<!\d)\.\d|\d\.(?!\d)|(?<![\d.])0\d", deck), deck
            continue
        ours = flatten(tomllib.loads(result.text))
        assert {path: ours[path] for path in theirs} == theirs, deck
        compared += 1
    assert compared > 20


# Mistakes.


@pytest.mark.parametrize(
    ("old", "new", "line", "remedy"),
    [
        ("Bmag", "bmag", 26, "did you mean setup.Bmag?"),
        ("Bmag", "Bthtea", 26, "did you mean setup.Btheta?"),
        ("Bmag", "filling", 26, "did you mean setup.filling_fraction?"),
        ("Bmag", "current_filters", 26, "did you mean algorithms.current_filters?"),
        ("Bmag", "zebra", 26, "foreshock --keys"),
        ("timestep", "timesteps", 14, "did you mean algorithms.timestep.CFL?"),
        ("mass = 25.0", "mass = 25.0\nlable = 'p'", 22, "particles.species.2.label?"),
        ("Bmag = 1.0", "Bmag = 1.0\nBmag = 2.0", 27, "repeated from line 26"),
        ("0.15", "0,15", 24, "use a point"),
        ("256.0", "256,5", 6, "points for decimals"),
        ("0.15", '"0.15"', 24, "leave out the quotes"),
        ("0.15", "[0.15]", 24, "leave out the brackets"),
        ("0.15", "0.15 ; fast", 24, "a comment starts with #"),
        ("0.15", "3/20", 24, "no arithmetic"),
        ("0.15", "\u22120.15", 24, "outside ASCII"),
        ("0.15", "nan", 24, "finite number"),
        ("0.15", "1e999", 24, "finite number"),
        ("0.15", "", 24, "value is missing"),
        ("0.15", "-0.15", 24, "use 0.15"),
        ("Bmag =", "Bmag:", 26, "key = value"),
        ("Bmag =", "Bmag\xa0=", 26, "no-break space"),
        (' "shock"', '\xa0"shock"', 2, "no-break space"),
        ('"shock"', "shock", 2, "in straight quotes"),
        ('"shock"', '"shock', 2, "closing quote"),
        ('"shock"', '"shock" "wave"', 2, "more after the value"),
        ('"shock"', '"""shock"""', 2, "triple quotes"),
        ('"shock"', '"../up"', 2, "--output"),
        ('"shock"', '".."', 2, "--output"),
        ('"shock"', '"a\\u001b"', 2, "control character"),
        ('"shock"', '"a\\ud800"', 2, "escape"),
        ('"shock"', '"' + "a" * 128 + '"', 2, "too long"),
        ("[1024, 16]", "[1024, 16", 5, "closing ]"),
        ("[1024, 16]", "[\n1024,\n16.5]", 7, "whole number"),
        ("[1024, 16]", "[1024, 0]", 5, "from 1 to 1073741824"),
        ("[1024, 16]", "[8, 8, 8, 8]", 5, "1 to 3 axes"),
        ("[1024, 16]", "[1024, 32]", 6, "make the y extent 8 long"),
        (", [0.0, 4.0]]", "]", 6, "give 2 entries"),
        ("[0.0, 4.0]", "[4.0, 0.0]", 6, "low end must come first"),
        ("[setup]", "[setup", 23, "as [setup]"),
        ("[[particles.species]]\nmass = 25", "[particles.species]\nmass = 25", 20, "as [[part"),
        ("CONDUCTOR", "FIXED", 8, 'use "CONDUCTOR"'),
        ("REFLECT", "reflecting", 9, 'did you mean "REFLECT"?'),
        ("REFLECT", "ATMOSPHERE", 9, '"ATMOSPHERE" is not available'),
        ("REFLECT", "PERIODIC", 9, "both sides or on neither"),
        ('"ABSORB"], ["PERIODIC"', '"ABSORB"], ["REFLECT"', 9, "y is periodic for the fields only"),
        ('"MATCH"', '"CONDUCTOR"', 8, "injects plasma from the right"),
        ("CFL = 0.5", "CFL = 1.5", 14, "Courant limit"),
        ("skindepth0 = 1.0", "skindepth0 = 0.01", 12, "plasma frequency times dt is 6.34"),
        ("larmor0 = 5.0", "larmor0 = 0.01", 11, "gyro frequency times dt is 8.74"),
        ("100.0", "1e30", 3, "the limit is 1e12"),
        ("mass = 25.0", "mass = 0.0", 21, "Photons"),
        ("charge = 1.0", "charge = -2.0", 22, "opposite"),
        ("charge = 1.0", "charge = 0.0", 22, "must be charged"),
    ],
)
def test_a_mistake_gets_its_line_and_a_remedy(old, new, line, remedy):
    message = refusal(edited(old, new))
    assert message.startswith(f"error: deck:{line}: ")
    assert remedy in message


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_all_mistakes_come_at_once_in_the_order_of_their_lines(line_end):
    deck = edited("Bmag", "bmag").replace("0.5", "0,5").replace("16]", "32]")
    deck = deck.replace('"shock"', '"shock').replace("charge = 1.0", "charge = -1.0")
    messages = echo(deck.replace("\n", line_end), "setup.Bphi=x").messages
    places = [message.split(": ")[1] for message in messages]
    assert places == ["deck:2", "deck:6", "deck:14", "deck:22", "deck:26", "--set setup.Bphi=x"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("runtime = 100.0\n", "simulation.runtime: missing"),
        ("resolution = [1024, 16]\n", "grid.resolution: missing"),
        ("mass = 25.0\n", "particles.species.2.mass: missing"),
        ("drift_ux = 0.15\n", "setup.drift_ux: missing"),
        ("temperature = 0.01\n", "setup.temperature: missing"),
        ("[[particles.species]]\nmass = 25.0\ncharge = 1.0\n", "2 to 8 species, not 1"),
        (DECK, "no keys"),
    ],
)
def test_what_is_missing_is_named(lines, expected):
    assert expected in refusal(edited(lines, ""))


@pytest.mark.parametrize(
    ("override", "remedy"),
    [
        ("setup.Bphi", "KEY=VALUE"),
        ("Btheta=45", "did you mean setup.Btheta?"),
        ("particles.species.mass=4", "did you mean particles.species.1.mass?"),
        ("simulation.pgen=shok", 'did you mean "shock"?'),
        ("simulation.memory=90", "90 GiB"),
        ("simulation.domain.number=2", "number of ranks is 1"),
        ("simulation.domain.decomposition=[0,1]", "-1 for automatic"),
        ("grid.boundaries.match.ds=256", "1024 of the 1024 cells"),
        ("grid.boundaries.match.ds=0", "above 0"),
        ("setup.injector_velocity=1.1", "from 0 to 1"),
        ("particles.species.2.pusher=None", "pile up at the injector"),
        ("setup.amplitude=1", "unknown key"),
        ("output.particles.enable=1", "true or false"),
        ("output.particles.species=[3]", "no species 3"),
        ("output.fields.quantities=[N_3]", "no species 3"),
        ("output.fields.quantities=[N_e]", "species go by number"),
        ("output.fields.quantities=[E_1]", "not available here"),
        ("output.fields.quantities=[T04]", "not available here"),
        ("output.fields.quantities=[divD]", "not available here"),
        ("output.stats.quantities=[J]", "B^2, E^2"),
        ("output.phase_space.u_range=[1,-1]", "low end"),
        ("output.spectra.e_max=1e-4", "below e_max"),
        ("output.spectra.e_min=0", "log_bins = false"),
        ("checkpoint.walltime=1:75:00", "HH:MM:SS"),
    ],
)
def test_a_wrong_override_is_named_as_one(override, remedy):
    message = refusal(DECK, override)
    assert message.startswith(f"error: --set {override}: ")
    assert remedy in message


@pytest.mark.parametrize(
    ("deck", "limit"),
    [
        pytest.param(DECK + "#" * 2**20, "1 MiB", id="bytes"),
        pytest.param(DECK + "Bphi = " + "[" * 100_000, "8 deep", id="nesting"),
        pytest.param(DECK + "Bphi = [" + "1," * 100_000 + "]", "4096 values", id="values"),
        pytest.param("".join(f"k{i} = 1\n" for i in range(9000)), "512 keys", id="keys"),
        pytest.param("?\n" * 400_000, "further mistakes", id="mistakes"),
        pytest.param(DECK.encode("utf-16"), "UTF-8", id="utf-16"),
        pytest.param(edited("shock", "chôc").encode("latin-1"), "UTF-8", id="latin-1"),
    ],
)
def test_limits_are_stated(deck, limit):
    result = echo(deck)
    assert result.status == 2
    assert limit in result.messages[-1]


# Entity's keys.


@pytest.mark.parametrize(
    "override",
    [
        "simulation.engine=grpic",
        "grid.metric.metric=spherical",
        "grid.boundaries.atmosphere.height=1",
        "radiation.drag.synchrotron.gamma_rad=10",
        "algorithms.gca.larmor_max=1",
        "particles.species.1.pusher=Boris,GCA",
        "particles.species.2.radiative_drag=Synchrotron",
        "output.fields.custom=[mine]",
        "output.debug.ghosts=true",
    ],
)
def test_what_we_lack_is_refused_by_name(override):
    assert "not available in this version" in refusal(DECK, override)


def test_neutral_values_pass_in_silence():
    neutral = ["grid.metric.metric=Minkowski", "algorithms.timestep.correction=1"]
    neutral += ["algorithms.fieldsolver.delta_x=0", "particles.species.1.emission=none"]
    neutral += ["output.stats.custom=[]", "output.debug.ghosts=false", "simulation.domain.number=1"]
    assert echo(DECK, *neutral) == echo()


@pytest.mark.parametrize(
    ("overrides", "notice"),
    [
        (["output.format=BPFile"], "HDF5"),
        (
            [f"particles.species.{s}.maxnpart=8e7" for s in (1, 2)] + ["adios2.max_shm_size=1"],
            "ignored: maxnpart, adios2.max_shm_size",
        ),
    ],
)
def test_what_changes_nothing_gets_one_notice(overrides, notice):
    result = echo(DECK, *overrides)
    assert result.text == echo().text
    [message] = result.messages
    assert message.startswith("notice: ")
    assert notice in message


@needs_public_decks
def test_public_decks_are_read_or_told_why_not():
    results = {path.name: echo(path.read_bytes()) for path in PUBLIC_DECKS.glob("*.txt")}
    assert '"FIXED" is from older versions' in results.pop("entity_2025-01_shock.txt").messages[0]
    assert results
    for name, result in results.items():
        given = flatten(tomllib.loads((PUBLIC_DECKS / name).read_text()))
        for path in given:
            if path.startswith(("setup.", "grid.", "scales.", "algorithms.")):
                assert result[path] == given[path]


# The reader's test program lacks the example generators.
OUR_DECKS = set(ROOT.glob("inputs/**/*.txt")) - set(ROOT.glob("inputs/generators/*"))


@pytest.mark.parametrize("path", sorted(OUR_DECKS), ids=lambda path: path.name)
def test_our_decks_survive_the_round_trip(path):
    first = echo(path.read_bytes())
    assert first.status == 0, first.messages
    assert echo(first.text).text == first.text


# Resolution.


@pytest.mark.parametrize(
    ("overrides", "path", "value"),
    [
        ("setup.Bmag=2 setup.Bmag=3", "setup.Bmag", 3),
        ("particles.species.2.mass=400", "particles.species.2.mass", 400),
        ("", "particles.species.2.label", "s2"),
        ("algorithms.timestep.CFL=1", "algorithms.timestep.CFL", 1),
        ("algorithms.toggles.deposit=false", "algorithms.deposit.enable", False),
        ("simulation.memory=1.5GiB", "simulation.memory", "1536 MiB"),
        ("simulation.domain.decomposition=[1,-1,-1]", "simulation.domain.decomposition", [1, -1]),
        ("simulation.pgen=wave setup.mode=3", "setup.mode", 3),
        ("simulation.pgen=wave", "setup.amplitude", 0.1),
        ("", "grid.boundaries.match.ds", [[0, 8], [0, 0]]),
        ("grid.resolution=[64,1]", "grid.boundaries.match.ds", [[0, 64], [0, 0]]),
        ("grid.boundaries.match.ds=[[1,2],[]]", "grid.boundaries.match.ds", [[0, 2], [0, 0]]),
        ("", "output.fields.interval_time", 1),
        ("", "output.particles.interval_time", 10),
        ("", "output.phase_space.x_bins", 1024),
        ("output.interval=7", "output.spectra.interval", 7),
        ("output.interval=7", "output.stats.interval", 100),
        ("output.interval=7", "checkpoint.interval", 0),
        ("output.interval=7 output.fields.interval_time=-1", "output.fields.interval", 7),
        ("output.interval_time=5 output.fields.interval=7", "output.fields.interval_time", 0),
        ("output.format=disabled", "output.phase_space.enable", False),
        ("output.stats.enable=false", "output.stats.interval", 0),
        ("output.fields.downsampling=32", "output.fields.downsampling", [32, 16]),
        ("output.particles.species=[2]", "output.particles.species", [2]),
        ("checkpoint.walltime=100:2:03", "checkpoint.walltime", "100:02:03"),
        ("checkpoint.write_path=/scratch", "checkpoint.read_path", "/scratch"),
    ],
)
def test_resolved_value(overrides, path, value):
    deck = edited("skindepth0 = 1.0", "skindepth0 = 4.0")
    assert echo(deck, *overrides.split())[path] == value


@pytest.mark.parametrize(
    ("series", "names", "expanded"),
    [
        ("fields", "T0i_1", "T01_1 T02_1 T03_1"),
        ("fields", "Tij", "T11 T12 T13 T22 T23 T33"),
        ("fields", "Txy,Ttt_2", "Txy Ttt_2"),
        ("fields", "V_2,Vi,Vx", "V1_2 V2_2 V3_2 V1 V2 V3 Vx"),
        ("fields", "rho_1_2,nppc,DIVE,N,N", "Rho_1_2 Nppc divE N"),
        ("stats", "ExB,Npart_1,E^2", "ExB_1 ExB_2 ExB_3 Npart_1 E^2"),
    ],
)
def test_quantities_expand_to_components(series, names, expanded):
    path = f"output.{series}.quantities"
    assert echo(DECK, f"{path}=[{names}]")[path] == expanded.split()


def test_an_interval_in_steps_on_the_command_line_beats_the_decks_time():
    result = echo(DECK + "[output]\ninterval_time = 5.0\n", "output.interval=7")
    assert (result["output.fields.interval"], result["output.fields.interval_time"]) == (7, 0)


def test_without_an_injector_drift_and_temperature_are_optional():
    result = echo(DECK.split("[setup]")[0], "simulation.pgen=uniform")
    assert (result["setup.drift_ux"], result["setup.temperature"]) == (0, 0)


def test_a_decomposition_is_accepted_exactly_where_one_exists():
    rng = random.Random(2)
    for _ in range(60):
        cells = [rng.randint(2, 6), rng.randint(1, 4)]
        wanted = [rng.choice([-1, -1, 1, 2, 3]) for _ in cells]
        ranks = rng.randint(1, 8)
        x, y = ([k for k in range(1, cells[a] + 1) if wanted[a] in (-1, k)] for a in (0, 1))
        result = echo(
            DECK,
            f"grid.resolution={cells}",
            f"grid.extent={[[0, n / 4] for n in cells]}",
            f"simulation.domain.decomposition={wanted}",
            ranks=ranks,
        )
        assert (result.status == 0) == any(i * j == ranks for i in x for j in y), result.messages


def test_an_unfiltered_plasma_at_the_courant_limit_gets_a_warning():
    [message] = echo(DECK, "algorithms.timestep.CFL=1").messages
    assert message.startswith("warning: ")
    assert echo(DECK, "algorithms.timestep.CFL=1", "algorithms.current_filters=1").messages == []


def test_the_suggested_time_step_is_stable():
    deck = edited("skindepth0 = 1.0", "skindepth0 = 0.01")
    limit = float(refusal(deck).split()[-1])
    omega = math.sqrt((1 + 1 / 25) / 2 / math.hypot(1, 0.15)) / 0.01
    assert limit * 0.25 / math.sqrt(2) * omega == pytest.approx(2, rel=5e-3)  # three digits
    assert echo(deck, f"algorithms.timestep.CFL={0.99 * limit}").status == 0
