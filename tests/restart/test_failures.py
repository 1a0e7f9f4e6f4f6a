"""Each failure ends all ranks with one message, and leaves earlier output readable."""

import errno
import os
import resource
import subprocess

import pytest
from restart_kit import (
    ON_GPU,
    assert_same_run,
    assert_whole_and_finite,
    box,
    checkpoint_steps,
    errors,
    meddling,
    running,
    shock,
)

from conftest import Result, environment, launch_command, settings

TAMPER = "tests/restart_tamper"


def assert_failed(job, cause, remedy):
    assert job.returncode == 1, job.stderr
    (message,) = errors(job)
    assert cause in message and remedy in message


@pytest.mark.parametrize(
    ("path", "code", "rank", "cause"),
    [
        pytest.param(
            "checkpoint.00000020", errno.ENOSPC, None, "No space", marks=pytest.mark.smoke
        ),
        ("checkpoint.00000020", errno.EDQUOT, 1, "quota exceeded"),
        ("checkpoint.00000020", errno.EIO, 0, "Input/output error"),
        ("fields.00000020", errno.EIO, None, "Input/output error"),
        ("history.csv", errno.ENOSPC, 0, "No space"),
    ],
)
def test_a_write_that_fails(foreshock, path, code, rank, cause):
    keys = settings({"checkpoint.interval": 10, "checkpoint.keep": 1})
    folder = foreshock(shock(), *keys, "--steps", 10).folder
    env = meddling(path=path, errno=code, **({} if rank is None else {"rank": rank}))
    options = *keys, "--restart", "--steps", 30
    job = foreshock(shock(), *options, ranks=3, folder=folder, env=env, check=False)
    assert_failed(job, cause, "--restart")
    assert path in errors(job)[0]
    assert checkpoint_steps(folder) == [10] and not (folder / "summary.json").exists()
    assert_whole_and_finite(folder)


def test_a_write_that_fails_on_the_rank_that_gathers_for_the_others(foreshock):
    """Cut along y, the ranks' parts of a field interleave, and take several rounds to gather."""
    keys = {"grid.resolution": [2000, 1200], "grid.extent": [[0, 500], [0, 300]]}
    keys |= {"simulation.domain.decomposition": [1, 2], "particles.ppc0": 0.25}
    env = meddling(path="fields.", errno=errno.ENOSPC, bytes=100_000)
    job = foreshock(shock(), *settings(keys), "--steps", 0, ranks=2, env=env, check=False)
    assert_failed(job, "No space", "--restart")
    assert not list((job.folder / "fields").iterdir())


def test_a_disk_that_fills_up(foreshock, tmp_path):
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"], check=False).returncode:
        pytest.skip("no namespace can be made to mount a small disk in")
    (tmp_path / "disk").mkdir()
    (tmp_path / "deck.txt").write_text(shock())
    script = """mount -t tmpfs -o size=2m tmpfs disk && "$@" deck.txt --output disk/run
                status=$?; cp -r disk/run run; exit $status"""
    keys = settings({"checkpoint.interval": 10})
    done = subprocess.run(
        [
            "unshare",
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            "sh",
            *launch_command(3),
            *keys,
        ],
        cwd=tmp_path,
        env=environment(),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    folder = tmp_path / "run"
    assert_failed(Result(done.returncode, "", done.stderr, folder), "No space", "--restart")
    assert_whole_and_finite(folder)
    options = *keys, "--steps", checkpoint_steps(folder)[-1] + 30
    job = foreshock(shock(), *options, "--restart", folder=folder)
    assert_same_run(job, foreshock(shock(), *options))


def test_a_limit_on_the_size_of_files(tmp_path):
    with running(tmp_path, folder := tmp_path / "run", "--set=checkpoint.interval=50") as process:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (120_000, 120_000))
        stderr = process.communicate(timeout=120)[1]
    assert_failed(Result(process.returncode, "", stderr, folder), "File too large", "--restart")
    assert_whole_and_finite(folder)


@pytest.mark.parametrize(
    ("blocked", "remedy"),
    [("", "--output"), ("checkpoints", "write_path"), ("spectra", "permissions")],
)
def test_a_folder_that_cannot_be_written(foreshock, tmp_path, blocked, remedy):
    """A file stands in its place, since permissions do not stop root."""
    (path := tmp_path / "run" / blocked).parent.mkdir(exist_ok=True)
    path.touch()
    job = foreshock(shock(), "--steps", 5, ranks=3, folder=tmp_path / "run", check=False)
    assert_failed(job, str(path), remedy)


def test_a_second_job_in_the_same_folder(foreshock, tmp_path):
    saves = settings({"checkpoint.write_path": str(tmp_path / "saves")})
    with running(tmp_path, folder := tmp_path / "run", *saves) as process:
        job = foreshock(shock(), "--overwrite", ranks=2, folder=folder, check=False)
        assert_failed(job, f"another job is writing to {folder}", "--output")
        job = foreshock(shock(), *saves, "--restart", check=False)
        assert_failed(job, "another job is writing", "checkpoint.write_path")
        assert process.poll() is None and job.steps("fields") == []
        assert (folder / "fields" / "fields.00000020.h5").exists()


@pytest.mark.parametrize(
    ("how", "keys"),
    [
        ("field", {"output.interval": 1}),
        ("momentum", {"checkpoint.interval": 1}),
        # With no current and no field solver, nothing but a look at the state can find these.
        ("field", {"checkpoint.interval": 1, "particles.ppc0": 0}),
        (
            "momentum",
            {
                "output.interval": 1,
                "simulation.pgen": "uniform",
                "particles.species.2.pusher": "None",
            },
        ),
    ],
)
def test_a_nan_is_caught_before_any_file_holds_it(foreshock, how, keys):
    env = {"TAMPER": how, "TAMPER_STEP": "6", "TAMPER_LAST": "1"}
    options = *settings(keys), "--steps", 30
    job = foreshock(shock(), *options, ranks=3, program=TAMPER, env=env, check=False)
    assert_failed(job, "by step 7", "CFL")
    assert "number" in errors(job)[0]
    assert max(job.steps("fields") + checkpoint_steps(job.folder)) == 6
    assert_whole_and_finite(job.folder)


@pytest.mark.parametrize(
    ("how", "cause", "remedy"),
    [("flood", "pool is exhausted", "--restart"), ("beam", "close to overflowing", "CFL")],
)
def test_too_many_particles(foreshock, how, cause, remedy):
    """The fields stand still, so that the beam's current builds up in peace."""
    keys = settings(box(2000) | {"algorithms.fieldsolver.enable": False})
    env = {"TAMPER": how, "TAMPER_STEP": "2"}
    job = foreshock(shock(), *keys, "--steps", 400, ranks=2, program=TAMPER, env=env, check=False)
    assert_failed(job, cause, remedy)
    assert_whole_and_finite(job.folder)
    assert not checkpoint_steps(job.folder)


@pytest.mark.skipif(not ON_GPU, reason="not a GPU build")
@pytest.mark.parametrize("where", [{}, {"TAMPER_LAST": "1"}], ids=["first rank", "last rank"])
def test_a_gpu_call_that_fails(foreshock, where):
    env = {"TAMPER": "gpu", "TAMPER_STEP": "22"} | where
    job = foreshock(shock(), "--steps", 40, ranks=2, program=TAMPER, env=env, check=False)
    assert_failed(job, "the GPU failed", "--restart")
    assert_whole_and_finite(job.folder)


@pytest.mark.skipif(not ON_GPU, reason="not a GPU build")
def test_a_missing_gpu(foreshock):
    env = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
    job = foreshock(shock(), "--steps", 5, ranks=2, env=env, check=False)
    assert_failed(job, "no GPU", "FORESHOCK_BACKEND=cpu")
    assert not os.path.exists(job.folder)
