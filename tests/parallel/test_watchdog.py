"""Memory that climbs outside Foreshock is named, and stops the run before anything runs out."""

import re
import subprocess

import pytest
from small_decks import FAULTY_MPI, MIB, alone_on_the_device, box, run_keys, split

from conftest import BUILD

AMPLE = 10**6


def judge(looks, *, cap=0, unified=False):
    """Each look gives, in MiB, what differs from a quiet machine. Returns (look, text) pairs."""
    quiet = {"host": 100, "gpu": 1000, "gpu_free": AMPLE, "node_free": AMPLE, "cgroup_free": AMPLE}
    lines = [" ".join(str(int(v * MIB)) for v in (quiet | look).values()) for look in looks]
    command = [BUILD / "tests/judge_memory", str(int(unified)), str(cap * MIB)]
    output = subprocess.check_output(command, input="\n".join(lines), text=True)
    return [(int(look), text) for look, text in re.findall(r"^(\d+) (.*)$", output, re.M)]


# 20 MiB go at each look, so that the limit is reached at look 100.
LEAKS = {
    "host_cap": (lambda n: {"host": 100 + n}, {"cap": 3100}, "host", "simulation.memory"),
    "cgroup": (
        lambda n: {"host": 100 + n, "cgroup_free": 2000 - n},
        {},
        "host",
        "the job's cgroup",
    ),
    "host_node": (lambda n: {"host": 100 + n, "node_free": 2000 - n}, {}, "node", "the node"),
    "gpu": (lambda n: {"gpu": 1000 + n, "gpu_free": 2000 - n}, {}, "GPU", "the GPU"),
    "gpu_cap": (lambda n: {"gpu": 1000 + n}, {"cap": 3100}, "GPU", "simulation.memory"),
    "driver": (lambda n: {"node_free": 2000 - n}, {"unified": True}, "node", "the node"),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_named_and_stopped_shortly_before_its_limit(leak):
    look_after, options, gauge, limit = LEAKS[leak]
    *warnings, (last, text) = judge([look_after(20 * k) for k in range(101)], **options)
    assert 80 <= last <= 97
    assert text.endswith("so the run stops")
    assert gauge in text.split(" has grown")[0]
    assert f"; {limit} has" in text
    assert "climbs by 2 MiB a step" in text
    assert 1 <= len(warnings) <= 10


def test_a_leak_at_each_dump_adds_up():
    findings = judge([{"host": 100 + 5 * (k // 50)} for k in range(2000)], cap=1250)
    assert findings[-1][1].endswith("so the run stops")
    assert findings[-1][0] < 1500


CALM = {
    "first_dumps_close_to_the_cap": (
        [{"host": 100 + step} for step in (0, 0, 30, 30, 46, 47, 47.5, 48, 48, 48)],
        1150,
    ),
    "another_job_fills_the_gpu": (
        [{"gpu": 1000 + n, "gpu_free": 70000 - n} for n in (0, 500, 9000, 30000, 60000, 69990)],
        1200,
    ),
    "other_jobs_come_and_go_on_the_gpu": (
        [{"gpu": 1000 + 600 * (k % 8)} for k in range(500)],
        1200,
    ),
    "another_job_grows_on_a_roomy_node": ([{"node_free": AMPLE - 100 * k} for k in range(500)], 0),
    "everything_is_nearly_full_and_flat": (
        [{"gpu_free": 1, "node_free": 10, "cgroup_free": 1}] * 500,
        1100,
    ),
}


@pytest.mark.parametrize("case", CALM)
def test_there_is_no_false_alarm(case):
    looks, cap = CALM[case]
    assert judge(looks, cap=cap) == []


@alone_on_the_device
def test_a_leaking_mpi_stops_the_run_under_the_cap_and_it_resumes(foreshock):
    keys = box([64, 8]) | split(2, 1) | {"output.format": "disabled"}
    unbroken = run_keys(foreshock, keys, 600).summary
    cap = unbroken["forecast_bytes"] // MIB + 96
    keys |= {"simulation.memory": f"{cap} MiB"}
    leaking = FAULTY_MPI | {"LEAK_BYTES": str(MIB // 2)}
    stopped = run_keys(foreshock, keys, 600, env=leaking, check=False)
    assert stopped.returncode == 3
    rates = re.findall(r"host memory has grown by .* climbs by (\S+) KiB a step", stopped.stderr)
    assert len(rates) >= 2
    assert float(rates[-1]) == pytest.approx(512, rel=0.1)
    assert stopped.stderr.count("so the run stops") == 1
    assert stopped.summary["peak_bytes"] < cap * MIB
    resumed = run_keys(foreshock, keys, 600, "--restart", folder=stopped.folder).summary
    assert resumed["first_step"] > 0
    assert resumed["state_checksum"] == unbroken["state_checksum"]
