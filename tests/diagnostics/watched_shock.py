"""The small oblique shock that the diagnostics watch, and numpy's view of its particles."""

import json

import numpy as np

DX, PPC, DRIFT = 0.25, 12, 0.6
MASS = {1: 1.0, 2: 4.0}
CELLS = {1: [320], 2: [256, 6], 3: [160, 3, 4]}
LEFT_EDGE = -3.0


def time_step(dim):
    return 0.7 * DX / dim**0.5


def shock_deck(dim, steps, histograms=()):
    across = ', ["PERIODIC"]' * (dim - 1)
    extent = [[LEFT_EDGE, LEFT_EDGE + cells * DX] for cells in CELLS[dim]]
    sections = "".join(
        "[[output.histogram]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
        for keys in histograms
    )
    return f"""
[simulation]
runtime = {(steps + 0.5) * time_step(dim)}
[grid]
resolution = {CELLS[dim]}
extent = {extent}
[grid.boundaries]
fields = [["CONDUCTOR", "MATCH"]{across}]
particles = [["REFLECT", "ABSORB"]{across}]
[scales]
larmor0 = 2.0
skindepth0 = 1.0
[algorithms]
current_filters = 2
[algorithms.timestep]
CFL = 0.7
[particles]
ppc0 = {PPC}
[[particles.species]]
mass = {MASS[1]}
charge = -1.0
[[particles.species]]
mass = {MASS[2]}
charge = 1.0
[setup]
drift_ux = {DRIFT}
temperature = 0.02
Bmag = 0.6
Btheta = 75.0
Bphi = 30.0
filling_fraction = 0.4
injector_velocity = 0.4
[output]
interval = 1000000
[output.particles]
stride = 1
{sections}"""


def particles(result, species):
    """Places [axis, particle], four-velocities [component, particle] and cells, at the end."""
    group = result.dump("particles")[f"particles/species_{species}"]
    x = np.array(
        [group["positionOffset"][a][()] + group["position"][a][()] for a in group["position"]]
    )
    u = np.array([group["momentum"][a][()] for a in "xyz"], dtype=float)
    return x, u, tuple(((x - LEFT_EDGE) / DX).astype(int))


def vector_field(result, name):
    return np.array([result.dump("fields")[f"meshes/{name}/{a}"][()] for a in "xyz"], dtype=float)


def lorentz_factor(u):
    return np.sqrt(1 + (u**2).sum(axis=0))


def seen_from(v, u, e, b):
    """Four-velocities, and the direction of B, in frames that move at v; all are [3, particle]."""
    speed = np.linalg.norm(v, axis=0)
    n, gamma = v / np.where(speed > 0, speed, 1), 1 / np.sqrt(1 - speed**2)
    u_along, b_along = (u * n).sum(axis=0), (b * n).sum(axis=0)
    u = u + n * (gamma * (u_along - speed * lorentz_factor(u)) - u_along)
    b = n * b_along + gamma * (b - n * b_along - np.cross(v, e, axis=0))
    return u, b / np.linalg.norm(b, axis=0)


def assert_same_meshes(first, second, series, step=None):
    """In values and attributes, to the bit."""
    one, other = first.dump(series, step)["meshes"], second.dump(series, step)["meshes"]
    assert list(one) == list(other)

    def compare(name, node):
        np.testing.assert_equal(dict(node.attrs), dict(other[name].attrs), err_msg=name)
        if hasattr(node, "shape"):
            np.testing.assert_array_equal(node[()], other[name][()], err_msg=name)

    one.visititems(compare)
