"""study.py and targets.py as users run them, on tiny meshes."""

import csv
import os
import shlex
import subprocess
import sys

import pytest

import support
from harness.bench import Bench, Run
from harness.launch import Launcher
from harness.pipe import Case
from harness.programs import our_program
from harness.results import read_results

ONCE = ("--repeats", 1, "--warmups", 0, "--models", "serial")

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


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def tool(tmp_path):
    def run(name, *arguments, status=0, out="out"):
        command = [sys.executable, support.ROOT / "benchmarks" / name, *arguments, "--out", out]
        if arguments[0] != "report":
            if "--tealeaf" not in arguments:
                command += ["--tealeaf", support.EXECUTABLE]
            if "--launcher" not in arguments and "--slurm" not in arguments:
                command += ["--launcher", shlex.join(support.LAUNCHER)]
        done = subprocess.run(
            list(map(str, command)),
            cwd=tmp_path,
            env=support.ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def one_rank(tmp_path):
    """A launcher that is quicker than mpirun, and fails for more than one rank."""
    return ("--launcher", script(tmp_path / "launch", '[ "$2" = 1 ] || exit 9\nshift 2\nexec "$@"'))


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
    for name in ("strong.csv", "strong.md", "strong.png"):
        assert (tmp_path / "elsewhere" / name).read_bytes() == (
            tmp_path / "out" / name
        ).read_bytes()


def test_each_rank_of_a_weak_study_does_the_work_of_one_alone(tool, tmp_path):
    tool("study.py", "weak", "--ranks", "1,6", "--cells", 37, "--iterations", 7, *ONCE)
    one, six = read_results(tmp_path / "out" / "weak.csv")
    assert one.iterations == six.iterations == 7
    assert six.u == pytest.approx(6 * one.u, rel=1e-12)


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


def test_slurm_scripts_run_the_sweep_and_merge_it(tool, one_rank, tmp_path):
    sweep = ("solvers", "--solvers", "cg", "--cells", 10, "--threads", "1,2", *ONCE)
    tool("study.py", *sweep, "--slurm", "--platform", "Jo's $HOME", "--sbatch=--time=5", out="o ut")
    job = (tmp_path / "o ut" / "ranks-1-threads-2.sbatch").read_text()
    assert "#SBATCH --cpus-per-task=2\n#SBATCH --time=5\n" in job

    (tmp_path / "bin").mkdir()
    script(tmp_path / "bin" / "srun", 'shift 4\nexec "$@"')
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
        ("portability", "--platform NAME"),
    ],
)
def test_bad_usage_gets_a_message(tool, one_rank, arguments, message):
    assert message in tool("study.py", *arguments.split(), *one_rank, status=2).stderr


def test_targets_stand_beside_their_peers(tool, one_rank, tmp_path):
    hypre = script(tmp_path / "hypre", "echo iterations 100 U 106.2722118 seconds 4000.0")
    options = ("--groups", "cpu-multigrid,cpu-cg", "--ranks", 1, "--shrink", 8, "--hypre", hypre)
    printed = tool("targets.py", *options, *one_rank).stdout
    with (tmp_path / "out" / "targets.csv").open(encoding="utf-8") as stream:
        multigrid, cg, hard_cg = csv.DictReader(stream)
    ours = read_results(tmp_path / "out" / "runs.csv")[0]
    gain = float(multigrid["Ratio"].split("×")[0].replace(",", ""))
    assert gain == pytest.approx(4000 / ours.seconds, rel=0.01)
    assert (multigrid["Outcome"], multigrid["Check"]) == ("met", "published U, residual, energy")
    assert cg["Outcome"] == "no peer"
    assert "first 25 iterations" in cg["Ours"]
    assert "500² of lognormal" in hard_cg["Target"]
    assert "kernels" in cg["Ran on"]
    assert cg["Ours"] in printed and cg["Ours"] in (tmp_path / "out" / "targets.md").read_text()


def targets_in(folder):
    with (folder / "targets.csv").open(encoding="utf-8") as stream:
        return {row["Target"]: row for row in csv.DictReader(stream)}


def serial_stand_in(path, then=""):
    """Runs the serial model whichever is asked for, so that the GPU's groups run anywhere."""
    return script(
        path, f'{shlex.quote(str(support.EXECUTABLE))} "$@" --model serial || exit\n{then}'
    )


def test_3d_targets_stand_beside_3d_peers_alone(tool, one_rank, tmp_path):
    chunks = "grep -q z_cells tea.in || echo ' 1  by  1  by  1  chunks' >>tea.out"
    walls = "! grep -q z_cells tea.in || grep -qx reflective_boundary tea.in"
    peers = {"ref3d": f"{chunks}\n{walls}", "ref": ""}
    options = [f"--peer={n}={serial_stand_in(tmp_path / n, then)}" for n, then in peers.items()]
    options += ["--tealeaf", serial_stand_in(tmp_path / "ours"), "--ranks", 1, "--shrink", 100]
    tool("targets.py", "--groups", "gpu-3d,cpu-3d,memory", *options, *one_rank)
    rows = targets_in(tmp_path / "out")
    found = {
        target: (row["Goal"], row["Against"].partition(":")[0], row["Check"])
        for target, row in rows.items()
        if "³" in target
    }
    solved = "residual, energy"
    assert found == {
        "GPU, CG, 20³, an iteration": ("at most 380 µs", "-", solved),
        "GPU, multigrid, 20³, whole run": ("at most 210 ms", "-", solved),
        "GPU, PPCG, 20³, whole run": ("at most 0.7×", "cuda (cg)", solved),
        "CPU, 1 rank, CG, 20³, whole run": ("2× faster", "ref3d (cg)", solved),
        "Memory, cg, 20³, a cell": ("at most 64 bytes", "ref3d", "capped, energy"),
        "Memory, multigrid, 20³, a cell": ("at most 80 bytes", "-", "capped"),
    }
    assert "best of 3" in rows["GPU, multigrid, 20³, whole run"]["Ours"]
    runs = read_results(tmp_path / "out" / "runs.csv")
    ran = {(run.application, run.dimensions) for run in runs if run.application in peers}
    assert ran == {("ref3d", 3), ("ref", 2)}
    assert (
        "the studies are 2D" in tool("study.py", "solvers", options[0], *one_rank, status=2).stderr
    )


def test_each_medium_is_verified_and_held_to_its_iterations(tool, one_rank, tmp_path):
    tool("targets.py", "--groups", "cpu-media", "--ranks", 1, "--shrink", 32, *one_rank)
    rows, runs = targets_in(tmp_path / "out"), read_results(tmp_path / "out" / "runs.csv")
    assert len({run.u for run in runs}) == len(rows) == 6
    for row, run in zip(rows.values(), runs, strict=True):
        assert run.medium in row["Target"]
        assert run.iterations / 10 <= int(row["Ours"].split()[0]) <= 30
        assert (row["Outcome"], row["Check"]) == ("met", "error bound")


def test_materials_are_timed_on_equal_work_and_checked_on_a_solved_step(tool, one_rank, tmp_path):
    options = ("--groups", "gpu-materials,cpu-materials", "--ranks", 1, "--shrink", 100, *one_rank)
    tool("targets.py", *options, "--tealeaf", serial_stand_in(tmp_path / "ours"))
    rows = targets_in(tmp_path / "out").values()
    assert [(row["Goal"], row["Check"]) for row in rows] == 8 * [
        ("at most 1.4×", "capped; a solved step: residual, error bound, energy")
    ]
    capped = [run for run in read_results(tmp_path / "out" / "runs.csv") if run.fixed_iterations]
    for ours, plain in zip(capped[::2], capped[1::2], strict=True):
        assert (ours.materials, plain.materials, ours.iterations) == (1, 0, plain.iterations)
        assert ours.u != plain.u


def test_program_that_ignores_capacities_fails_its_target(tool, one_rank, tmp_path):
    ours = serial_stand_in(tmp_path / "ours")
    lax = script(
        tmp_path / "lax", f'sed -i "s/capacity=[^ ]*//" tea.in\nexec {shlex.quote(str(ours))} "$@"'
    )
    options = ("--groups", "cpu-materials", "--ranks", 1, "--shrink", 100, "--tealeaf", lax)
    assert "the total energy" in tool("targets.py", *options, *one_rank, status=1).stderr
    assert {row["Outcome"] for row in targets_in(tmp_path / "out").values()} == {"FAILED"}


def test_3d_deck_has_the_published_answer(one_rank, tmp_path):
    bench = Bench("targets", "here", Launcher((str(one_rank[1]),), 60), tmp_path)
    run = Run(our_program(str(support.EXECUTABLE), "serial"), Case("cg", 10, dimensions=3))
    assert bench.measure(run).check == "published U, residual, energy"


@pytest.mark.skipif(not {0, 1} <= os.sched_getaffinity(0), reason="it needs CPUs 0 and 1")
def test_copies_run_side_by_side(tool, tmp_path):
    launcher = ("--launcher", f"{shlex.quote(str(support.ROOT / 'benchmarks/copies'))} 2")
    tool("study.py", "weak", "--ranks", 1, "--cells", 30, *ONCE, *launcher)
    assert [result.ok for result in read_results(tmp_path / "out" / "weak.csv")] == [True]
