"""--reproducible: the same bits on any ranks, threads and decomposition."""

import math

import numpy as np
import pytest

from built_models import each_model
from heat import Problem, assert_close, problem_for, rough_problem
from test_periodic import METHODS, method

THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}


def outcome(run, temperature):
    steps = [(step["iterations"], step["residual"]) for step in run.report["steps"]]
    return steps, run.report["summaries"], temperature.tobytes()


@pytest.mark.thorough
@pytest.mark.parametrize(("solver", "preconditioner"), METHODS)
def test_every_solver(tmp_path, solver, preconditioner):
    axes = {"none": "", "jac_diag": "xy", "jac_block": "y"}[preconditioner]
    problem = rough_problem(139, 107, dt=0.1 if solver == "jacobi" else 5, periodic=axes)
    settings = method(solver, preconditioner) | {"end_step": 2}
    first = problem.run(tmp_path, "--reproducible", **settings)
    assert_close(first[1], problem.exact(2), 1e-11)
    assert first[0].report["solver"]["reproducible"]
    split = problem.run(tmp_path, "--reproducible", "--decomposition", "3x2", ranks=6, **settings)
    threaded = problem.run(tmp_path, "--reproducible", "--loopback", env=THREADS, **settings)
    assert outcome(*first) == outcome(*split) == outcome(*threaded)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("operator", "solver"), [("3d", "cg"), ("stored", "ppcg"), ("stored-3d", "mg")]
)
def test_every_operator(tmp_path, operator, solver):
    problem = problem_for(operator, (61, 47), (21, 19, 23), dt=5, periodic="y")
    alone, split = (
        problem.run(tmp_path, "--reproducible", ranks=ranks, **method(solver)) for ranks in (1, 8)
    )
    assert_close(alone[1], problem.exact(), 1e-11)
    assert outcome(*alone) == outcome(*split)


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
def test_every_model(tmp_path, model, solver):
    problem = rough_problem(83, 70, dt=50, periodic="x")
    arguments = (tmp_path, *model, "--reproducible")
    alone = problem.run(*arguments, **method(solver))
    assert_close(alone[1], problem.exact(), 1e-11)
    assert outcome(*alone) == outcome(*problem.run(*arguments, ranks=3, **method(solver)))


@pytest.mark.thorough
def test_compare_allows_no_difference_and_sees_one_without(deck, tealeaf):
    deck(x_cells=131, y_cells=77, tl_cg_form="classic")
    for status, arguments in (0, ["--reproducible"]), (1, []):
        tealeaf(*arguments, "--dump", "one.h5")
        tealeaf(*arguments, "--dump", "five.h5", ranks=5)
        tealeaf("--compare", "one.h5", "five.h5", "--tolerance", 0, status=status)


@pytest.mark.parametrize("seed", range(4))
def test_a_sum_is_right_whatever_its_terms(tmp_path, seed):
    """Large terms cancel, and the sum of the rest is known to the last bit."""
    random = np.random.default_rng(seed)
    u = random.normal(size=(30, 1100)) * 10.0 ** random.uniform(-30, 0, (30, 1100))
    u[:10] = random.normal(size=(10, 1100)) * 10.0 ** random.uniform(-2, 2, (10, 1))
    u[20:] = -random.permutation(u[:10].ravel()).reshape(10, -1)
    u *= 2.0 ** (9 * seed - 14)
    run, _ = Problem(np.ones_like(u), u).run(tmp_path, "--reproducible", ranks=1 + seed)
    error = run.report["summaries"][0]["energy"] - math.fsum(u.ravel())
    assert abs(error) <= 2.0**-56 * abs(u).max() * math.sqrt(u.size / 3)


def test_an_overflow_is_still_a_failure(tmp_path):
    run, _ = rough_problem(9, 7, dt=1e200).run(tmp_path, "--reproducible", ranks=2, status=3)
    assert "overflows" in run.error
