"""Meshes whose sides join, and loopback."""

import dataclasses

import numpy as np
import pytest
from scipy.io import mmread

import support
from built_models import each_model
from heat import Problem, assert_close, patchy_problem, rough_problem

METHODS = [("jacobi", "none"), ("mg", "none")] + [
    (solver, preconditioner)
    for solver in ("cg", "cheby", "ppcg")
    for preconditioner in ("none", "jac_diag", "jac_block")
]


def method(solver, preconditioner="none"):
    settings = {"tl_solver": solver, "tl_preconditioner_type": preconditioner}
    return settings | {"tl_ch_cg_presteps": 8, "tl_eps": 1e-7 if solver == "jacobi" else 1e-15}


def test_a_sine_wave_shrinks_by_its_known_factor(tmp_path):
    y, x = np.indices((35, 60))
    wave = np.sin(2 * np.pi * x / 60 + 0.3) * np.sin(4 * np.pi * y / 35 + 1)
    problem = Problem(np.ones_like(wave), wave, dt=20, periodic="xy")
    factor = 1 / (1 + 20 * 4 * (np.sin(np.pi / 60) ** 2 + np.sin(2 * np.pi / 35) ** 2))
    assert_close(problem.run(tmp_path, ranks=3)[1], factor * wave, 1e-12)


@pytest.mark.parametrize(("solver", "preconditioner"), METHODS)
def test_every_solver_and_loopback_changes_no_bit(tmp_path, solver, preconditioner):
    problem = rough_problem(67, 45, dt=0.1 if solver == "jacobi" else 2, periodic="xy")
    settings = method(solver, preconditioner) | {"tl_overlap": "never"}
    alone, expected = problem.run(tmp_path, **settings)
    looped, found = problem.run(tmp_path, "--loopback", **settings)
    assert_close(expected, problem.exact(), 1e-11)
    assert (found == expected).all()
    assert alone.report["work"]["messages"] == 0 < looped.report["work"]["messages"]
    assert looped.report["decomposition"]["loopback"]


def test_loopback_sends_what_a_rank_with_eight_neighbours_does(deck, tealeaf):
    def work(side, *arguments, ranks):
        deck(x_cells=side, y_cells=side, end_step=1, periodic_x=True, periodic_y=True)
        return tealeaf("--fixed-iterations", 9, *arguments, ranks=ranks).report["work"]

    assert work(20, "--loopback", ranks=1) == work(60, ranks=9)


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize(
    ("solver", "preconditioner"), [("cg", "none"), ("mg", "none"), METHODS[-1]]
)
def test_every_model(tmp_path, model, solver, preconditioner):
    problem = rough_problem(75, 54, dt=30, periodic="xy")
    settings = method(solver, preconditioner) | {"halo_depth": 7}
    _, found = problem.run(tmp_path, *model, "--loopback", **settings)
    assert_close(found, problem.exact(), 1e-11)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(14))
def test_random_periodic_problems_agree_with_a_direct_solve(tmp_path, seed):
    random = np.random.default_rng(seed)
    columns, rows = np.rint(150 ** random.uniform(0, 1, 2) ** 0.7).astype(int)
    dx, dy = 4 ** random.uniform(-1, 1, 2)
    axes = str(random.choice(["x", "y", "xy", "xy"]))
    problem = patchy_problem(columns, rows, 100, seed, dx=dx, dy=dy, dt=1, periodic=axes)
    solver, preconditioner = METHODS[1 if seed % 2 else random.integers(2, len(METHODS))]
    settings = method(solver, preconditioner) | {"halo_depth": random.choice(["auto", 2, 5, 9])}
    arguments = ["--kernels", random.choice(["tuned", "portable"])] + ["--loopback"] * (
        seed % 3 == 0
    )
    ranks = int(random.choice([1, 2, 3, 6, 7]))
    _, found = problem.run(tmp_path, *arguments, ranks=ranks, end_step=2, **settings)
    assert_close(found, problem.exact(2), 1e-10)


@pytest.mark.parametrize("cells", [125, 129, 258, 513])
def test_multigrid_takes_few_more_iterations_for_odd_periods(tmp_path, cells):
    closed = rough_problem(cells, cells + 4, dt=1e4)
    periodic = dataclasses.replace(closed, periodic="xy")
    counts = [problem.run(tmp_path, "-s", "mg")[0].iterations[0] for problem in (closed, periodic)]
    assert counts[1] <= counts[0] + 5


@pytest.mark.parametrize(("columns", "rows"), [(7, 5), (2, 3), (1, 2)])
def test_the_matrix_joins_the_sides(tmp_path, columns, rows):
    problem = rough_problem(columns, rows, periodic="xy")
    problem.run(tmp_path, "--matrix", "a.mtx", ranks=2)
    assert_close(mmread(tmp_path / "a.mtx").toarray(), problem.matrix.toarray(), 1e-14)


def test_no_known_answer_applies_and_a_restart_notices_a_change(deck, tealeaf):
    deck(x_cells=10, y_cells=10, end_step=10, periodic_x=True)
    assert tealeaf("--dump", "end.h5").report["verdict"] == "UNCHECKED"
    assert not tealeaf("--restart", "end.h5", "--set", "end_step=11").report["warnings"]
    run = tealeaf("--restart", "end.h5", "--set", "end_step=11", "--set", "periodic_x=off")
    assert "periodicity" in run.report["warnings"][0]


def test_a_report_repeats_a_periodic_run(tmp_path, deck, tealeaf):
    deck(support.PIPE_STATES, periodic_x=True)
    first = tealeaf()
    (tmp_path / "report.yaml").rename(tmp_path / "first.yaml")
    assert (
        tealeaf("first.yaml").summary == first.summary != tealeaf("--set", "periodic_x=off").summary
    )
