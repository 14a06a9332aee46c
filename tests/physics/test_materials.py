"""3D, materials and open sides, against direct solves and solutions known in closed form."""

import numpy as np
import pytest
from scipy.optimize import brentq

from heat import OPERATORS, Problem, assert_close, problem_for, rough_problem, with_materials

METHODS = {
    "jacobi": {"tl_use_jacobi": True, "tl_eps": 1e-7},
    "cg-original": {"tl_cg_form": "original", "tl_preconditioner_type": "jac_block"},
    "cg-classic": {"tl_cg_form": "classic", "tl_preconditioner_type": "jac_diag"},
    "cg-block": {"tl_preconditioner_type": "jac_block"},
    "cheby-block": {"tl_use_chebyshev": True, "tl_preconditioner_type": "jac_block"},
    "ppcg": {"tl_use_ppcg": True, "halo_depth": 4},
    "mg": {"tl_use_multigrid": True},
}


@pytest.mark.thorough
@pytest.mark.parametrize("operator", OPERATORS[1:])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_gives_the_direct_answer(tmp_path, operator, method):
    problem = problem_for(operator, (37, 26), (13, 17, 11), dt=0.3)
    settings = {"tl_ch_cg_presteps": 12, "end_step": 2} | METHODS[method]
    run, found = problem.run(tmp_path, ranks=5 if "stored" in operator else 8, **settings)
    assert_close(found, problem.exact(2), 1e-10)
    assert run.report.get("heat_flow", {}) == pytest.approx(problem.heat_flows(found), rel=1e-10)
    assert "warning" not in run.stderr


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(15))
def test_random_problems_are_right(tmp_path, seed):
    random = np.random.default_rng(seed)
    axes = "xyz" if seed % 3 else "xy"
    cells = np.rint(20 ** random.uniform(0, 1, len(axes)) ** 0.5).astype(int)
    sizes = dict(zip(("dx", "dy", "dz", "dt"), 4 ** random.uniform(-1, 1, 4), strict=True))
    periodic = "".join(axis for axis in axes if random.random() < 0.35)
    problem = rough_problem(*cells, seed=seed, periodic=periodic, **sizes)
    if seed % 4:
        problem = with_materials(problem, seed)
        problem.materials["conductivity"] **= 4
        problem.steady = seed % 2 and any("temperature" in s for s in problem.sides.values())
    solver = ["cg", "mg", "ppcg", "mg", "cheby"][seed % 5]
    ranks = int(random.choice([1, 2, 3, 7]))
    run, found = problem.run(tmp_path, "--solver", solver, ranks=ranks, tl_ch_cg_presteps=10)
    assert_close(found, problem.exact(), 1e-9)
    assert "warning" not in run.stderr


LENGTH, CONDUCTIVITY = 1.5, 2.0
FAR_SIDES = {
    "fixed": {"temperature": 0},
    "convective": {"temperature": 0, "transfer": 3.0},
    "flux": {"flux": 0.8},
}


def standing_wave(kind, x):
    """u, where -K u'' = source, u is 0 at x = 0, and u meets the far side. Also the source."""
    if kind == "flux":
        wave = 1.1
        height = 0.8 / (CONDUCTIVITY * wave * np.cos(wave * LENGTH))
    else:
        film = CONDUCTIVITY / FAR_SIDES[kind].get("transfer", np.inf)
        height, wave = 1, brentq(lambda w: np.sin(w * LENGTH) + film * w * np.cos(w * LENGTH), 1, 3)
    u = height * np.sin(wave * x)
    return u, CONDUCTIVITY * wave**2 * u


@pytest.mark.parametrize(
    ("kind", "far"),
    [(kind, far) for kind in FAR_SIDES for far in ("xmax", "zmin")] + [("convective", "ymin")],
)
def test_each_kind_of_side_is_of_second_order(tmp_path, kind, far):
    axis, is_upper = far[0], far.endswith("max")
    errors = []
    for cells in 20, 40, 80:
        shape = [cells if name == axis else 3 for name in "zyx"]
        x = (np.indices(shape)["zyx".index(axis)] + 0.5) * LENGTH / cells
        u, source = standing_wave(kind, x if is_upper else LENGTH - x)
        problem = Problem(
            np.ones(shape),
            np.zeros(shape),
            **{"d" + axis: LENGTH / cells},
            materials={"conductivity": CONDUCTIVITY, "source": source},
            sides={axis + ("min" if is_upper else "max"): {"temperature": 0}, far: FAR_SIDES[kind]},
            steady=True,
        )
        errors.append(abs(problem.run(tmp_path, "--solver", "mg")[1] - u).max())
    np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.05)


def test_a_wave_in_3d_decays_by_its_exact_discrete_factor(tmp_path):
    shape, sizes, halves = (9, 14, 11), (0.3, 0.2, 0.4), (2, 1, 3)
    angles = np.pi * np.divide(halves, shape)
    mode = np.cos(angles.reshape(3, 1, 1, 1) * (np.indices(shape) + 0.5)).prod(axis=0)
    rate = ((2 * np.sin(angles / 2) / sizes) ** 2).sum() / 4
    problem = Problem(np.full(shape, 4.0), 2 + mode, sizes[2], sizes[1], 0.05, "z", sizes[0])
    _, found = problem.run(tmp_path, ranks=3, end_step=4)
    assert_close(found, 2 + mode / (1 + 0.05 * rate) ** 4, 1e-12)


@pytest.mark.parametrize("steady", [False, True])
def test_heat_balances(tmp_path, steady):
    problem = with_materials(rough_problem(13, 10, 7, dt=2, steady=steady))
    run, found = problem.run(tmp_path, "--solver", "mg", ranks=3)
    volume = problem.dx * problem.dy * problem.dz
    entering = sum(run.report["heat_flow"].values()) + problem.material("source").sum() * volume
    stored = problem.material("capacity") @ (found - problem.temperature).ravel() * volume
    assert entering == pytest.approx(0 if steady else stored / problem.dt, abs=1e-10)
    assert run.report["checks"]["energy_drift"] < 1e-12


@pytest.mark.parametrize("transfer", [1e-4, 30, None])
@pytest.mark.parametrize("sizes", [[(50, 37), (400, 296)], [(13, 11, 10), (78, 66, 60)]])
def test_multigrid_takes_no_longer_on_a_finer_mesh(tmp_path, sizes, transfer):
    counts = []
    for cells in sizes:
        h, ones = 1 / cells[0], np.ones(cells[::-1])
        side = {"temperature": 1} | ({"transfer": transfer} if transfer else {})
        sides = {"xmax": side, "ymin": {"flux": 1}}
        problem = Problem(ones, 0 * ones, h, h, dz=h, sides=sides, steady=True)
        counts += problem.run(tmp_path, "--solver", "mg", tl_eps=1e-12)[0].iterations
    assert counts[1] <= min(counts[0] + 3, 15)


@pytest.mark.parametrize("steady", [False, True])
@pytest.mark.parametrize("how", [{"tl_eps": 1e-2}, {"tl_use_jacobi": True, "tl_max_iters": 9}])
def test_an_early_stop_is_within_its_bound_and_warned_of(tmp_path, how, steady):
    problem = with_materials(rough_problem(23, 17, dt=3, steady=steady))
    problem.materials["capacity"] *= 1e-3
    run, found = problem.run(tmp_path, **how)
    error = abs(found - problem.exact()).max() / abs(found).max()
    assert 1e-5 < error <= run.report["checks"]["error_bound"]
    assert "may be wrong" in run.stderr


@pytest.mark.parametrize("solver", ["cg", "mg"])
@pytest.mark.parametrize(("heat", "degrees"), [(1e30, 1), (1e-30, 1), (1, 1e200), (1, 1e-200)])
def test_units_do_not_matter(tmp_path, solver, heat, degrees):
    """The cells start at 0, so only the sides and the sources tell the size of the answer."""
    usual, scaled = (with_materials(rough_problem(19, 15)) for _ in range(2))
    usual.temperature *= 0
    scaled.temperature *= 0
    factors = {"temperature": degrees, "flux": heat * degrees, "source": heat * degrees}
    for values in scaled.materials, *scaled.sides.values():
        values.update({name: value * factors.get(name, heat) for name, value in values.items()})
    run, found = scaled.run(tmp_path, "--solver", solver)
    assert_close(found, degrees * usual.exact(), 1e-12)
    assert "warning" not in run.stderr


def test_a_step_that_all_but_reaches_the_steady_state_is_not_doubted(tmp_path):
    problem = with_materials(rough_problem(23, 17, dt=1e9))
    run, found = problem.run(tmp_path, "--solver", "mg", tl_eps=1e-10)
    assert_close(found, problem.exact(), 1e-8)
    assert run.report["checks"]["error_bound"] > 1e-5
    assert not run.report["warnings"]
