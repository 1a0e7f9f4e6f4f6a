"""Far from the wall and late in a run, nothing is lost to rounding."""

from fractions import Fraction

import h5py
import numpy as np
from restart_kit import DX, box, checkpoint_path, header_checksum, shock

from conftest import settings

COLD = {"setup.temperature": 0, "setup.drift_ux": 0}


def test_an_orbit_is_the_same_at_cell_ten_and_ten_million_and_across_the_periodic_edge(foreshock):
    cells = 10_000_050
    keys = {
        "simulation.pgen": "uniform",
        "grid.boundaries.fields": [["PERIODIC"]],
        "grid.boundaries.particles": [["PERIODIC"]],
        "algorithms.deposit.enable": False,
        "algorithms.fieldsolver.enable": False,
        "algorithms.current_filters": 0,
        "particles.ppc0": 1e-4,
        "scales.larmor0": 0.15,  # once round in 40 steps, and 4 cells wide
        "setup.Btheta": 90,
        "output.interval": 10,
        "output.fields.enable": False,
        "output.particles.stride": 1,
        "output.stats.enable": False,
        "checkpoint.keep": 0,
    }
    options = *settings(box(cells, 1) | COLD | keys), "--steps", 30
    job = foreshock(shock(1), *options, program="tests/restart_tamper", env={"TAMPER": "orbits"})
    assert job.history["particles_2"][-1] == job.history["particles_2"][0] + 4

    shifts = set()
    for step in (10, 20, 30):
        ions = job.dump("particles", step)["particles/species_2"]
        ours = ions["momentum/x"][()] != 0  # the rest are at rest
        for name in ("momentum/x", "momentum/y", "momentum/z"):
            assert len(set(ions[name][()][ours])) == 1
        reached = set((ions["position/x"][()] + ions["positionOffset/x"][()])[ours] / DX)
        (shift,) = (place - 10 for place in reached if 5 < place < 15)
        assert reached == {(start + shift) % cells for start in (10, 10**7, 0, cells - 1)}
        shifts.add(shift)
    assert min(shifts) < 0 and max(shifts) > 1, "the edge was not crossed both ways"


def test_the_injector_and_the_time_are_exact_after_ten_million_steps(foreshock):
    """A checkpoint of step 0 is dated 10^7 steps on, with the injector set back to suit."""
    late, speed = 10**7, Fraction("0.37") * Fraction("0.7")  # cells a step
    keys = {"setup.injector_velocity": 0.37, "algorithms.timestep.CFL": 0.7}
    keys |= {"simulation.runtime": 1e7, "output.stats.interval": 1, "output.format": "disabled"}
    folder = foreshock(shock(1), *settings(COLD | keys), "--steps", 0).folder
    with h5py.File(checkpoint_path(folder, 0), "r+") as file:
        file.attrs["step"] += late
        file.attrs["edge_origin"] -= float(speed * late)
        file.attrs["header_checksum"] = np.uint64(header_checksum(file))
    checkpoint_path(folder, 0).rename(checkpoint_path(folder, late))

    options = *settings(COLD | keys), "--restart", "--steps", late + 200
    history = foreshock(shock(1), *options, folder=folder).history
    steps = range(1, 201)
    assert list(history["particles_1"][1:]) == [4 * int(80 + speed * step) for step in steps]
    times = [float((late + step) * Fraction("0.7") / 4) for step in steps]
    np.testing.assert_allclose(history["time"][1:], times, rtol=1e-14)  # 15 digits are printed
