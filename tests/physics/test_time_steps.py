"""A run takes the steps that were asked for, and ends when it was asked to."""

from dataclasses import replace

import numpy as np
import pytest

import support
import tealeaf as package
from heat import assert_close, problem_for

# Every cell's temperature is the time.
CLOCK = [{"conductivity": 1, "temperature": 0, "source": 1}]
PASSES = "does not divide end_time"


@pytest.mark.parametrize(
    ("dt", "end_time", "end_step", "steps", "time"),
    [
        (60, None, 10, 10, 600),
        (3, None, None, 4, 10),
        (0.25, 1, None, 4, 1),
        (0.1, 0.3, None, 3, 0.3),
        (1e-18, 1e-16, None, 100, 1e-16),
        (1e-3, 7, None, 7000, 7),
        (3, 10, 3, 3, 9),
        (30, 10, None, 1, 10),
    ],
)
def test_the_steps_and_the_time(tealeaf, deck, dt, end_time, end_step, steps, time):
    deck(CLOCK, x_cells=3, y_cells=2, initial_timestep=dt, end_time=end_time, end_step=end_step)
    run = tealeaf("--quiet")
    assert (run.summary["step"], run.report["notes"]) == (steps, [])
    assert run.summary["time"] == pytest.approx(time, rel=1e-15, abs=0)
    assert run.summary["energy"] / 100 == pytest.approx(time, rel=1e-11, abs=0)


def test_a_family_deck_passes_its_end_time_and_says_so(tealeaf, deck):
    deck(initial_timestep=3, end_time=10, end_step=None)
    run = tealeaf()
    assert run.summary["time"] == 12 and PASSES in run.log
    run = tealeaf("--set", "tl_last_step=short")
    assert run.summary["time"] == 10 and PASSES not in run.log
    assert " Step       4 time   9.0000000 timestep   1.00E+00" in run.log


@pytest.mark.parametrize(
    ("operator", "solver", "ranks"),
    [("plain", "mg", 3), ("3d", "cheby", 1), ("stored", "ppcg", 2), ("stored-3d", "mg", 5)],
)
def test_a_short_last_step_solves_its_own_equations(tmp_path, operator, solver, ranks):
    problem = problem_for(operator, (67, 45), (13, 17, 11), dt=2)
    settings = {"tl_solver": solver, "end_step": None, "end_time": 4.3, "tl_last_step": "short"}
    run, found = problem.run(tmp_path, ranks=ranks, **settings)
    last = replace(problem, temperature=problem.exact(2), dt=0.3)
    assert_close(found, last.exact(), 1e-11)
    assert run.report["heat_flow"] == pytest.approx(last.heat_flows(found), rel=1e-9)
    assert abs(run.report["checks"]["energy_drift"]) < 1e-12
    assert run.report["work"]["extra_iterations"] == 0


def test_a_restart_after_a_short_step_goes_on_with_whole_ones(tealeaf, deck):
    deck(CLOCK, initial_timestep=3, end_time=10, end_step=None)
    tealeaf("--dump", "first.h5")
    run = tealeaf("--restart", "first.h5", "--set", "end_time=17")
    assert [step["time"] for step in run.report["steps"]] == [13, 16, 17]
    assert run.summary["energy"] == pytest.approx(1700, rel=1e-12)


@pytest.mark.parametrize("levels", ["blocks", "aggregates"])
def test_a_caller_s_steps_are_shortened_only_for_an_end_that_it_gave(levels):
    def times(**keywords):
        arrays = {"conductivity": np.ones((30, 40)), "temperature": 0, "source": 1}
        keywords |= {"initial_timestep": 6, "tl_multigrid_levels": levels, "model": "serial"}
        run = package.Simulation(**arrays, **keywords)
        for _ in range(3):
            run.step()
            assert_close(run.temperature, np.array(run.time), 1e-9)
            yield run.time

    assert list(times()) == [6, 12, 18]
    assert list(times(end_time=10)) == [6, 10, 16]


@pytest.mark.parametrize(
    ("settings", "theirs"),
    [
        ({"initial_timestep": 0.25, "end_time": 1, "end_step": None}, 5),
        ({"initial_timestep": 4, "end_step": 10}, 3),
    ],
    ids=["it adds up dt", "it ends at 10"],
)
def test_a_reference_s_steps_are_taken_where_its_rule_explains_them(
    tealeaf, tmp_path, settings, theirs
):
    for steps, status in (theirs, 0), (theirs + 3, 1):
        support.write_deck(tmp_path, **settings | {"end_time": None, "end_step": steps})
        (tmp_path / "theirs.out").write_text(tealeaf().log)
        support.write_deck(tmp_path, **settings)
        run = tealeaf("--reference", "theirs.out", status=status)
        assert (f"takes the reference's {steps} steps" in run.log) == (status == 0)
