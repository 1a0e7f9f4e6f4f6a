"""A run that starts does not run out of room, and its ranks stay evenly loaded."""

import subprocess

import numpy as np
import pytest
from small_decks import box, run_keys, split

from conftest import BUILD, PUBLIC_DECKS, needs_public_decks, settings

QUIET = {"output.format": "disabled", "output.stats.interval": 40}
EMPTY_AT_FIRST = {"setup.filling_fraction": 0, "particles.ppc0": 32}
COLD_AND_FAST = {"setup.drift_ux": 30, "setup.temperature": 0, "setup.Btheta": 90}

HARD_CASES = {
    "supply_at_twice_the_speed_of_light": (
        box([1500], "shock")
        | split(8)
        | EMPTY_AT_FIRST
        | COLD_AND_FAST
        | {"setup.injector_velocity": 1, "setup.Bmag": 3, "algorithms.timestep.CFL": 0.99},
        1000,
    ),
    "injector_that_stays_by_the_wall": (
        box([16], "shock")
        | split(3)
        | EMPTY_AT_FIRST
        | COLD_AND_FAST
        | {"setup.injector_velocity": 0, "setup.temperature": 2, "setup.Bmag": 0.3},
        400,
    ),
    "uniform_plasma_that_piles_up_at_a_wall": (
        box([140], "walls") | split(7) | COLD_AND_FAST | {"particles.ppc0": 64, "setup.Bmag": 3},
        400,
    ),
    "oblique_shock_between_side_walls": (
        box([96, 60], "shock", "walls")
        | split(1, 4)
        | {"setup.Btheta": 45, "setup.Bphi": 90, "setup.Bmag": 3, "setup.drift_ux": 2},
        200,
    ),
    # Nine cells are two tiles, and there are far more particles than the least transit buffer.
    "hot_plasma_in_slivers_of_tiles": (
        box([9, 9, 9]) | split(2, 1, 1) | {"setup.temperature": 100, "particles.ppc0": 3000},
        3,
    ),
}


@pytest.mark.parametrize("case", HARD_CASES)
def test_the_planned_room_holds_every_particle(foreshock, case):
    keys, steps = HARD_CASES[case]
    history = run_keys(foreshock, QUIET | keys, steps).history
    assert history["step"][-1] == steps
    for s in "12":
        gained = history[f"entered_{s}"] - history[f"left_{s}"]
        count = history[f"particles_{s}"]
        np.testing.assert_array_equal(count, count[0] + gained)


AMPLE = 10**9


@pytest.mark.parametrize(
    ("slabs", "moves"),
    [
        pytest.param([(3000, AMPLE, AMPLE), (1000, AMPLE, AMPLE)], [-10], id="to_equal_loads"),
        pytest.param([(1000, AMPLE, AMPLE), (9000, AMPLE, AMPLE)], [16], id="one_move_at_most"),
        pytest.param([(3000, AMPLE, AMPLE), (1000, 350, AMPLE)], [-3], id="pool_of_the_taker"),
        pytest.param([(3000, AMPLE, AMPLE), (1000, -5, AMPLE)], [0], id="full_taker"),
        pytest.param([(3000, AMPLE, 1100), (1000, AMPLE, AMPLE)], [-4], id="transit_of_the_giver"),
        pytest.param([(3000, AMPLE, AMPLE), (1000, AMPLE, 200)], [0], id="transit_of_the_taker"),
        pytest.param(
            [(3000, AMPLE, AMPLE), (0, 1300, AMPLE), (3000, AMPLE, AMPLE)],
            [-10, 3],
            id="both_cuts_share_one_pool",
        ),
    ],
)
def test_the_balancer_moves_cuts_only_as_far_as_there_is_room(slabs, moves):
    command = [BUILD / "tests/level_slabs", "100", *(",".join(map(str, slab)) for slab in slabs)]
    assert [int(word) for word in subprocess.check_output(command).split()] == moves


def test_the_load_stays_even_while_a_shock_crosses_the_box(foreshock):
    keys = box([900], "shock") | QUIET | {"setup.filling_fraction": 0.3, "particles.ppc0": 16}
    keys |= {"setup.Btheta": 90, "output.stats.interval": 15}
    assert run_keys(foreshock, keys | split(4), 2000).history["load_imbalance"].max() < 1.15
    assert run_keys(foreshock, keys | split(4, balance=False), 0).summary["load_imbalance"] > 3


@needs_public_decks
def test_the_load_stays_even_on_a_narrowed_public_deck(foreshock):
    deck = PUBLIC_DECKS / "entity_v1.2.4_shock.txt"
    keys = {"grid.resolution": [4096, 2], "grid.extent": [[0, 4.096], [0, 0.002]]}
    keys |= split(4, 1) | QUIET | {"output.stats.interval": 15, "checkpoint.keep": 0}
    result = foreshock(deck, *settings(keys), "--steps", 2000, ranks=4)
    assert result.history["load_imbalance"].max() < 1.15
