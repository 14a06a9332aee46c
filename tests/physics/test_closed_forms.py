"""The discretisation, against solutions known in closed form."""

import numpy as np
import pytest

from heat import Problem, assert_close, rough_problem

WIDTH, HEIGHT, DENSITY = 3.0, 2.0, 4.0
X_WAVE, Y_WAVE = 2 * np.pi / WIDTH, np.pi / HEIGHT
DECAY_RATE = (X_WAVE**2 + Y_WAVE**2) / DENSITY
SOLVERS = ["cg", "cheby", "ppcg", "mg"]


def cosine_mode(columns, rows, dt):
    dx, dy = WIDTH / columns, HEIGHT / rows
    y, x = np.indices((rows, columns)) + 0.5
    mode = np.cos(X_WAVE * x * dx) * np.cos(Y_WAVE * y * dy)
    return Problem(np.full(mode.shape, DENSITY), 2 + mode, dx, dy, dt), mode


def discrete_decay_rate(problem):
    pairs = (X_WAVE, problem.dx), (Y_WAVE, problem.dy)
    return sum((2 * np.sin(wave * h / 2) / h) ** 2 for wave, h in pairs) / DENSITY


@pytest.mark.parametrize("solver", [*SOLVERS, "jacobi"])
def test_a_cosine_mode_decays_by_its_exact_discrete_factor(tmp_path, solver):
    problem, mode = cosine_mode(37, 22, dt=0.05)
    eps = 1e-6 if solver == "jacobi" else 1e-15
    _, found = problem.run(tmp_path, "--solver", solver, ranks=3, end_step=4, tl_eps=eps)
    assert_close(found, 2 + mode / (1 + problem.dt * discrete_decay_rate(problem)) ** 4, 1e-12)


def observed_orders(errors):
    return np.log2(np.divide(errors[:-1], errors[1:]))


def test_the_error_is_of_second_order_in_space(tmp_path):
    errors = []
    for scale in 1, 2, 4:
        problem, mode = cosine_mode(24 * scale, 14 * scale, dt=0.1)
        _, found = problem.run(tmp_path)
        errors.append(abs(found - 2 - mode / (1 + problem.dt * DECAY_RATE)).max())
    np.testing.assert_allclose(observed_orders(errors), 2, atol=0.03)


def test_the_error_is_of_first_order_in_time(tmp_path):
    errors = []
    for steps in 20, 40, 80:
        problem, mode = cosine_mode(24, 14, dt=0.5 / steps)
        _, found = problem.run(tmp_path, end_step=steps)
        errors.append(abs(found - 2 - mode * np.exp(-0.5 * discrete_decay_rate(problem))).max())
    np.testing.assert_allclose(observed_orders(errors), 1, atol=0.03)


@pytest.mark.parametrize("solver", SOLVERS)
def test_energy_is_conserved_on_three_ranks(tmp_path, solver):
    problem = rough_problem(41, 29, dt=5)
    run, found = problem.run(tmp_path, "--solver", solver, ranks=3, end_step=5)
    assert found.sum() == pytest.approx(problem.temperature.sum(), rel=1e-13)
    assert run.summary["energy"] == pytest.approx(found.sum() * problem.dx * problem.dy, rel=1e-13)


@pytest.mark.parametrize("solver", [*SOLVERS, "jacobi"])
def test_a_uniform_temperature_is_a_solved_step(tmp_path, solver):
    problem = Problem(2.0 ** np.arange(-6, 6).reshape(3, 4), np.full((3, 4), 3.0))
    run, found = problem.run(tmp_path, "--solver", solver)
    assert run.iterations == [0]
    assert (found == 3).all()


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("scale", [1e-250, 1e250])
def test_temperatures_may_lie_far_outside_single_precision(tmp_path, solver, scale):
    problem = rough_problem(33, 19)
    expected = scale * problem.exact()
    problem.temperature *= scale
    _, found = problem.run(tmp_path, "--solver", solver, tl_ch_cg_epslim=scale)
    assert_close(found, expected, 1e-13)


def test_an_overflow_is_a_failure_and_not_an_answer(tmp_path):
    run, _ = rough_problem(9, 7, dt=1e200).run(tmp_path, ranks=2, status=3)
    assert "overflows double precision" in run.error
