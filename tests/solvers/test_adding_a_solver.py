"""The manual's example of a new solver, which `make test` builds into a second executable."""

import numpy as np
import pytest

import support
from heat import assert_close, problem_for

EXECUTABLE = support.BUILT / "tealeaf-with-example-solver"
pytestmark = pytest.mark.skipif(not EXECUTABLE.exists(), reason="`make test` builds it")


@pytest.mark.parametrize(("operator", "ranks"), [("plain", 3), ("stored-3d", 2)])
def test_it_agrees_with_a_direct_solve(tmp_path, operator, ranks):
    problem = problem_for(operator, (41, 29), (13, 9, 7), dt=1, periodic="y")
    options = {"ranks": ranks, "executable": EXECUTABLE, "end_step": 2}
    run, found = problem.run(tmp_path, "--solver", "cr", **options)
    assert run.report["solver"]["name"] == "cr"
    assert run.report["work"]["extra_iterations"] == 0
    assert_close(found, problem.exact(2), 1e-12)


def test_its_iterate_has_the_least_residual_of_the_krylov_space(tmp_path):
    problem = problem_for("plain", (17, 11), None, dt=1)
    arguments = "--solver", "cr", "--fixed-iterations", 4
    _, found = problem.run(tmp_path, *arguments, executable=EXECUTABLE)
    matrix, u = problem.matrix.toarray(), problem.temperature.ravel()
    r = u - matrix @ u
    basis = np.transpose([np.linalg.matrix_power(matrix, n) @ r for n in range(4)])
    weights = np.linalg.lstsq(matrix @ basis, r, rcond=None)[0]
    assert_close(found.ravel(), u + basis @ weights, 1e-10)


def test_the_deck_and_the_logs_know_its_name(deck, tealeaf):
    deck(tl_use_cg=None, tl_eps=None, tl_max_iters=None, use_cr=True, eps=1e-15, max_iters=1000)
    run = tealeaf(executable=EXECUTABLE)
    assert "CR:" in run.stdout + run.log and "Solver: cr" in run.log
