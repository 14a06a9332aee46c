"""A solver goes on after its operator's coefficients or time step have changed."""

from dataclasses import replace

import numpy as np
import pytest

import tealeaf
from built_models import launches
from heat import assert_close, problem_for


@pytest.mark.parametrize("face_mean", ["arithmetic", "harmonic"])
@pytest.mark.parametrize(
    ("solver", "factor"),
    [
        ({"tl_cg_form": "original"}, 3),
        ({"tl_solver": "ppcg"}, 3),
        ({"tl_solver": "mg"}, 1.1),
        ({"tl_solver": "mg"}, 100),  # which needs more levels
    ],
)
def test_a_cosine_shrinks_by_the_factor_of_the_new_conductivity(solver, factor, face_mean):
    cosine = np.tile(np.cos(np.pi * (np.arange(61) + 0.5) / 61), (43, 1))
    settings = {"xmax": 61, "initial_timestep": 20, "tl_eps": 1e-14, "tl_face_mean": face_mean}
    run = tealeaf.Simulation(density=1, temperature=cosine, model="serial", **settings, **solver)
    eigenvalue = 20 * 4 * np.sin(np.pi / 61 / 2) ** 2
    assert_close(run.solve(cosine), cosine / (1 + eigenvalue), 1e-11)
    run.update(density=1 / factor)
    assert_close(run.solve(cosine), cosine / (1 + factor * eigenvalue), 1e-11)


@pytest.mark.parametrize(("operator", "ranks"), [("plain", 1), ("stored", 3), ("stored-3d", 2)])
def test_multigrid_refills_its_levels_for_a_shorter_step(tmp_path, operator, ranks):
    problem = problem_for(operator, (67, 45), (13, 17, 11), dt=2000, periodic="x")
    arguments = "--solver", "mg", "--profile", "true", "--set", "tl_last_step=short"
    whole, _ = problem.run(tmp_path, *arguments, ranks=ranks)
    run, found = problem.run(tmp_path, *arguments, ranks=ranks, end_step=None, end_time=3500)
    last = replace(problem, temperature=problem.exact(), dt=1500)
    assert_close(found, last.exact(), 1e-10)
    assert run.iterations[1] <= last.run(tmp_path, *arguments, ranks=ranks)[0].iterations[0] + 1
    # Only building a level lists the cells of its halo.
    assert launches(run)["list_cells"] == launches(whole)["list_cells"] > 0
