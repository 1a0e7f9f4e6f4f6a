"""Which checkpoints are kept, which one a restart takes, and what it leaves alone."""

import shutil

import h5py
import numpy as np
import pytest
from restart_kit import (
    assert_same_run,
    checkpoint_path,
    checkpoint_steps,
    errors,
    meddling,
    replace_particles,
    shock,
    snapshot,
)

from conftest import settings

EVERY_TEN = settings({"checkpoint.interval": 10})


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ({}, [35]),
        ({"checkpoint.interval": 10, "checkpoint.keep": 3}, [20, 30, 35]),
        ({"checkpoint.interval": 10, "checkpoint.keep": 1}, [35]),
        ({"checkpoint.interval": 10, "checkpoint.keep": 0}, []),
        ({"checkpoint.interval_time": 1.3, "checkpoint.keep": -1}, [11, 21, 32, 35]),  # dt = 1/8
    ],
)
def test_the_deck_says_which_checkpoints_are_kept(foreshock, keys, kept):
    assert checkpoint_steps(foreshock(shock(1), *settings(keys), "--steps", 35).folder) == kept


def test_the_wall_clock_gives_checkpoints_where_the_deck_is_silent(foreshock):
    """A step takes two minutes, and so does a checkpoint: 5% of the time is one in 40 minutes."""
    keys = settings({"checkpoint.keep": -1})
    job = foreshock(shock(1), *keys, "--steps", 50, env=meddling(tick=120))
    assert checkpoint_steps(job.folder) == [14, 34, 50]


def test_walltime_writes_one_checkpoint_and_carries_on(foreshock):
    keys = settings({"checkpoint.keep": -1, "checkpoint.walltime": "00:00:10"})
    job = foreshock(shock(1), *keys, "--steps", 40, ranks=2, env=meddling(tick=1))
    assert checkpoint_steps(job.folder) == [9, 40]


def flip_bit(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 0x04
    path.write_bytes(data)


def damage(path, where):
    if where == "cut short":
        path.write_bytes(path.read_bytes()[:-100])
    elif where == "structure":
        flip_bit(path, 60)
    elif where == "header":
        with h5py.File(path, "r+") as file:
            file.attrs["supplied"] += 1
    elif where == "deck":
        flip_bit(path, path.read_bytes().index(b"Btheta = 60") + 10)
    else:
        with h5py.File(path) as file:
            last_word = file[where].id.get_offset() + file[where].id.get_storage_size() - 8
        flip_bit(path, last_word)


def test_a_damaged_checkpoint_is_passed_over(foreshock):
    """Each of the newest is damaged in another way, most of them where only one rank reads."""
    places = ["cut short", "structure", "header", "deck", "Ex", "Bz", "load"]
    places += ["species_1/position", "species_2/u", "species_2/blocks", "species_1/parts"]
    keys = settings({"checkpoint.interval": 3, "checkpoint.keep": -1})
    folder = foreshock(shock(), *keys, "--steps", 42, ranks=2).folder
    steps = checkpoint_steps(folder)[-len(places) :]
    for step, where in zip(steps, places, strict=True):
        damage(checkpoint_path(folder, step), where)

    job = foreshock(shock(), *keys, "--steps", 60, "--restart", ranks=3, folder=folder)
    assert job.summary["first_step"] == steps[0] - 3
    for step in steps:
        assert job.stderr.count(f"damaged checkpoint {checkpoint_path(folder, step)}: ") == 1
    assert "HDF5-DIAG" not in job.stderr
    assert len(list(folder.glob("checkpoints/*.damaged"))) == len(places)
    assert_same_run(job, foreshock(shock(), *keys, "--steps", 60))


@pytest.mark.smoke
def test_wild_particles_do_no_harm(foreshock):
    """They are stored before their checksum is known, and some here even match it."""
    keys = settings({"checkpoint.interval": 1, "checkpoint.keep": -1})
    folder = foreshock(shock(), *keys, "--steps", 9).folder

    def ions(step):
        return h5py.File(checkpoint_path(folder, step), "r+")["species_2"]

    with (species := ions(2)).file:
        species["position"][...] = 0
    with (species := ions(3)).file:
        shape = species["position"].shape
        species["position"][...] = np.random.default_rng(1).integers(-(2**63), 2**63, shape)
    with (species := ions(4)).file:
        replace_particles(species, species["position"][:-1], species["u"][:-1])
    for step, place in enumerate([-1, 8 << 24, 2**56, 2**63 - 1, -(2**63)], 5):
        with (species := ions(step)).file:
            position = species["position"][()]
            position[5, 1] = place
            replace_particles(species, position, species["u"][()])

    job = foreshock(shock(), *keys, "--steps", 12, "--restart", folder=folder)
    assert job.summary["first_step"] == 1
    assert_same_run(job, foreshock(shock(), *keys, "--steps", 12))


@pytest.mark.smoke
def test_with_every_checkpoint_damaged_nothing_is_touched(foreshock):
    folder = foreshock(shock(), *EVERY_TEN, "--steps", 20).folder
    damage(checkpoint_path(folder, 10), "cut short")
    damage(checkpoint_path(folder, 20), "species_1/u")
    before = snapshot(folder)
    job = foreshock(shock(), "--steps", 30, "--restart", ranks=2, folder=folder, check=False)
    (message,) = errors(job)
    assert job.returncode == 1 and "no whole checkpoint" in message and "--overwrite" in message
    assert snapshot(folder) == before


def test_a_newer_format_is_refused_and_not_passed_over(foreshock):
    folder = foreshock(shock(1), *EVERY_TEN, "--steps", 20).folder
    with h5py.File(checkpoint_path(folder, 20), "r+") as file:
        file.attrs["format_version"] = 1000
    job = foreshock(shock(1), "--steps", 30, "--restart", folder=folder, check=False)
    assert job.returncode == 1 and "format version 1000" in errors(job)[0]


@pytest.mark.parametrize("keep", [2, 0])
def test_restarting_a_finished_run_changes_nothing(foreshock, keep):
    keys = settings({"simulation.runtime": 3.0, "checkpoint.keep": keep})
    folder = foreshock(shock(1), *keys).folder
    before = snapshot(folder)
    assert "nothing to do" in foreshock(shock(1), *keys, "--restart", folder=folder).stdout
    assert snapshot(folder) == before


def test_a_run_whose_checkpoints_are_missing_is_not_started_over(foreshock, tmp_path):
    elsewhere = settings({"checkpoint.write_path": str(tmp_path / "scratch" / "saves")})
    folder = foreshock(shock(1), *elsewhere, "--steps", 10).folder
    assert checkpoint_steps(tmp_path / "scratch") == [10] and not checkpoint_steps(folder)
    (folder / "summary.json").unlink()  # as if it had been killed
    before = snapshot(folder)
    job = foreshock(shock(1), "--steps", 20, "--restart", folder=folder, check=False)
    assert job.returncode == 2 and "checkpoint.read_path" in errors(job)[0]
    assert snapshot(folder) == before

    job = foreshock(shock(1), *elsewhere, "--steps", 20, "--restart", folder=folder)
    assert job.summary["first_step"] == 10


def test_checkpoints_may_move_to_another_folder(foreshock, tmp_path):
    folder = foreshock(shock(1), "--steps", 10).folder
    elsewhere = settings({"checkpoint.write_path": str(tmp_path / "saves")})
    job = foreshock(shock(1), *elsewhere, "--steps", 20, "--restart", folder=folder)
    assert job.summary["first_step"] == 10 and checkpoint_steps(tmp_path / "saves") == [20]


def test_a_branch_starts_from_read_path_and_then_goes_on_from_its_own(foreshock):
    trunk = foreshock(shock(1), "--steps", 10).folder
    source = "--restart", *settings({"checkpoint.read_path": str(trunk / "checkpoints")})
    branch = foreshock(shock(1), *source, "--steps", 20).folder
    whole = foreshock(shock(1), "--restart", "--steps", 40, folder=trunk)
    before = snapshot(trunk)
    job = foreshock(shock(1), *source, "--steps", 40, folder=branch)
    assert job.summary["first_step"] == 20
    assert list(job.history["step"]) == list(range(10, 41, 5))
    assert job.summary["state_checksum"] == whole.summary["state_checksum"]
    assert snapshot(trunk) == before


def test_another_runs_checkpoint_is_not_continued_in_this_runs_folder(foreshock):
    other = foreshock(shock(1), "--steps", 20, "--set=simulation.seed=5").folder
    folder = foreshock(shock(1), "--steps", 10).folder
    keys = settings({"checkpoint.read_path": str(other / "checkpoints"), "simulation.seed": 5})
    job = foreshock(shock(1), *keys, "--restart", "--steps", 30, folder=folder, check=False)
    assert job.returncode == 2 and "simulation.seed" in errors(job)[0]


def test_overwrite_removes_the_earlier_runs_files_and_only_those(foreshock, tmp_path):
    folder = foreshock(shock(1), *EVERY_TEN, "--steps", 40).folder
    for ending in (".part", ".damaged"):
        shutil.copy(checkpoint_path(folder, 40), f"{checkpoint_path(folder, 50)}{ending}")
    own = ["notes.txt", "fields/fields.1_best_2.h5", "checkpoints/checkpoint.00000010.h5.backup"]
    for name in own:
        (folder / name).write_text("mine")

    before = snapshot(folder)
    assert foreshock(shock(1), "--steps", 5, folder=folder, check=False).returncode == 2
    too_small = settings({"simulation.memory": "1 MB"})
    assert foreshock(shock(1), "--overwrite", *too_small, folder=folder, check=False).returncode
    assert snapshot(folder) == before

    foreshock(shock(1), "--overwrite", "--steps", 5, folder=folder)
    fresh = foreshock(shock(1), "--steps", 5).folder
    names = [{str(path.relative_to(run)) for path in snapshot(run)} for run in (folder, fresh)]
    assert names[0] == names[1] | set(own)


def test_a_long_and_odd_folder_name_will_do(foreshock, tmp_path):
    folder = tmp_path / ("long" * 60) / "at 12:30, 100%s [é]"
    for steps in (5, 10):
        job = foreshock(shock(1), "--restart", "--steps", steps, ranks=2, folder=folder)
    assert job.summary["first_step"] == 5 and job.steps("fields") == [0, 5, 10]


def test_a_torn_row_of_the_history_is_dropped(foreshock):
    folder = foreshock(shock(1), "--steps", 20).folder
    with (folder / "history.csv").open("a") as history:
        history.write("2")
    job = foreshock(shock(1), "--steps", 30, "--restart", folder=folder)
    assert list(job.history["step"]) == list(range(0, 31, 5))
