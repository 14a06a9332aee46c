"""One suite for every programming model, and each tuned kernel against the portable one."""

import pytest

from built_models import each_model, tuned_models
from heat import OPERATORS, assert_close, problem_for, rough_problem

# Between them, these launch every portable kernel.
METHODS = {
    "jacobi": {"tl_use_jacobi": True, "tl_eps": 3e-9, "tl_coefficient_density": True},
    "cg": {"tl_cg_form": "classic"},
    "cg-diag": {"tl_cg_form": "classic", "tl_preconditioner_type": "jac_diag"},
    "cg-two-step": {"tl_cg_form": "two-step"},
    "cheby": {"tl_use_chebyshev": True, "tl_cg_form": "one-pass"},
    "cheby-diag": {"tl_use_chebyshev": True, "tl_preconditioner_type": "jac_diag"},
    "cheby-block": {"tl_use_chebyshev": True, "tl_preconditioner_type": "jac_block"},
    "ppcg": {"tl_use_ppcg": True},
    "mg": {"tl_use_multigrid": True},
    "mg-aggregates": {"tl_use_multigrid": True, "tl_multigrid_levels": "aggregates"},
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
@pytest.mark.parametrize(
    ("operator", "method"),
    [
        ("3d", "cheby"),
        ("3d", "mg"),
        ("stored", "cheby-block"),
        ("stored-3d", "mg"),
        ("stored-3d", "mg-aggregates"),
    ],
)
def test_so_it_is_in_3d_and_with_materials(tmp_path, model, operator, method):
    problem = problem_for(operator, (139, 30), (35, 11, 9), dt=0.5)
    settings = {"tl_ch_cg_presteps": 15} | METHODS[method]
    _, found = problem.run(tmp_path, *model, "--kernels", "portable", **settings)
    assert_close(found, problem.exact(), 1e-11)


@pytest.mark.parametrize("model", each_model())
def test_a_run_repeats_bit_for_bit(tmp_path, model):
    problem = rough_problem(310, 170, dt=5)
    first, second = (
        problem.run(tmp_path, *model, "--fixed-iterations", 25, env=THREADS) for _ in range(2)
    )
    assert (first[1] == second[1]).all()
    assert first[0].summary == second[0].summary


def assert_tuned_is_portable(
    folder, model, problem, arguments, tolerance, ranks=1, forms=((),), **settings
):
    """Stopped after a few iterations, so that a wrong cell could not heal."""
    _, expected = problem.run(
        folder, "--model", "serial", "--kernels", "portable", *arguments, **settings
    )
    for form in forms:
        options = *model, *arguments, *form
        run, found = problem.run(folder, *options, ranks=ranks, env=THREADS, **settings)
        assert run.report["platform"]["kernels"] == "tuned"
        assert_close(found, expected, tolerance)


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize(
    ("flat", "deep", "ranks", "preconditioner"),
    [
        ((2101, 390), (531, 61, 13), 1, "none"),
        ((2101, 90), (59, 31, 70), 1, "jac_diag"),
        ((253, 75), (45, 41, 43), 4, "none"),
        ((253, 75), (21, 30, 47), 3, "jac_diag"),
        ((1, 9), (1, 2, 9), 1, "none"),
    ],
)
def test_tuned_cg_is_the_portable_one(tmp_path, model, operator, flat, deep, ranks, preconditioner):
    problem = problem_for(operator, flat, deep)
    settings = {"tl_preconditioner_type": preconditioner, "halo_depth": 7 if ranks == 4 else None}
    forms = [("--cg-form", form) for form in ("one-pass", "two-step")[: 1 + ("3d" not in operator)]]
    arguments = "--fixed-iterations", 7
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-12, ranks, forms, **settings)


@pytest.mark.parametrize("model", tuned_models(on_gpu=True))
@pytest.mark.parametrize("operator", ["plain", "stored"])
@pytest.mark.parametrize(("cells", "ranks"), [((1130, 311), 1), ((253, 75), 4), ((61, 202), 3)])
def test_so_is_its_pass_with_blocks(tmp_path, model, operator, cells, ranks):
    problem, arguments = problem_for(operator, cells, None), ("--fixed-iterations", 5)
    settings = {"tl_preconditioner_type": "jac_block"}
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-12, ranks, **settings)


@pytest.mark.parametrize("model", tuned_models(on_gpu=True))
@pytest.mark.parametrize("cells", [(93, 27), (94, 28), (601, 803), (1000, 997), (1500, 1100)])
def test_so_it_is_whether_or_not_the_mesh_fits_on_the_chip(tmp_path, model, cells):
    arguments = "--cg-form", "one-pass", "--fixed-iterations", 15
    assert_tuned_is_portable(tmp_path, model, rough_problem(*cells), arguments, 1e-11)


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("preconditioner", ["none", "jac_diag"])
@pytest.mark.parametrize(
    ("operator", "steps"),
    [("plain", steps) for steps in range(1, 9)]
    + [("stored", 5), ("stored", 8), ("3d", 1), ("3d", 5), ("stored-3d", 4), ("stored-3d", 6)],
)
def test_fused_steps_are_the_portable_ones(tmp_path, model, preconditioner, operator, steps):
    sizes = ((1130, 310), (301, 53, 11)) if steps in (6, 8) else ((259, 61), (31, 29, 37))
    problem = problem_for(operator, *sizes, dt=50)
    arguments = "--solver", "ppcg", "--fixed-iterations", 12
    settings = {"tl_ppcg_inner_steps": steps, "tl_ch_cg_presteps": 10, "halo_depth": 8}
    settings["tl_preconditioner_type"] = preconditioner
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-11, 1 + steps % 2, **settings)


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize(("operator", "ranks"), [("plain", 1), *((name, 3) for name in OPERATORS)])
def test_tuned_multigrid_is_the_portable_one(tmp_path, model, operator, ranks):
    problem = problem_for(operator, (523, 141), (61, 35, 43), dt=50)
    arguments = "--solver", "mg", "--fixed-iterations", 3
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-5, ranks)
