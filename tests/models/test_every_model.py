"""One suite for every programming model, and each tuned kernel against the portable one."""

import re

import pytest

from built_models import (
    THREADS,
    each_model,
    environments,
    launches,
    meshes_for,
    tuned_kernels,
    tuned_models,
)
from heat import OPERATORS, assert_close, problem_for, rough_problem

# Between them, these launch every portable kernel.
METHODS = {
    "jacobi": {"tl_use_jacobi": True, "tl_eps": 3e-9, "tl_coefficient_density": True},
    "cg-original": {"tl_cg_form": "original"},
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
    folder, model, problem, arguments, tolerance, kernels, ranks=1, all_pairs=False, **settings
):
    """Stopped after a few iterations, so that a wrong cell could not heal.

    `kernels` is a pattern for the name of a tuned kernel that must run. Returns all that did.
    """
    _, expected = problem.run(
        folder, "--model", "serial", "--kernels", "portable", *arguments, **settings
    )
    for env in environments(model, all_pairs):
        options = *model, *arguments, "--profile", "true"
        run, found = problem.run(folder, *options, ranks=ranks, env=env, **settings)
        ran = tuned_kernels(model).intersection(launches(run))
        assert any(re.match(kernels, name) for name in ran), f"{kernels} is not among {ran}"
        assert_close(found, expected, tolerance)
    return ran


# Which of these is tuned for one-pass CG depends on the model and the mesh.
ONE_PASS = "cg_(lean|pass|resident)"


@pytest.mark.parametrize("model", tuned_models())
def test_no_tuned_kernel_escapes_comparison(tmp_path, model):
    """A new tuned kernel fails this until one of these methods launches it."""
    compared = set()

    def compare(problem, kernels, tolerance, iterations, **settings):
        arguments = problem, ("--fixed-iterations", iterations), tolerance, kernels
        ran = assert_tuned_is_portable(tmp_path, model, *arguments, all_pairs=True, **settings)
        compared.update(ran)

    for operator in OPERATORS:
        problem = problem_for(operator, (76, 43), (22, 13, 11), dt=5, periodic="x")
        for preconditioner in "none", "jac_diag":
            chosen = {"tl_preconditioner_type": preconditioner}
            compare(problem, ONE_PASS, 1e-12, 7, tl_cg_form="one-pass", **chosen)
            if "3d" not in operator:
                compare(problem, "cg_two_steps", 1e-12, 8, tl_cg_form="two-step", **chosen)
            if operator == "plain":  # without neighbours, CUDA keeps it on the chip
                compare(rough_problem(75, 43), ONE_PASS, 1e-12, 7, tl_cg_form="one-pass", **chosen)
            ppcg = {"tl_use_ppcg": True, "tl_ch_cg_presteps": 10, "tl_ch_cg_epslim": 1e9}
            compare(problem, "cheby_steps", 1e-11, 11, **ppcg, **chosen)
        if "3d" not in operator and model[1] != "omp":
            compare(problem, "cg_block_pass", 1e-12, 5, tl_preconditioner_type="jac_block")
        for precision, tolerance in ("single", 1e-5), ("double", 1e-11):
            settings = {"tl_use_multigrid": True, "tl_multigrid_precision": precision}
            compare(problem, "cycle_top", tolerance, 4, tl_multigrid_levels="blocks", **settings)
            if operator == "plain" and model[1] != "omp":
                settings["tl_multigrid_levels"] = "aggregates"
                compare(problem, "node_sweep_", max(tolerance, 1e-6), 2, **settings)
                compare(
                    rough_problem(47, 29, dt=5), "node_sweeps", max(tolerance, 1e-6), 2, **settings
                )
    assert compared == tuned_kernels(model)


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
    problem = problem_for(operator, *meshes_for(model, flat, deep))
    settings = {"tl_preconditioner_type": preconditioner, "halo_depth": 7 if ranks == 4 else None}
    forms = {"one-pass": ONE_PASS} | ({} if "3d" in operator else {"two-step": "cg_two_steps"})
    for form, kernels in forms.items():
        arguments = problem, ("--cg-form", form, "--fixed-iterations", 7), 1e-12, kernels, ranks
        assert_tuned_is_portable(tmp_path, model, *arguments, **settings)


@pytest.mark.parametrize("model", tuned_models(on_gpu=True))
@pytest.mark.parametrize("operator", ["plain", "stored"])
@pytest.mark.parametrize(("cells", "ranks"), [((1130, 311), 1), ((253, 75), 4), ((61, 202), 3)])
def test_so_is_its_pass_with_blocks(tmp_path, model, operator, cells, ranks):
    problem = problem_for(operator, *meshes_for(model, cells, None))
    arguments = "--fixed-iterations", 5
    settings = {"tl_preconditioner_type": "jac_block"}
    assert_tuned_is_portable(
        tmp_path, model, problem, arguments, 1e-12, "cg_block_pass", ranks, **settings
    )


@pytest.mark.parametrize("model", [m for m in tuned_models() if m.id in ("cuda", "hip")])
@pytest.mark.parametrize("cells", [(93, 27), (94, 28), (601, 803), (1000, 997), (1500, 1100)])
def test_so_it_is_whether_or_not_the_mesh_fits_on_the_chip(tmp_path, model, cells):
    arguments = "--cg-form", "one-pass", "--fixed-iterations", 15
    assert_tuned_is_portable(tmp_path, model, rough_problem(*cells), arguments, 1e-11, ONE_PASS)


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("preconditioner", ["none", "jac_diag"])
@pytest.mark.parametrize(
    ("operator", "steps"),
    [(operator, steps) for operator in ("plain", "stored") for steps in range(1, 9)]
    + [("3d", 1), ("3d", 5), ("stored-3d", 1), ("stored-3d", 4), ("stored-3d", 6)],
)
def test_fused_steps_are_the_portable_ones(tmp_path, model, preconditioner, operator, steps):
    sizes = ((1130, 310), (301, 53, 11)) if steps in (6, 8) else ((259, 61), (31, 29, 37))
    problem = problem_for(operator, *meshes_for(model, *sizes), dt=50)
    arguments = "--solver", "ppcg", "--fixed-iterations", 12
    settings = {"tl_ppcg_inner_steps": steps, "tl_ch_cg_presteps": 10, "halo_depth": 8}
    settings["tl_preconditioner_type"] = preconditioner
    assert_tuned_is_portable(
        tmp_path, model, problem, arguments, 1e-11, "cheby_steps", 1 + steps % 2, **settings
    )


@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize(("operator", "ranks"), [("plain", 1), *((name, 3) for name in OPERATORS)])
def test_tuned_multigrid_is_the_portable_one(tmp_path, model, operator, ranks):
    problem = problem_for(operator, *meshes_for(model, (523, 141), (61, 35, 43)), dt=50)
    arguments = "--solver", "mg", "--fixed-iterations", 3
    assert_tuned_is_portable(tmp_path, model, problem, arguments, 1e-5, "cycle_top", ranks)
