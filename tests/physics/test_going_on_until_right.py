"""A run goes on until it is right. If the user forbids that, it warns and names a remedy."""

import re

import numpy as np
import pytest

import field_files
from heat import Problem, assert_close, patchy_problem, problem_for, rough_problem, with_materials

WARNING = "the temperatures may be wrong"
DEFAULTS = {"tl_eps": None, "tl_max_iters": None}


def warning_of(run):
    return next((text for text in run.report["warnings"] if text.startswith(WARNING)), None)


def error_of(found, exact):
    return abs(found - exact).max() / abs(found).max()


def assert_remedy_works(folder, problem, warning, steps=1, **settings):
    options = re.search(r"Remedy: .*?(--[^;]*)", warning)[1].split()
    run, found = problem.run(folder, *options, end_step=steps, **settings)
    assert run.report["warnings"] == []
    assert_close(found, problem.exact(steps), 1e-5)


@pytest.mark.parametrize("ranks", [1, 3])
def test_the_bound_adds_up_each_step_s_largest_residual(tmp_path, ranks):
    problem = rough_problem(37, 150, dt=3)
    problem.temperature -= 2.5
    run, found = problem.run(tmp_path, ranks=ranks, end_step=3, tl_eps=1e-3, dump_frequency=1)
    fields = [field_files.read(tmp_path / f"end.{n:05}.h5")["temperature"] for n in range(4)]
    residuals = [
        abs(old.ravel() - problem.matrix @ new.ravel()).max()
        for old, new in zip(fields, fields[1:], strict=False)
    ]
    bound = run.report["checks"]["error_bound"]
    assert bound == pytest.approx(sum(residuals) / abs(found).max(), rel=1e-9)
    assert 1e-5 < error_of(found, problem.exact(3)) < bound
    first_bound = residuals[0] / np.ptp(fields[:2])
    assert f"after step 1 the error may be {first_bound:.1e} of their range" in warning_of(run)


def corner(background, patch, density=1.0, dt=100.0):
    densities, temperature = np.ones((10, 10)), np.full((10, 10), float(background))
    densities[:5, :5], temperature[:5, :5] = density, patch
    return Problem(densities, temperature, dt=dt)


def faint_patch():
    density, temperature = np.full((10, 20), 1e-3), np.full((10, 20), 1e-9)
    density[8:, 14:18], temperature[8:, 14:18] = 100, 1e-2
    return Problem(density, temperature, dy=1e-3)


STOPS_EARLY = {
    "absolute rule": (corner(1e-12, 1e-11), {"tl_use_cg": None, "use_ppcg": True}),
    "jac_diag": (corner(1, 10, 0.01, 1e6), {"tl_preconditioner_type": "jac_diag"}),
    "jac_block": (corner(1, 10, 0.01, 1e6), {"tl_preconditioner_type": "jac_block"}),
    "jacobi, hot": (corner(1e14, 1e15), {"tl_use_jacobi": True}),
    "jacobi, long step": (corner(1, 10, dt=1e10), {"tl_use_jacobi": True}),
    "ppcg, faint": (faint_patch(), {"tl_use_ppcg": True}),
}


def assert_right(found, problem, steps=1):
    exact = problem.exact(steps)
    assert abs(found - exact).max() <= 1e-5 * np.ptp([exact, problem.temperature])


@pytest.mark.parametrize("case", STOPS_EARLY)
def test_a_rule_that_is_met_far_from_the_answer_is_not_the_end(tmp_path, case):
    problem, settings = STOPS_EARLY[case]
    run, found = problem.run(tmp_path, **DEFAULTS | settings, ranks=1 + 2 * ("ja" in case))
    (step,), work = run.report["steps"], run.report["work"]
    assert step["converged"] and work["extra_iterations"] == step["extra_iterations"] > 0
    assert_right(found, problem)
    assert run.report["warnings"] == []
    assert f"went on for {step['extra_iterations']} extra iterations" in run.report["notes"][0]
    assert ("by multigrid" in run.log) == (work["extra_multigrid_iterations"] > 0)
    assert re.search(rf"^Iteration count +{max(step['iterations'] - 1, 0)}$", run.log, re.M)
    assert re.search(rf"^Extra iterations +{step['extra_iterations']}$", run.log, re.M)


@pytest.mark.parametrize("case", STOPS_EARLY)
def test_a_loose_eps_is_obeyed_with_a_warning_and_a_remedy(tmp_path, case):
    problem, settings = STOPS_EARLY[case]
    settings = DEFAULTS | settings | {"eps": 2e-10}
    run, found = problem.run(tmp_path, **settings)
    assert run.report["work"]["extra_iterations"] == 0
    assert error_of(found, problem.exact()) > 0.1
    assert warning_of(run) in run.log
    assert_remedy_works(tmp_path, problem, warning_of(run), **settings)


@pytest.mark.parametrize(
    ("operator", "ranks", "periodic"),
    [("plain", 3, "x"), ("3d", 2, ""), ("stored", 5, ""), ("stored-3d", 3, "y")],
)
def test_multigrid_finishes_what_the_default_limit_cuts_short(tmp_path, operator, ranks, periodic):
    problem = problem_for(operator, (67, 45), (23, 17, 11), dt=3000, periodic=periodic)
    problem.sides.clear()
    run, found = problem.run(tmp_path, "-s", "jacobi", **DEFAULTS, ranks=ranks, end_step=2)
    assert run.iterations == [1000, 1000] and run.report["warnings"] == []
    assert 0 < run.report["work"]["extra_multigrid_iterations"] < 50
    assert_right(found, problem, steps=2)


def test_a_limit_is_firm_only_if_the_user_gave_it(tealeaf, tmp_path):
    problem = rough_problem(31, 22, dt=3000)
    first, _ = problem.run(tmp_path, "-s", "jacobi", **DEFAULTS)
    (tmp_path / "again.yaml").write_text(first.report_text)
    assert tealeaf("again.yaml").summary == first.summary
    firm = tealeaf("again.yaml", "--set", "tl_max_iters=1000")
    assert firm.report["work"]["extra_iterations"] == 0 and warning_of(firm)


def test_going_on_stays_within_the_user_s_limit(tmp_path):
    problem, settings = STOPS_EARLY["jac_diag"]
    (step,) = problem.run(tmp_path, **DEFAULTS | settings)[0].report["steps"]
    for spare, is_right in (1, False), (20, True):
        limit = {"tl_max_iters": step["iterations"] + spare}
        run, _ = problem.run(tmp_path, **DEFAULTS | settings | limit)
        assert run.report["work"]["extra_iterations"] <= spare
        assert (warning_of(run) is None) == is_right


def test_going_on_is_reproducible_and_survives_a_restart(tmp_path):
    problem = with_materials(rough_problem(37, 29, dt=3000))
    settings = DEFAULTS | {"tl_solver": "jacobi", "end_step": 3, "tl_reproducible": True}
    _, expected = problem.run(tmp_path, **settings, checkpoint_frequency=2)
    run, found = problem.run(tmp_path, "--restart", "tea.checkpoint.h5", **settings, ranks=3)
    assert run.report["work"]["extra_iterations"] > 0 and (found == expected).all()


def test_a_step_that_cannot_be_made_right_fails(tmp_path):
    problem = patchy_problem(31, 22, 1e30, seed=1, dt=1e10)
    run, _ = problem.run(tmp_path, **DEFAULTS, end_step=3, ranks=3, status=1)
    assert re.search("may be wrong: after step 1 .* --set initial_timestep=", run.error)
    assert (run.report["verdict"], run.report["failure"]) == ("FAILED", run.error)
    assert "considered FAILED" in run.log and not (tmp_path / "end.h5").exists()
    problem.dt = float(run.error.split("=")[-1])
    assert problem.run(tmp_path, **DEFAULTS)[0].report["warnings"] == []


def test_errors_are_held_against_the_range_and_not_the_magnitude(tmp_path):
    problem = rough_problem(31, 22, dt=30)
    problem.temperature = 300 + 1e-3 * problem.temperature
    run, found = problem.run(tmp_path, tl_eps=1e-3)
    assert run.report["checks"]["error_bound"] < 1e-5 and warning_of(run)

    problem.temperature -= 300
    problem.sides = {"xmin": {"temperature": 0}}
    problem.dt = 1e4
    run, found = problem.run(tmp_path, **DEFAULTS, end_step=9)
    assert run.report["checks"]["error_bound"] > 1e-5
    assert run.report["warnings"] == run.report["notes"] == []
    assert_right(found, problem, steps=9)


@pytest.mark.parametrize(("dt", "steps", "ranks"), [(1e11, 3, 1), (1e12, 2, 3), (1e15, 1, 1)])
def test_rounding_in_a_stiff_operator_is_no_cause_for_a_warning(tmp_path, dt, steps, ranks):
    """Such a step leaves only the mean."""
    problem = rough_problem(31, 22, dt=dt)
    run, found = problem.run(tmp_path, "-s", "mg", end_step=steps, ranks=ranks, tl_eps=1e-25)
    assert_close(found, problem.temperature.mean(), 1e-8)
    assert run.report["checks"]["error_bound"] > 1e-5
    assert run.report["warnings"] == []


def test_an_error_beneath_the_rounding_is_still_found(tmp_path):
    """The rule is met before any heat crosses the wall, and that residual is below A u's noise."""
    problem = Problem(np.ones((9, 20)), np.ones((9, 20)), dt=1e13)
    problem.density[:, 9:11] = 1e15
    problem.temperature[:, 10:] = 2
    problem.temperature[::2, ::2] += 0.5
    run, found = problem.run(tmp_path)
    left, right = problem.temperature[:, :10].mean(), problem.temperature[:, 10:].mean()
    exact_jump = (right - left) / (1 + 2 * 0.01 / 10)
    assert abs(found[:, 10:].mean() - found[:, :10].mean() - exact_jump) < 1e-6
    assert run.report["work"]["extra_iterations"] > 0


def test_a_restart_inherits_the_bound(tmp_path):
    problem, settings = STOPS_EARLY["jac_diag"]
    first, _ = problem.run(tmp_path, **settings, tl_eps=1e-9, checkpoint_frequency=1)
    run, _ = problem.run(tmp_path, "--restart", "tea.checkpoint.h5", "-s", "mg", end_step=2)
    assert run.report["checks"]["error_bound"] >= first.report["checks"]["error_bound"]
    assert "start again from step 0" in warning_of(run)


METHODS = [("jacobi", "none"), ("mg", "none")] + [
    (solver, preconditioner)
    for solver in ("cg", "cheby", "ppcg")
    for preconditioner in ("none", "jac_diag", "jac_block")
]


def random_case(seed):
    random = np.random.default_rng(seed)
    columns, rows = random.integers(1, 30, 2)
    contrast, stretch, stiffness, scale = 10 ** random.uniform([0, -2, -2, -15], [6, 2, 11, 15])
    dt = stiffness * min(1, stretch) ** 2 / contrast
    problem = patchy_problem(columns, rows, contrast, seed, dy=stretch, dt=dt)
    problem.temperature *= scale
    solver, preconditioner = METHODS[seed % len(METHODS)]
    settings = {"tl_preconditioner_type": preconditioner, "tl_use_cg": None, "tl_solver": solver}
    settings["dialect"] = random.choice(["reference", "bristol"])
    return problem, int(random.integers(1, 4)), DEFAULTS | settings


@pytest.mark.parametrize("seed", range(5 * len(METHODS)))
def test_a_random_deck_is_right_and_within_its_bound(tmp_path, seed):
    problem, steps, settings = random_case(seed)
    run, found = problem.run(tmp_path, end_step=steps, **settings)
    error = error_of(found, problem.exact(steps))
    assert error <= 1.001 * run.report["checks"]["error_bound"] + 1e-14
    assert run.report["warnings"] == []
    assert_right(found, problem, steps)


@pytest.mark.parametrize("solver", ["cg", "mg"])
def test_under_the_relative_rule_cg_and_multigrid_ignore_the_scale(tmp_path, solver):
    problem = rough_problem(23, 18, dt=9)
    plain, expected = problem.run(tmp_path, "-s", solver)
    problem.temperature *= 2.0**-900
    scaled, found = problem.run(tmp_path, "-s", solver)
    assert scaled.iterations == plain.iterations
    assert (found * 2.0**900 == expected).all()


def test_temperatures_that_kernels_would_flush_to_zero_are_refused(tmp_path):
    run, _ = corner(1e-312, 1e-310).run(tmp_path, status=2)
    assert "too small for double precision" in run.error


@pytest.mark.parametrize("solver", ["cheby", "ppcg"])
def test_a_note_says_when_cg_did_the_solver_s_work(tmp_path, solver):
    def notes(**settings):
        run, _ = rough_problem(60, 45, dt=20).run(tmp_path, "-s", solver, **settings)
        return run.report["steps"][0], [text for text in run.report["notes"] if "presteps" in text]

    step, (note,) = notes(tl_ch_cg_epslim=1e-9)
    assert f"took {step['cg_iterations']} of the {step['iterations']} iterations" in note
    assert notes(tl_ch_cg_epslim=1e9)[1] == []
