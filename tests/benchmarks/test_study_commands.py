"""study.py as users run it, on tiny meshes."""

import base64
import html
import os
import re
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import support
from field_files import Body, write
from study_tools import script
from tealeaf_study import pipe
from tealeaf_study.bench import Bench, Run
from tealeaf_study.launch import Launcher
from tealeaf_study.outputs import history_points
from tealeaf_study.pipe import Case
from tealeaf_study.programs import our_program
from tealeaf_study.results import read_results

ONCE = ("--repeats", 1, "--warmups", 0, "--models", "serial")
SOLVERS = ("jacobi", "cg", "chebyshev", "ppcg", "multigrid")

# Prints what the Bristol family does for 64 x 64 cells and one step, if its deck names its kernels.
BRISTOL_OUTPUT = """grep -qx use_c_kernels tea.in || exit 139
cat <<END
 Timestep 1
 CG: \t\t\t65 iterations
 Wallclock: \t\t0.250s
 Actual   {u}
 This run FAILED (Difference is within 10746.97720302%)
END
exit 1"""


@pytest.mark.thorough
def test_failed_run_is_shown_and_the_sweep_resumes(tool, one_rank, tmp_path):
    sweep = ("study.py", "strong", "--ranks", "1,3", "--cells", 64, "--steps", 1, *ONCE)
    tool(*sweep, *one_rank, status=1)
    first, failed = read_results(tmp_path / "out" / "strong.csv")
    assert (first.check, first.bandwidth > 0) == ("published U, residual, energy", True)
    assert "FAILED: exit status 9" in (tmp_path / "out" / "strong.md").read_text()

    tool(*sweep)
    kept, mended = read_results(tmp_path / "out" / "strong.csv")
    assert (kept, failed.ok, mended.ok, mended.ranks) == (first, False, True, 3)
    assert mended.messages > 0 == kept.messages

    merged = tool("study.py", "report", "out/strong.csv", "lost.csv", out="elsewhere", status=1)
    assert "lost.csv is missing" in merged.stderr
    for name in (f"strong.{end}" for end in ("csv", "md", "html", "png", "svg", "pdf")):
        assert (tmp_path / "elsewhere" / name).read_bytes() == (
            tmp_path / "out" / name
        ).read_bytes()


@pytest.mark.thorough
def test_each_rank_of_a_weak_study_does_the_work_of_one_alone(tool, tmp_path):
    tool("study.py", "weak", "--ranks", "1,6", "--cells", 37, "--iterations", 7, *ONCE)
    one, six = read_results(tmp_path / "out" / "weak.csv")
    assert one.iterations == six.iterations == 7
    assert six.u == pytest.approx(6 * one.u, rel=1e-12)


@pytest.mark.parametrize("copies", [1, 6])
def test_mirrored_pipes_get_the_same_multigrid(tealeaf, tmp_path, copies):
    (tmp_path / "tea.in").write_text(pipe.deck(Case("multigrid", 40, 1, copies=copies)))
    assert tealeaf().report["solver"]["multigrid_levels"] == "blocks"


@pytest.mark.thorough
def test_peers_of_both_families_run_beside_ours_under_their_rules(tool, one_rank, tmp_path):
    peers = {
        "fortran": script(
            tmp_path / "a", f"exec {shlex.quote(str(support.EXECUTABLE))} --model serial"
        ),
        "bristol": script(tmp_path / "b", BRISTOL_OUTPUT.format(u=108.469772)),
        "wrong": script(tmp_path / "c", BRISTOL_OUTPUT.format(u=108.5)),
    }
    options = [f"--peer={name}={path}" for name, path in peers.items()]
    sweep = ("solvers", "--solvers", "cg,mg", "--cells", 64, "--steps", 1, *ONCE, *one_rank)
    tool("study.py", *sweep, *options, status=1)
    results = read_results(tmp_path / "out" / "solvers.csv")
    assert [(r.application, r.family, r.solver, r.stop, r.ok) for r in results] == [
        ("serial", "tealeaf", "cg", "relative", True),
        ("fortran", "reference", "cg", "relative", True),
        ("serial", "tealeaf", "cg", "absolute", True),
        ("bristol", "bristol", "cg", "absolute", True),
        ("wrong", "bristol", "cg", "absolute", False),
        ("serial", "tealeaf", "multigrid", "relative", True),
    ]
    assert results[0].iterations == results[1].iterations
    assert (results[3].seconds, results[3].iterations) == (0.25, 66)


@pytest.mark.thorough
def test_slurm_scripts_run_the_sweep_and_merge_it(tool, one_rank, tmp_path):
    sweep = ("solvers", "--solvers", "cg", "--cells", 10, "--threads", "1,2", *ONCE)
    tool("study.py", *sweep, "--slurm", "--platform", "Jo's $HOME", "--sbatch=--time=5", out="o ut")
    job = (tmp_path / "o ut" / "ranks-1-threads-2.sbatch").read_text()
    assert "#SBATCH --cpus-per-task=2\n#SBATCH --time=5\n" in job

    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin" / "srun", '[ "$1" = --kill-on-bad-exit ] && shift 5 && exec "$@"')
    script(tmp_path / "bin" / "sbatch", 'echo "$1" >>sbatch.log\nsh "$2" >&2 && echo "7;cluster"')
    path = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
    subprocess.run([tmp_path / "o ut" / "submit.sh"], env=support.ENVIRONMENT | path, check=True)
    assert (tmp_path / "o ut" / "sbatch.log").read_text().endswith("--dependency=afterany:7:7\n")
    results = read_results(tmp_path / "o ut" / "solvers.csv")
    assert [(r.platform, r.threads, r.ok) for r in results] == [
        ("Jo's $HOME", n, True) for n in (1, 2)
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("strong --ranks 1,x", "'x' is not a whole number"),
        ("strong --peer a=missing", "missing is not an executable file"),
        ("strong --peer a=/bin/true", "did not run as a TeaLeaf of either family"),
        ("strong --solvers cg,gc", "'gc' is none of "),
        ("strong --solvers gc --slurm --platform here", "'gc' is none of "),
        ("portability", "--platform NAME"),
        ("strong --nodes 2", "--ranks-per-node or --gpus-per-node"),
        ("strong --nodes 2 --ranks-per-node 2", "put {nodes} or {ranks_per_node} in --launcher"),
        ("strong --deck lost.in", "lost.in is not a file"),
        ("strong --ranks 1 --deck launch", "launch"),
        ("weak --deck launch --initial launch", "--initial fixes the mesh"),
    ],
)
def test_bad_usage_gets_a_message(tool, one_rank, arguments, message):
    assert message in tool("study.py", *arguments.split(), *one_rank, status=2).stderr


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--models", "cuda", "--ranks", 6), ["--ntasks-per-node=1", "--gpus-per-node=1"]),
        (
            ("--models", "hip", "--nodes", 2, "--ranks-per-node", 3),
            ["--nodes=2", "--ntasks-per-node=3", "--gpus-per-node=3"],
        ),
        (("--models", "cuda", "--ranks", 6, "--sbatch=--gres=gpu:3"), ["--gres=gpu:3"]),
        (("--models", "serial", "--ranks", 6), []),
        (("--models", "opencl", "--ranks", 6, "--device", "cpu"), []),
        (
            ("--nodes", 2, "--gpus-per-node", 3),
            ["--nodes=2", "--ntasks-per-node=3", "--gpus-per-node=3"],
        ),
    ],
)
def test_timed_jobs_alone_get_gpus_and_the_users_options(tool, tmp_path, options, expected):
    given = ("--sbatch=-A ours", "--sbatch=--exclusive", "--report-sbatch=--qos=short")
    tool("study.py", "strong", "--slurm", "--platform", "here", *given, *options)
    timed, report = (
        re.findall(r"^#SBATCH (?!--job-name)(.*)", (tmp_path / "out" / name).read_text(), re.M)
        for name in ("ranks-6-threads-1.sbatch", "report.sbatch")
    )
    assert set(timed) == {"--ntasks=6", "--cpus-per-task=1", "-A ours", "--exclusive", *expected}
    assert report == ["--ntasks=1", "--time=10", "-A ours", "--qos=short"]


@pytest.mark.thorough
def test_a_users_deck_with_its_own_cells_and_residual_histories(tool, one_rank, tmp_path):
    density = np.random.default_rng(3).uniform(1, 9, (5, 7, 11))
    energy = np.random.default_rng(4).uniform(-1, 0.5, density.shape)
    write(tmp_path / "cells.h5", density=density, energy=energy)
    name, platform = "<b>$x$, y.in", "a</td><script>alert(1)</script>"
    settings = {"x_cells": 11, "y_cells": 7, "initial_timestep": 3, "initial_file": "cells.h5"}
    support.write_deck(tmp_path / name, (), **settings)
    sweep = ("study.py", "solvers", "--deck", name, "--solvers", "cg,mg", "--history", *ONCE)
    sweep += ("--preconditioners", "none,jac_diag", "--platform", platform, *one_rank)
    tool(*sweep)
    results = read_results(tmp_path / "out" / "solvers.csv")
    assert [(r.solver, r.preconditioner, r.shape, r.steps, r.check) for r in results] == [
        (*method, "11x7x5", 3, "error bound")
        for method in (("cg", ""), ("cg", "jac_diag"), ("multigrid", ""))
    ]
    extents = {"x": (0, 10), "y": (0, 10), "z": (0, 100)}
    direct = Body({"density": density, "temperature": density * energy}, extents, 3, {}).after(3)[
        "temperature"
    ]
    for result in results:
        assert result.u == pytest.approx((density * direct).mean() * 1e4, rel=1e-9)
        iterations, residuals = history_points(result.history)
        assert residuals[-1] < 1e-15 < residuals[0]
        assert iterations[-1] == pytest.approx(result.iterations / 3, abs=3)

    page = (tmp_path / "out" / "solvers.html").read_text()
    assert not {"script", "b", "link"} & set(re.findall(r"<(\w+)", page))
    assert html.escape(platform) in page and html.escape(name) in page
    for source in re.findall(r'(?:src|href)="([^"]*)', page):
        ElementTree.fromstring(base64.b64decode(source.removeprefix("data:image/svg+xml;base64,")))
    assert page.count("<img") == 2 and results[0].build in html.unescape(page)

    assert tool(*sweep).stdout.count("done before") == 3
    write(tmp_path / "cells.h5", density=2 * density, energy=energy)
    assert "done before" not in tool(*sweep, "--solvers", "mg").stdout


@pytest.mark.thorough
def test_a_deck_that_stops_far_from_its_answer_fails(tool, one_rank, tmp_path):
    support.write_deck(tmp_path, tl_eps=0.5)
    sweep = ("strong", "--deck", "tea.in", "--ranks", 1, *ONCE, *one_rank)
    assert "FAILED: the temperatures may be wrong" in tool("study.py", *sweep, status=1).stdout


@pytest.mark.thorough
def test_weak_study_of_a_medium_on_a_node_with_each_transport(tool, tmp_path):
    sweep = ("weak", "--medium", "porous", "--dimensions", 3, "--cells", 9, "--iterations", 3)
    sweep += ("--nodes", 1, "--ranks-per-node", 3, "--transports", "mpi,nccl", *ONCE)
    tool("study.py", *sweep, status=1)
    mpi, nccl = read_results(tmp_path / "out" / "weak.csv")
    assert (mpi.ok, mpi.solver, mpi.nodes, mpi.case.total_cells) == (True, "multigrid", 1, 3 * 9**3)
    assert not nccl.ok and "NCCL" in nccl.check.upper()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (("--ranks", 3), "its MPI saw 1 of the 3 ranks"),
        (("--ranks", 1, "--gpus-per-node", 1, "--device", "cpu"), "it found no GPU"),
    ],
)
def test_a_run_that_was_placed_otherwise_fails(tool, tmp_path, options, reason):
    launcher = ("--launcher", "env IGNORED={ranks},{nodes}", "--cells", 10, "--warmups", 0)
    assert (
        reason
        in tool("study.py", "solvers", "--solvers", "cg", *options, *launcher, status=1).stdout
    )


@pytest.mark.thorough
def test_a_machine_is_characterised_and_compared_with_itself(tool, tmp_path):
    one_core = f"taskset --cpu-list {min(os.sched_getaffinity(0))}"
    options = ("--models", "serial", "--cells", 40, "--minutes", 0.001)
    tool("study.py", "machine", *options, "--launcher", "env IGNORED={ranks}", prefix=one_core)
    results = read_results(tmp_path / "out" / "machine.csv")
    assert {r.solver for r in results if r.check.startswith("published U")} == set(SOLVERS)
    assert {r.solver for r in results if r.bytes_moved and r.bandwidth} == set(SOLVERS)
    assert "Share of bandwidth" in (tmp_path / "out" / "machine.html").read_text()
    printed = tool("study.py", "compare", "out", "out/machine.csv", out="both").stdout
    assert "10 have too few repeats to tell, and 0 failed" in printed


def test_help_needs_no_package_and_a_study_names_those_that_are_missing(tmp_path):
    bare = [sys.executable, "-S", "-E", support.ROOT / "benchmarks/study.py"]
    assert "machine" in subprocess.check_output([*bare, "--help"], text=True)
    done = subprocess.run([*bare, "strong", "--out", tmp_path], capture_output=True, text=True)
    assert (done.returncode, "pip install PyYAML matplotlib" in done.stderr) == (2, True)


def test_3d_deck_has_the_published_answer(one_rank, tmp_path):
    bench = Bench("targets", "here", Launcher((str(one_rank[1]),), 60), tmp_path)
    run = Run(our_program(str(support.EXECUTABLE), "serial"), Case("cg", 10, dimensions=3))
    assert bench.measure(run).check == "published U, residual, energy"


@pytest.mark.thorough
@pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0), reason="it needs CPUs 0 and 1")
def test_copies_run_side_by_side(tool, tmp_path):
    launcher = ("--launcher", f"{shlex.quote(str(support.ROOT / 'benchmarks/copies'))} 2")
    tool("study.py", "weak", "--ranks", 1, "--cells", 30, *ONCE, *launcher)
    assert [result.ok for result in read_results(tmp_path / "out" / "weak.csv")] == [True]
