"""What the job scripts of the two families expect."""

import re
import shutil

import pytest

import support

BRISTOL = {"tl_use_cg": None, "tl_eps": None, "tl_max_iters": None, "use_cg": True}

# UoB-HPC/TeaLeaf e70261c printed these for the pipe on 200 x 200 cells.
PUBLISHED_DECK = BRISTOL | {"x_cells": 200, "y_cells": 200, "end_step": 3}
PUBLISHED_U = 107.20021899689941
PUBLISHED_BOUNDS = [1.205557432770, 133.7493011410, 1.080602333762, 133.7413762905]
PUBLISHED_COUNTS = {"cheby": ("Cheby", [119, 99, 89]), "ppcg": ("PPCG", [14, 12, 11])}


def numbers(text, label):
    return [float(n) for n in re.findall(rf"^ ?{label}:\s+([-+.\de]+)", text, re.M)]


@pytest.mark.parametrize("solver", PUBLISHED_COUNTS)
def test_a_bristol_deck_leaves_cg_as_bristol_does(tealeaf, deck, tmp_path, solver):
    label, counts = PUBLISHED_COUNTS[solver]
    deck(**PUBLISHED_DECK)
    (tmp_path / "tea.problems").write_text(f"200 200 3 {PUBLISHED_U}\n")
    run = tealeaf("-solver", solver, "--profile", "true", ranks=3)
    assert "profile" in run.report
    for text in run.stdout, run.log:
        assert numbers(text, "CG") == [31] * 3
        assert numbers(text, label) == [n - 31 for n in run.iterations]
        assert 0.6 * sum(counts) < sum(numbers(text, label)) < 1.2 * sum(counts)
        bounds = re.findall(r"^M(?:in|ax)\. eigenvalue: \t(\S+)", text, re.M)
        assert list(map(float, bounds[:4])) == pytest.approx(PUBLISHED_BOUNDS, rel=1e-6)
        assert "\n This run PASSED (Difference is within 0.0000000" in text
        assert "\nResult:\n - Problem: 200x200@3\n - Outcome: PASSED\n" in text


def test_with_errswitch_bristol_goes_by_r_dot_r_after_20_iterations(tealeaf, deck):
    def switch(*arguments, **settings):
        deck(**BRISTOL, x_cells=130, y_cells=90, end_step=1, **settings)
        step = tealeaf(*arguments).report["steps"][0]
        return step.get("cg_iterations", step["iterations"])

    assert switch("-s", "ppcg", errswitch=True, epslim=1e9) == 21
    assert switch("-s", "ppcg", errswitch=True, epslim=1e-6) == switch(eps=1e-3)
    assert switch("-s", "ppcg", presteps=0, epslim=1e-6) == switch(eps=1)


def test_bristol_s_error_is_r_dot_r_and_its_time_per_cell_accumulates(tealeaf, deck):
    deck(**BRISTOL)
    run = tealeaf()
    steps = run.report["steps"]
    squares = [step["residual"] ** 2 for step in steps]
    assert numbers(run.stdout, "Error") == pytest.approx(squares, rel=1e-5, abs=0)
    per_cell = numbers(run.stdout, r"Avg\. time per cell")
    assert per_cell[-1] == pytest.approx(run.report["seconds"]["solve"] / (23 * 17), rel=1e-5)
    assert "This run" not in run.stdout and " - Outcome: UNCHECKED" in run.stdout


def test_tea_problems_is_read_for_a_bristol_deck_alone(tealeaf, deck, tmp_path):
    (tmp_path / "tea.problems").write_text("23 17 3 1.0\n")
    deck()
    assert tealeaf().report["verdict"] == "UNCHECKED"
    deck(**BRISTOL)
    run = tealeaf(status=1)
    assert " This run FAILED (Difference is" in run.stdout and "PASSED" not in run.log
    assert "would overwrite" in tealeaf("--dump", "tea.problems", status=2).error


def test_a_reference_from_bristol_has_two_counts_in_a_step(tealeaf, deck, tmp_path):
    deck(**PUBLISHED_DECK)
    steps = "".join(
        f"\n Timestep {n}\n CG: \t\t\t31 iterations\n PPCG: \t\t\t{own} iterations (10 inner)\n"
        for n, own in enumerate([14, 12, 11], 1)
    )
    (tmp_path / "theirs.out").write_text(f"{steps} Actual   {PUBLISHED_U}\n")
    run = tealeaf("-s", "ppcg", "--reference", "theirs.out")
    assert re.search(rf"^ +2 +{run.iterations[1]} +43( +-){{4}}$", run.stdout, re.M)


def test_under_the_reference_s_name_a_failed_run_says_not_passed(tealeaf, deck, tmp_path):
    moved = shutil.copy(support.EXECUTABLE, tmp_path / "tea_leaf")
    deck(x_cells=10, y_cells=10, end_step=10)
    run = tealeaf(executable=moved)
    assert "NOT PASSED" not in run.log and run.report["verdict"] == "PASSED"
    run = tealeaf("--set", "tl_max_iters=1", executable=moved, status=1)
    assert "\n This test is considered FAILED\n This test is considered NOT PASSED\n" in run.log


@pytest.mark.parametrize("words", ["opencl_affinity=0 1", "tiles 0,1 2", "opencl_device Tesla K40"])
def test_another_port_s_setting_may_have_a_list_of_values(tealeaf, deck, tmp_path, words):
    path = deck()
    path.write_text(
        path.read_text().replace("*endtea", f"{words} x_cells 7 use_frobnicator\n*endtea")
    )
    report = tealeaf().report
    assert report["problem"]["x_cells"] == 7
    (warning,) = report["warnings"]
    assert "use_frobnicator" in warning
