"""The Python package, and through it the library."""

import ctypes
import gc
import locale
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from scipy.sparse.linalg import cg

import support
import tealeaf as package
from built_models import each_model
from field_files import BODIES, assert_fields_close
from heat import assert_close, rough_problem

pytestmark = pytest.mark.filterwarnings("error::tealeaf.SimulationWarning")
PROBLEM = rough_problem(41, 23, dt=2)
METHODS = [("jacobi", "none"), ("mg", "none")] + [
    (solver, preconditioner)
    for solver in ("cg", "cheby", "ppcg")
    for preconditioner in ("none", "jac_diag", "jac_block")
]


def simulation(problem=PROBLEM, **keywords):
    rows, columns = problem.density.shape
    defaults = {"density": problem.density, "temperature": problem.temperature, "model": "serial"}
    defaults |= {"xmax": columns * problem.dx, "ymax": rows * problem.dy, "tl_solver": "cg"}
    defaults |= {"initial_timestep": problem.dt, "tl_eps": 1e-15, "tl_ch_cg_presteps": 12}
    return package.Simulation(**defaults | keywords)


def test_a_deck_runs_to_its_published_answer(deck):
    with package.Simulation(deck(), x_cells=10, y_cells=10, end_step=10, device="cpu") as run:
        while not run.is_over:
            assert run.step().converged
        assert (run.steps_taken, run.time) == (10, pytest.approx(0.04))
        assert run.summary().u == pytest.approx(157.55084183279294, rel=1e-12)
        assert run.density[1, :2].tolist() == [0.1, 0.1]
        assert_close(run.energy * run.density, run.temperature, 1e-15)
    with pytest.raises(package.Error, match="closed"):
        run.step()


def test_states_and_arrays_of_any_layout_give_the_cells():
    states = [{"density": 2, "energy": np.float32(3)}, support.rectangle(4, 5, 0, 50, 0, 100)]
    run = package.Simulation(states=states, x_cells=2, y_cells=1, model="serial")
    assert run.temperature.tolist() == [[20, 6]]
    density = np.asfortranarray(np.arange(1, 13, dtype=">i2").reshape(3, 4))[::-1]
    run = package.Simulation(density=density, energy=[[2] * 4] * 3, model="serial")
    assert (run.temperature == 2 * density).all()


def simulation_of(body, **keywords):
    extent = {key: value for key, value in body.settings.items() if not key.endswith("_cells")}
    settings = {"model": "serial", "tl_solver": "mg", "tl_eps": 1e-15} | extent | keywords
    return package.Simulation(**body.fields, boundaries=body.boundaries, **settings)


@pytest.mark.parametrize("name", BODIES)
def test_three_axes_materials_and_sides(name):
    body = BODIES[name]
    run, expected = simulation_of(body), body.after(1)
    matrix, b = body.system(body.fields["temperature"])
    assert abs(run.matrix() - matrix).max() < 1e-13
    assert_close(run.right_hand_side.ravel(), b, 1e-14)
    assert_close(run.solve(b.reshape(body.shape)), expected["temperature"], 1e-12)
    before, step = run.summary().energy, run.step()
    assert_fields_close({name: getattr(run, name) for name in expected}, expected)
    assert step.heat_flow == pytest.approx(body.heat_flow(expected["temperature"]), rel=1e-10)
    added = body.dt * (sum(step.heat_flow.values()) + step.heat_made)
    assert [run.heat_added, run.summary().energy - before] == pytest.approx([added] * 2, abs=1e-9)


def test_a_number_stands_for_a_uniform_array():
    run = package.Simulation(density=2, energy=np.ones((2, 3, 4)), source=-5, model="serial")
    assert run.shape == (2, 3, 4)
    assert (run.temperature == 2).all() and run.source == pytest.approx(-5)


def test_the_view_of_three_axes_has_the_right_strides(monkeypatch):
    """A CPU's memory stands in for a GPU's."""
    run = simulation_of(BODIES["3d"])
    info = type(run._info).from_buffer_copy(run._info)
    info.is_gpu = True
    monkeypatch.setattr(package.Simulation, "_info", info)
    interface = run.device_temperature.__cuda_array_interface__
    first = np.ctypeslib.as_array(ctypes.c_double.from_address(interface["data"][0]))
    view = np.lib.stride_tricks.as_strided(first, interface["shape"], interface["strides"])
    run.step()
    assert np.array_equal(view, run.temperature)


def test_the_structures_are_as_large_as_the_header_s(tmp_path):
    sizes = {n: ctypes.sizeof(getattr(package._library, n)) for n in ("Info", "Result", "State")}
    lines = [f'_Static_assert(sizeof(Tealeaf{n}) == {size}, "");' for n, size in sizes.items()]
    (tmp_path / "sizes.c").write_text("\n".join(["#include <tealeaf.h>", *lines]))
    command = [os.environ.get("MPICC", "mpicc"), "-fsyntax-only", f"-I{support.ROOT}/include"]
    assert subprocess.run([*command, tmp_path / "sizes.c"]).returncode == 0


def test_the_matrix_is_the_one_built_from_the_formula():
    matrix = simulation().matrix()
    assert matrix.nnz == PROBLEM.matrix.nnz
    assert abs(matrix - PROBLEM.matrix).max() < 1e-13


@pytest.mark.parametrize(("solver", "preconditioner"), METHODS)
@pytest.mark.parametrize("scale", [1, 1e-200])
def test_any_right_hand_side_is_solved_and_the_steps_are_none_the_wiser(
    solver, preconditioner, scale
):
    settings = {"tl_solver": solver, "tl_preconditioner_type": preconditioner}
    if solver == "jacobi":  # its rule depends on the scale
        settings |= {"tl_fixed_iterations": 4000}
    run, undisturbed = simulation(**settings), simulation(**settings)
    b = np.random.default_rng(3).normal(size=run.shape)
    for _ in range(2):
        x = run.solve(scale * b) / scale
        assert_close(PROBLEM.matrix @ x.ravel(), b.ravel(), 1e-11)
        assert run.step().iterations == undisturbed.step().iterations
    assert (run.temperature == undisturbed.temperature).all()
    assert_close(run.temperature, PROBLEM.exact(2), 1e-12)
    assert not run.solve(0 * b).any()


@pytest.mark.parametrize("model", each_model())
def test_the_history_is_that_of_scipy_s_cg(model):
    """On a GPU, the host sees only one iteration in a batch."""
    script = f"""
import sys, numpy, test_python
run = test_python.simulation(tl_eps=1e-9, **dict(zip(["model", "device"], {model[1::2]})))
step = run.step()
assert step.history_iterations.tolist() == list(range(1, step.iterations + 1))
assert step.residual_history[-1] == step.residual
numpy.savetxt(sys.stdout, step.residual_history)"""
    found = np.array(support.run_python(script).split(), float)
    b, norms = PROBLEM.temperature.ravel(), []

    def record(x):
        norms.append(np.linalg.norm(b - PROBLEM.matrix @ x))

    cg(PROBLEM.matrix, b, b, atol=0, maxiter=30, callback=record)
    first = np.linalg.norm(b - PROBLEM.matrix @ b)
    np.testing.assert_allclose(found[: len(norms)], np.array(norms) / first, rtol=1e-6)
    assert len(norms) > 20 and (np.diff(found[::8]) < 0).all()


@pytest.mark.parametrize("model", each_model())
def test_simulations_interleave_and_survive_one_that_fails(model):
    script = f"""
import pytest, tealeaf
from test_python import *
chosen = dict(zip(["model", "device"], {model[1::2]}))
runs = [simulation(tl_solver="mg", **chosen), simulation(tl_solver="ppcg", model="omp"),
        simulation(tl_solver="cheby", **chosen)]
for steps in 1, 2, 3:
    for run in runs:
        run.step()
        assert_close(run.temperature, PROBLEM.exact(steps), 1e-11)
    with pytest.raises(tealeaf.Error, match="overflows"):
        simulation(initial_timestep=1e200, **chosen).step()
    runs.pop().close()
print("done")"""
    assert support.run_python(script) == "done\n"


def test_simulations_run_in_threads_at_once():
    runs = [simulation(tl_solver=name, model="omp") for name in ("cg", "mg", "ppcg", "cheby")]
    threads = [threading.Thread(target=lambda r=r: [r.step() for _ in range(9)]) for r in runs]
    for action in threading.Thread.start, threading.Thread.join:
        list(map(action, threads))
    for run in runs:
        assert_close(run.temperature, PROBLEM.exact(9), 1e-11)


def with_cell(value):
    values = np.ones(PROBLEM.density.shape)
    values[4, 7] = value
    return values


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"density": with_cell(-1)}, r"density\[4, 7\] is -1"),
        ({"temperature": with_cell(np.nan)}, r"temperature\[4, 7\] is nan"),
        ({"temperature": np.ones((3, 3))}, r"shape \(3, 3\), but the mesh has \(23, 41\)"),
        ({"density": np.ones(5)}, r"\(y_cells, x_cells\)"),
        ({"density": 1j * with_cell(1)}, "real numbers"),
        ({"density": "lead"}, "real numbers"),
        ({"density": lambda tile: 1 / 0, "x_cells": 41, "y_cells": 23}, "division by zero"),
        ({"temperature": None}, "the energy or the temperature"),
        ({"energy": with_cell(1)}, "not both"),
        ({"density": None, "temperature": None}, "there are no cells"),
        ({"density": None, "temperature": None, "initial_file": "a.h5"}, "takes its cells from a"),
        ({"deck": "absent.in"}, "cannot read the deck absent.in"),
        ({"deck": 7}, "path of a deck"),
        ({"tl_epss": 1}, "unknown word 'tl_epss'"),
        ({"tl_solver": "cg\0"}, "NUL"),
        ({"model": "fortran"}, "no model 'fortran'"),
        ({"decomposition": (2, 1)}, "needs 2 ranks"),
        ({"comm": "world"}, "mpi4py"),
        ({"capacity": with_cell(0)}, r"capacity\[4, 7\] is 0"),
        ({"boundaries": {"left": {"flux": 1}}}, "must map some of xmin"),
        ({"boundaries": {"xmin": 100}}, "to dictionaries"),
        ({"boundaries": {"xmin": {"flux": "much"}}}, "flux"),
    ],
)
def test_bad_input_raises_an_error_and_prints_nothing(capfd, keywords, message):
    with pytest.raises(package.Error, match=message):
        simulation(**keywords)
    assert capfd.readouterr() == ("", "")


def test_a_bad_right_hand_side_costs_only_its_call():
    run = simulation()
    for b, message in (with_cell(np.inf), r"b\[4, 7\] is inf"), (np.ones((2, 2)), "shape"):
        with pytest.raises(package.Error, match=message):
            run.solve(b)
    with pytest.raises(package.Error, match="not running on a GPU"):
        _ = run.device_temperature
    run.step()
    assert_close(run.temperature, PROBLEM.exact(), 1e-12)


def test_a_wrong_answer_is_warned_of():
    run = simulation(tl_eps=0.1)
    with pytest.warns(package.SimulationWarning, match="temperatures may be wrong"):
        assert run.step().error_bound > 1e-3
    with pytest.warns(package.SimulationWarning, match="x may be wrong"):
        run.solve(PROBLEM.temperature)


def resident_megabytes():
    ctypes.CDLL(None).malloc_trim(0)  # what has been freed is no leak
    with open("/proc/self/statm") as sizes:
        return int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def test_memory_comes_back_after_success_and_after_failure():
    problem = rough_problem(900, 700)
    sizes = []
    for _ in range(6):
        simulation(problem, tl_solver="mg", tl_eps=1e-9).step()
        with pytest.raises(package.Error):
            simulation(problem, initial_timestep=1e200).step()
        gc.collect()
        sizes.append(resident_megabytes())
    assert sizes[-1] - sizes[1] < 30  # each takes more than that


def test_a_locale_with_a_decimal_comma_changes_nothing(tmp_path, monkeypatch):
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    (tmp_path / "source").write_text(source)
    subprocess.run(
        ["localedef", "-c", "-i", "./source", "./comma"], cwd=tmp_path, capture_output=True
    )
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    try:
        locale.setlocale(locale.LC_NUMERIC, "comma")
    except locale.Error:
        pytest.skip("localedef could not make such a locale here")
    try:
        assert simulation(initial_timestep=0.25).setting("initial_timestep") == "0.25"
    finally:
        locale.setlocale(locale.LC_NUMERIC, "C")


@pytest.mark.thorough
@pytest.mark.parametrize("ranks", [3, 5])
def test_with_mpi4py(ranks):
    if subprocess.run([sys.executable, "-c", "import mpi4py"], capture_output=True).returncode:
        pytest.skip("mpi4py is not installed")
    script = """
from mpi4py import MPI
import pytest, tealeaf
from test_python import *
world = MPI.COMM_WORLD
half = world.Split(world.rank % 2)
mesh = {"x_cells": 41, "y_cells": 23}
runs = [simulation(comm=world, tl_solver="mg"),
        simulation(comm=half, density=lambda tile: PROBLEM.density[tile], **mesh)]
for run in runs:
    run.step()
    assert_close(run.temperature, PROBLEM.exact()[run.tile], 1e-12)
    assert_close(run.solve(PROBLEM.temperature), PROBLEM.exact(), 1e-12)
    assert_close(run.gather(run.solve(run.temperature)), PROBLEM.exact(2), 1e-12)
assert abs(world.allreduce(runs[0].matrix()) - PROBLEM.matrix).max() < 1e-13

body = BODIES["3d materials"]
run = simulation_of(body, comm=world, decomposition=(1, 1, world.size))
assert abs(world.allreduce(run.matrix()) - body.system(body.fields["temperature"])[0]).max() < 1e-13
assert run.step().heat_flow == pytest.approx(body.heat_flow(body.after(1)["temperature"]))
assert_close(run.gather(run.temperature), body.after(1)["temperature"], 1e-12)

is_last = world.rank == world.size - 1
for keywords, message in [
    ({"density": with_cell(0)}, r"density.4, 7. is 0"),
    ({"model": "fortran" if is_last else "serial"}, "no model"),
    ({"tl_eps": 1e-3 if is_last else 1e-9}, "different settings"),
    ({"temperature": [[1]] if is_last else PROBLEM.temperature}, "shape"),
]:
    with pytest.raises(tealeaf.Error, match=message):
        simulation(comm=world, **keywords)
with pytest.raises(tealeaf.Error, match="is inf"):
    runs[0].solve(with_cell(np.inf))
runs[0].step()
assert_close(runs[0].gather(runs[0].temperature), PROBLEM.exact(2), 1e-12)

tiny = rough_problem(2, 1)
for solver in "jacobi", "cg", "cheby", "ppcg", "mg":
    run = simulation(tiny, comm=world, tl_solver=solver, tl_eps=1e-7, tl_ch_cg_presteps=0)
    run.step()
    assert run.temperature.size == (world.rank < 2) and "it runs on 2" in run.notes[0]
    assert_close(run.gather(run.temperature), tiny.exact(), 1e-6)
print("done", end="")"""
    assert support.run_python(script, ranks) == "done" * ranks


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_a_gpu_s_temperature_is_shared_without_a_copy(library):
    module = pytest.importorskip(library, reason=f"{library} is not installed")
    if any(model.id == "cuda" and model.marks for model in each_model()):
        pytest.skip("the cuda model has no GPU here")
    run = simulation(model="cuda")
    view = run.device_temperature
    shared = module.asarray(view) if library == "cupy" else module.as_tensor(view, device="cuda")
    del view
    shared *= 2
    run.step()
    run.close()
    gc.collect()
    assert_close(np.array(shared.tolist()), 2 * PROBLEM.exact(), 1e-12)
