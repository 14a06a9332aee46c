"""Options, and failing cleanly."""

import os
import re

import pytest

import support


def test_with_no_deck_it_runs_test_problem_1(tealeaf):
    run = tealeaf(ranks=2)
    assert run.stderr.count("test problem 1") == 1
    assert (run.report["deck"], run.report["verdict"]) == (None, "PASSED")


@pytest.mark.parametrize("option", ["--", "-i", "--file"])
def test_naming_the_deck_and_the_output(tealeaf, tmp_path, option):
    support.write_deck(tmp_path / "my deck", x_cells=5)
    run = tealeaf("-o", "my.out", option, "my deck")
    assert run.report["problem"]["x_cells"] == 5
    assert run.log == "" and "Wall clock" in (tmp_path / "my.out").read_text()


def test_a_deck_can_come_through_a_pipe(tmp_path):
    reading, writing = os.pipe()
    os.write(writing, support.deck_text(y_cells=3).encode())
    os.close(writing)
    run = support.run(tmp_path, "/dev/stdin", stdin=reading)
    os.close(reading)
    assert run.report["problem"]["y_cells"] == 3


def test_overrides_apply_from_left_to_right(tealeaf, deck):
    deck(tl_preconditioner_on=True, tl_use_cg=None, tl_use_jacobi=True)
    run = tealeaf(
        *["-x", 9, "--set", "X_CELLS=31", "-y", 82, "--set", "tl_use_ppcg", "-s", "cg"],
        *["--cg-form", "classic", "--set", "preconditioner_on=false", "--set", "end_step=1"],
    )
    problem, solver = run.report["problem"], run.report["solver"]
    assert (problem["x_cells"], problem["y_cells"], problem["tl_ppcg_inner_steps"]) == (31, 82, 28)
    assert (solver["name"], solver["cg_form"], solver["preconditioner"]) == (
        "cg",
        "classic",
        "none",
    )


def test_a_link_chooses_the_model_and_an_option_overrules_it(tealeaf, tmp_path):
    link = tmp_path / "serial-tealeaf"
    link.symlink_to(support.EXECUTABLE)
    platform = tealeaf("--kernels", "portable", executable=link).report["platform"]
    assert (platform["model"], platform["kernels"]) == ("serial", "portable")
    assert tealeaf("--model", "omp", executable=link).report["platform"]["model"] == "omp"


def test_a_chosen_decomposition(tealeaf, deck):
    deck(x_cells=40, y_cells=5)
    split = tealeaf("--decomposition", "1x3", ranks=3).report["decomposition"]
    assert (split["x_ranks"], split["y_ranks"]) == (1, 3)
    run = tealeaf("--decomposition", "1x3", "-y", 2, ranks=3, status=2)
    assert "leaves a rank with none" in run.error


def test_a_mesh_too_small_for_its_ranks_runs_on_fewer(tealeaf, deck):
    deck(x_cells=2, y_cells=1)
    run = tealeaf(ranks=3)
    assert (run.report["platform"]["ranks"], run.report["platform"]["idle_ranks"]) == (2, 1)
    assert run.stderr.count("it runs on 2") == 1


@pytest.mark.thorough
def test_bandwidth(tealeaf):
    run = tealeaf("--bandwidth", "--model", "serial")
    measured = run.report["bandwidth"]["gigabytes_per_second"]
    assert 0.05 < measured < 1000
    assert f"{measured:.1f} GB/s" in run.stdout and run.report["platform"]["device"] in run.stdout
    assert run.log == ""


def test_the_help_the_manual_and_the_man_page_list_the_same_options(tealeaf):
    def options_in(text):
        return set(re.findall(r"--[a-z][a-z-]*", text.replace("\\-", "-")))

    source = (support.ROOT / "drivers/options.c").read_text()
    accepted = {f"--{name}" for name in re.findall(r'{"([a-z-]+)", \w+_argument', source)}
    assert options_in(tealeaf("--help").stdout) == accepted
    for page in ("command-line.md", "tealeaf.1"):
        assert options_in((support.ROOT / "docs" / page).read_text()) == accepted


def test_each_listed_solver_can_be_chosen_in_every_way(tealeaf, deck, tmp_path):
    lines = [line.split() for line in tealeaf("--list-solvers").stdout.splitlines()]
    assert {"jacobi", "cg", "chebyshev", "ppcg", "multigrid"} <= {words[0] for words in lines}
    for words in lines:
        name, other = words[0], words[-1]
        deck(tl_use_cg=None, tl_fixed_iterations=2, end_step=1, **{f"use_{other}": True})
        run = tealeaf()
        assert run.report["solver"]["name"] == name and f"Solver: {name}," in run.log
        yaml = f"{{end_step: 1, tl_use_{name}: true, states: [{{density: 1, energy: 1}}]}}"
        (tmp_path / "tea.yaml").write_text(yaml)
        assert tealeaf("tea.yaml").report["solver"]["name"] == name
        assert tealeaf("tea.yaml", "-s", "cg", "-s", other).report["solver"]["name"] == name


def test_queries_write_no_file(tealeaf, tmp_path):
    assert re.match(r"tealeaf \d+\.\d+", tealeaf("--version").stdout)
    assert "serial" in tealeaf("--list-models").stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--frobnicate", "unknown option '--frobnicate'"),
        ("tea.in -x", "-x needs a value"),
        ("--dump --quiet", "--dump needs a value"),
        ("-x 0", "-x: x_cells must be a whole number"),
        ("-s amg", "--solver: .*jacobi, cg, .*'amg'"),
        ("--set tl_epss=1", "--set: unknown word 'tl_epss'.* tl_eps$"),
        ("--model fortran", "no model 'fortran'"),
        ("--kernels fast", "tuned or portable"),
        ("-d gpu", "--device: .*'gpu'"),
        ("--staging-buffer maybe", "--staging-buffer: .*'maybe'"),
        ("--decomposition 2x2x", "such as 4x2"),
        ("--decomposition 1x1x2", "divides z, and the mesh is 2D"),
        ("--decomposition 2x1", "needs 2 ranks, and the job has 1"),
        ("--tolerance 1e-9", "applies to --compare and --reference"),
        ("--compare a.h5", "expected two files"),
        ("tea.in other.in", "'other.in' is one file too many"),
        ("absent.in", "cannot read the deck absent.in: No such file"),
        (".", "cannot read the deck .: Is a directory"),
        ("-o absent/tea.out", "cannot write absent/tea.out"),
        ("--report absent/run.yaml", "cannot write absent/run.yaml"),
        ("-o ./tea.in", "would overwrite the deck"),
        ("--report link.in", "would overwrite the deck"),
        ("--reference tea.out", "would overwrite the reference"),
        ("-o new --report ./new", "both ./new"),
    ],
)
def test_bad_usage_gets_one_message_and_changes_no_file(
    tealeaf, deck, tmp_path, arguments, message
):
    (tmp_path / "link.in").symlink_to(deck())
    (tmp_path / "tea.out").write_text("an earlier run")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    run = tealeaf(*arguments.split(), status=2, report=False)
    assert re.search(message, run.error)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--frobnicate", 2, "unknown option"),
        ("absent.in", 2, "cannot read the deck"),
        ("-o /dev/full", 3, "cannot write /dev/full: No space left"),
        ("-x 900000 -y 800000", 3, r"\d+.* [GT]B"),
    ],
)
def test_a_failure_ends_every_rank_with_one_message(
    tealeaf, deck, tmp_path, arguments, status, message
):
    deck()
    (tmp_path / "tea.out").write_text("an earlier run")
    run = tealeaf(*arguments.split(), ranks=3, status=status, timeout=30)
    assert re.search(message, run.error)
    assert (run.log, run.report) == ("an earlier run", None)
