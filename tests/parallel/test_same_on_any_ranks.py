"""The state, the history and every dump are the same to the bit, however the work is shared."""

import os
from pathlib import Path

import numpy as np
import pytest
from small_decks import AUDITED, EVERY_OUTPUT, assert_same_run, audit, box, run_keys, split

TRANSPORTS = ("device", "staged", "put")
WIDE_FILTER = {"algorithms.current_filters": 32}
CUBIC_AND_WIDE = {
    "algorithms.deposit.order": 3,
    "algorithms.timestep.CFL": 0.6,
    "algorithms.fieldsolver.delta_x": -0.05,
    "algorithms.fieldsolver.delta_y": -0.03,
    "algorithms.fieldsolver.beta_xy": 0.04,
    "algorithms.fieldsolver.beta_zx": 0.02,
    "particles.species.1.pusher": "Vay",
}
QUADRATIC_PRESET = {
    "algorithms.deposit.order": 2,
    "algorithms.fieldsolver.preset": "anti_cherenkov",
}
WINDOW = {"grid.moving_window.downstream": 20, "setup.drift_ux": 3, "setup.injector_velocity": 1}
WINDOW |= {"setup.Bmag": 8}

# Deck keys, steps, and the ways to run them: (threads, decomposition).
CASES = {
    "shock_1d": (
        box([400], "shock") | {"particles.ppc0": 16},
        200,
        [(2, split(1)), (1, split(7, transport="put")), (1, split(3, balance=False))],
    ),
    "shock_2d": (
        box([300, 18], "shock"),
        100,
        [
            (2, split(3, 1, transport="staged")),
            (1, split(4, 1, transport="put")),
            (1, split(7, 1, transport="device")),
            (1, split(2, 2, balance=False)),
            (1, split(1, 7)),
            (1, split(4, 2, transport="device")),
        ],
    ),
    "shock_3d_between_side_walls": (
        box([96, 9, 6], "shock", "walls", "walls"),
        50,
        [(1, split(2, 2, 2)), (2, split(3, 1, 1)), (1, split(1, 2, 2, transport="put"))],
    ),
    "periodic_1d_with_one_cell_a_rank": (
        box([7]) | WIDE_FILTER | {"particles.ppc0": 50},
        50,
        [(1, split(7, transport="device")), (1, split(2, transport="put"))],
    ),
    "periodic_2d_with_a_halo_wider_than_the_box": (
        box([23, 4]) | WIDE_FILTER,
        50,
        [(1, split(2, 4, transport="staged")), (2, split(3, 1))],
    ),
    "periodic_3d": (
        box([17, 10, 9]) | {"setup.temperature": 2},
        30,
        [(1, split(2, 2, 2, transport="put")), (2, split(1, 1, 3, transport="device"))],
    ),
    "walls_and_layers_with_downsampled_output": (
        box([23, 21], "walls", "open") | {"output.fields.downsampling": [7, 4]},
        50,
        [(1, split(7, 1)), (1, split(2, 3))],
    ),
    "vacuum_beside_a_conductor_in_a_tangential_field": (
        box([200, 5], "open", "walls", pgen="shock")
        | {"setup.filling_fraction": 0, "setup.Bphi": 90, "output.fields.downsampling": [3, 1]},
        50,
        [(1, split(4, 1, balance=False)), (1, split(7, 1))],
    ),
    "quadratic_shock_with_the_preset": (
        box([300, 9], "shock") | QUADRATIC_PRESET | {"algorithms.timestep.CFL": 0.7},
        100,
        [(2, split(3, 1)), (1, split(2, 3))],
    ),
    "cubic_shock_between_walls_with_a_wide_stencil": (
        box([96, 5, 3], "shock", "walls", "walls") | CUBIC_AND_WIDE,
        50,
        [(1, split(3, 1, 1)), (1, split(1, 5, 1)), (1, split(2, 1, 3, balance=False))],
    ),
    "cubic_periodic_with_one_cell_a_rank": (
        box([5, 2]) | CUBIC_AND_WIDE | {"particles.ppc0": 20},
        50,
        [(1, split(5, 1)), (1, split(2, 2))],
    ),
    "moving_window_1d": (
        box([260], "shock") | WINDOW,
        700,
        [(1, split(7, transport="put")), (2, split(3))],
    ),
    "moving_window_2d_with_the_preset": (
        box([200, 5], "shock") | WINDOW | QUADRATIC_PRESET | {"algorithms.timestep.CFL": 0.7},
        600,
        [(1, split(2, 2)), (1, split(4, 1))],
    ),
    "some_ranks_empty": (
        box([300, 4], "shock") | {"setup.filling_fraction": 0.05},
        30,
        [(1, split(3, 1, balance=False)), (1, split(7, 1))],
    ),
    "all_ranks_empty": (
        box([300, 4], "shock") | {"particles.ppc0": 0},
        50,
        [(1, split(3, 1)), (1, split(7, 1, balance=False))],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_ranks_threads_and_transports_change_nothing(foreshock, case):
    keys, steps, ways = CASES[case]
    keys = EVERY_OUTPUT | {"output.interval": steps // 2} | keys
    reference = run_keys(foreshock, keys, steps)
    assert reference.steps("particles") == [0, steps // 2, steps]
    assert reference.history.get("window_start", [np.inf])[-1] > 40
    for threads, way in ways:
        result = run_keys(foreshock, keys | way, steps, threads=threads)
        ranks = way["simulation.domain.decomposition"]
        assert result.summary["decomposition"][: len(ranks)] == ranks
        assert_same_run(result, reference)


@pytest.mark.smoke
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_cold_beam_that_overflows_the_mailboxes_loses_nothing(foreshock, transport):
    keys = box([160, 4], "shock") | EVERY_OUTPUT
    keys |= {"setup.drift_ux": 10, "setup.temperature": 0, "particles.ppc0": 16}
    reference = run_keys(foreshock, keys, 50)
    result = run_keys(foreshock, keys | split(2, 1, transport=transport), 50, program=AUDITED)
    assert result.summary["transport"] == transport
    assert audit(result)["most_rounds"] >= 3
    assert_same_run(result, reference)


def test_bunches_that_overflow_the_mailboxes_between_fixed_cuts_lose_nothing(foreshock):
    keys = box([24], "walls") | {"setup.drift_ux": 3, "setup.temperature": 0}
    keys |= {"setup.Btheta": 90, "setup.Bmag": 3, "particles.ppc0": 1000}
    result = run_keys(foreshock, keys | split(4), 60, program=AUDITED)
    assert audit(result)["most_rounds"] >= 2
    assert_same_run(result, run_keys(foreshock, keys, 60))


@pytest.mark.skipif("FORESHOCK_NARROW_BUILD" not in os.environ, reason="no FORESHOCK_NARROW_BUILD")
@pytest.mark.parametrize("case", CASES)
def test_the_same_at_another_vector_width(foreshock, case):
    narrow = Path(os.environ["FORESHOCK_NARROW_BUILD"]).resolve() / "foreshock"
    keys, steps, _ = CASES[case]
    keys = EVERY_OUTPUT | keys
    assert_same_run(
        run_keys(foreshock, keys, steps, program=narrow), run_keys(foreshock, keys, steps)
    )
