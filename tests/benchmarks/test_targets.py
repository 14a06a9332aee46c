"""targets.py as users run it, on tiny meshes."""

import csv
import shlex

import pytest

import support
from study_tools import script
from tealeaf_study.results import read_results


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
    """Runs the serial model in the name of any, so that the GPU's groups run anywhere."""
    program = f'{shlex.quote(str(support.EXECUTABLE))} "$@" --model serial || exit'
    asked = r"""model=$(echo "$*" | sed -n 's/.*--model \([^ ]*\).*/\1/p')"""
    rename = '[ -z "$model" ] || sed -i "s/^  model: .*/  model: $model/" report.yaml'
    return script(path, "\n".join([program, asked, rename, then]))


# Prints what the Bristol family does for one capped step, in the time that it is told.
CAPPED_BRISTOL = """{tealeaf} --model serial --out ours.out --report ours.yaml --quiet
iterations=$(sed -n 's/^max_iters=//p' tea.in)
[ $iterations -lt 1000 ] || iterations=1
echo " Timestep 1"
echo " CG: $iterations iterations"
echo " Wallclock: {seconds}s"
sed -n 's/.* u: \\([^,]*\\),.*/ Actual \\1/p' ours.yaml"""


@pytest.mark.parametrize(("seconds", "outcome"), [(100, "met"), (1e-9, "missed"), (0, "no peer")])
def test_original_cg_is_held_to_the_peers_that_do_its_work(
    tool, one_rank, tmp_path, seconds, outcome
):
    options = ["--groups", "gpu-original,cpu-original", "--ranks", 1, "--shrink", 100, *one_rank]
    ours = serial_stand_in(
        tmp_path / "ours", f"grep -w cg_form report.yaml >>{shlex.quote(str(tmp_path))}/forms"
    )
    options += ["--tealeaf", ours, f"--peer=ref={serial_stand_in(tmp_path / 'ref')}"]
    if seconds:
        body = CAPPED_BRISTOL.format(tealeaf=shlex.quote(str(support.EXECUTABLE)), seconds=seconds)
        options.append(f"--peer=bristol={script(tmp_path / 'bristol', body)}")
    tool("targets.py", *options)
    gpu, cpu = targets_in(tmp_path / "out").values()
    assert (gpu["Goal"], gpu["Check"]) == ("at most 695 µs", "residual, energy")
    assert (cpu["Goal"], cpu["Outcome"]) == ("at most 1.05×", outcome)
    assert cpu["Against"].startswith("bristol: " if seconds else "-")
    assert set((tmp_path / "forms").read_text().split()[1::2]) == {"original"}


@pytest.mark.thorough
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
        "GPU, multigrid, 20³, whole run": ("at most 120 ms", "-", solved),
        "GPU, PPCG, 20³, whole run": ("at most 0.7×", "cuda (cg)", solved),
        "CPU, 1 rank, CG, 20³, whole run": ("2× faster", "ref3d (cg)", solved),
        "Memory, cg, 20³, a cell": ("at most 64 bytes", "ref3d", "capped, energy"),
        "Memory, multigrid, 20³, a cell": ("at most 80 bytes", "-", "capped"),
    }
    thin = rows["CPU, 1 rank, multigrid, 4 × 1250"]
    assert (thin["Goal"], thin["Against"][:4]) == ("at most 2.5×", "71²:")
    assert thin["Check"].startswith("error bound")
    assert "best of 3" in rows["GPU, multigrid, 20³, whole run"]["Ours"]
    runs = read_results(tmp_path / "out" / "runs.csv")
    ran = {(run.application, run.dimensions) for run in runs if run.application in peers}
    assert ran == {("ref3d", 3), ("ref", 2)}
    assert (
        "solves 3D problems" in tool("study.py", "solvers", options[0], *one_rank, status=2).stderr
    )


def test_each_medium_is_verified_and_held_to_its_iterations(tool, one_rank, tmp_path):
    tool("targets.py", "--groups", "cpu-media", "--ranks", 1, "--shrink", 4, *one_rank)
    rows, runs = targets_in(tmp_path / "out"), read_results(tmp_path / "out" / "runs.csv")
    *rows, few_discs, many_discs = rows.values()
    for row in few_discs, many_discs:
        assert (row["Goal"], row["Check"]) == ("at most 1.5×", "error bound")
        assert row["Against"].partition(":")[0] in ("blocks", "aggregates")
    runs = [run for run in runs if run.medium]
    assert len({run.u for run in runs}) == len(rows) == 6
    for row, run in zip(rows, runs, strict=True):
        assert run.medium in row["Target"]
        assert run.iterations / 10 <= int(row["Ours"].split()[0]) <= 30
        assert (row["Outcome"], row["Check"]) == ("met", "error bound")


@pytest.mark.thorough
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
