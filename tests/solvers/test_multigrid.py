"""The V-cycle as a matrix, and the solver on hard problems."""

import itertools

import numpy as np
import pytest

import support
from built_models import environments, meshes_for, tuned_models
from heat import OPERATORS, assert_close, patchy_problem, problem_for


def apply_cycle(
    folder, problem, vectors, model="serial", kernels="portable", real="double", levels=None, **how
):
    """Returns the cycle's result for each row of `vectors`, and its two sums for each."""
    problem.write_deck(folder, tl_multigrid_levels=levels)
    materials = [problem.material(name) for name in ("conductivity", "capacity")]
    fields = [problem.density.ravel(), *materials * bool(problem.materials)]
    np.vstack([*fields, vectors]).tofile(folder / "given")
    arguments = model, kernels, real, "materials" if problem.materials else "plain"
    program = support.BUILT / "apply_cycle"
    if not program.exists():
        pytest.skip(f"{program} is built by `make test`")
    support.run(folder, *arguments, executable=program, report=False, **how)
    found = np.fromfile(folder / "found").reshape(len(vectors), -1)
    return found[:, :-2], found[:, -2:]


@pytest.mark.parametrize(("kernels", "real"), [("portable", "double"), ("tuned", "float")])
@pytest.mark.parametrize(
    ("columns", "rows", "dy", "axes"),
    [(23, 13, 1, ""), (31, 9, 5, ""), (1, 19, 1, ""), (22, 13, 1, "xy"), (26, 6, 9, "xy")],
)
def test_the_cycle_is_symmetric_and_positive_definite(
    tmp_path, kernels, real, columns, rows, dy, axes
):
    problem = patchy_problem(columns, rows, contrast=100, seed=5, dy=dy, dt=10, periodic=axes)
    assert_good_preconditioner(tmp_path, problem, kernels, real)


@pytest.mark.parametrize("operator", OPERATORS[1:])
@pytest.mark.parametrize(("axes", "dz"), [("", 0.5), ("yz", 0.5), ("xyz", 0.5), ("", 3)])
def test_so_it_is_for_every_operator(tmp_path, operator, axes, dz):
    axes = axes if "3d" in operator else axes[:1]
    problem = problem_for(operator, (21, 13), (7, 5, 9), dt=10, dz=dz, periodic=axes)
    problem.steady = "stored" in operator and dz > 1
    assert_good_preconditioner(tmp_path, problem, "portable", "double")


@pytest.mark.parametrize(("axes", "dy"), [("", 1), ("xy", 1), ("x", 6)])
def test_so_it_is_with_aggregates_at_a_high_contrast(tmp_path, axes, dy):
    problem = patchy_problem(23, 14, contrast=1e5, seed=5, dy=dy, dt=10, periodic=axes)
    assert_good_preconditioner(tmp_path, problem, "tuned", "double", "aggregates", contrast=1e5)


def assert_good_preconditioner(folder, problem, kernels, real, levels=None, contrast=1):
    identity = np.eye(problem.density.size)
    cycle, _ = apply_cycle(folder, problem, identity, kernels=kernels, real=real, levels=levels)
    assert_close(cycle, cycle.T, 1e-13 * contrast if real == "double" else 1e-5)
    assert np.linalg.eigvalsh(cycle).min() > 0
    spectrum = np.linalg.eigvals(cycle @ problem.matrix.toarray()).real
    assert spectrum.max() / spectrum.min() < 4


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("operator", "ranks", "axes", "dx"),
    [
        ("plain", 2, "", 0.5),
        ("plain", 6, "xy", 0.5),
        ("plain", 7, "", 0.5),
        ("plain", 4, "y", 0.02),
        ("stored", 6, "y", 0.5),
        ("3d", 8, "xyz", 0.5),
        ("stored-3d", 8, "", 0.5),
        ("stored-3d", 3, "z", 0.1),
    ],
)
def test_the_cycle_does_not_depend_on_the_decomposition(tmp_path, operator, ranks, axes, dx):
    problem = problem_for(operator, (301, 157), (41, 38, 45), dx=dx, dt=1e4, periodic=axes)
    vectors = np.random.default_rng(2).normal(size=(2, problem.density.size))
    expected, _ = apply_cycle(tmp_path, problem, vectors)
    found, sums = apply_cycle(tmp_path, problem, vectors, ranks=ranks)
    assert_close(found, expected, 1e-12)
    for rhs, z, (rz, energy) in zip(vectors, found, sums, strict=True):
        assert (rz, energy) == pytest.approx((rhs @ z, z @ (problem.matrix @ z)), rel=1e-9)


@pytest.mark.thorough
@pytest.mark.parametrize("model", tuned_models())
@pytest.mark.parametrize("operator", OPERATORS)
@pytest.mark.parametrize(
    ("flat", "deep", "sizes", "ranks"),
    [
        ((2231, 71), (531, 53, 11), {"dx": 0.6}, 1),
        ((203, 131), (35, 29, 47), {"dx": 0.1}, 3),
        ((67, 259), (27, 61, 30), {"dx": 4, "dz": 2}, 2),
        ((3, 2), (3, 2, 1), {}, 1),
        ((135, 133), (37, 33, 35), {}, 4),
    ],
)
def test_the_tuned_cycle_is_the_portable_one(tmp_path, model, operator, flat, deep, sizes, ranks):
    axes = ("zyx" if "3d" in operator else "xy")[: ranks - 1]
    problem = problem_for(operator, *meshes_for(model, flat, deep), dt=100, periodic=axes, **sizes)
    vectors = np.random.default_rng(2).normal(size=(2, problem.density.size))
    expected, expected_sums = apply_cycle(tmp_path, problem, vectors)
    precisions = ("float", 1e-4), ("double", 1e-11)
    for env, (real, tolerance) in itertools.product(environments(model), precisions):
        found, sums = apply_cycle(
            tmp_path, problem, vectors, model[1], "tuned", real, ranks=ranks, env=env
        )
        assert_close(found, expected, tolerance)
        np.testing.assert_allclose(sums, expected_sums, rtol=tolerance)


def test_the_count_stays_flat_under_refinement(deck, tealeaf):
    counts = []
    for cells in 100, 200, 400, 800:
        deck(x_cells=cells + 10, y_cells=cells, end_step=1, initial_timestep=0.1)
        counts += tealeaf("--solver", "mg").iterations
    assert max(counts) <= 18
    assert max(counts) - min(counts) <= 3


def test_the_count_does_not_depend_on_the_ranks(deck, tealeaf):
    deck(x_cells=331, y_cells=211)
    counts = np.array([tealeaf("--solver", "mg", ranks=n).iterations for n in (1, 2, 5, 7)])
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.mark.parametrize(("dx", "dy"), [(1, 16), (16, 1)])
def test_stretched_cells_take_no_longer(tmp_path, dx, dy):
    problem = patchy_problem(640 // dx, 640 // dy, contrast=1e3, seed=4, dx=dx, dy=dy, dt=100)
    run, found = problem.run(tmp_path, "--solver", "mg", ranks=3)
    assert run.iterations[0] <= 25
    assert_close(found, problem.exact(), 1e-10)


@pytest.mark.parametrize(
    ("contrast", "dt", "precision"),
    [(1e2, 1e4, "single"), (1e8, 1, "single"), (1e2, 1e14, "double"), (1e2, 1e40, "double")],
)
def test_the_cycle_is_in_double_where_single_would_not_do(tmp_path, contrast, dt, precision):
    problem = patchy_problem(83, 59, contrast, seed=6, dt=dt)
    levels = "aggregates" if contrast > 1e2 else "auto"
    run, found = problem.run(
        tmp_path, "--solver", "mg", ranks=2, tl_max_iters=100, tl_multigrid_levels=levels
    )
    assert run.report["solver"]["multigrid_precision"] == precision
    assert run.iterations[0] <= 30
    # The longest steps leave only the mean, and a matrix that LU finds singular.
    assert_close(found, problem.exact() if dt < 1e9 else problem.temperature.mean(), 1e-8)


@pytest.mark.parametrize("dt", [1e20, 1e30, 1e40, 1e60])
@pytest.mark.parametrize("seed", [1, 6])
def test_an_endless_step_leaves_the_mean_without_a_warning(tmp_path, dt, seed):
    problem = patchy_problem(83, 59, 1e2, seed=seed, dt=dt)
    run, found = problem.run(tmp_path, "--solver", "mg")
    assert not run.report["warnings"]
    assert_close(found, problem.temperature.mean(), 1e-12)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(16))
def test_random_problems_agree_with_a_direct_solve(tmp_path, seed):
    random = np.random.default_rng(seed)
    columns, rows = np.rint(200 ** random.uniform(0, 1, 2) ** 0.5).astype(int)
    dx, dy = 4 ** random.uniform(-1, 1, 2)
    contrast, dt = 10 ** random.uniform(0, 8), 10 ** random.uniform(-3, 3)
    problem = patchy_problem(columns, rows, contrast, seed, dx=dx, dy=dy, dt=dt)
    ranks = int(random.choice([1, 2, 3, 5, 7]))
    levels = "blocks" if contrast <= 20 else "aggregates"
    run, found = problem.run(
        tmp_path, "--solver", "mg", ranks=ranks, end_step=2, tl_multigrid_levels=levels
    )
    assert max(run.iterations) <= 30
    assert_close(found, problem.exact(2), 1e-8)
