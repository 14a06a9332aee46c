"""Multigrid's levels that follow the medium."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import support
from built_models import each_model, launches, tuned_models
from heat import assert_close, patchy_problem, problem_for

HARD_MEDIA = ["islands", "holes", "lognormal", "porous", "checkers", "layers"]
AGGREGATES = "--set", "tl_multigrid_levels=aggregates"
STEADY = ["tl_steady", "boundary_xmin=temperature=1", "boundary_xmax=temperature=0"]


def spongy_problem(operator, flat, deep, contrast=1e5, **sizes):
    problem = problem_for(operator, flat, deep, dt=100, **sizes)
    noise = np.random.default_rng(3).normal(size=problem.density.shape)
    noise = ndimage.gaussian_filter(noise, 1.5)
    conductivity = np.where(noise > noise.std() / 2, contrast, 1.0)
    if problem.materials:
        return replace(problem, materials=problem.materials | {"conductivity": conductivity})
    return replace(problem, density=1 / conductivity)


def assert_quick(run):
    assert run.report["solver"]["multigrid_levels"] == "aggregates"
    assert run.report["solver"]["multigrid_precision"] == "single"
    assert all(step["converged"] for step in run.report["steps"])
    assert max(run.iterations) <= 30


@pytest.mark.parametrize("medium", HARD_MEDIA)
@pytest.mark.parametrize(
    ("cells", "settings"),
    [
        (("-x", 411, "-y", 256), ["end_step=3"]),
        (("-x", 47, "-y", 40, "-z", 35), ["end_step=3"]),
        (("-x", 300, "-y", 211), [*STEADY, "tl_face_mean=harmonic"]),
    ],
)
def test_a_hard_medium_takes_at_most_30_iterations(tealeaf, medium, cells, settings):
    settings = [word for setting in settings for word in ("--set", setting)]
    assert_quick(tealeaf("--medium", medium, "--medium-seed", 7, *cells, *settings, *AGGREGATES))


@pytest.mark.thorough
def test_so_does_a_mesh_large_enough_to_repeat_a_level(tealeaf):
    assert_quick(tealeaf("--medium", "porous", "-x", 1301, "-y", 1030, "--set", "end_step=1"))


def test_so_do_inclusions_with_a_contrast_of_1e8(tmp_path):
    problem = replace(spongy_problem("plain", (233, 171), (), 1e8), dt=1)
    run, found = problem.run(tmp_path, "--solver", "mg", end_step=2)
    assert_quick(run)
    assert_close(found, problem.exact(2), 1e-8)


def test_so_do_hundreds_of_patches(tmp_path):
    problem, random = patchy_problem(311, 203, 1, seed=1, dt=10), np.random.default_rng(4)
    for x, y, width, height in random.integers(1, [311, 203, 30, 30], (400, 4)):
        problem.density[y : y + height, x : x + width] = 10 ** random.uniform(-6, 0)
    run, found = problem.run(tmp_path, "--solver", "mg", end_step=2)
    assert_quick(run)
    assert_close(found, problem.exact(2), 1e-9)


def test_so_does_iso_10211_case_2(tealeaf):
    assert_quick(
        tealeaf(support.ROOT / "examples/iso_10211_case_2.in", "--set", "tl_eps=1e-15", *AGGREGATES)
    )


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("operator", "ranks", "axes", "dx"),
    [
        ("plain", 3, "", 0.5),
        ("plain", 5, "y", 0.1),
        ("stored", 4, "xy", 0.5),
        ("3d", 4, "xy", 0.5),
        ("stored-3d", 3, "", 0.5),
        ("stored-3d", 5, "y", 0.1),
    ],
)
def test_aggregates_agree_bit_for_bit_on_any_ranks(tmp_path, operator, ranks, axes, dx):
    problem = spongy_problem(operator, (261, 139), (37, 19, 18), dx=dx, periodic=axes)
    arguments = "--solver", "mg", "--reproducible", *AGGREGATES
    run, expected = problem.run(tmp_path, *arguments)
    assert_quick(run)
    assert_close(expected, problem.exact(), 1e-9)
    assert (problem.run(tmp_path, *arguments, ranks=ranks)[1] == expected).all()


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize(("operator", "precision"), [("plain", "single"), ("stored-3d", "double")])
def test_every_model_builds_the_same_levels(tmp_path, model, operator, precision):
    problem = spongy_problem(operator, (150, 71), (21, 13, 18), contrast=100, periodic="y")
    arguments = "--solver", "mg", "--fixed-iterations", 3, "--loopback", *AGGREGATES
    settings = {"tl_multigrid_precision": precision}
    portable = "--model", "serial", "--kernels", "portable"
    _, expected = problem.run(tmp_path, *portable, *arguments, **settings)
    _, found = problem.run(tmp_path, *model, *arguments, **settings)
    assert_close(found, expected, 1e-4 if precision == "single" else 1e-6)


@pytest.mark.parametrize("model", [m for m in tuned_models() if m.id in ("cuda", "hip")])
@pytest.mark.parametrize(("operator", "ranks"), [("plain", 1), ("stored-3d", 1), ("stored", 3)])
def test_a_gpu_takes_a_small_level_in_one_launch(tmp_path, model, operator, ranks):
    """The meshes give levels of one block and of a cluster, and in 2D one that is visited again."""
    problem = spongy_problem(operator, (1301, 1030), (83, 61, 70), contrast=100)
    arguments = "--solver", "mg", "--fixed-iterations", 2, "--profile", "true"
    settings = {"tl_multigrid_levels": "aggregates", "tl_multigrid_precision": "double"}
    _, expected = problem.run(tmp_path, *model, "--kernels", "portable", *arguments, **settings)
    run, found = problem.run(tmp_path, *model, *arguments, ranks=ranks, **settings)
    assert launches(run)["node_sweeps_double"] > 0
    assert_close(found, expected, 1e-6)


@pytest.mark.thorough
@pytest.mark.parametrize("transport", ["mpi", "nccl"])
def test_they_are_built_among_queued_launches(tmp_path, pretend, transport):
    problem = spongy_problem("stored", (610, 90), (), periodic="x")
    arguments = "--solver", "mg", "--transport", transport
    run, found = problem.run(tmp_path, *arguments, ranks=3, env=pretend("abc", "work"))
    assert_quick(run)
    assert_close(found, problem.exact(), 1e-9)


def test_blocks_stand_in_with_a_warning_where_aggregates_cannot_work(tmp_path):
    problem = patchy_problem(30, 21, 100, seed=6, dt=1e40)
    run, _ = problem.run(tmp_path, "--solver", "mg", tl_multigrid_levels="aggregates")
    assert run.report["solver"]["multigrid_levels"] == "blocks"
    assert "not aggregates" in run.report["warnings"][0]
