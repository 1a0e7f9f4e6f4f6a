"""Gauss's law and div B, from history.csv and again from the dumps alone."""

import itertools

import numpy as np
import pytest
from experiment import (
    ALL_PARTICLES,
    EPSILON,
    LOPSIDED,
    MIRRORS,
    OPEN,
    PERIODIC,
    WALL_AND_INFLOW,
    WIDE_ALONG_X,
    Experiment,
    fields_every,
    mesh,
    setup,
    smoke,
    spline,
    within,
)

LAYER = 8  # cells


def smooth(values, axis, passes):
    for _ in range(passes):
        values = (np.roll(values, 1, axis) + 2 * values + np.roll(values, -1, axis)) / 4
    return values


def filtered_charge(box, result):
    """On the nodes, in q0 n0. Beyond a wall lies the mirror image with the opposite sign."""
    walled = [side != PERIODIC for side in box.sides]
    shape = np.array(box.cells) * (1 + np.array(walled))
    density = np.zeros(shape)
    for species, charge in ((1, -1), (2, 1)):
        place = box.particles(result, species)[0] / box.dx
        first = np.floor(place - (box.order - 1) / 2).astype(int)
        for corner in itertools.product(range(box.order + 1), repeat=box.dim):
            node = first + np.array(corner)[:, None]
            weight = np.prod(spline(box.order, place - node), axis=0)
            node %= shape[:, None]
            np.add.at(density, tuple(node), charge * weight / box.ppc)
    for a in range(box.dim):
        if walled[a]:
            density -= np.roll(np.flip(density, a), 1, a)
        density = smooth(density, a, box.filters).take(range(box.cells[a]), a)
    return density


def interior(box, edge):
    """The nodes, and the cells above them, that touch no wall or layer, up to the injector."""
    slices = []
    for cells, (fields, _) in zip(box.cells, box.sides, strict=True):
        low, high = (LAYER * (side == "MATCH") for side in (fields[0], fields[-1]))
        slices.append(slice(None) if fields == PERIODIC[0] else slice(low + 1, cells - high - 1))
    if edge:
        slices[0] = slice(slices[0].start, min(edge + 1, slices[0].stop))
    return tuple(slices)


def faraday_difference(box, values, axis):
    def shifted(shift, beside=0, other=0):
        return np.roll(np.roll(values, -shift, axis), beside, other)

    delta, others = box.stencil[axis][axis], set(range(box.dim)) - {axis}
    alpha = 1 - 3 * delta - 2 * sum(box.stencil[axis][b] for b in others)
    total = alpha * (shifted(1) - values) + delta * (shifted(2) - shifted(-1))
    for b, side in itertools.product(others, (-1, 1)):
        total += box.stencil[axis][b] * (shifted(1, side, b) - shifted(0, side, b))
    return total


def check_constraints(foreshock, box, keys, long_relativistic=False, **options):
    keys |= ALL_PARTICLES | fields_every(box.steps, "E", "B")
    if any("MATCH" in fields for fields, _ in box.sides):
        keys["grid.boundaries.match.ds"] = LAYER * box.dx
    result = box.run(foreshock, keys, **options)
    e, b = (mesh(result.dump("fields"), name) for name in "EB")
    edge = int(box.particles(result, 1)[0][0].max() / box.dx) + 1
    inside = interior(box, edge if box.pgen == "shock" else None)

    per_field = box.skin_depth**2 / (box.larmor * box.dx)
    random_walk = 4 * EPSILON * np.sqrt(box.steps)
    limit = random_walk * np.abs(e).max() * per_field if long_relativistic else 1e-4
    name = "Gauss, long relativistic" if long_relativistic else "Gauss"
    charge = filtered_charge(box, result)[inside]
    divergence = sum(e[a] - np.roll(e[a], 1, a) for a in range(box.dim))[inside]
    assert np.abs(charge).max() > 20 * limit
    within(f"{name}, from the dumps", divergence * per_field - charge, limit)
    within(f"{name}, from the history", result.history["gauss_residual"], limit)

    divergence = sum(faraday_difference(box, b[a], a) for a in range(box.dim))[inside]
    for a in range(box.dim):  # a wide stencil reaches one cell further towards a wall or layer
        if np.any(box.stencil) and box.sides[a] != PERIODIC:
            divergence = divergence.take(range(divergence.shape[a] - 1), a)
    within("dx div B over largest B", divergence / np.abs(b).max(), random_walk)


OBLIQUE = {"Bmag": 0.3, "Btheta": 60, "Bphi": 30}
SHOCK_GRIDS = [[403], [150, 19], [90, 9, 5]]
FLOWS = {
    "slow, still": (4, {"drift_ux": 0.02, "injector_velocity": 0, "filling_fraction": 0.6}),
    "fast, receding": (0, {"drift_ux": 0.5, "injector_velocity": 0.3, "filling_fraction": 0.2}),
    "relativistic, at c": (3, {"drift_ux": 5, "injector_velocity": 1, "filling_fraction": 0}),
}


@pytest.mark.parametrize("flow", [smoke("fast, receding"), "slow, still", "relativistic, at c"])
@pytest.mark.parametrize("cells", SHOCK_GRIDS, ids=str)
def test_behind_the_injector(foreshock, cells, flow):
    filters, keys = FLOWS[flow]
    box = Experiment(cells, 300, "shock", masses=(1, 16), filters=filters, sides=[WALL_AND_INFLOW])
    check_constraints(foreshock, box, setup(temperature=0.05, **OBLIQUE, **keys))


@pytest.mark.parametrize(
    ("order", "stencil"),
    [smoke(2, WIDE_ALONG_X), (3, LOPSIDED), (1, LOPSIDED)],
    ids=["quadratic, preset", "cubic, lopsided", "linear, lopsided"],
)
@pytest.mark.parametrize("cells", [[203], [110, 19], [70, 7, 5]], ids=str)
def test_with_other_shapes_and_stencils(foreshock, cells, order, stencil):
    sides = [WALL_AND_INFLOW, (["CONDUCTOR"], ["REFLECT", "ABSORB"])]
    box = Experiment(cells, 150, "shock", ppc=4, filters=1, sides=sides)
    box.order, box.stencil = order, stencil
    flow = setup(drift_ux=0.5, temperature=0.05, filling_fraction=0.2, injector_velocity=0.8)
    check_constraints(foreshock, box, flow | setup(**OBLIQUE))


def test_at_the_mass_ratio_of_hydrogen(foreshock):
    """With hot electrons, which cross the edge far more often than the ions, in Entity's units."""
    box = Experiment([200, 6], 2000, "shock", 0.002, masses=(1, 1836), filters=8)
    box.sides[0], box.larmor, box.skin_depth = WALL_AND_INFLOW, 0.03, 0.01
    flow = setup(drift_ux=0.1, temperature=0.168, filling_fraction=0.3, injector_velocity=0.1)
    check_constraints(foreshock, box, flow | setup(**OBLIQUE), ranks=3)


@pytest.mark.parametrize(("cells", "steps"), [([600], 20000), ([300, 4], 5000)], ids=str)
def test_in_a_long_relativistic_shock(foreshock, cells, steps):
    box = Experiment(cells, steps, "shock", ppc=2, filters=4, sides=[WALL_AND_INFLOW])
    flow = setup(drift_ux=15, temperature=0.01, filling_fraction=0.5, injector_velocity=0.03)
    check_constraints(foreshock, box, flow | setup(Bmag=2, Btheta=90), long_relativistic=True)


@pytest.mark.parametrize("side", [MIRRORS, OPEN], ids=["conductors", "layers"])
@pytest.mark.parametrize("cells", [[70, 29], [50, 21, 23]], ids=str)
def test_with_walls_beside_a_receding_injector(foreshock, cells, side):
    box = Experiment(cells, 150, "shock", ppc=4, filters=2, sides=[WALL_AND_INFLOW, side, side])
    flow = setup(drift_ux=0.3, temperature=0.05, filling_fraction=0.2, injector_velocity=0.7)
    check_constraints(foreshock, box, flow | setup(**OBLIQUE))


@pytest.mark.parametrize(
    ("cells", "filters", "sides"),
    [
        ([3], 2, [PERIODIC]),
        ([97, 1], 32, []),
        ([65, 4], 32, [MIRRORS]),
        ([2, 47], 16, [PERIODIC, MIRRORS]),
        smoke([33, 3, 2], 6, [PERIODIC, MIRRORS, PERIODIC]),
        ([1, 4, 41], 20, []),
        ([9, 17, 7], 1, [MIRRORS] * 3),
    ],
    ids=lambda value: str(value).replace("'", ""),
)
@pytest.mark.parametrize("order", [1, 3])
def test_on_thin_and_ragged_grids(foreshock, cells, filters, sides, order):
    box = Experiment(cells, 200, "uniform", dx=0.5, ppc=4, cfl=0.95, filters=filters, sides=sides)
    box.order = order
    check_constraints(foreshock, box, setup(temperature=0.5, **OBLIQUE))
