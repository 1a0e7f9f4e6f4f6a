"""A generator is the same built in, as a module and from source; what is wrong with one is said."""

import os
import re
import shutil
import subprocess

import h5py
import pytest

from conftest import BUILD, ROOT, cmake_setting, settings

SHOCK = ROOT / "pgens/shock.c"
DECK = ROOT / "inputs/small_shock.txt"
SMALL = {
    "grid.resolution": [128, 8],
    "grid.extent": [[0, 32], [0, 2]],
    "setup.injector_velocity": 0.5,
    "output.format": "disabled",
    "output.stats.interval": 20,
}
ON_GPU = cmake_setting("FORESHOCK_BACKEND") != "cpu"

WARM = """#include <foreshock/pgen.h>
#include "factor.h"
static const Problem problem = {
    .name = "warm", .injector = true, .keys = {{"heat", 1, 0, 9, "Times the temperature."}}};
PGEN_FUNCTION Field initial_field(const Setup *setup, const double x[3]) {
  return upstream_field(setup);
}
PGEN_FUNCTION Population plasma(const Setup *setup, int species, const double x[3], double pick) {
  Population gas = upstream_plasma(setup, species);
  gas.temperature *= boost(setup);
  return gas;
}
"""

# Foreshock has a `boost` too.
FACTOR = "PGEN_HELPER double boost(const Setup *s) { return s->key[0] * (cos(M_PI) + 1.5); }\n"


def cmake(*words):
    done = subprocess.run(
        [cmake_setting("CMAKE_COMMAND"), *words], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    """pgens/shock.c, built against an installation that has since been moved."""
    folder = tmp_path_factory.mktemp("module")
    cmake("--install", BUILD, "--prefix", folder / "first")
    prefix = (folder / "first").rename(folder / "moved here")
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", f"-DGENERATOR={SHOCK}"]
    options += [f"-DCMAKE_C_COMPILER={cmake_setting('CMAKE_C_COMPILER')}"]
    options += ["-G", cmake_setting("CMAKE_GENERATOR")]
    cmake("-S", ROOT / "tests/generators/module", "-B", folder / "build", *options)
    cmake("--build", folder / "build", "--parallel", "2")
    return folder / "build/mine.so"


@pytest.fixture
def warm(tmp_path):
    """A generator with a key and a header of its own, in a folder that a shell would misread."""
    folder = tmp_path / 'it\'s "my" $(folder) \\'
    folder.mkdir()
    (folder / "factor.h").write_text(FACTOR)
    (folder / "warm one.c").write_text(WARM)
    return folder / "warm one.c"


@pytest.fixture
def run(foreshock):
    def run(*args, steps=0, keys=None, **options):
        return foreshock(DECK, *settings(SMALL | (keys or {})), "--steps", steps, *args, **options)

    return run


def refusal(result):
    assert result.returncode == 2, result.stderr
    return result.stderr


def origin(result):
    with h5py.File(max((result.folder / "checkpoints").glob("*.h5"))) as file:
        return file.attrs["generator"].decode(), f"{file.attrs['generator_digest'].item():016x}"


def test_the_three_forms_give_the_same_bits_in_flat_memory(run, module):
    built_in = run(steps=400)
    assert built_in.history["entered_1"][-1] > built_in.history["particles_1"][0]
    assert origin(built_in) == ("shock", built_in.summary["generator_digest"])
    for form, ranks in [(module, 2), (SHOCK, 1)]:
        result = run("--pgen", form, steps=400, ranks=ranks)
        assert result.summary["state_checksum"] == built_in.summary["state_checksum"]
        assert origin(result) == origin(built_in)
        resident = result.history["rss_bytes"][1:]
        assert resident.max() - resident[0] < 2**20
        # A GPU's figure counts other processes, such as those of other tests.
        if not (ON_GPU and "PYTEST_XDIST_WORKER" in os.environ):
            assert result.history["device_bytes"][1:].max() == result.history["device_bytes"][1]
            forecast = result.summary["forecast_bytes"]
            assert result.summary["peak_bytes"] == pytest.approx(forecast, rel=0.05)


@pytest.mark.parametrize("cells", [[128], [64, 4, 4]], ids=["1d", "3d"])
def test_one_rank_compiles_for_all_and_leaves_nothing(run, tmp_path, cells):
    sides = [["PERIODIC"]] * (len(cells) - 1)
    keys = {
        "grid.resolution": cells,
        "grid.extent": [[0, n / 4] for n in cells],
        "grid.boundaries.fields": [["CONDUCTOR", "MATCH"], *sides],
        "grid.boundaries.particles": [["REFLECT", "ABSORB"], *sides],
    }
    compiler, log, scratch = tmp_path / "counting cc", tmp_path / "calls", tmp_path / "scratch"
    real = cmake_setting("CMAKE_C_COMPILER")
    compiler.write_text(f'#!/bin/sh\necho call >> "{log}"\nexec "{real}" "$@"\n')
    compiler.chmod(0o755)
    scratch.mkdir()
    env = {"FORESHOCK_CC": str(compiler), "TMPDIR": str(scratch)}
    result = run("--pgen", SHOCK, steps=20, keys=keys, ranks=3, env=env)
    assert result.summary["state_checksum"] == run(steps=20, keys=keys).summary["state_checksum"]
    assert log.read_text().count("call") == (1 if ON_GPU else 2)  # the entry, and the kernels
    assert not list(scratch.glob("foreshock-*"))


@pytest.mark.smoke
def test_a_source_brings_its_name_and_keys(run, warm):
    result = run("--pgen", warm, keys={"setup.heat": 8})
    assert result.summary["generator"] == "warm"
    hotter = run(keys={"setup.temperature": 0.04})
    assert result.summary["state_checksum"] == hotter.summary["state_checksum"]
    wrong = run("--pgen", warm, "--dry-run", keys={"setup.heat": 10}, check=False)
    assert "setup.heat=10: must be from 0 to 9" in refusal(wrong)


def test_a_dry_run_compiles_and_writes_nothing(run, warm):
    result = run("--pgen", warm, "--dry-run", env={"CUDA_VISIBLE_DEVICES": ""})
    assert "(warm, 2D)" in result.stdout
    assert not result.folder.exists()


def test_a_compiler_error_comes_once_with_its_file_and_line(run, warm):
    warm.write_text(WARM.replace("return gas;", "return gass;"))
    text = refusal(run("--pgen", warm, ranks=2, check=False))
    assert len(re.findall(rf"^{re.escape(str(warm))}:11:\d+: error", text, re.M)) == 1
    assert text.count("does not compile") == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Population plasma", "Population plasm", "unused-function"),
        (", double pick", "", "conflicting types"),
        ('"warm"', '"too warm"', "give the problem a .name"),
        ('"heat"', '"he.at"', 'give the key "he.at" a name'),
        ('"heat"', '"Bmag"', "there is already a key setup.Bmag"),
    ],
)
def test_a_faulty_source_is_refused(run, warm, old, new, message):
    warm.write_text(WARM.replace(old, new))
    assert message in refusal(run("--pgen", warm, "--dry-run", check=False))


def test_a_missing_compiler_is_named(run):
    result = run("--pgen", SHOCK, env={"FORESHOCK_CC": "absent-cc"}, check=False)
    assert result.returncode == 1
    assert "the C compiler absent-cc did not run" in result.stderr


def test_a_module_for_another_build_is_refused_by_name(run, module, tmp_path):
    code = module.read_bytes()
    own = code.split(b"A generator module for ")[1].split(b"\0")[0].decode()
    version, backend, precision, headers = own.split(", ")
    assert backend == f"{cmake_setting('FORESHOCK_BACKEND')} back end"
    assert precision == f"{cmake_setting('FORESHOCK_PRECISION')} precision"
    for part in version, backend, precision, headers:
        other = own.replace(part, part.upper())
        (tmp_path / "other.so").write_bytes(code.replace(own.encode(), other.encode()))
        text = refusal(run("--pgen", "other.so", check=False))
        assert f"was built for {other}, but this is {own}." in text
    (tmp_path / "short.so").write_bytes(code[:-100])
    for path in DECK, "short.so":
        assert "not a whole generator module" in refusal(run("--pgen", path, check=False))


def test_a_deck_loads_nothing_and_cannot_contradict_the_command_line(run, module, tmp_path):
    shutil.copy(module, tmp_path)
    named = run(keys={"simulation.pgen": "./mine.so"}, check=False)
    assert 'no generator "./mine.so" is built in' in refusal(named)
    other = run("--pgen", "mine.so", keys={"simulation.pgen": "uniform"}, check=False)
    assert 'is "uniform", but --pgen gives the generator "shock"' in refusal(other)


def test_a_restart_reports_another_generator(run, warm, module):
    def restart(folder, *args):
        return run("--restart", "--dry-run", *args, steps=9, folder=folder, check=False)

    folder = run("--pgen", warm).folder
    assert 'generator "warm", which is not built in' in refusal(restart(folder))
    assert 'but --pgen gives "shock"' in refusal(restart(folder, "--pgen", module))

    warm.write_text(SHOCK.read_text() + "// Edited.\n")
    folder = run("--pgen", warm).folder
    assert "which is not the built-in one of that name" in refusal(restart(folder))
    edited = restart(folder, "--pgen", module)
    assert edited.returncode == 0
    assert 'the source of the generator "shock" has changed' in edited.stderr


def test_a_run_may_change_form_at_a_restart(run, module):
    folder = run("--pgen", module, steps=30).folder
    result = run("--restart", steps=60, folder=folder)
    assert result.summary["first_step"] == 30
    assert "generator" not in result.stderr
    assert result.summary["state_checksum"] == run(steps=60).summary["state_checksum"]
