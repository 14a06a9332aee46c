"""Which transport runs, and that each gives the answer and never hangs.

A disguised CPU plays the GPUs and NCCL. The last tests need a real GPU.
"""

import re

import pytest

from built_models import each_model
from heat import assert_close, problem_for, rough_problem
from test_periodic import METHODS, method

NCCL = "--transport", "nccl"


def transport_of(run):
    return run.report["decomposition"]["transport"]


@pytest.mark.parametrize(
    ("gpus", "arguments", "transport"),
    [
        ("aba", [], "mpi"),
        ("abc", ["--transport", "mpi"], "mpi"),
        ("abc", ["--staging-buffer", "true"], "mpi"),
        ("a", [], "mpi"),
        ("aa", ["--transport", "nccl"], "nccl"),
    ],
)
def test_no_trial_is_made_unless_auto_has_ranks_with_their_own_gpus(
    tealeaf, pretend, gpus, arguments, transport
):
    run = tealeaf(*arguments, ranks=len(gpus), env=pretend(gpus, nccl="work"))
    assert (transport_of(run), run.report["verdict"]) == (transport, "PASSED")
    warnings = [text for text in run.report["warnings"] if "ranks share" not in text]
    assert not warnings and "trial" not in run.log


@pytest.mark.parametrize(
    ("gpus", "arguments", "slow", "transport"),
    [("abc", [], "mpi", "nccl"), ("abc", [], "nccl", "mpi"), ("a", ["--loopback"], "mpi", "nccl")],
)
def test_auto_takes_the_faster_and_reports_both_times(
    tealeaf, pretend, gpus, arguments, slow, transport
):
    env = pretend(gpus, "crawl" if slow == "nccl" else "work")
    env |= {"PRETEND_SLOW_STAGING": "1"} if slow == "mpi" else {}
    run = tealeaf(*arguments, ranks=len(gpus), env=env)
    assert (transport_of(run), run.report["verdict"]) == (transport, "PASSED")
    assert not run.report["warnings"]
    times = re.findall(r"(\S+) us under (\w+)", " ".join(run.report["notes"]))
    microseconds = {name.lower(): float(time) for time, name in times}
    assert microseconds[transport] < microseconds[slow] >= 40_000


@pytest.mark.parametrize(("nccl", "launches"), [("work", 5), ("work", 80), ("crawl", 300)])
def test_a_fault_during_the_trial_or_after_it_ends_all(tealeaf, pretend, nccl, launches):
    """The trial takes 65 launches under NCCL, and then 33 under MPI."""
    env = pretend("a*c", nccl) | {"PRETEND_LAUNCHES": str(launches)}
    run = tealeaf("-x", 70, ranks=3, env=env, status=3, timeout=30)
    assert run.error == "the cuda model failed: it has stopped answering"


@pytest.mark.parametrize(
    ("nccl", "reason"),
    [("refuse", "in time|system error"), ("stall", "in time"), ("lie", "wrong numbers")],
)
def test_a_failed_start_is_a_warning_under_auto_and_else_an_error(tealeaf, pretend, nccl, reason):
    env = pretend("abc", nccl) | {"TEALEAF_NCCL_TIMEOUT": "60" if nccl == "lie" else "0.5"}
    run = tealeaf(ranks=3, env=env)
    assert (transport_of(run), run.report["verdict"]) == ("mpi", "PASSED")
    refusal = tealeaf("--transport", "nccl", ranks=3, env=env, status=3).error
    for text in run.report["warnings"][0], refusal:
        assert any(words in text for words in reason.split("|"))


def test_only_cray_s_mpi_is_made_direct_by_its_variable(tealeaf, pretend, other_mpis):
    def is_staged(**variables):
        env = pretend("ab") | other_mpis | {"MPICH_GPU_SUPPORT_ENABLED": None} | variables
        return tealeaf(ranks=2, env=env).report["decomposition"]["staging_buffer"]

    cray = {"PRETEND_MPI_VERSION": "MPI VERSION    : CRAY MPICH version 8.1.28.2 (ANL base 3.4a2)"}
    assert is_staged(**cray) and not is_staged(**cray, MPICH_GPU_SUPPORT_ENABLED="1")
    assert is_staged(MPICH_GPU_SUPPORT_ENABLED="1") == is_staged()


def test_loopback_alone_needs_nccl_2_8(tealeaf, pretend):
    old, new = (pretend("ab", "work") | {"PRETEND_NCCL_VERSION": code} for code in ("2708", "2803"))
    assert "NCCL 2.8 or later" in tealeaf("--loopback", *NCCL, env=old, status=3).error
    run = tealeaf("--loopback", env=old)
    assert transport_of(run) == "mpi" and "NCCL 2.8 or later" in run.report["warnings"][0]
    assert tealeaf("--loopback", *NCCL, env=new).report["verdict"] == "PASSED"
    assert tealeaf(*NCCL, ranks=2, env=old).report["verdict"] == "PASSED"


def test_nccl_is_optional(tealeaf, pretend):
    env = pretend("ab") | {"PRETEND_NCCL_LIBRARY": "libabsent.so.2"}
    run = tealeaf(ranks=2, env=env)
    assert transport_of(run) == "mpi" and not run.report["warnings"]
    assert "libabsent.so.2" in tealeaf("--transport", "nccl", ranks=2, env=env, status=3).error
    assert "omp does not" in tealeaf("--transport", "nccl", "--model", "omp", status=2).error


@pytest.mark.thorough
@pytest.mark.parametrize(("solver", "preconditioner"), METHODS[:4] + METHODS[-4::3])
@pytest.mark.parametrize("transport", ["mpi", "nccl"])
def test_queued_launches_give_the_answer(tmp_path, pretend, transport, solver, preconditioner):
    problem = rough_problem(330, 143, dt=0.05 if solver == "jacobi" else 3, periodic="xy")
    env, arguments = pretend("abc", nccl="work"), ("--transport", transport)
    run, found = problem.run(
        tmp_path, *arguments, ranks=3, env=env, **method(solver, preconditioner)
    )
    assert transport_of(run) == transport
    assert_close(found, problem.exact(), 1e-11)


@pytest.mark.thorough
@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
@pytest.mark.parametrize(("operator", "transport"), [("3d", "mpi"), ("stored-3d", "nccl")])
def test_so_they_do_in_3d(tmp_path, pretend, operator, transport, solver):
    problem = problem_for(operator, None, (11, 13, 83), dt=3, periodic="yz")
    arguments, env = ("--transport", transport), pretend("abc", nccl="work")
    _, found = problem.run(tmp_path, *arguments, ranks=3, env=env, halo_depth=5, **method(solver))
    assert_close(found, problem.exact(), 1e-11)


@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
@pytest.mark.parametrize("launches", [30, 170, 410])
def test_a_fault_reaches_ranks_that_wait_in_nccl(tealeaf, pretend, solver, launches):
    env = pretend("a*c", nccl="work") | {"PRETEND_LAUNCHES": str(launches)}
    run = tealeaf("-s", solver, "-x", 70, *NCCL, ranks=3, env=env, status=3, timeout=30)
    assert run.error == "the cuda model failed: it has stopped answering"
    assert "ABORT" not in run.stderr


@pytest.mark.parametrize("gpus", ["a*c", "*b*", "***"])
def test_no_notice_of_a_fault_is_left_unreceived(tealeaf, pretend, other_mpis, gpus):
    env = pretend(gpus, nccl="work") | other_mpis | {"PRETEND_LAUNCHES": "170"}
    run = tealeaf("-x", 70, *NCCL, ranks=3, env=env, status=3, timeout=30)
    assert run.error == "the cuda model failed: it has stopped answering"


def test_a_frozen_rank_ends_the_job(tealeaf, pretend):
    env = pretend("a~c", nccl="work") | {"PRETEND_LAUNCHES": "400", "TEALEAF_NCCL_TIMEOUT": "1"}
    run = tealeaf("-x", 300, "-y", 300, *NCCL, ranks=3, env=env, status=3, timeout=30)
    assert "has lost the others" in run.error


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
@pytest.mark.parametrize("operator", ["plain", "stored-3d"])
def test_every_cell_through_the_real_nccl(tmp_path, model, solver, operator):
    if model[1] not in ("cuda", "hip", "kokkos", "raja") or "cpu" in model:
        pytest.skip(f"{model[1]} does not run on CUDA or HIP here")
    small = problem_for("plain", (12, 9), None, periodic="xy")
    probe, _ = small.run(tmp_path, *model, "--loopback")
    if "under NCCL" not in probe.log and not probe.report["warnings"]:
        pytest.skip("NCCL is not installed, or the model is built for the host")
    problem = problem_for(
        operator, (610, 270), (29, 15, 41), dt=3, periodic="xyz"[: 2 + ("3d" in operator)]
    )
    run, found = problem.run(tmp_path, *model, "--loopback", *NCCL, **method(solver))
    assert transport_of(run) == "nccl"
    assert_close(found, problem.exact(), 1e-11)
