"""The theory and the verdict of tools/validate. Its studies are a stage of CI."""

import importlib
import subprocess
import sys

import numpy as np
import pytest

from conftest import BUILD, ROOT


@pytest.fixture
def validation(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    return lambda module: importlib.import_module(f"validation.{module}")


@pytest.mark.parametrize(
    ("sigma", "speed", "compression"), [(0.1, 0.523, 2.90), (1, 0.765, 2.30), (3, 0.887, 2.12)]
)
def test_the_jump_with_index_three_halves(validation, sigma, speed, compression):
    mhd = validation("mhd")
    jump = mhd.perpendicular_jump(10, sigma, mhd.index_three_halves)
    assert (round(jump.speed, 3), round(jump.compression, 2)) == (speed, compression)


@pytest.mark.parametrize("theta", [0.01, 1, 5])
def test_the_heat_of_a_planar_gas(validation, theta):
    heat = (np.arange(400_000) + 0.5) * 1e-4 * theta
    mean = np.average(heat, weights=(1 + heat) * np.exp(-heat / theta))
    assert validation("mhd").planar_juttner(theta) == pytest.approx(mean, rel=1e-7)


def test_the_solver_predicts_the_same_jumps(validation, foreshock):
    mhd, ions = validation("mhd"), validation("ion_shocks")
    pairs = validation("pair_shocks").cases(large=False)
    jumps = [(ions.cases(large=False)[5], ions.FLOWS[5].jump)] + [
        (case, mhd.perpendicular_jump(*flow, mhd.planar_juttner, case.keys["setup.temperature"]))
        for flow, case in pairs.items()
    ]
    for case, jump in jumps:
        predicted = foreshock(case.deck, "--steps", 1).summary["predicted_shock"]
        assert predicted["speed"] == pytest.approx(jump.speed, rel=1e-5)  # printed to six digits
        assert predicted["compression"] == pytest.approx(jump.compression, rel=1e-5)


def test_a_miss_and_a_wrong_build_give_their_exit_status(tmp_path):
    def validate(*args):
        command = [sys.executable, ROOT / "tools/validate", "--output", tmp_path, *args]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert validate("cherenkov", "--build", BUILD).returncode == 0
    assert (tmp_path / "cherenkov.png").is_file()

    saved = tmp_path / "cherenkov" / "preset.npz"
    arrays = dict(np.load(saved))
    np.savez(saved, **arrays | {"energy_magnetic": 1e4 * arrays["energy_magnetic"]})
    missed = validate("cherenkov", "--reuse", "--build", tmp_path)
    assert missed.returncode == 1
    assert "MISS cherenkov" in missed.stdout

    refused = validate("precision_shock", "--build", tmp_path)
    assert refused.returncode == 2
    assert "not a single-precision Foreshock" in refused.stderr
