import os
import re
import shlex
import shutil
import signal

import h5py
import numpy as np
import pytest

import support
from field_files import (
    BODIES,
    PATCH_DECK,
    VERSION_1,
    assert_fields_close,
    patch_start,
    read,
    solved,
    write,
)

STANDARD_PROBLEM = {"x_cells": 10, "y_cells": 10, "end_step": 10}


@pytest.mark.parametrize("solver", ["jacobi", "cg", "cheby", "ppcg", "mg"])
def test_restart_matches_the_unbroken_run_bit_for_bit(tealeaf, deck, tmp_path, solver):
    deck(
        x_cells=97, y_cells=61, end_step=5, checkpoint_frequency=3, tl_eps=1e-7, tl_ch_cg_presteps=8
    )
    unbroken = tealeaf("-s", solver, "--dump", "unbroken.h5", ranks=3)
    assert (read(tmp_path / "tea.checkpoint.h5")["spectrum_lowest"] > 0) == (
        solver in ("cheby", "ppcg")
    )
    resumed = tealeaf("-s", solver, "--restart", "tea.checkpoint.h5", "--dump", "end.h5", ranks=3)
    assert resumed.iterations == unbroken.iterations[3:]
    assert (tmp_path / "end.h5").read_bytes() == (tmp_path / "unbroken.h5").read_bytes()


def test_restart_may_change_ranks_model_and_solver_and_replace_its_own_file(
    tealeaf, deck, tmp_path
):
    deck(**PATCH_DECK, checkpoint_frequency=1)
    tealeaf("--model", "serial", "--checkpoint", "saved.h5", ranks=2)
    files = ["--restart", "saved.h5", "--checkpoint", "saved.h5"]
    tealeaf(*files, "--model", "omp", "-s", "mg", "--set", "end_step=6", ranks=5)
    assert_fields_close(read(tmp_path / "saved.h5"), solved(*patch_start(), steps=6))


def test_the_dump_of_a_deck_with_negative_energy_starts_a_run(tealeaf, deck, tmp_path):
    background, patch = PATCH_DECK["states"]
    deck(**PATCH_DECK | {"states": (background, patch | {"energy": -30})})
    tealeaf("--dump", "first.h5")
    assert tealeaf("--initial", "first.h5", "--dump", "end.h5").report["warnings"] == []
    density, temperature = patch_start()
    temperature[density < 1] *= -1
    assert_fields_close(read(tmp_path / "end.h5"), solved(density, temperature, steps=6))


def test_known_answer_applies_only_to_cells_that_follow_from_the_deck(tealeaf, deck):
    deck(**STANDARD_PROBLEM)
    tealeaf("--set", "end_step=4", "--dump", "same.h5")
    assert tealeaf("--restart", "same.h5").report["verdict"] == "PASSED"
    assert tealeaf("--initial", "same.h5").report["verdict"] == "UNCHECKED"

    tealeaf("--set", "end_step=4", "--set", "initial_timestep=0.002", "--dump", "other.h5")
    run = tealeaf("--restart", "other.h5")
    assert run.report["verdict"] == "UNCHECKED"
    assert "another time step" in run.report["warnings"][0]


@pytest.mark.parametrize(("number", "ranks"), [(signal.SIGTERM, 1), (signal.SIGUSR1, 3)])
def test_signal_leaves_a_checkpoint_and_says_how_to_continue(
    tealeaf, deck, tmp_path, number, ranks
):
    deck(x_cells=47, y_cells=31, end_step=10**9, end_time=1e9, initial_timestep=1e-4)
    options = ["--checkpoint", "it's saved.h5", "--dump", "end.h5"]
    recording_its_id = ["-c", 'echo $$ >>ids; exec "$@"', "sh", support.EXECUTABLE]
    process = support.start(tmp_path, *recording_its_id, *options, ranks=ranks, executable="sh")
    assert any(line.startswith(" Step ") for line in process.stdout)
    os.kill(int((tmp_path / "ids").read_text().split()[-1]), number)  # one rank alone
    stopped = support.finish(process, tmp_path)
    assert stopped.status == 0
    assert not (tmp_path / "end.h5").exists()
    advice = re.search(rf"{number.name} .* after step (\d+);.* with (--restart .*)", stopped.log)

    end = ["--set", f"end_step={int(advice[1]) + 2}"]
    assert len(tealeaf(*options, *end, *shlex.split(advice[2]), ranks=ranks).iterations) == 2
    tealeaf(*end, "--dump", "unbroken.h5", ranks=ranks)
    assert (tmp_path / "end.h5").read_bytes() == (tmp_path / "unbroken.h5").read_bytes()


def test_own_fields_start_a_run(tealeaf, deck, tmp_path):
    random = np.random.default_rng(2)
    density, energy = random.integers(1, 9, (11, 14)), random.random((11, 14), np.float32)
    with h5py.File(tmp_path / "mine.h5", "w") as file:
        file["density"] = density.astype(">i2")
        file.create_dataset("energy", data=energy, chunks=(4, 5), compression="gzip")
        file["temperature"] = density.astype(np.float32) * energy
    deck(**PATCH_DECK | {"states": ()})
    tealeaf("--initial", "mine.h5", "--dump", "end.h5", ranks=3)
    expected = solved(density, density * energy.astype(float), steps=3)
    assert_fields_close(read(tmp_path / "end.h5"), expected)


def test_a_run_from_own_fields_restarts_with_the_same_command(tealeaf, deck, tmp_path):
    density, temperature = patch_start()
    write(tmp_path / "mine.h5", density=density[::-1], energy=temperature)
    deck(**PATCH_DECK, checkpoint_frequency=2)
    tealeaf("--initial", "mine.h5")
    run = tealeaf("--initial", "mine.h5", "--restart", "tea.checkpoint.h5", "--dump", "end.h5")
    assert (len(run.iterations), run.report["warnings"]) == (1, [])
    expected = solved(density[::-1], density[::-1] * temperature, steps=3)
    assert_fields_close(read(tmp_path / "end.h5"), expected)


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "solver"), [("2d materials", "ppcg"), ("3d materials", "mg")])
def test_restart_keeps_three_axes_materials_and_the_heat_added(tealeaf, tmp_path, name, solver):
    BODIES[name].write(tmp_path, checkpoint_frequency=2, tl_solver=solver, tl_ch_cg_presteps=6)
    tealeaf("--initial", "start.h5", "--dump", "unbroken.h5", ranks=3)
    (tmp_path / "start.h5").unlink()
    assert (
        tealeaf("--restart", "tea.checkpoint.h5", "--dump", "end.h5", ranks=3).report["warnings"]
        == []
    )
    assert (tmp_path / "end.h5").read_bytes() == (tmp_path / "unbroken.h5").read_bytes()
    tealeaf("--restart", "end.h5", "--set", "end_step=4", "--checkpoint", "end.h5", ranks=5)
    assert_fields_close(read(tmp_path / "end.h5"), BODIES[name].after(4))


BALL = {"geometry": "sphere", "xmin": 5, "ymin": 5, "zmin": 50, "radius": 4, "temperature": 3}
BALL_DECK = {
    "states": [{"conductivity": 2, "temperature": 1}, BALL | {"conductivity": 7, "capacity": 2}],
    **{"x_cells": 5, "y_cells": 4, "z_cells": 3, "end_step": 2},
    "boundary xmin temperature=1": True,
}


def test_restart_notices_any_other_problem(tealeaf, deck, tmp_path):
    """The file is BALL_DECK after a step, and holds later releases to its hashes."""

    def warnings(ball=None, status=0, **changes):
        first, second = BALL_DECK["states"]
        deck(**BALL_DECK | changes | {"states": [first, second | (ball or {})]})
        run = tealeaf("--restart", "saved.h5", status=status)
        return run.error if status else " ".join(run.report["warnings"])

    shutil.copyfile(VERSION_1.with_name("version-2.h5"), tmp_path / "saved.h5")
    assert warnings(tl_face_mean="harmonic") == ""
    for change in (
        {"tl_face_mean": "arithmetic"},
        {"periodic_z": True},
        {"boundary xmin temperature=1": None, "boundary xmin temperature=2": True},
        {"boundary xmin temperature=1": None, "boundary xmax temperature=1": True},
        {"ball": {"zmin": 49}},
        *({"ball": {key: 9}} for key in ("temperature", "conductivity", "capacity", "source")),
    ):
        assert "was made with other states or sides" in warnings(**change), change
    assert "a steady run has only one" in warnings(tl_steady=True, status=2)
    assert "covers z from 0 to 100, but the deck has 0 to 99" in warnings(zmax=99, status=2)
    assert "(z_cells, y_cells, x_cells) is (5, 4, 5)" in warnings(z_cells=5, status=2)

    deck(**BALL_DECK, tl_steady=True)
    tealeaf("--dump", "saved.h5")
    assert "steadiness" in warnings()


def test_materials_added_to_a_format_1_dump_are_used(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK)
    with h5py.File(shutil.copyfile(VERSION_1, tmp_path / "saved.h5"), "r+") as file:
        file["capacity"] = np.full((11, 14), 2)
    for option in "--restart", "--initial":
        assert tealeaf(option, "saved.h5", "--dump", "end.h5").report["warnings"] == []
        dump = read(tmp_path / "end.h5")
        assert dump["format_version"] == 2 and (dump["capacity"] == 2).all()


def test_a_compressed_voxel_image_starts_a_run(tealeaf, tmp_path):
    body = BODIES["3d materials"]
    body.write(tmp_path)
    with h5py.File(tmp_path / "start.h5", "w") as file:
        for name, values in body.fields.items():  # with a density of 1, energy is temperature
            name = name.replace("temperature", "energy")
            file.create_dataset(name, data=values, chunks=(2, 4, 3), compression="gzip")
    tealeaf("--initial", "start.h5", "--dump", "end.h5")
    assert_fields_close(read(tmp_path / "end.h5"), body.after(3))
