"""A simulation inside another program: updates, SciPy's solvers, and arrays on the GPU."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse.linalg import cg
from test_python import PROBLEM, simulation
from test_voxels import direct, random_image

import tealeaf
from built_models import each_model
from heat import assert_close

pytestmark = pytest.mark.filterwarnings("error::tealeaf.SimulationWarning")
SHAPE = (7, 9, 11)
CHANGES = {
    "source": {"source": np.random.default_rng(0).random(SHAPE)},
    "conductivity": {"conductivity": np.random.default_rng(1).random(SHAPE).astype(np.float32)},
    "capacity": {"capacity": np.random.default_rng(2).integers(1, 9, SHAPE)},
    "temperature": {"temperature": 300},
    "step": {"initial_timestep": 70},
    "sides": {"boundaries": {"xmin": {"temperature": 5, "transfer": 2}, "zmax": {"flux": 3}}},
}


def block(**keywords):
    random = np.random.default_rng(3)
    cells = {"conductivity": random.lognormal(size=SHAPE), "temperature": random.random(SHAPE)}
    settings = {"xmax": 11, "initial_timestep": 2, "tl_eps": 1e-14, "model": "serial"}
    return tealeaf.Simulation(**cells | settings | keywords)


@pytest.mark.parametrize("solver", ["cg", "mg"])
@pytest.mark.parametrize("change", CHANGES)
def test_after_an_update_a_run_goes_on_as_a_new_one_would(change, solver):
    run = block(tl_solver=solver)
    run.step()
    fresh = block(**{"temperature": run.temperature} | CHANGES[change])
    expected = np.linalg.solve(fresh.matrix().toarray(), fresh.right_hand_side.ravel())
    run.update(**CHANGES[change])
    result = run.step()
    assert_close(run.temperature.ravel(), expected, 1e-11)
    assert result.heat_flow == pytest.approx(fresh.step().heat_flow)
    assert run.time == pytest.approx(2 + result.timestep)


def test_heat_that_is_switched_on_and_off_is_all_there():
    run = block(temperature=1, capacity=2, boundaries={"xmin": {"flux": 3}})
    run.step()
    run.update(boundaries={"xmin": {}}, source=5, initial_timestep=0.5)
    assert run.step().heat_flow == {}
    run.update(source=0)
    run.step()
    assert run.temperature.mean() == pytest.approx(1 + (3 * 2 / 11 + 5 * 0.5) / 2, rel=1e-12)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"conductivity": -1}, "conductivity"),
        ({"source": np.ones((2, 2))}, "shape"),
        ({"x_cells": 5}, "x_cells"),
        ({"model": "omp"}, "model"),
        ({"end_step": "soon"}, "end_step"),
        ({"boundaries": {"xmin": {"transfer": -1, "temperature": 0}}}, "transfer"),
        ({"energy": 1, "temperature": 1}, "not both"),
    ],
)
def test_a_bad_update_changes_nothing(bad, message):
    run = simulation()
    with pytest.raises(tealeaf.Error, match=message):
        run.update(initial_timestep=9, density=3, **bad)
    run.update()
    run.step()
    assert_close(run.temperature, PROBLEM.exact(), 1e-12)


@pytest.mark.parametrize("solver", ["cg", "mg"])
def test_scipy_solves_with_the_operator_and_the_cycle(solver):
    run = simulation(initial_timestep=2000, tl_solver=solver)
    matrix, b = replace(PROBLEM, dt=2000).matrix, PROBLEM.temperature.ravel()
    a, m = run.operator(), run.preconditioner()
    u, v = np.random.default_rng(0).normal(size=(2, b.size))
    assert_close(a @ u, matrix @ u, 1e-13)
    assert_close(m @ (2 * u - 3 * v), 2 * (m @ u) - 3 * (m @ v), 1e-11)
    assert u @ (m @ v) == pytest.approx(v @ (m @ u), rel=1e-10)
    x, unfinished = cg(a, b, M=m, atol=0, maxiter=20)
    assert not unfinished and cg(a, b, atol=0, maxiter=100)[1]
    assert_close(x, np.linalg.solve(matrix.toarray(), b), 1e-5)


@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
def test_a_good_first_guess_saves_iterations(solver):
    run = simulation(tl_solver=solver, tl_eps=1e-12, tl_stop="relative")
    run.solve(PROBLEM.temperature)
    unguessed = run.last_result.iterations
    x = run.solve(PROBLEM.temperature, x0=PROBLEM.exact() * (1 + 1e-8))
    assert run.last_result.iterations < 0.7 * unguessed
    assert_close(x, PROBLEM.exact(), 1e-9)
    assert not run.solve(np.zeros_like(x), x0=x).any()


def test_a_body_is_posed_and_read():
    """A wall of two layers with a contact, whose right side faces air."""
    wall = {"geometry": "rectangle", "ymin": 0, "ymax": 1}
    run = tealeaf.Simulation(
        states=[
            {"conductivity": 2},
            {"conductivity": 4, "xmin": 1, "xmax": 2, **wall},
            {"outside": True, "temperature": 0, "transfer": 8, "xmin": 2, "xmax": 3, **wall},
        ],
        contacts=[{"states": [1, 2], "resistance": 0.125}],
        zones={"x": [{"to": 1, "cells": 2, "growth": 3}, {"to": 3, "cells": 4}]},
        tables={"level": np.array([[0, 10], [1e-3, 99]])},
        probes={"middle": {"x": 0.5, "y": 0.5}},
        boundaries={"xmin": {"temperature": "@level"}},  # a steady run takes it at time 0
        **{"y_cells": 3, "ymax": 1, "tl_steady": True, "model": "serial"},
    )
    assert run.step().heat_flow == pytest.approx({"xmin": 10, "state_3": -10})
    readings = run.readings()
    assert readings.probes == pytest.approx({"middle": 7.5})
    assert readings.temperature == pytest.approx((1.25, 10))
    assert readings.surface_temperature["state_3"] == pytest.approx((1.25, 1.25))
    assert run.edges[0] == pytest.approx([0, 0.25, 1, 1.5, 2, 2.5, 3])
    assert run.outside[0].tolist() == [False] * 4 + [True] * 2


@pytest.mark.parametrize("library", ["cupy", "torch", "jax.numpy"])
def test_arrays_on_a_gpu_go_in_by_dlpack(library, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    module = pytest.importorskip(library, reason=f"{library} is not installed")
    if any(model.id == "cuda" and model.marks for model in each_model()):
        pytest.skip("the cuda model has no GPU here")

    def sent(array):
        return module.asarray(array, **({"device": "cuda"} if library == "torch" else {}))

    pores = random_image((11, 13, 17), 0.5)
    expected = pytest.approx(direct(pores * 2.0)[0], rel=1e-7)
    turned = module.moveaxis(sent(np.ascontiguousarray(np.moveaxis(pores, 0, 2))), 2, 0)
    for image in sent(pores), turned, sent(pores.astype(np.int32)), sent(pores.astype(int)):
        found = tealeaf.effective_conductivity(image, {0: 0, 1: 2}, model="cuda")
        assert found.conductivity == expected
    assert tealeaf.effective_conductivity(sent(pores) * 2.0, model="cuda").conductivity == expected

    run = simulation(model="cuda")
    run.update(temperature=sent(np.arange(2 * 23 * 41, dtype=np.float32).reshape(23, 82))[:, 1::2])
    assert run.temperature.ravel().tolist() == list(range(1, 2 * 23 * 41, 2))
    with pytest.raises(tealeaf.Error, match="serial model cannot read it"):
        simulation(density=sent(PROBLEM.density))
    with pytest.raises(tealeaf.Error, match="its type must be"):
        run.update(source=sent(PROBLEM.density.astype(np.float16)))
