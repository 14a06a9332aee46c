"""A study verifies what really ran, and its page can be trusted and rerun."""

import subprocess

import pytest
import yaml

import support
from tealeaf_study.bench import Bench, Run
from tealeaf_study.launch import Launcher
from tealeaf_study.pipe import Case
from tealeaf_study.programs import our_program
from tealeaf_study.results import read_results

ONCE = ("--repeats", 1, "--warmups", 0, "--models", "serial")


@pytest.mark.parametrize(
    ("options", "fixed", "reason"),
    [
        ("--set profiler_on", 5, None),
        ("--solver mg", 0, "its solver was multigrid, not cg"),
        ("--set tl_preconditioner_type=jac_diag", 0, "its preconditioner was jac_diag, not none"),
        ("--set tl_stop=absolute", 0, "its stopping rule was absolute, not relative"),
        ("-y 40", 5, "its mesh was [30, 40], not [30, 30]"),
        ("--fixed-iterations 2", 5, "it took 2 iterations, not 5"),
        ("--medium porous", 5, "its medium was porous, not none"),
        ("--model omp", 0, "its model was omp, not serial"),
    ],
)
def test_a_run_is_held_against_what_was_asked_for(one_rank, tmp_path, options, fixed, reason):
    bench = Bench("solvers", "here", Launcher((str(one_rank[1]),), 60), tmp_path)
    program = our_program(str(support.EXECUTABLE), "serial", variant=tuple(options.split()))
    result = bench.measure(Run(program, Case("cg", 30, 1, fixed_iterations=fixed)))
    assert result.ok if reason is None else result.check.startswith(reason)


@pytest.mark.thorough
def test_a_run_that_multigrid_finished_is_not_the_named_solver_s(tool, one_rank, deck, tmp_path):
    deck(initial_timestep=1e9, tl_use_jacobi=True, tl_eps=None, tl_max_iters=None, end_step=1)
    tool("study.py", "strong", "--deck", "tea.in", "--ranks", 1, *ONCE, *one_rank, status=1)
    (result,) = read_results(tmp_path / "out/strong.csv")
    assert result.check.startswith("its solver was jacobi and then multigrid, not jacobi")


@pytest.mark.thorough
@pytest.mark.parametrize("own_deck", [False, True])
def test_a_page_shows_warnings_keeps_names_as_text_and_its_commands_rerun(
    tool, one_rank, deck, tmp_path, own_deck
):
    path = deck(frobnicate=True).rename(tmp_path / "my $x^$.in")
    problem = ["--deck", path] if own_deck else ["--cells", 30, "--steps", 1]
    arguments = ["--ranks", 1, "--platform", "a $x^$ b", *problem, *ONCE, *one_rank]
    done = tool("study.py", "strong", *arguments)
    page = (tmp_path / "out/strong.html").read_text()
    assert "a $x^$ b" in page and r"a \$x^\$ b" in (tmp_path / "out/strong.md").read_text()
    assert ("frobnicate" in page) == ("frobnicate" in done.stdout) == own_deck

    path.unlink()
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (result,) = read_results(tmp_path / "out/strong.csv")
    subprocess.run(result.command, shell=True, cwd=elsewhere, env=support.ENVIRONMENT, check=True)
    report = yaml.safe_load((elsewhere / "report.yaml").read_text())
    assert (report["summaries"][-1]["u"], report["work"]["iterations"]) == (
        result.u,
        result.iterations,
    )
