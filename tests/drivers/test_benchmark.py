"""--benchmark: its size, its figures, its rules, and the faults that it must catch."""

import math
import os
import re
import socket
import statistics

import pytest

import support
from built_models import EMULATOR, each_model

TILE = 251, 241
SHORT = "--benchmark", "--seconds", 0
SMALL = *SHORT, "-x", 502, "-y", 241  # two tiles by one, which suits an odd number of ranks
PHASES = "original", "cg", "multigrid"
NODE_BYTES = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")


def test_the_figures_follow_from_the_work_and_the_time(tealeaf):
    run = tealeaf("--benchmark", "--seconds", 0.3, "-x", 502, "-y", 482, ranks=3)
    found = run.report["benchmark"]
    assert found["cells"] == 502 * 482 and tuple(found["phases"]) == PHASES
    for name, phase in found["phases"].items():
        work = found["cells"] * phase["solves"] * (1 if name == "multigrid" else 100)
        assert phase["rate"] == pytest.approx(work / phase["seconds"], rel=1e-12)
        assert phase["seconds"] >= 0.1
        assert 0 < phase["largest_error"] < (1e-9 if name == "multigrid" else 1e-12)
        assert re.search(rf"^ {name} +{phase['rate']:.4e} ".replace("e+", r"e\+"), run.stdout, re.M)
    original, cg, _ = found["phases"].values()
    assert (original["kernels"], original["cg_form"], cg["kernels"]) == (
        "portable",
        "original",
        "tuned",
    )
    rates = [phase["rate"] for phase in found["phases"].values()]
    assert found["figure_of_merit"] == pytest.approx(statistics.geometric_mean(rates), rel=1e-12)

    assert (found["valid"], run.report["verdict"]) == (False, "PASSED")
    reason = r"NOT VALID: it fills [\d.]+% of the memory, and must fill 25%; --seconds is 0.3"
    assert re.search(reason, run.stdout) and re.search(reason, run.log)
    assert sum(rank["cells"] for rank in run.report["ranks"]) == found["cells"]
    assert all(rank["kernel_seconds"] > 0 < rank["wait_seconds"] for rank in run.report["ranks"])


@pytest.mark.thorough
@pytest.mark.parametrize("model", each_model())
def test_every_model_passes(tealeaf, model):
    if model[1] == EMULATOR:
        pytest.skip("the emulator would take minutes over even one tile")
    assert tealeaf(*SMALL, *model, timeout=600).report["verdict"] == "PASSED"


@pytest.mark.thorough
def test_the_defaults_are_valid(tealeaf, pretend):
    """The pretended GPU has so little memory that a quarter of it is one tile."""
    run = tealeaf("--benchmark", env=pretend("a"), timeout=300)
    found = run.report["benchmark"]
    assert found["valid"] and found["why_invalid"] is None
    assert sum(phase["seconds"] for phase in found["phases"].values()) >= 60
    assert run.stdout.endswith(" This benchmark is VALID\n")


def test_a_run_that_fills_the_memory_lacks_only_the_time(tealeaf, pretend):
    found = tealeaf(*SHORT, "--memory", "30%", env=pretend("a")).report["benchmark"]
    assert found["why_invalid"] == "--seconds is 0, and must be at least 60"


# ---- The size ----


def tiles_of(report):
    cells = report["dry_run"]["x_cells"], report["dry_run"]["y_cells"]
    assert [side % tile for side, tile in zip(cells, TILE, strict=True)] == [0, 0]
    return [side // tile for side, tile in zip(cells, TILE, strict=True)]


@pytest.mark.parametrize("ranks, share, options", [(1, 0.25, ()), (6, 0.9, ("--memory", "0.9"))])
def test_it_fills_its_share_of_the_node(tealeaf, ranks, share, options):
    report = tealeaf("--benchmark", "--dry-run", *options, ranks=ranks).report
    assert [math.gcd(count, ranks) for count in tiles_of(report)] == [1, 1]
    assert 0.95 < report["memory"]["field_bytes"] / (share * NODE_BYTES) < 1.02


def test_cells_are_rounded_to_tiles_that_share_no_factor_with_the_ranks(tealeaf):
    run = tealeaf("--benchmark", "--dry-run", "-x", 2400, "-y", 1150, ranks=5)
    assert tiles_of(run.report) == [9, 4]  # and not 10 by 5
    assert "rounded to 2259 x 964 cells" in run.stderr


@pytest.mark.parametrize(
    "options, complaint",
    [
        (["tea.in"], "takes no deck"),
        (["--solver", "ppcg"], "refuses --solver"),
        (["--set", "tl_eps=1e-5"], "refuses --set tl_eps=1e-5"),
        (["--fixed-iterations", 5], "refuses --fixed-iterations"),
        (["-z", 4], "refuses -z"),
        (["--memory", 25], "such as 25% or 0.25"),
        (["--memory", "5%", "-x", 300], "not both"),
        (["--seconds", -1], "0 or more"),
        (["--trace", "report.yaml"], "would overwrite"),
    ],
)
def test_what_would_change_the_work_is_refused(tealeaf, options, complaint):
    assert complaint in tealeaf("--benchmark", *options, status=2).error


def test_its_options_need_it(tealeaf):
    assert "--max-seconds" in tealeaf("--seconds", 5, status=2).error


# ---- Planted faults ----


def assert_only_wrong_phase(run, wrong):
    found = run.report["benchmark"]
    assert [name for name in PHASES if found["phases"][name]["rate"] is None] == [wrong]
    assert (found["valid"], found["figure_of_merit"]) == (False, None)
    assert run.report["verdict"] == "FAILED" and run.report["failure"] == run.error
    assert f"of the {wrong} phase" in run.error
    assert "PASSED" not in run.stdout + run.log


@pytest.mark.parametrize("number, phase, bit", [(2, "cg", 23), (3, "multigrid", 30)])
def test_one_flipped_bit_names_its_cell_and_rank(tealeaf, pretend, number, phase, bit):
    """The cell is a corner of the middle rank's."""
    env = pretend("afb") | {"PRETEND_FLIP": f"subtract_pattern {number} 333 240 {bit}"}
    run = tealeaf(*SMALL, ranks=3, env=env, status=1)
    assert_only_wrong_phase(run, phase)
    assert "has 1 wrong cell, on 1 of 3 ranks. The worst, at x = 333 and y = 240," in run.error
    assert run.error.endswith(f"rank 1, host {socket.gethostname()}, device 0 (Pretend GPU f)")


def test_a_bit_that_flips_in_the_middle_of_a_solve_is_caught(tealeaf, pretend):
    env = pretend("abf") | {"PRETEND_FLIP": "cg_calc_ur 60 450 100 45"}
    run = tealeaf(*SMALL, ranks=3, env=env, status=1)
    assert_only_wrong_phase(run, "original")
    assert "rank 2," in run.error


@pytest.fixture(scope="module")
def faulty_network(tmp_path_factory):
    return support.preloaded(tmp_path_factory.mktemp("network"), "faulty_network.c")


@pytest.mark.parametrize(
    "fault, phase, first, last",
    [
        ("halo", "original", 50, 50),
        ("sum", "cg", 20, 20),
        pytest.param("halo", "cg", 20, 20, marks=pytest.mark.thorough),
        pytest.param("halo", "multigrid", 1, 10**6, marks=pytest.mark.thorough),
        pytest.param("sum", "original", 1, 10**6, marks=pytest.mark.thorough),
    ],
)
def test_a_stale_halo_or_a_dropped_term_is_caught(
    tealeaf, faulty_network, fault, phase, first, last
):
    plan = {
        "FAULT": fault,
        "FAULT_PHASE": phase,
        "FAULT_FIRST": str(first),
        "FAULT_LAST": str(last),
    }
    assert_only_wrong_phase(tealeaf(*SMALL, ranks=3, env=faulty_network | plan, status=1), phase)
