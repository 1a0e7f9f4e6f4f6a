"""The example job script under a real Slurm, and the scaling tool."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from small_decks import BASE, EVERY_OUTPUT, ON_GPU, assert_same_run, box, run_keys

from conftest import BUILD, ROOT, Result, cmake_setting, environment, settings


@pytest.mark.skipif(
    os.geteuid() != 0 or not all(map(shutil.which, ("slurmd", "slurmctld", "munged", "ip"))),
    reason="starting a one-node Slurm needs root, slurmd, slurmctld, munge and iproute2",
)
def test_a_batch_job_under_srun_equals_a_lone_process(foreshock, tmp_path):
    if "mpich" in cmake_setting("MPIEXEC_EXECUTABLE"):
        pytest.skip("this Slurm starts ranks through PMIx, as Open MPI wants")
    keys = box([160, 8], "shock") | EVERY_OUTPUT
    (tmp_path / "deck.txt").write_text(BASE)
    log = tmp_path / "job.log"
    job = ["sbatch", "--wait", "--ntasks=2", f"--output={log}", ROOT / "tools/slurm/cpu.sbatch"]
    options = ["deck.txt", "--output", "job", "--steps", "50", *settings(keys)]
    done = subprocess.run(
        [ROOT / "tools/with-slurm.sh", *job, *options],
        cwd=tmp_path,
        env=environment() | {"FORESHOCK_BUILD": str(BUILD)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr + log.read_text()
    result = Result(0, "", "", tmp_path / "job")
    assert result.summary["decomposition"] == [2, 1, 1]
    assert_same_run(result, run_keys(foreshock, keys, 50))


@pytest.mark.skipif(ON_GPU, reason="it measures CPU ranks")
def test_weak_scaling_compares_ranks_with_independent_runs():
    launcher = f"{cmake_setting('MPIEXEC_EXECUTABLE')} -n"
    options = ["2", "--build", BUILD, "--launcher", launcher, "--cells", "64", "--steps", "20"]
    command = [sys.executable, ROOT / "tools/weak-scaling", *options]
    row = subprocess.check_output(command, env=environment(), text=True).splitlines()[-1]
    ranks, together, apart, percent = map(float, re.findall(r"[\d.]+", row))
    assert ranks == 2
    # Times are printed to 0.001 ms, and the efficiency to 0.1%.
    assert percent == pytest.approx(
        100 * apart / together, rel=0.001 / min(apart, together), abs=0.1
    )
