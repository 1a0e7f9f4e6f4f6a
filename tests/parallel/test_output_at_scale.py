"""Output that many ranks write is complete, and no rank holds all of it."""

import h5py
import numpy as np
import pytest
from small_decks import DX, MIB, box, forecast_by_purpose, run_keys, split


def test_counts_and_offsets_pass_2_to_the_32(foreshock, tmp_path):
    path, own = tmp_path / "sparse.h5", 2**32 + 5
    foreshock(None, path, ranks=2, program="tests/far_offsets")
    with h5py.File(path) as file:
        assert file["list"].shape == (2 * own,) == (file["list"].attrs["count"],)
        assert [file["list"][place] for place in (4, own - 1, 2 * own - 1)] == [0, 1, 2]
        assert list(file["mesh"][-1, -3:]) == [0, 2, 1]
    path.unlink()


@pytest.mark.parametrize("u_range", [[], [-0.5, 0.25]], ids=["growing_range", "with_outliers"])
def test_phase_space_from_many_ranks_equals_numpy_on_the_particle_dump(foreshock, u_range):
    keys = box([256, 6], "shock") | split(3, 2) | {"output.particles.stride": 1}
    keys |= {"output.phase_space.x_bins": 8, "output.phase_space.u_bins": 16}
    result = run_keys(foreshock, keys | {"output.phase_space.u_range": u_range}, 60)
    for s in "12":
        particles = result.dump("particles")[f"particles/species_{s}"]
        x = particles["positionOffset/x"][()] + particles["position/x"][()]
        for axis in "xyz":
            mesh = result.dump("phase_space")[f"meshes/x_u{axis}_{s}"]
            u = particles[f"momentum/{axis}"][()].astype(float)
            edges = mesh.attrs["gridGlobalOffset"][1] + mesh.attrs["gridSpacing"][1] * np.arange(17)
            expected = np.histogram2d(x, u, [np.linspace(0, 256 * DX, 9), edges])[0]
            np.testing.assert_array_equal(mesh[()], expected)
            outliers = mesh.attrs["underflow"], mesh.attrs["overflow"]
            assert outliers == ((u < edges[0]).sum(), (u >= edges[-1]).sum())
            assert expected.sum() + sum(outliers) == result.history[f"particles_{s}"][-1]
            if axis == "x":
                assert (sum(outliers) > 0) == bool(u_range)


def test_no_rank_holds_anything_the_size_of_the_whole_grid(foreshock):
    def forecast(slabs):
        keys = box([4096 * slabs, 64]) | {"output.phase_space.x_bins": 4096 * slabs}
        return forecast_by_purpose(run_keys(foreshock, keys, 100, "--dry-run", "--ranks", slabs))

    few, many = forecast(4), forecast(256)
    for purpose in ("particles", "fields", "output"):
        assert many[purpose] == few[purpose], purpose
    # The balancer's table has a row of 35 words for each slab; sizes are printed to three digits.
    assert many["exchange"] - few["exchange"] <= 256 * 35 * 8 + 0.01 * MIB
