"""Known answers, --problems and --reference."""

import re

import pytest

import support
from support import PIPE_STATES

TEST_PROBLEM_1 = {"x_cells": 10, "y_cells": 10, "end_step": 10}

# Published by UK-MAC/TeaLeaf_ref for test problem 1.
FIRST_U, LAST_U = 84.265000000000015, 157.55084183279294


def assert_verdict(run, verdict):
    assert (run.report["verdict"], run.status) == (verdict, int(verdict == "FAILED"))
    for text in (run.log, run.stdout):
        assert verdict in text
        assert ("PASSED" in text) == (verdict == "PASSED")


def test_an_answer_is_found_by_the_problem_and_not_its_label(tealeaf, deck):
    deck(test_problem=5, **TEST_PROBLEM_1)
    run = tealeaf()
    assert_verdict(run, "PASSED")
    assert run.summary["u"] == pytest.approx(LAST_U, rel=1e-12)
    expected = (
        r"^Test problem   5 is within   0\.\d{7}E[-+]\d\d% of the expected solution\n"
        r" This test is considered PASSED$"
    )
    assert re.search(expected, run.log, re.M)
    assert abs(run.report["checks"]["energy_drift"]) < 1e-13


@pytest.mark.parametrize(
    "change",
    [
        {"y_cells": 11},
        {"end_step": 9},
        {"initial_timestep": 0.005},
        {"ymin": -1},
        {"tl_coefficient_inverse_density": True},
        {"tl_fixed_iterations": 3},
        {"states": (*PIPE_STATES[:-1], PIPE_STATES[-1] | {"energy": 1.1})},
    ],
    ids=lambda change: next(iter(change)),
)
def test_another_problem_is_unchecked(tealeaf, deck, change):
    path = deck(test_problem=1, **TEST_PROBLEM_1 | change)
    path.write_text("This one PASSED last week\n" + path.read_text())
    assert_verdict(tealeaf(), "UNCHECKED")


def test_a_wrong_answer_fails_on_many_ranks(tealeaf, deck):
    deck(tl_max_iters=1, **TEST_PROBLEM_1)
    assert_verdict(tealeaf(ranks=3, status=1), "FAILED")


@pytest.mark.parametrize(("error", "verdict"), [(0.9e-5, "PASSED"), (-1.1e-5, "FAILED")])
def test_the_user_s_answers_come_first(tealeaf, deck, tmp_path, error, verdict):
    deck(**TEST_PROBLEM_1)
    table = f"# mine\r\n10 10 9 1.0\r\n\r\n10\t10 10 {LAST_U * (1 + error)!r}\r\n10 11 10 1.0"
    (tmp_path / "mine").write_text(table)
    run = tealeaf("-p", "mine", status=None)
    assert_verdict(run, verdict)
    check = run.report["checks"]["known_answer"]
    assert check["relative_difference"] == pytest.approx(abs(error), rel=1e-3)


def fortran_log(first_u=FIRST_U, last_u=LAST_U, last_step=10):
    sums = "0.10000000000000000E+03   0.84016000000000022E+04   0.84016E+02   0.349E+01"
    steps = "".join(
        f" Step {step:7} time   0.0000000 timestep   4.00E-03\nIteration count {step + 70:8}\n"
        " Step time per cell      1.070499420166016E-006\n"
        for step in range(1, last_step + 1)
    )
    return f" step:      0   {sums}   {first_u}\n{steps} step: {last_step:6}   {sums}   {last_u}\n"


def bristol_log(last_u=LAST_U):
    steps = "".join(f"\nTimestep {n}\nCG: \t\t\t{n + 70} iterations\n" for n in range(1, 11))
    return f"{steps}\nChecking results...\nExpected 1.0e+02\nActual   {last_u:.15e}\n"


@pytest.mark.parametrize(
    ("log", "arguments", "verdict"),
    [
        (fortran_log().replace("\n", "\r\n"), [], "PASSED"),
        (fortran_log(last_u=LAST_U * 1.00002), [], "FAILED"),
        (fortran_log(last_u=LAST_U * 1.00002), ["--tolerance", "1e-4"], "PASSED"),
        (fortran_log(first_u=FIRST_U * 1.001), [], "FAILED"),
        (fortran_log(last_step=12), [], "FAILED"),
        (bristol_log(), [], "PASSED"),
        (bristol_log(LAST_U * 0.99998), [], "FAILED"),
    ],
    ids=["same", "last", "tolerance", "first", "longer", "bristol same", "bristol differs"],
)
def test_a_reference_of_either_family(tealeaf, deck, tmp_path, log, arguments, verdict):
    deck(**TEST_PROBLEM_1)
    (tmp_path / "theirs.out").write_text(log)
    run = tealeaf("--reference", "theirs.out", *arguments, status=None)
    assert_verdict(run, verdict)
    assert re.search(rf"^ +4 +{run.iterations[3] - 1} +74( +-){{4}}$", run.stdout, re.M)


def test_a_reference_is_compared_at_each_of_its_summaries(tealeaf, deck, tmp_path):
    deck(end_step=5)
    log = tealeaf("--set", "summary_frequency=1").log
    (tmp_path / "theirs.out").write_text(log)
    run = tealeaf("--reference", "theirs.out", "-s", "mg", "--tolerance", 1e-12, ranks=3)
    assert_verdict(run, "PASSED")

    (tmp_path / "theirs.out").write_text(re.sub(r"(?m)^( step: +2 .*) \S+$", r"\1 100.0", log))
    assert_verdict(tealeaf("--reference", "theirs.out", status=1), "FAILED")


@pytest.mark.parametrize("offset", [0, 1e6])
def test_with_a_uniform_density_only_the_spread_can_verify(tealeaf, deck, tmp_path, offset):
    hot = support.rectangle(2, offset + 5, 0, 5, 0, 10)
    deck([{"density": 2, "energy": offset + 1}, hot], x_cells=22, initial_timestep=1)
    right = tealeaf()
    assert right.report["summaries"][0]["spread"] == pytest.approx(4, rel=1e-9)
    (tmp_path / "ours.out").write_text(right.log)
    (tmp_path / "theirs.out").write_text(re.sub(" Spread.*\n", "", right.log))
    (tmp_path / "answers").write_text(f"22 17 3 {right.summary['u']}")
    cut_short = ["--set", "tl_max_iters=1"]
    assert_verdict(tealeaf("--reference", "ours.out", "-s", "mg", ranks=3), "PASSED")
    assert_verdict(tealeaf("--reference", "ours.out", *cut_short, status=1), "FAILED")
    for check in ["--reference", "theirs.out"], ["--problems", "answers"]:
        run = tealeaf(*check, *cut_short)
        assert_verdict(run, "UNCHECKED")
        assert "conduction hardly changes them" in run.log
    assert_verdict(tealeaf("--reference", "theirs.out", "--set", "ymax=9", status=1), "FAILED")


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--problems", "10 10 10 157.5\n10 10 157.5\n", "line 2: expected four numbers"),
        ("--problems", "10 10 10 157,5\n", "line 1: .*decimal comma"),
        ("--problems", "# none yet\n", "holds no answers"),
        ("--reference", support.deck_text(), "not the tea.out of a finished run"),
        ("--reference", fortran_log()[:300], "not the tea.out of a finished run"),
        ("--reference", fortran_log(last_u="NaN"), "line 32: .*finite"),
        ("--reference", fortran_log() * 2, "line 33: .*more than one run"),
    ],
    ids=["columns", "comma", "empty", "a deck", "cut short", "nan", "two runs"],
)
def test_a_bad_file_is_refused_before_the_solve(tealeaf, tmp_path, option, content, message):
    (tmp_path / "file").write_text(content)
    run = tealeaf(option, "file", status=2)
    assert re.search(message, run.error) and run.log == ""
