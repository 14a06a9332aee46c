"""CG and Jacobi, iterate by iterate against the textbook methods, and their stopping rules."""

from itertools import islice

import numpy as np
import pytest
from scipy.sparse.linalg import splu

from built_models import launches
from heat import OPERATORS, assert_close, problem_for, rough_problem

PROBLEM = rough_problem(45, 38, dt=2)
PRECONDITIONERS = ["none", "jac_diag", "jac_block"]


def textbook_cg(problem, preconditioner):
    """Yields u and r.z, first for the start and then after each iteration."""
    solve = splu(problem.preconditioner(preconditioner)).solve
    u = problem.temperature.ravel()
    r = u - problem.matrix @ u
    p = z = solve(r)
    while True:
        rz = r @ z
        yield u.reshape(problem.density.shape), rz
        image = problem.matrix @ p
        alpha = rz / (p @ image)
        u, r = u + alpha * p, r - alpha * image
        z = solve(r)
        p = z + (r @ z) / rz * p


def first_residual(problem):
    return np.sqrt(next(textbook_cg(problem, "none"))[1])


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
@pytest.mark.parametrize(
    ("form", "kernels", "ranks", "iterations"),
    [
        ("original", "portable", 3, 6),
        ("classic", "portable", 3, 5),
        ("one-pass", "portable", 3, 7),
        ("one-pass", "tuned", 1, 6),
        ("one-pass", "tuned", 2, 7),
        ("one-pass", "tuned", 4, 8),
        ("two-step", "portable", 3, 7),
        ("two-step", "tuned", 1, 6),
        ("two-step", "tuned", 2, 9),
    ],
)
def test_iterates_are_the_textbooks(tmp_path, preconditioner, form, kernels, ranks, iterations):
    arguments = "--cg-form", form, "--kernels", kernels, "--fixed-iterations", iterations
    _, found = PROBLEM.run(tmp_path, *arguments, ranks=ranks, tl_preconditioner_type=preconditioner)
    iterates = textbook_cg(PROBLEM, preconditioner)
    assert_close(found, [next(iterates) for _ in range(iterations + 1)][-1][0], 1e-13)


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
@pytest.mark.parametrize("operator", OPERATORS)
def test_every_fused_form_finds_the_originals_iterates(tmp_path, operator, preconditioner):
    problem = problem_for(operator, (45, 38), (13, 10, 7), dt=2, periodic="y")

    def iterate(form, kernels="portable", ranks=1):
        arguments = "--cg-form", form, "--kernels", kernels, "--fixed-iterations", 7
        settings = {"ranks": ranks, "tl_preconditioner_type": preconditioner}
        return problem.run(tmp_path, *arguments, **settings)[1]

    original = iterate("original", ranks=2)
    for form in "classic", "one-pass", "two-step":
        assert_close(iterate(form), original, 1e-13)
    for form in "one-pass", "two-step":
        assert_close(iterate(form, "tuned"), original, 1e-13)


def test_the_original_form_launches_its_three_kernels_in_each_iteration(tmp_path):
    arguments = "--cg-form", "original", "--profile", "true", "--fixed-iterations"
    short, long = (launches(PROBLEM.run(tmp_path, *arguments, n)[0]) for n in (10, 30))
    kernels = dict.fromkeys(["cg_calc_w", "cg_calc_ur", "cg_calc_p"], 20)
    assert long - short == kernels | {"halo_exchange": 20, "global_sum": 40}


@pytest.mark.parametrize("preconditioner", PRECONDITIONERS)
@pytest.mark.parametrize("rule", ["relative", "absolute"])
@pytest.mark.parametrize("form", ["original", "one-pass"])
def test_cg_stops_at_the_first_iterate_that_meets_its_rule(tmp_path, form, preconditioner, rule):
    settings = {"tl_preconditioner_type": preconditioner, "tl_stop": rule, "tl_eps": 1e-7}
    run, _ = PROBLEM.run(tmp_path, "--cg-form", form, **settings)
    scale = first_residual(PROBLEM) if rule == "relative" else 1
    errors = (np.sqrt(rz) / scale for _, rz in textbook_cg(PROBLEM, preconditioner))
    iterations, error = next((n, error) for n, error in enumerate(errors) if error < 1e-7)
    assert run.iterations == [iterations]
    assert run.report["steps"][0]["residual"] == pytest.approx(error, rel=1e-2)


@pytest.mark.parametrize("rule", ["relative", "absolute"])
def test_jacobi_stops_at_the_first_sweep_that_meets_its_rule(tmp_path, rule):
    problem = rough_problem(21, 16, dt=0.2)
    problem.temperature *= 1000
    run, found = problem.run(tmp_path, "--solver", "jacobi", ranks=3, tl_stop=rule, tl_eps=1e-6)
    old = u = problem.temperature.ravel()
    sweeps, error = 0, np.inf
    while error >= 1e-6:
        change = (old - problem.matrix @ u) / problem.matrix.diagonal()
        u, sweeps, error = u + change, sweeps + 1, abs(change).sum()
        error = np.sqrt(error) / first_residual(problem) if rule == "relative" else error
    assert run.iterations == [sweeps]
    assert_close(found.ravel(), u, 1e-13)


@pytest.mark.parametrize(
    ("form", "sums"), [("original", 40), ("classic", 40), ("one-pass", 20), ("two-step", 10)]
)
def test_each_form_makes_its_number_of_global_sums(tmp_path, form, sums):
    short, long = (
        PROBLEM.run(tmp_path, "--cg-form", form, "--fixed-iterations", n, ranks=2)[0].report["work"]
        for n in (10, 30)
    )
    assert long["global_sums"] - short["global_sums"] == sums
    assert long["halo_exchanges"] - short["halo_exchanges"] == min(sums, 20)
    assert long["operator_applications"] - short["operator_applications"] == 20


@pytest.mark.parametrize(
    ("form", "kernels"), [("original", "portable"), ("two-step", "portable"), ("two-step", "tuned")]
)
def test_the_history_is_the_textbooks(tmp_path, form, kernels):
    arguments = "--cg-form", form, "--kernels", kernels, "--history"
    run, _ = PROBLEM.run(tmp_path, *arguments, tl_eps=1e-3)
    history = run.report["steps"][0]["residual_history"]
    norms = (np.sqrt(rz) / first_residual(PROBLEM) for _, rz in textbook_cg(PROBLEM, "none"))
    assert len(history) == run.iterations[0] > 10
    assert history == pytest.approx(list(islice(norms, 1, len(history) + 1)), rel=1e-6)


@pytest.mark.parametrize("preconditioner", ["none", "jac_diag"])
def test_two_step_cg_stops_after_either_step(tmp_path, preconditioner):
    settings = {"tl_preconditioner_type": preconditioner, "tl_stop": "absolute"}
    norms = [np.sqrt(rz) for _, rz in islice(textbook_cg(PROBLEM, preconditioner), 30)]
    lows = [n for n in range(10, 30) if 1.01 * norms[n] < min(norms[:n])]
    for parity in (0, 1):
        last = next(n for n in lows if n % 2 == parity)
        eps = 1.005 * norms[last]
        run, _ = PROBLEM.run(tmp_path, "--cg-form", "two-step", tl_eps=eps, **settings)
        assert run.iterations == [last]


@pytest.mark.parametrize("medium", ["lognormal", "islands"])
def test_two_step_cg_keeps_pace_on_a_hard_medium(tealeaf, medium):
    arguments = "--medium", medium, "-x", 61, "-y", 47, "--solver", "cg", "--set", "end_step=2"
    one, two = (tealeaf(*arguments, "--cg-form", form) for form in ("one-pass", "two-step"))
    assert sum(two.iterations) < 1.2 * sum(one.iterations)
    assert two.summary["u"] == pytest.approx(one.summary["u"], rel=1e-10)


@pytest.mark.parametrize("setting", ["tl_preconditioner_type=jac_block", "tl_solver=ppcg"])
def test_a_run_says_if_it_cannot_take_two_steps_at_once(deck, tealeaf, setting):
    deck()
    report = tealeaf("--cg-form", "two-step", "--set", setting).report
    assert any("form is one-pass" in note for note in report["notes"])


def test_a_run_says_that_its_presteps_are_not_in_the_original_form(deck, tealeaf):
    deck()
    report = tealeaf("--cg-form", "original", "--solver", "cheby").report
    assert report["solver"]["cg_form"] == "classic"
    assert any("form is classic" in note for note in report["notes"])


@pytest.mark.parametrize("solver", ["cg", "cg --cg-form original", "cheby", "ppcg", "mg"])
def test_fixed_iterations_go_on_harmlessly_long_after_convergence(tmp_path, solver):
    problem = rough_problem(13, 8, dt=0.05)
    run, found = problem.run(tmp_path, "--solver", *solver.split(), "--fixed-iterations", 1500)
    assert run.iterations == [1500]
    assert_close(found, problem.exact(), 1e-13)


@pytest.mark.parametrize("solver", ["jacobi", "mg"])
def test_a_solver_that_takes_no_preconditioner_says_so(deck, tealeaf, solver):
    deck(tl_preconditioner_type="jac_block", tl_eps=1e-6)
    report = tealeaf("--solver", solver).report
    assert report["solver"]["preconditioner"] == "none"
    assert any("preconditioner has no effect" in note for note in report["notes"])
