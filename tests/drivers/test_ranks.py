"""Where each rank runs and how fast, and a dry run's account of them."""

import math
import os
import re
import socket

import pytest

CORES = len(os.sched_getaffinity(0))


def test_the_profile_names_a_slow_rank(tealeaf, deck, pretend):
    """Each of its kernels sleeps for thousands of times as long as the others' run."""
    deck(end_step=1, tl_fixed_iterations=2, profiler_on=True)
    run = tealeaf(ranks=3, env=pretend("abs"))
    ranks = run.report["ranks"]
    assert [(rank["rank"], rank["device"][-1]) for rank in ranks] == list(enumerate("abs"))
    assert {rank["host"] for rank in ranks} == {socket.gethostname()}
    assert sum(rank["cells"] for rank in ranks) == 23 * 17
    paces = [rank["kernel_seconds"] / rank["cells"] for rank in ranks]
    slow = [n for n, pace in enumerate(paces) if pace > 1.2 * sorted(paces)[1]]
    assert run.report["slow_ranks"] == slow == [2]
    assert ranks[0]["wait_seconds"] > ranks[0]["kernel_seconds"]
    for text in run.stdout, run.log:
        assert re.search(r"/ median\n +2 .* slow\n", text) and "Slow ranks: 1 of 3" in text
    assert run.log.splitlines()[-1].startswith(" Wall clock")


def test_each_rank_has_its_own_bandwidth(tealeaf):
    report = tealeaf("--bandwidth", ranks=3).report
    rates = [rank["gigabytes_per_second"] for rank in report["ranks"]]
    assert len(set(rates)) == 3
    assert report["bandwidth"]["gigabytes_per_second"] <= 3 * min(rates) * (1 + 1e-9)
    assert report["slow_ranks"] == [n for n in range(3) if sorted(rates)[1] > 1.2 * rates[n]]


@pytest.mark.parametrize("threads", [1, 2])
def test_more_threads_than_cores_is_warned_of(tealeaf, threads):
    def bind():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    run = tealeaf("--model", "omp", env={"OMP_NUM_THREADS": str(threads)}, preexec_fn=bind)
    warned = ["has 2 threads, and is bound to 1 core," in text for text in run.report["warnings"]]
    assert warned == [True] * (threads - 1)


def test_openmp_s_own_binding_costs_a_benchmark_no_cores(tealeaf):
    env = {"OMP_NUM_THREADS": None, "OMP_PROC_BIND": "close", "OMP_PLACES": "threads"}
    report = tealeaf("--benchmark", "--dry-run", "--model", "omp", env=env).report
    assert (report["platform"]["threads"], report["warnings"]) == (CORES, [])


@pytest.mark.parametrize("gpus, warnings", [("abc", 0), ("abb", 1)])
def test_ranks_that_share_a_gpu_are_warned_of(tealeaf, pretend, gpus, warnings):
    found = tealeaf("--dry-run", ranks=3, env=pretend(gpus)).report["warnings"]
    assert ["2 ranks share Pretend GPU b on" in text for text in found] == [True] * warnings


@pytest.mark.parametrize("options", [("-s", "ppcg"), ("-s", "mg"), ("--cg-form", "original")])
def test_a_dry_run_foretells_the_run_and_writes_nothing_else(tealeaf, deck, tmp_path, options):
    deck(x_cells=930, y_cells=410, end_step=1, tl_fixed_iterations=1)
    dry = tealeaf("--dry-run", "--dump", "end.h5", *options, ranks=3)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.yaml", "tea.in"]
    assert "nothing was solved" in dry.stdout and dry.report["dry_run"]["fits"]
    real = tealeaf(*options, ranks=3).report
    assert dry.report["decomposition"].items() <= real["decomposition"].items()
    for key, foretold in dry.report["memory"].items():
        assert foretold == pytest.approx(real["memory"][key], rel=0.1)


def test_a_dry_run_says_that_a_mesh_is_too_large(tealeaf):
    cells = 3 * 10**6, 10**6
    report = tealeaf("--dry-run", "-x", cells[0], "-y", cells[1]).report
    assert report["dry_run"]["cells_per_rank"] == math.prod(cells)
    assert not report["dry_run"]["fits"] and "too large" in report["warnings"][0]
