"""Dividing the mesh, and the cores, among ranks."""

import os

import pytest

import support
from heat import assert_close, rough_problem


@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
@pytest.mark.parametrize("split", ["7x1", "1x5", "3x2"])
def test_every_decomposition_gives_the_direct_solves_answer(tmp_path, solver, split):
    problem = rough_problem(53, 7, dt=3)
    across, up = map(int, split.split("x"))
    arguments = "--solver", solver, "--decomposition", split
    run, found = problem.run(tmp_path, *arguments, ranks=across * up, end_step=2)
    assert run.report["decomposition"]["x_ranks"] == across
    assert_close(found, problem.exact(2), 1e-13)


@pytest.mark.parametrize(
    ("columns", "rows", "ranks", "split"),
    [(90, 10, 4, (4, 1)), (30, 20, 6, (3, 2)), (8, 8, 3, (1, 3))],
)
def test_the_split_has_the_least_halo(deck, tealeaf, columns, rows, ranks, split):
    deck(x_cells=columns, y_cells=rows)
    found = tealeaf(ranks=ranks).report["decomposition"]
    assert (found["x_ranks"], found["y_ranks"]) == split


def test_a_small_mesh_runs_on_fewer_ranks(tmp_path):
    problem = rough_problem(3, 2)
    run, found = problem.run(tmp_path, ranks=7)
    assert (run.report["platform"]["ranks"], run.report["platform"]["idle_ranks"]) == (6, 1)
    assert_close(found, problem.exact(), 1e-13)


def test_staging_changes_nothing(tmp_path):
    problem = rough_problem(53, 31)
    direct, staged = (
        problem.run(tmp_path, "--model", "serial", "--staging-buffer", choice, ranks=3)
        for choice in ("false", "true")
    )
    assert staged[0].report["decomposition"]["staging_buffer"]
    assert not direct[0].report["decomposition"]["staging_buffer"]
    assert (direct[1] == staged[1]).all()


@pytest.mark.parametrize("solver", ["cg", "cheby", "ppcg", "mg"])
def test_the_cores_of_one_node_reach_the_answer_without_overlap(tmp_path, solver):
    problem = rough_problem(131, 97, dt=3)
    arguments = "--device", "cpu", "--solver", solver, "--decomposition", "3x2"
    run, found = problem.run(tmp_path, *arguments, ranks=6, tl_overlap="auto")
    assert run.report["solver"]["overlap"] == "never"
    assert_close(found, problem.exact(), 1e-12)


@pytest.mark.parametrize(("overlap", "launches"), [("never", 1), ("always", 3)])
def test_overlap_launches_the_edge_after_two_parts_of_the_interior(
    deck, tealeaf, overlap, launches
):
    deck(x_cells=61, y_cells=47, end_step=1, tl_overlap=overlap, profiler_on=True)
    arguments = "--model", "serial", "--solver", "jacobi", "--fixed-iterations", 10
    report = tealeaf(*arguments, ranks=2).report
    assert report["solver"]["overlap"] == overlap
    calls = {row["name"]: row["calls"] for row in report["profile"]["activities"]}
    assert calls["jacobi"] == 10 * launches


@pytest.mark.skipif("mpich" not in support.LAUNCHER[0], reason="only MPICH can feign several nodes")
@pytest.mark.parametrize(("split", "overlap"), [("1x3", "always"), ("3x1", "never")])
def test_cpus_on_several_nodes_overlap_without_side_strips(deck, tealeaf, split, overlap):
    deck()
    nodes = {"MPIR_CVAR_NUM_CLIQUES": "2"}
    run = tealeaf("--model", "serial", "--decomposition", split, ranks=3, env=nodes)
    assert run.report["solver"]["overlap"] == overlap


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ranks_share_the_cores(deck, tealeaf, ranks):
    deck()
    unbound = {"OMP_NUM_THREADS": None, "OMPI_MCA_hwloc_base_binding_policy": "none"}
    unbound["PRTE_MCA_hwloc_default_binding_policy"] = "none"
    run = tealeaf("--model", "omp", ranks=ranks, env=unbound)
    assert run.report["platform"]["threads"] == max(1, len(os.sched_getaffinity(0)) // ranks)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_mesh_too_large_for_memory_is_refused_with_the_amount(deck, tealeaf, ranks):
    deck(x_cells=3_000_000, y_cells=1_000_000)
    run = tealeaf("--model", "serial", "--kernels", "portable", ranks=ranks, status=3, timeout=30)
    assert "needs 1.68e+05 GB" in run.error  # seven doubles for each cell
