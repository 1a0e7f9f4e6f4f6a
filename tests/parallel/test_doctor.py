"""The doctor, and the validation that builds on it."""

import os
import re
import subprocess
import sys

import pytest
from small_decks import FAULTY_MPI, alone_on_the_device

from conftest import BUILD, ROOT, environment


def trials(result):
    return dict(re.findall(r"^transport  (\w+) (ok|FAILED|was not tried)", result.stdout, re.M))


@pytest.mark.smoke
def test_the_doctor_reports_ranks_environment_hdf5_and_every_transport(foreshock, tmp_path):
    variables = {"HSA_OVERRIDE_GFX_VERSION": "9.4.2", "MPICH_GPU_SUPPORT_ENABLED": "1"}
    result = foreshock(None, "--doctor", ranks=3, env=variables)
    assert re.findall(r"^  rank (\d)", result.stdout, re.M) == ["0", "1", "2"]
    for name, value in variables.items():
        assert result.stdout.count(f"  {name}={value}\n") == 1
    assert result.stdout.count("advice     HSA_OVERRIDE_GFX_VERSION") == 1
    assert "hdf5       ok" in result.stdout
    assert trials(result) == {"staged": "ok", "device": "ok", "put": "ok"}
    assert len(re.findall(r"latency \S+ us, bandwidth \S+ GB/s", result.stdout)) == 3
    assert result.stdout.endswith("verdict    ok\n")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("fault", "device", "put"),
    [
        ({"FAULT_CALL": "direct", "FAULT": "segv"}, "FAILED", "was not tried"),
        ({"FAULT_CALL": "direct", "FAULT": "error"}, "FAILED", "was not tried"),
        ({"FAULT_CALL": "put", "FAULT": "abort", "FAULT_RANK": "1"}, "ok", "FAILED"),
        ({"FAULT_CALL": "put", "FAULT": "drop"}, "ok", "FAILED"),
    ],
    ids=["crash", "mpi_error", "abort_on_one_rank", "lost_data"],
)
def test_a_broken_transport_does_not_take_the_report_with_it(foreshock, fault, device, put):
    result = foreshock(None, "--doctor", ranks=2, env=FAULTY_MPI | fault, check=False)
    assert result.returncode == 1
    assert "hdf5       ok" in result.stdout
    assert trials(result) == {"staged": "ok", "device": device, "put": put}
    assert len(re.findall(r'FAILED: .*transport = "staged"', result.stdout)) == 1
    assert result.stdout.count("verdict    FAILED") == 1


def test_the_doctor_goes_on_past_a_missing_folder_and_a_mismatched_launcher(foreshock):
    launcher = {"SLURM_STEP_NUM_TASKS": "4"}
    result = foreshock(None, "--doctor", "--output", "absent", env=launcher, check=False)
    assert result.returncode == 1
    assert "hdf5       FAILED: cannot write in absent" in result.stdout
    assert "each is an MPI job of its own" in result.stdout
    assert trials(result)["staged"] == "ok"


GOOD_CRAY = {"version": "9.0.1", "gtl": 1, "visible": 4, "sharing": 1, "unified": 0}
GOOD_VARIABLES = {"MPICH_GPU_SUPPORT_ENABLED": "1", "GTL_HSA_VSMSG_CUTOFF_SIZE": "0"}


@pytest.mark.parametrize(
    ("change", "variables", "remedy"),
    [
        ({}, {}, None),
        ({"version": "8.1.33"}, {}, None),
        ({"version": "8.1.32"}, {}, "later cray-mpich"),
        ({"gtl": 0}, {}, "craype-accel"),
        ({"visible": 1}, {}, "--gpu-bind=none"),
        ({"visible": 1, "sharing": 4}, {}, "one rank for each GPU"),
        ({"unified": 1}, {}, "not by sacct"),
        ({}, {"MPICH_GPU_SUPPORT_ENABLED": "0"}, "export MPICH_GPU_SUPPORT_ENABLED=1"),
        ({}, {"GTL_HSA_VSMSG_CUTOFF_SIZE": ""}, "GTL_HSA_VSMSG_CUTOFF_SIZE=0"),
    ],
)
def test_each_trap_of_a_cray_has_its_own_remedy(change, variables, remedy):
    version, *numbers = (GOOD_CRAY | change).values()
    library = f"MPI VERSION    : CRAY MPICH version {version}.15 (ANL base 3.4a2)"
    command = [BUILD / "tests/list_traps", library, *map(str, numbers)]
    own = {key: value for key, value in os.environ.items() if not key.startswith("HSA_")}
    advice = subprocess.check_output(command, env=own | GOOD_VARIABLES | variables, text=True)
    assert [remedy in line for line in advice.splitlines()] == ([True] if remedy else [])


def validate(folder, variables):
    options = ["--build", BUILD, "--output", folder, "--skip-suite", "--steps", "400"]
    done = subprocess.run(
        [sys.executable, ROOT / "tools/validate-apu", *options, "--cells", "256", "4"],
        env=environment() | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (folder / "memory.png").exists(), done.stderr
    return done, (folder / "report.html").read_text()


@alone_on_the_device
def test_validation_passes_and_says_which_transport_to_avoid(tmp_path):
    done, report = validate(tmp_path, FAULTY_MPI | {"FAULT_CALL": "put", "FAULT": "segv"})
    assert done.returncode == 0, done.stdout
    assert done.stdout.splitlines()[-1].startswith("PASS")
    assert "skipped transport put" in done.stdout
    assert re.search(r"ok +the same final state: (\w+), \1$", done.stdout, re.M)
    for part in ("PASS", "data:image/png", "<h2>doctor", "<h2>soak, staged", "<h2>soak, device"):
        assert part in report


def test_validation_fails_with_a_leaking_mpi(tmp_path):
    done, report = validate(tmp_path, FAULTY_MPI | {"LEAK_BYTES": str(2**16)})
    assert done.returncode == 1
    assert done.stdout.splitlines()[-1].startswith("FAIL")
    for transport in ("staged", "device", "put"):
        assert f"FAILED  {transport}: host memory grew by" in report
        assert f"FAILED  {transport}: the watchdog fired" in report
