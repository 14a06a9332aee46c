"""Chebyshev and PPCG: their bounds on the spectrum, their halos, and their recovery."""

import numpy as np
import pytest
from scipy.linalg import eigh

from built_models import launches
from heat import Problem, assert_close, patchy_problem, rough_problem

PRECONDITIONERS = ["none", "jac_diag", "jac_block"]
SOLVERS = ["cheby", "ppcg"]
EARLY_SWITCH = {"tl_ch_cg_presteps": 10, "tl_ch_cg_epslim": 1e9}


def reported_bounds(run):
    step = run.report["steps"][0]
    return step["lowest_eigenvalue"], step["highest_eigenvalue"]


def test_bounds_match_a_spectrum_known_in_closed_form(tmp_path):
    problem = rough_problem(12, 7, dt=3)
    problem.density[:] = 2
    run, _ = problem.run(tmp_path, "--solver", "cheby", ranks=3, tl_ch_cg_presteps=42)
    along_x, along_y = (
        problem.dt / 2 * (2 * np.sin(np.pi * np.arange(n) / (2 * n)) / h) ** 2
        for n, h in ((12, problem.dx), (7, problem.dy))
    )
    # The residual sums to zero, so CG never sees the constant mode.
    spectrum = np.sort(1 + np.add.outer(along_x, along_y).ravel())[1:]
    assert reported_bounds(run) == pytest.approx((0.95 * spectrum[0], 1.05 * spectrum[-1]), 1e-3)


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS[1:])
@pytest.mark.parametrize("form", ["classic", "one-pass"])
def test_bounds_match_the_preconditioned_operator(tmp_path, preconditioner, form):
    problem = rough_problem(12, 10, dt=30)
    arguments = "--solver", "ppcg", "--cg-form", form, "--fixed-iterations", 61
    run, _ = problem.run(
        tmp_path, *arguments, tl_ch_cg_presteps=60, tl_preconditioner_type=preconditioner
    )
    spectrum, _ = eigh(problem.matrix.toarray(), problem.preconditioner(preconditioner).toarray())
    assert reported_bounds(run) == pytest.approx((0.95 * spectrum[0], 1.05 * spectrum[-1]), 1e-3)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
@pytest.mark.parametrize("rule", ["relative", "absolute"])
def test_the_answer_is_that_of_a_direct_solve(tmp_path, solver, preconditioner, rule):
    problem = rough_problem(47, 34, dt=4)
    eps = 1e-15 if rule == "relative" else 1e-26
    settings = {"tl_preconditioner_type": preconditioner, "tl_stop": rule, "tl_eps": eps}
    run, found = problem.run(tmp_path, "--solver", solver, end_step=2, **settings)
    for step in run.report["steps"]:
        assert step["residual"] < eps
        assert step["cg_iterations"] < step["iterations"]
    assert_close(found, problem.exact(2), 1e-12)


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_chebyshev_tests_the_residual_itself_whatever_the_preconditioner(tmp_path, preconditioner):
    settings = {"tl_preconditioner_type": preconditioner, "tl_eps": 1e-6}
    # With so many presteps, CG meets its own weaker test before the switch.
    for presteps in 10, 500:
        run, _ = rough_problem(23, 18, dt=40).run(
            tmp_path, "--solver", "cheby", tl_ch_cg_presteps=presteps, **settings
        )
        residual = run.report["steps"][0]["residual"]
        assert residual == pytest.approx(run.report["checks"]["true_residual"], rel=1e-4)
        assert residual < 1e-6


@pytest.mark.thorough
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
def test_halo_depth_and_fusing_change_only_the_rounding(tmp_path, solver, preconditioner):
    """Stopped far from convergence, so that a stale halo could not heal."""
    problem = rough_problem(75, 66, dt=200)
    arguments = "--solver", solver, "--fixed-iterations", 29 if solver == "cheby" else 12
    settings = EARLY_SWITCH | {"tl_preconditioner_type": preconditioner, "tl_ppcg_inner_steps": 9}
    plain, expected = problem.run(tmp_path, *arguments, "--kernels", "portable", **settings)
    assert plain.report["checks"]["true_residual"] > 1e-4
    exchanges = []
    for ranks, depth in (3, 1), (4, 7):
        run, found = problem.run(tmp_path, *arguments, ranks=ranks, halo_depth=depth, **settings)
        assert run.report["solver"]["halo_depth"] == depth
        assert_close(found, expected, 1e-12)
        exchanges.append(run.report["work"]["halo_exchanges"])
    assert exchanges[0] - exchanges[1] >= 14


def test_a_halo_deeper_than_a_tile_is_reduced_with_a_note(tmp_path):
    problem = rough_problem(30, 11, dt=9)
    run, found = problem.run(tmp_path, "--solver", "ppcg", ranks=5, halo_depth=50)
    assert run.report["solver"]["halo_depth"] == 6
    assert any("halo_depth is reduced from 50 to 6" in note for note in run.report["notes"])
    assert_close(found, problem.exact(), 1e-12)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("inner_steps", [7, 400])
def test_bounds_that_miss_the_top_of_the_spectrum_are_mended(tmp_path, solver, inner_steps):
    """The presteps see only smooth modes. With 400 inner steps, the rest overflow."""
    y, x = np.pi * (np.indices((26, 43)) + 0.5) / np.reshape([26, 43], (2, 1, 1))
    temperature = 5 + np.cos(x) + np.cos(y) + np.cos(2 * x) + np.cos(3 * x) * np.cos(y)
    problem = Problem(np.ones(x.shape), temperature, dt=50)
    settings = EARLY_SWITCH | {"tl_ch_cg_presteps": 2, "tl_ppcg_inner_steps": inner_steps}
    run, found = problem.run(tmp_path, "--solver", solver, ranks=2, end_step=2, **settings)
    assert sum("bounds were too narrow" in note for note in run.report["notes"]) == 1
    assert all(step["converged"] for step in run.report["steps"])
    assert_close(found, problem.exact(2), 1e-12)


def test_chebyshev_lowers_a_bound_that_is_too_high(tmp_path):
    problem = patchy_problem(90, 70, contrast=1e3, seed=3)
    run, found = problem.run(tmp_path, "--solver", "cheby", **EARLY_SWITCH)
    assert reported_bounds(run)[0] > 20
    assert any("the lower one is estimated afresh" in note for note in run.report["notes"])
    # Twice what the exact bounds, 1 and 8001, would need.
    assert run.iterations[0] < 2 * np.sqrt(8001) / 2 * np.log(2e15)
    assert_close(found, problem.exact(), 1e-11)


def test_the_switch_waits_for_presteps_and_for_epslim(tmp_path):
    def switch(**settings):
        run, _ = rough_problem(60, 45, dt=20).run(tmp_path, "--solver", "ppcg", **settings)
        return [step["cg_iterations"] for step in run.report["steps"]]

    assert switch(tl_ch_cg_presteps=70, tl_ch_cg_epslim=1e9, end_step=2) == [70, 1]
    (by_residual,) = switch(tl_ch_cg_presteps=5, tl_ch_cg_epslim=1e-3)
    cg, _ = rough_problem(60, 45, dt=20).run(
        tmp_path, tl_stop="absolute", tl_eps=1e-3, tl_cg_form="one-pass"
    )
    assert [by_residual] == cg.iterations
    late = {"tl_ch_cg_presteps": by_residual + 30, "tl_ch_cg_epslim": 1e-3}
    assert switch(tl_ch_cg_errswitch=True, **late) == [by_residual]


@pytest.mark.parametrize(
    ("most", "overlap", "depth", "passes"),
    [(8, "never", 12, 2), (5, "never", 12, 3), (8, "always", 8, None), (5, "always", 4, None)],
)
def test_a_device_limits_the_steps_in_a_pass(tmp_path, pretend, most, overlap, depth, passes):
    """Only rank 1 has the limit. Both must agree on a halo that one pass can hide."""
    problem, env = (
        rough_problem(480, 240, dt=50),
        pretend("ab") | {"PRETEND_FUSED_STEPS": str(most)},
    )
    arguments = "--solver", "ppcg", "--fixed-iterations", 12, "--profile", "true"
    settings = EARLY_SWITCH | {"tl_ppcg_inner_steps": 12, "tl_overlap": overlap}
    portable, expected = problem.run(tmp_path, *arguments, "--kernels", "portable", **settings)
    run, found = problem.run(tmp_path, *arguments, ranks=2, env=env, **settings)
    assert run.report["solver"]["halo_depth"] == depth
    assert_close(found, expected, 1e-11)
    if passes:
        assert 12 * launches(run)["cheby_steps"] == passes * launches(portable)["cheby_step"]
