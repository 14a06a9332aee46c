"""Multigrid's choice between blocks and aggregates."""

import numpy as np
import pytest

import field_files
import support
from heat import Problem, assert_close, patchy_problem

COST_OF_AGGREGATES, THEIR_SET_UP = 3, 25  # in iterations with blocks


def discs(count, contrast, radius, hole=0, cells=(151, 97), **settings):
    """Good conductors at random places. With a hole, each is a ring."""
    random = np.random.default_rng(5)
    y, x = np.indices(cells[::-1])
    density, temperature = np.ones(x.shape), random.uniform(1, 2, x.shape)
    for x0, y0 in random.uniform(0.1, 0.9, (count, 2)) * cells:
        distance = np.hypot(x - x0, y - y0)
        density[(hole <= distance) & (distance < radius)] = 1 / contrast
    return Problem(density, temperature, **{"dt": 30} | settings)


MANY_DISCS = discs(20, 1e4, 4)


def levels_of(run):
    return run.report["solver"]["multigrid_levels"]


def has_dropped_blocks(run):
    return any("aggregates took their place" in note for note in run.report["notes"])


@pytest.mark.parametrize(
    "medium", ["islands", "holes", "lognormal", "porous", "checkers", "layers"]
)
def test_a_hard_medium_gets_aggregates_at_once(tealeaf, medium):
    run = tealeaf("--medium", medium, "-x", 311, "-y", 256, "--set", "end_step=1")
    assert (levels_of(run), has_dropped_blocks(run)) == ("aggregates", False)


def test_the_pipe_keeps_blocks_unless_the_deck_says_otherwise(deck, tealeaf):
    for asked, found in ("auto", "blocks"), ("aggregates", "aggregates"):
        deck(x_cells=250, y_cells=250, end_step=10, tl_multigrid_levels=asked)
        report = tealeaf("--solver", "mg").report
        assert (report["solver"]["multigrid_levels"], report["verdict"]) == (found, "PASSED")


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        (discs(2, 1e3, 20), "blocks"),
        (discs(1, 1e9, 25, dt=1e-3), "blocks"),
        (patchy_problem(140, 90, 1e2, seed=3, dt=30), "blocks"),
        (MANY_DISCS, "aggregates"),
        (discs(14, 1e4, 5, hole=3), "aggregates"),
    ],
)
def test_the_choice_costs_at_most_half_as_much_again_as_the_better(tmp_path, problem, expected):
    def run_with(levels):
        return problem.run(tmp_path, "--solver", "mg", end_step=4, tl_multigrid_levels=levels)

    (run, found), (blocks, _), (aggregates, _) = map(run_with, ("auto", "blocks", "aggregates"))
    assert_close(found, problem.exact(4), 1e-9)
    assert (levels_of(run), has_dropped_blocks(run)) == (expected, expected == "aggregates")
    assert (levels_of(blocks), has_dropped_blocks(blocks)) == ("blocks", False)
    with_aggregates = THEIR_SET_UP + COST_OF_AGGREGATES * sum(aggregates.iterations)
    cost = sum(run.iterations)
    if expected == "aggregates":
        early = int(
            next(n for n in run.report["notes"] if "after" in n).split("after")[1].split()[0]
        )
        cost = early + THEIR_SET_UP + COST_OF_AGGREGATES * (cost - early)
    assert cost <= 1.5 * min(sum(blocks.iterations), with_aggregates)


def test_blocks_are_dropped_at_the_same_iteration_on_any_ranks(tmp_path):
    arguments = "--solver", "mg", "--reproducible", "--history"
    run, expected = MANY_DISCS.run(tmp_path, *arguments, end_step=2)
    first = run.report["steps"][0]
    assert has_dropped_blocks(run)
    assert first["history_iterations"] == list(range(1, first["iterations"] + 1))
    other, found = MANY_DISCS.run(tmp_path, *arguments, end_step=2, ranks=3)
    assert other.iterations == run.iterations
    assert (found == expected).all()


@pytest.mark.thorough
def test_and_among_queued_launches(tmp_path, pretend):
    expected, _ = MANY_DISCS.run(tmp_path, "--solver", "mg")
    arguments = "--solver", "mg", "--transport", "nccl"
    run, found = MANY_DISCS.run(tmp_path, *arguments, ranks=2, env=pretend("ab", "work"))
    assert has_dropped_blocks(run)
    assert run.iterations == pytest.approx(expected.iterations, abs=2)
    assert_close(found, MANY_DISCS.exact(), 1e-9)


def test_the_decks_limit_counts_the_iterations_of_both(tmp_path):
    (needed,) = MANY_DISCS.run(tmp_path, "--solver", "mg")[0].iterations
    for limit in 20, needed - 2:
        run, _ = MANY_DISCS.run(tmp_path, "--solver", "mg", tl_max_iters=limit)
        assert (run.iterations, has_dropped_blocks(run)) == ([limit], limit > 20)


def test_fixed_iterations_keep_their_levels(tmp_path):
    run, _ = MANY_DISCS.run(tmp_path, "--solver", "mg", "--fixed-iterations", 60)
    assert (run.iterations, levels_of(run)) == ([60], "blocks")


def test_a_restart_knows_that_blocks_were_dropped(tmp_path):
    unbroken, expected = MANY_DISCS.run(tmp_path, "-s", "mg", end_step=3, checkpoint_frequency=2)
    resumed = support.run(tmp_path, "-s", "mg", "--restart", "tea.checkpoint.h5", "--dump", "on.h5")
    assert has_dropped_blocks(unbroken)
    assert (resumed.iterations, levels_of(resumed)) == (unbroken.iterations[2:], "aggregates")
    assert (field_files.read(tmp_path / "on.h5")["temperature"] == expected).all()
