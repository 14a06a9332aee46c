"""Multigrid's CG, which brings x and r up to date in double precision every third iteration."""

import numpy as np
import pytest

from heat import problem_for, rough_problem


def relative_residual(problem, found):
    b = problem.right_hand_side(problem.temperature)
    first, last = (b - problem.matrix @ u.ravel() for u in (problem.temperature, found))
    return np.linalg.norm(last) / np.linalg.norm(first)


@pytest.mark.parametrize("iterations", [2, 3, 4])
@pytest.mark.parametrize(("operator", "ranks"), [("plain", 3), ("stored-3d", 1)])
def test_the_last_residual_is_that_of_the_answer(tmp_path, operator, ranks, iterations):
    """The copy in single precision would be off by 1e-7 or more."""
    problem = problem_for(operator, (53, 31), (13, 11, 9), dt=50)
    arguments = "--solver", "mg", "--fixed-iterations", iterations
    run, found = problem.run(tmp_path, *arguments, ranks=ranks)
    assert run.report["solver"]["multigrid_precision"] == "single"
    assert run.iterations == [iterations]
    assert run.report["steps"][0]["residual"] == pytest.approx(
        relative_residual(problem, found), rel=1e-9
    )


@pytest.mark.parametrize("cells", [(2, 1), (3, 1), (2, 2)])
def test_it_goes_on_where_only_the_copy_has_converged(tmp_path, cells):
    """CG solves so few cells at once, which leaves r with nothing but the copy's rounding."""
    problem = rough_problem(*cells, dt=50)
    run, found = problem.run(tmp_path, "--solver", "mg", tl_eps=1e-13)
    assert run.report["work"]["extra_iterations"] == 0
    assert relative_residual(problem, found) < 1e-13


@pytest.mark.parametrize("dt", [1e-5, 1e-2, 1, 1e3, 1e6])
def test_single_precision_costs_at_most_one_iteration(tmp_path, dt):
    """But an iteration gains at most a float's seven digits, so fifteen take three."""
    problem = rough_problem(97, 61, dt=dt)
    single, double = (
        problem.run(tmp_path, "--solver", "mg", tl_multigrid_precision=precision)[0].iterations[0]
        for precision in ("single", "double")
    )
    assert single <= max(double + 1, 3)
