"""A study verifies what really ran, and its page can be trusted and rerun."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

import support
from study_tools import script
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
        ("--cg-form classic", 0, "its form of CG was classic, not one-pass"),
        ("-y 40", 5, "its mesh was [30, 40], not [30, 30]"),
        ("--fixed-iterations 2", 5, "it took 2 iterations, not 5"),
        ("--medium porous", 5, "its medium was porous, not none"),
        ("--model omp", 0, "its model was omp, not serial"),
    ],
)
def test_a_run_is_held_against_what_was_asked_for(one_rank, tmp_path, options, fixed, reason):
    bench = Bench("solvers", "here", Launcher((str(one_rank[1]),), 60), tmp_path)
    program = our_program(str(support.EXECUTABLE), "serial", variant=tuple(options.split()))
    result = bench.measure(
        Run(program, Case("cg", 30, 1, fixed_iterations=fixed, cg_form="one-pass"))
    )
    assert result.ok if reason is None else result.check.startswith(reason)
    assert "may be wrong" not in result.warnings  # it is cut short on purpose


@pytest.mark.thorough
def test_a_run_that_multigrid_finished_is_not_the_named_solver_s(tool, one_rank, deck, tmp_path):
    deck(initial_timestep=1e9, tl_use_jacobi=True, tl_eps=None, tl_max_iters=None, end_step=1)
    tool("study.py", "strong", "--deck", "tea.in", "--ranks", 1, *ONCE, *one_rank, status=1)
    (result,) = read_results(tmp_path / "out/strong.csv")
    assert result.check.startswith("its solver was jacobi and then multigrid, not jacobi")


def test_a_warm_up_that_fails_is_reported_and_the_study_resumes_from_it(tool, tmp_path):
    fails_once = script(tmp_path / "launch", 'mkdir "$0.ran" && exit 7\nshift 2\nexec "$@"')
    sweep = ("study.py", "solvers", "--solvers", "cg", "--cells", 10, "--history", *ONCE)
    assert "FAILED: exit status 7" in tool(*sweep, "--launcher", fails_once, status=1).stdout
    tool(*sweep, "--launcher", fails_once)
    (result,) = read_results(tmp_path / "out" / "solvers.csv")
    assert result.ok and result.history and result.bytes_moved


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


@pytest.mark.parametrize(
    ("options", "forms"),
    [
        ((), ["original"]),
        (("--cg-forms", "classic,auto", "--solvers", "cg,mg"), ["classic", "two-step", ""]),
        pytest.param(("--options=--cg-form classic",), ["classic"], marks=pytest.mark.thorough),
        pytest.param(("--deck", "tea.in"), ["one-pass"], marks=pytest.mark.thorough),
    ],
)
def test_portability_runs_the_original_cg_unless_told_otherwise(
    tool, one_rank, deck, tmp_path, options, forms
):
    deck(tl_use_cg=True, tl_cg_form="one-pass")
    # With no bandwidth to measure, it is quick.
    body = f'[ "$1" = --bandwidth ] || exec {shlex.quote(str(support.EXECUTABLE))} "$@"\nexit 1'
    program = ("--tealeaf", script(tmp_path / "quick", body), *one_rank)
    sweep = ("portability", "--platform", "here", "--cells", 30, "--steps", 1, *ONCE, *program)
    tool("study.py", *sweep, *options)
    results = read_results(tmp_path / "out/portability.csv")
    assert [result.form_ran for result in results] == forms
    rows = (tmp_path / "out/portability.md").read_text().splitlines()
    # Two tables of efficiencies, one of times, and one of commands.
    assert sum(f"| {forms[0]} |" in row for row in rows) == 4
    subprocess.run(
        results[0].command, shell=True, cwd=tmp_path, env=support.ENVIRONMENT, check=True
    )
    assert yaml.safe_load((tmp_path / "report.yaml").read_text())["solver"]["cg_form"] == forms[0]


def test_cores_and_memory_are_those_of_the_node_that_ran(tmp_path):
    def size(body):
        launcher = Launcher((str(script(tmp_path / "launch", f"shift 2\n{body}")),), 60)
        run = Run(our_program(str(support.EXECUTABLE), "serial"), Case("cg", 10, 1))
        result = Bench("solvers", "here", launcher, tmp_path).measure(run)
        assert result.ok
        return result.cores, result.memory_bytes

    cpus = subprocess.check_output(["lscpu", "--parse=SOCKET,CORE"], text=True).splitlines()
    kibibytes = re.search(r"MemTotal: *(\d+)", Path("/proc/meminfo").read_text())[1]
    here = len({line for line in cpus if line[0] != "#"}), 1024 * int(kibibytes)
    assert size('exec "$@"') == here
    # As from a login node: the run reports another host, which may or may not answer.
    far = """[ "$2" = -I ] && exec echo {}
"$@" && sed -i 's/^  host: .*/  host: "far.cluster"/' report.yaml"""
    assert size(far.format("host far 96 4096")) == (96, 4096)
    assert size(far.format("refused")) == (0, 0)
