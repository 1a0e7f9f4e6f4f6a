"""Signals and time limits stop a run at a checkpoint."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from restart_kit import assert_same_run, checkpoint_steps, meddling, running, shock

from conftest import BUILD, ROOT, Result, environment, settings


def assert_stopped(job, cause):
    step = job.summary["steps"]
    assert job.returncode == 3 and job.summary["status"] == "stopped"
    assert job.stderr.count(f"{cause} at step {step}, with a checkpoint") == 1
    assert job.history["step"][-1] == step == checkpoint_steps(job.folder)[-1]
    return step


@pytest.mark.parametrize(("name", "ranks"), [("SIGTERM", 1), ("SIGINT", 1), ("SIGUSR1", 2)])
def test_a_signal_stops_the_run_at_a_checkpoint(foreshock, tmp_path, name, ranks):
    """Open MPI's mpirun hands SIGUSR1 on. After the other two it kills its ranks."""
    with running(tmp_path, folder := tmp_path / "run", ranks=ranks) as process:
        process.send_signal(getattr(signal, name))
        stderr = process.communicate(timeout=120)[1]
    end = assert_stopped(Result(process.returncode, "", stderr, folder), name) + 11
    job = foreshock(shock(), "--restart", "--steps", end, folder=folder)
    assert_same_run(job, foreshock(shock(), "--steps", end))


@pytest.mark.smoke
@pytest.mark.parametrize(("seconds_a_step", "stop"), [(1, 3), (0, 32)])
def test_one_ranks_signal_stops_all_at_the_next_look(foreshock, seconds_a_step, stop):
    """It comes before the third look: slow steps get one each, fast ones one in 16 after the first.
    A stop is worth a checkpoint even where the deck wants none."""
    env = meddling(tick=seconds_a_step, signal=int(signal.SIGTERM), event=5, rank=2)
    job = foreshock(shock(), "--set=checkpoint.keep=0", ranks=3, env=env, check=False)
    assert assert_stopped(job, "SIGTERM") == stop


@pytest.mark.parametrize("limit", ["SLURM_JOB_END_TIME", "checkpoint.time_limit"])
def test_a_run_stops_in_time_for_its_limit(foreshock, limit):
    """Steps take 10 s, and step n ends at 10 (n + 1) s. Of 600 s, two steps and 30 s are kept."""
    by_slurm = limit == "SLURM_JOB_END_TIME"
    env = meddling(tick=10) | {"SLURM_JOB_END_TIME": str(10**9 + (600 if by_slurm else 900))}
    keys = settings({"checkpoint.time_limit": "00:15:00" if by_slurm else "00:10:00"})
    assert assert_stopped(foreshock(shock(), *keys, ranks=2, env=env, check=False), limit) == 54


def test_a_job_with_no_time_left_still_gains_a_step(foreshock):
    job = foreshock(shock(), env={"SLURM_JOB_END_TIME": "1"}, check=False)
    assert assert_stopped(job, "SLURM_JOB_END_TIME") == 1


# Holds the job's first slot open until the signal: its deck is endless, and is then cut short.
SLURM_SESSION = """
set -e
await() { for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done; return 1; }
job=$(sbatch --parsable --ntasks=2 --output=log "$1" deck.txt --output run)
await '[ -e run/history.csv ]'
scancel --signal=USR1 $job
await '[ "$(squeue -h -j $job -o %T)" = PENDING ]'
cp run/summary.json stopped.json
runtime=$(awk '/"steps"/ { print ($2 + 30.5) / 8 }' stopped.json)
sed -i "s/runtime = .*/runtime = $runtime/" deck.txt
sleep 1  # a job that starts again within the same second is taken for the revoked one
scontrol update JobId=$job StartTime=now
await '[ -z "$(squeue -h -j $job)" ]'
scontrol show job $job
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="starting Slurm takes root")
@pytest.mark.skipif(not shutil.which("slurmctld"), reason="Slurm is not installed")
def test_the_batch_script_requeues_itself_under_slurm(foreshock, tmp_path):
    if subprocess.run(["unshare", "--net", "--pid", "--fork", "true"], check=False).returncode:
        pytest.skip("this container allows no namespaces to confine Slurm to")
    (deck := tmp_path / "deck.txt").write_text(
        shock(1).replace("interval = 20", "interval = 10000")
    )
    script = ROOT / "tools" / "slurm" / "requeue.sbatch"
    session = subprocess.run(
        [ROOT / "tools" / "with-slurm.sh", "bash", "-c", SLURM_SESSION, "session", script],
        cwd=tmp_path,
        env=environment() | {"FORESHOCK": str(BUILD / "foreshock")},
        capture_output=True,
        text=True,
        timeout=400,
        check=False,
    )
    log = (tmp_path / "log").read_text()
    assert "JobState=COMPLETED" in session.stdout and "Restarts=1" in session.stdout, session.stderr
    assert log.count("stopped by SIGUSR1") == 1
    job, stop = Result(0, log, "", tmp_path / "run"), (tmp_path / "stopped.json").read_text()
    assert job.summary["first_step"] == json.loads(stop)["steps"]
    assert job.summary["decomposition"] == [2, 1, 1]
    assert_same_run(job, foreshock(deck))
