"""The small shock whose output the post-processing and reader tests open."""

CELLS = (96, 8, 4)
DX = 0.25
STEPS = 40
DUMP_STEPS = [0, 10, 20, 30, 40]
DRIFT = 0.15
ION_MASS = 25.0
LARMOR0 = 5.0


def shock_deck(dim=2):
    across = ', ["PERIODIC"]' * (dim - 1)
    dt = 0.5 * DX / dim**0.5
    return f"""
[simulation]
  name = "post"
  runtime = {(STEPS + 0.5) * dt}
[grid]
  resolution = {list(CELLS[:dim])}
  extent = {[[0.0, cells * DX] for cells in CELLS[:dim]]}
[grid.boundaries]
  fields = [["CONDUCTOR", "MATCH"]{across}]
  particles = [["REFLECT", "ABSORB"]{across}]
[grid.boundaries.match]
  ds = 2.0
[scales]
  larmor0 = {LARMOR0}
  skindepth0 = 1.0
[algorithms.timestep]
  CFL = 0.5
[particles]
  ppc0 = 16.0
[[particles.species]]
  label = "e-"
  mass = 1.0
  charge = -1.0
[[particles.species]]
  label = "p+"
  mass = {ION_MASS}
  charge = 1.0
[setup]
  drift_ux = {DRIFT}
  temperature = 0.02
  Bmag = 1.0
  Btheta = 90.0
[output]
  interval = 10
[output.particles]
  stride = 1
[output.stats]
  interval = 2
[checkpoint]
  keep = 0
"""
