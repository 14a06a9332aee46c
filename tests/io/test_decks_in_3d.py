"""What makes a deck 3D, and what a 3D run prints and is held against."""

import re

import numpy as np
import pytest

import field_files
import support
from heat import Problem
from support import deck_text, rectangle


def cuboid(density, energy, *edges):
    limits = {"geometry": "cuboid", "zmin": edges[4], "zmax": edges[5]}
    return rectangle(density, energy, *edges[:4]) | limits


DUCT_STATES = (
    {"density": 100, "energy": 0.0001},
    cuboid(0.1, 25, 1, 2, 1, 2, 0, 1),
    cuboid(0.1, 0.1, 1, 2, 1, 2, 1, 6),
    cuboid(0.1, 0.1, 2, 6, 1, 2, 5, 6),
    cuboid(0.1, 0.1, 5, 6, 1, 8, 5, 6),
    cuboid(0.1, 0.1, 5, 9, 7, 8, 5, 6),
    cuboid(0.1, 0.1, 8, 9, 7, 8, 5, 10),
)
DUCT = {"states": DUCT_STATES, "x_cells": 10, "y_cells": 10, "zmax": 10, "end_step": 10}

# Published by UK-MAC/TeaLeaf3D_ref for each time step.
PUBLISHED_U = {0.004: 1099.6237305862667, 0.04: 1176.3114252290486}


@pytest.mark.parametrize(("timestep", "ending"), [(0.004, "*tea"), (0.04, "*tea\n\n3 notes\n")])
def test_a_published_deck_passes(tealeaf, tmp_path, timestep, ending):
    text = deck_text(**DUCT, initial_timestep=timestep).replace("*endtea\n", ending)
    (tmp_path / "tea.in").write_text(text)
    run = tealeaf("--strict")
    assert (run.report["verdict"], run.report["warnings"]) == ("PASSED", [])
    assert run.summary["u"] == pytest.approx(PUBLISHED_U[timestep], rel=1e-10)
    assert (run.report["problem"]["z_cells"], run.report["problem"]["tl_ppcg_inner_steps"]) == (
        10,
        8,
    )
    assert " into            1  by            1  by            1  chunks\n" in run.log
    assert "\n               state zmax   0.1000E+02\n" in run.log
    assert "\n                   z_cells          10\n" in run.log


def test_a_second_tea_that_settings_follow_closes_nothing(tealeaf, tmp_path):
    text = deck_text().replace("\ny_cells", "\n*tea\ny_cells").replace("*endtea", "")
    (tmp_path / "tea.in").write_text(text)
    assert tealeaf().report["problem"]["y_cells"] == 17


@pytest.mark.parametrize(
    "change",
    [
        {"z_cells": 9},
        {"zmin": -1},
        {"periodic_z": True},
        {"states": (*DUCT_STATES[:-1], DUCT_STATES[-1] | {"zmax": 9})},
    ],
    ids=lambda change: next(iter(change)),
)
def test_another_problem_is_unchecked(tealeaf, deck, change):
    deck(**DUCT | change)
    assert tealeaf().report["verdict"] == "UNCHECKED"


def test_a_bristol_run_on_ranks_along_z(tealeaf, deck, tmp_path):
    bristol = {"tl_use_cg": None, "tl_eps": None, "tl_max_iters": None, "use_cg": True}
    hot = support.rectangle(1, 50, 0, 5, 0, 10) | {"geometry": "cuboid", "zmin": 0, "zmax": 100}
    deck([{"density": 2, "energy": 3}, hot], x_cells=4, y_cells=5, **bristol)
    density = np.tile([1.0, 1, 2, 2], (7, 5, 1))
    problem = Problem(density, np.where(density == 1, 50.0, 6), 2.5, 2, 0.004, dz=100 / 7)
    u = (density * problem.exact(3)).mean() * 10 * 10 * 100
    (tmp_path / "tea.problems").write_text(f"4 5 7 3 {u}\n4 5 3 1\n4 5 6 3 1\n")
    run = tealeaf("-z", 7, "--decomposition", "1x1x3", ranks=3)
    assert " - Problem: 4x5x7@3\n - Outcome: PASSED\n" in run.stdout
    assert " Mesh: 4 x 5 x 7 cells, on 1 x 1 x 3 ranks" in run.stdout
    assert run.report["decomposition"]["z_ranks"] == 3
    per_cell = float(re.findall(r"Average time per cell +(\S+)", run.log)[-1])
    assert per_cell == pytest.approx(run.report["seconds"]["solve"] / 3 / 140)


def test_the_shape_of_an_initial_file_gives_z_cells(tealeaf, deck, tmp_path):
    deck(x_cells=4, y_cells=3)
    ones = np.ones((2, 3, 4))
    field_files.write(tmp_path / "start.h5", density=ones, energy=5 * ones)
    run = tealeaf("--initial", "start.h5", "--strict")
    assert run.report["problem"]["z_cells"] == 2
    assert run.summary["energy"] == pytest.approx(5 * 10 * 10 * 100)


def test_a_2d_deck_has_no_z_and_warns_of_any(tealeaf, deck):
    deck(zmax=3, periodic_z=False)
    run = tealeaf()
    (warning,) = run.report["warnings"]
    assert "line 16: zmin and zmax are ignored" in warning
    assert not re.search(r"\bz(min|max|_cells)=|periodic_z|boundary |tl_steady|tl_face", run.log)
    assert run.summary["volume"] == pytest.approx(100)
    assert "line 16: zmin and zmax belong" in tealeaf("--strict", status=2).error


FLAT = support.PIPE_STATES[1]

REFUSED = {
    "no depth": ({"z_cells": 3}, "line 3: state 2 has no zmin"),
    "empty domain": (DUCT | {"zmax": 0}, r"line 18: zmax \(0\) must be greater than zmin"),
    "empty box": ({"states": [FLAT, cuboid(1, 1, 0, 1, 0, 1, 2, 2)]}, r"line 3: zmax \(2\) must"),
    "sphere in 2D": ({"states": [FLAT, FLAT | {"geometry": "sphere"}]}, "line 3: sphere .*3D"),
    "periodic in 2D": ({"periodic_z": True}, "line 16: periodic_z .*3D"),
    "overflow": (DUCT | {f"{a}_cells": 2**30 for a in "xyz"}, "line 19: .*at most 2.60 cells"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_deck_is_refused(tealeaf, deck, fault):
    settings, message = REFUSED[fault]
    deck(**settings)
    assert re.search(message, tealeaf(status=2).error)
