"""Memory is planned before the first step, as forecast, and stays flat from then on."""

import re

import pytest
from small_decks import (
    AUDITED,
    EVERY_OUTPUT,
    MIB,
    alone_on_the_device,
    audit,
    box,
    forecast_by_purpose,
    run_keys,
    split,
)

from conftest import ROOT


@pytest.mark.parametrize("transport", ["device", "staged", "put"])
def test_the_loop_allocates_nothing(foreshock, transport):
    keys = box([160, 8], "shock") | EVERY_OUTPUT | split(2, 1, transport=transport)
    keys |= {"output.fields.downsampling": 2, "checkpoint.keep": 1, "checkpoint.interval": 30}
    result = run_keys(foreshock, keys, 70, program=AUDITED)
    counts = audit(result)
    assert result.steps("checkpoints") == [70]
    assert counts["host_before"] > 0
    assert counts["device_before"] > 0
    assert counts["host_in_loop"] == counts["device_in_loop"] == 0


@alone_on_the_device
def test_memory_is_flat_over_100000_steps_and_500_dumps(foreshock):
    result = foreshock(ROOT / "inputs/soak.txt", "--steps", 100_000, ranks=2)
    history = result.history
    assert len(result.steps("fields")) == 501
    assert history["particles_1"][-1] > 3 * history["particles_1"][0]
    warm = history["step"] >= 400
    assert history["rss_bytes"][warm].max() - history["rss_bytes"][warm][0] < 2 * MIB
    assert history["device_bytes"][warm].max() == history["device_bytes"][warm][0]
    assert result.summary["peak_bytes"] == pytest.approx(result.summary["forecast_bytes"], rel=0.05)
    assert "has grown" not in result.stderr


LARGE = box([1024, 256], "shock") | {"particles.ppc0": 16, "setup.filling_fraction": 0.9}
NO_OUTPUT = {"output.format": "disabled"}
ALL_OUTPUT = {"output.particles.stride": 1, "checkpoint.keep": 1}


@alone_on_the_device
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param(box([64, 8]) | NO_OUTPUT, id="small_and_silent"),
        pytest.param(box([64, 8]) | ALL_OUTPUT, id="small_with_output"),
        pytest.param(LARGE | NO_OUTPUT | split(2, 1), id="large_and_silent"),
        pytest.param(LARGE | ALL_OUTPUT | split(1, 2), id="large_with_output"),
    ],
)
def test_the_peak_is_within_5_percent_of_the_forecast(foreshock, keys):
    summary = run_keys(foreshock, keys, 2).summary
    assert summary["peak_bytes"] == pytest.approx(summary["forecast_bytes"], rel=0.05)


def test_a_dry_run_forecasts_10_to_the_11_particles_and_takes_none(foreshock):
    keys = box([16384, 1024, 1024], "shock") | {"particles.ppc0": 8, "checkpoint.keep": 2}
    result = run_keys(foreshock, keys, 20000, "--dry-run", "--ranks", 64)
    particles = float(re.search(r"for up to (\S+) particles", result.stdout)[1])
    assert particles > 1e11
    assert 64 * forecast_by_purpose(result)["particles"] > 24 * particles
    assert re.search(r"^  checkpoints +\S+ TiB$", result.stdout, re.M)
    assert not result.folder.exists()


@alone_on_the_device
def test_a_refusal_names_a_number_of_ranks_that_does(foreshock):
    keys = LARGE | NO_OUTPUT | {"particles.ppc0": 32}
    two = run_keys(foreshock, keys, 0, ranks=2).summary["forecast_bytes"]
    keys |= {"simulation.memory": f"{two // MIB * 21 // 20} MiB"}
    refused = run_keys(foreshock, keys, 1, check=False)
    assert refused.returncode == 2
    assert refused.stderr.count("does not fit in memory") == 1
    assert not (refused.folder / "history.csv").exists()
    ranks = int(re.search(r"(\d+) ranks with as much memory each would do", refused.stderr)[1])
    assert ranks == 2
    assert run_keys(foreshock, keys, 1, ranks=ranks).summary["peak_bytes"] <= two * 21 // 20


def test_a_cap_below_the_runtimes_is_beyond_any_number_of_ranks(foreshock):
    keys = LARGE | {"simulation.memory": "1 MiB"}
    refused = run_keys(foreshock, keys, 1, ranks=2, check=False)
    assert refused.returncode == 2
    assert refused.stderr.count("no number of ranks would do") == 1
