"""Heat flows are right to 1e-4 of the largest, or are not given as numbers."""

from dataclasses import replace

import numpy as np
import pytest

from built_models import each_model
from heat import Problem, rough_problem, with_materials

DEFAULTS = {"tl_eps": None, "tl_max_iters": None}


def conductor_before_a_wall(conductivity, base, **changes):
    """Three cells of each, between sides one degree apart."""
    k = np.tile([conductivity] * 3 + [1.0] * 3, (5, 1))
    sides = {"xmin": {"temperature": base + 1}, "xmax": {"temperature": base}}
    given = {"materials": {"conductivity": k}, "sides": sides, "steady": True} | changes
    return Problem(np.ones_like(k), np.full_like(k, base), **given)


@pytest.mark.parametrize("solver", ["mg", "cg", "jacobi", "ppcg"])
@pytest.mark.parametrize(("conductivity", "base"), [(1e9, 293), (1e13, 293), (1e6, -1e9)])
@pytest.mark.parametrize("changes", [{}, {"steady": False, "dt": 1e9}], ids=["steady", "a step"])
def test_the_flow_into_a_good_conductor(tmp_path, solver, conductivity, base, changes):
    """Its temperature differs from the side's in the last few digits, or in none."""
    problem = conductor_before_a_wall(conductivity, base, **changes)
    run, _ = problem.run(tmp_path, **DEFAULTS, tl_solver=solver, ranks=1 + 2 * (solver == "mg"))
    flow = 5 / (3 + 3 / conductivity)
    assert run.report["heat_flow"] == pytest.approx({"xmin": flow, "xmax": -flow}, rel=1e-4)
    assert run.report["warnings"] == []


@pytest.mark.parametrize("model", each_model())
def test_every_model_goes_on_until_the_temperatures_and_the_flows_are_right(tmp_path, model):
    """Jacobi gives way to multigrid, in a whole step and then in a short one."""
    problem = with_materials(rough_problem(13, 9, 7, dt=500))
    settings = {"tl_solver": "jacobi", "tl_max_iters": 3, "tl_soft_limit": True, "tl_eps": None}
    run, found = problem.run(tmp_path, *model, **settings, end_step=None, end_time=700)
    last = replace(problem, temperature=problem.exact(), dt=200)
    exact = last.exact()
    assert all(step["extra_iterations"] for step in run.report["steps"])
    assert abs(found - exact).max() <= 1e-5 * np.ptp(exact)
    assert run.report["heat_flow"] == pytest.approx(last.heat_flows(exact), rel=1e-4)
    variance = np.cov(found.ravel(), aweights=problem.material("capacity"), bias=True)
    assert run.summary["spread"] == pytest.approx(np.sqrt(variance), rel=1e-10)


def test_flows_that_a_loose_eps_leaves_in_doubt_are_warned_of(tmp_path):
    run, _ = conductor_before_a_wall(1e13, 293).run(tmp_path, tl_eps=1e-9, tl_max_iters=None)
    assert abs(run.report["heat_flow"]["xmin"] - 5 / 3) > 1e-3
    assert "may be wrong" in run.report["warnings"][0]


def test_flows_that_have_died_away_are_not_given_as_numbers(tmp_path):
    problem = Problem(np.ones((4, 7)), np.full((4, 7), 100.0), dt=50)
    problem.sides = {"xmin": {"temperature": 20}, "ymin": {"flux": 0}}
    run, _ = problem.run(tmp_path, **DEFAULTS, end_step=60)
    assert run.report["heat_flow"] == {"xmin": None, "ymin": 0}
    assert " Heat flow in through xmin      too small to resolve\n" in run.log
    assert run.report["warnings"] == [] and abs(run.report["checks"]["energy_drift"]) < 1e-9


def test_flows_that_no_correction_can_resolve_do_not_fail_the_run(tmp_path):
    """Each step leaves a ten-thousandth of the last one's flow, through very strong faces."""
    k = 10 ** np.random.default_rng(3).uniform(16, 18, (8, 8))
    sides = {"ymin": {"temperature": 35, "transfer": 1e5}}
    problem = Problem(np.ones((8, 8)), k / 1e17, materials={"conductivity": k}, sides=sides)
    run, found = problem.run(tmp_path, **DEFAULTS, end_step=6)
    assert run.report["heat_flow"] == {"ymin": None} and abs(found - 35).max() < 1e-6


def test_a_steady_body_that_nothing_drives_has_no_flow(tmp_path):
    problem = conductor_before_a_wall(1e5, 293, sides={"ymax": {"temperature": 0}})
    run, found = problem.run(tmp_path, **DEFAULTS)
    assert run.report["heat_flow"] == {"ymax": 0} and run.report["warnings"] == []
    assert abs(found).max() < 1e-12
