"""One suite for every programming model, and each tuned kernel against the portable one."""

import pytest

from built_models import each_model, tuned_models
from heat import assert_close, rough_problem

# Between them, these launch every portable kernel.
METHODS = {
    "jacobi": {"tl_use_jacobi": True, "tl_eps": 3e-9, "tl_coefficient_density": True},
    "cg": {"tl_cg_form": "classic"},
    "cg-diag": {"tl_cg_form": "classic", "tl_preconditioner_type": "jac_diag"},
    "cheby": {"tl_use_chebyshev": True, "tl_cg_form": "one-pass"},
    "cheby-diag": {"tl_use_chebyshev": True, "tl_preconditioner_type": "jac_diag"},
    "cheby-block": {"tl_use_chebyshev": True, "tl_preconditioner_type": "jac_block"},
    "ppcg": {"tl_use_ppcg": True},
    "mg": {"tl_use_multigrid": True},
    "mg-double": {"tl_use_multigrid": True, "tl_multigrid_precision": "double"},
}
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize("method", METHODS)
def test_the_answer_is_that_of_a_direct_solve(tmp_path, model, method):
    problem = rough_problem(139, 70, dt=0.5)
    ranks = 2 if method in ("ppcg", "mg") else 1
    settings = {"tl_ch_cg_presteps": 15} | METHODS[method]
    run, found = problem.run(tmp_path, *model, "--kernels", "portable", ranks=ranks, **settings)
    assert run.report["platform"]["model"] == model[1]
    assert run.report["steps"][0]["converged"]
    assert_close(found, problem.exact(), 1e-11)
    weighted = (problem.density * found).sum() * problem.dx * problem.dy
    assert run.summary["u"] == pytest.approx(weighted, rel=1e-12)


@pytest.mark.parametrize("model", each_model())
def test_a_run_repeats_bit_for_bit(tmp_path, model):
    problem = rough_problem(310, 170, dt=5)
    first, second = (
        problem.run(tmp_path, *model, "--fixed-iterations", 25, env=THREADS) for _ in range(2)
    )
    assert (first[1] == second[1]).all()
    assert first[0].summary == second[0].summary


def assert_tuned_is_portable(folder, model, problem, arguments, tolerance, ranks=1, **settings):
    """Stopped after a few iterations, so that a wrong cell could not heal."""
    _, expected = problem.run(
        folder, "--model", "serial", "--kernels", "portable", *arguments, **settings
    )
    run, found = problem.run(folder, *model, *arguments, ranks=ranks, env=THREADS, **settings)
    assert run.report["platform"]["kernels"] == "tuned"
    assert_close(found, expected, tolerance)


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("preconditioner", ["none", "jac_diag"])
@pytest.mark.parametrize(("columns", "rows", "ranks"), [(2101, 390, 1), (253, 75, 3), (1, 9, 1)])
def test_tuned_cg_is_the_portable_one(tmp_path, model, preconditioner, columns, rows, ranks):
    problem, arguments = rough_problem(columns, rows), ("--fixed-iterations", 5)
    assert_tuned_is_portable(
        tmp_path, model, problem, arguments, 1e-12, ranks, tl_preconditioner_type=preconditioner
    )


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("preconditioner", ["none", "jac_diag"])
@pytest.mark.parametrize("steps", [1, 2, 3, 4, 5, 6])
def test_fused_steps_are_the_portable_ones(tmp_path, model, preconditioner, steps):
    problem = rough_problem(*((1130, 710) if steps == 6 else (259, 61)), dt=50)
    arguments = "--solver", "ppcg", "--fixed-iterations", 12
    settings = {"tl_ppcg_inner_steps": steps, "tl_ch_cg_presteps": 10, "halo_depth": 6}
    settings["tl_preconditioner_type"] = preconditioner
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-11, 1 + steps % 2, **settings)


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("ranks", [1, 3])
def test_tuned_multigrid_is_the_portable_one(tmp_path, model, ranks):
    problem, arguments = rough_problem(523, 141, dt=50), ("--solver", "mg", "--fixed-iterations", 3)
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-5, ranks)
