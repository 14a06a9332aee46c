"""The Python package among threads, forks and signals."""

import signal
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import support
import tealeaf
from heat import assert_close, rough_problem

PROBLEM = rough_problem(141, 123, dt=2)


def simulation(**keywords):
    given = {"density": PROBLEM.density, "temperature": PROBLEM.temperature, "model": "serial"}
    given |= {"xmax": 141 * PROBLEM.dx, "ymax": 123 * PROBLEM.dy, "initial_timestep": PROBLEM.dt}
    return tealeaf.Simulation(**given | keywords)


def test_threads_may_share_a_simulation():
    run, alone = simulation(), simulation()

    def work(number):
        if number % 2:
            return run.step().converged and run.temperature.shape == run.shape
        b = np.full(run.shape, number) + PROBLEM.density
        return abs(PROBLEM.matrix @ run.solve(b).ravel() - b.ravel()).max() < 1e-5

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(40)))
    for _ in range(20):
        alone.step()
    assert (run.temperature == alone.temperature).all()


FORKS = """
import multiprocessing, os, threading, time
os.environ["OMP_NUM_THREADS"] = "2"
from test_python_process import simulation, tealeaf

def step_both(_):
    fresh = simulation(model="omp")
    fresh.step(), fresh.step(), inherited.step()
    try:
        busy.step()
    except tealeaf.Error as error:
        return fresh.summary(), inherited.summary(), "did not survive the fork" in str(error)

inherited, busy = simulation(model="omp"), simulation(tl_solver="jacobi", tl_fixed_iterations=10**9)
inherited.step()
threading.Thread(target=busy.step, daemon=True).start()
while busy._run.lock.acquire(blocking=False):
    busy._run.lock.release()
    time.sleep(0.01)
with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
    found = pool.map(step_both, range(3), chunksize=1)
inherited.step()
print(found == [(inherited.summary(), inherited.summary(), True)] * 3)
"""


def test_a_forked_child_of_a_parent_that_has_used_threads_can_step():
    assert support.run_python(FORKS) == "True\n"


@pytest.mark.parametrize("solver", ["jacobi", "cg", "cheby", "ppcg", "mg"])
@pytest.mark.parametrize("materials", [{}, {"capacity": 1}], ids=["plain", "stored"])
def test_ctrl_c_ends_a_step_and_takes_it_back(solver, materials):
    """The step would never end by itself."""
    run = simulation(tl_solver=solver, tl_fixed_iterations=2 * 10**9, **materials)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for call in run.step, lambda: run.solve(PROBLEM.density):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            with pytest.raises(KeyboardInterrupt):
                call()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert run.steps_taken == 0 and (run.temperature == PROBLEM.temperature).all()


def test_a_simulation_goes_on_after_an_interruption_as_if_there_had_been_none():
    """Jacobi reaches its limit, and multigrid takes over; the signals fall all along that."""
    keywords = {"tl_solver": "jacobi", "initial_timestep": 1e4, "tl_max_iters": 4000}
    run, unbroken = (simulation(**keywords, tl_soft_limit=True) for _ in range(2))
    unbroken.step()
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in 0.01 * 1.5 ** np.arange(30):
            try:
                signal.setitimer(signal.ITIMER_REAL, delay)
                run.step()
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt:
                pass
            if run.steps_taken:
                break
    finally:
        signal.signal(signal.SIGALRM, before)
    assert (run.temperature == unbroken.temperature).all()


INTERRUPTS_ONE_RANK = """
import signal, tealeaf
from mpi4py import MPI
run, unbroken = (tealeaf.Simulation(DECK, comm=MPI.COMM_WORLD) for _ in range(2))
signal.signal(signal.SIGALRM, signal.default_int_handler)
if MPI.COMM_WORLD.rank == 1:
    signal.setitimer(signal.ITIMER_REAL, 0.05)
try:
    run.step()
except (KeyboardInterrupt, tealeaf.Error) as error:
    outcome = str(error), run.steps_taken, run.summary() == unbroken.summary()
outcomes = MPI.COMM_WORLD.gather(outcome)
if outcomes:
    print(outcomes)
"""


def test_an_interruption_of_one_rank_takes_the_step_back_on_all(deck):
    path = deck(tl_fixed_iterations=2 * 10**9)
    printed = support.run_python(INTERRUPTS_ONE_RANK.replace("DECK", repr(str(path))), ranks=3)
    others = ("the call was interrupted", 0, True)
    assert printed == f"{[others, ('', 0, True), others]}\n"


def test_masked_cells_are_refused():
    masked = np.ma.masked_greater(PROBLEM.density, 2)
    for make in lambda: simulation(density=masked), lambda: simulation().solve(list(masked)):
        with pytest.raises(tealeaf.Error, match="has masked cells"):
            make()


@pytest.mark.parametrize("name", ["temperature", "source", "tl_eps", "boundaries", "time", "dt"])
def test_an_assignment_that_would_have_no_effect_is_refused(name):
    with pytest.raises(tealeaf.Error, match=f"assigning to {name} would have no effect"):
        setattr(simulation(), name, 1)


def test_solve_takes_a_flat_vector():
    run, b = simulation(), PROBLEM.density.ravel()
    assert_close(PROBLEM.matrix @ run.solve(b), b, 1e-8)
    with pytest.raises(tealeaf.Error, match="b has 5 entries, but the mesh has 17343 cells"):
        run.solve(b[:5])


def test_an_answer_that_overflows_is_an_error():
    run = simulation(capacity=1e-10, initial_timestep=1e-12)
    with pytest.raises(tealeaf.Error, match="overflows"):
        run.solve(np.full(run.shape, 1e305))


@pytest.mark.parametrize(
    ("extents", "side"), [({}, 20), ({"xmax": 10}, 2), ({"zmin": -1, "zmax": 5}, 3)], ids=str
)
def test_cells_are_cubes_and_a_steady_run_needs_no_temperature(extents, side):
    sides = {"ymin": {"temperature": 1}, "ymax": {"temperature": 0}}
    run = tealeaf.Simulation(
        conductivity=np.full((2, 3, 5), 7), boundaries=sides, tl_steady=True, **extents
    )
    assert run.step().heat_flow["ymin"] == pytest.approx(7 * 2 * 5 / 3 * side, rel=1e-8)


def test_arrays_leave_the_rest_to_the_deck(deck):
    path = deck([{"conductivity": 2, "capacity": 4, "source": 8, "temperature": 1}])
    run = tealeaf.Simulation(path, conductivity=3, temperature=5, model="serial")
    assert [run.conductivity.min(), run.capacity.min(), run.source.min()] == [3, 4, 8]
    run = tealeaf.Simulation(path, source=0, model="serial")
    assert [run.conductivity.min(), run.temperature.min(), run.source.min()] == [2, 1, 0]


def test_a_remedy_is_worded_as_keywords_that_work():
    with pytest.warns(tealeaf.SimulationWarning, match="may be wrong") as caught:
        simulation(tl_eps=0.1).step()
    assert caught[0].filename == __file__
    keywords = eval(f"dict({str(caught[0].message).split('Remedy: use ')[1]})")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        simulation(**keywords).step()


def test_a_step_that_cannot_be_made_right_leaves_nothing_to_read():
    run = simulation(density=PROBLEM.density**40, initial_timestep=1e20)
    for call in run.step, run.step, lambda: run.temperature, run.summary:
        with pytest.raises(tealeaf.Error, match="may be wrong.*use initial_timestep="):
            call()
    assert run.is_over
