"""A run keeps what it finds, or refuses to start."""

import numpy as np
import pytest

from field_files import PATCH_DECK, read, write

OUTPUTS = ["--dump", "--checkpoint", "--report", "--out", "--matrix"]


@pytest.mark.parametrize("option", OUTPUTS)
def test_an_output_replaces_only_its_own_kind(tealeaf, deck, tmp_path, option):
    deck(**PATCH_DECK, checkpoint_frequency=3)
    (tmp_path / "my.in").write_text((tmp_path / "tea.in").read_text())
    write(tmp_path / "mine.h5", density=np.ones((2, 2)))
    made = {other: other.strip("-") for other in OUTPUTS}
    (tmp_path / made[option]).touch()
    for _ in range(2):
        tealeaf(*(word for pair in made.items() for word in pair), report=False)

    is_field_file = option in OUTPUTS[:2]
    others = [made[other] for other in OUTPUTS[2 * is_field_file :] if other != option]
    for name in "my.in", "mine.h5", *others:
        before = (tmp_path / name).read_bytes()
        error = tealeaf(option, name, status=2, report=False, ranks=1 + (name == "my.in")).error
        assert error.startswith(f"{name} exists and is not")
        assert (tmp_path / name).read_bytes() == before


@pytest.mark.parametrize("change", ["initial_timestep=0.3", "xmax=7", "y_cells=12"])
def test_another_problem_s_checkpoint_is_kept(tealeaf, deck, tmp_path, change):
    deck(**PATCH_DECK, checkpoint_frequency=1)
    tealeaf()
    before = (tmp_path / "tea.checkpoint.h5").read_bytes()
    run = tealeaf("--set", change, "--set", "end_step=5", ranks=2)
    assert (tmp_path / "tea.checkpoint.h5").read_bytes() == before
    assert read(tmp_path / "tea.checkpoint.other-2.h5")["step"] == 5
    assert "go to tea.checkpoint.other-2.h5" in run.report["notes"][0]


def test_a_later_checkpoint_is_kept_until_the_run_has_caught_up(tealeaf, deck, tmp_path):
    def steps_saved(end_step):
        tealeaf("--set", f"end_step={end_step}")
        return {path.name: read(path)["step"] for path in tmp_path.glob("*.h5")}

    deck(**PATCH_DECK, checkpoint_frequency=1)
    assert steps_saved(4) == {"tea.checkpoint.h5": 4}
    assert steps_saved(6) == {"tea.checkpoint.h5": 6}
    assert steps_saved(2) == {"tea.checkpoint.h5": 6, "tea.checkpoint.other-2.h5": 2}


def test_a_restart_says_so_and_keeps_the_earlier_outputs(tealeaf, deck, tmp_path):
    deck(x_cells=10, y_cells=10, end_step=10)
    first = tealeaf("--set", "end_step=9", "--dump", "saved.h5")
    assert "estarted" not in first.log and not first.report["restarted"]
    again = ["--restart", "saved.h5", "--report", "report.yaml"]
    second, third = tealeaf(*again, report=False, ranks=2), tealeaf(*again, report=False)
    assert (tmp_path / "tea.until-00009.out").read_text() == first.log
    assert (tmp_path / "report.until-00009.yaml").read_text() == first.report_text
    assert (tmp_path / "tea.until-00009-2.out").read_text() == second.log
    for text in third.log, third.stdout:
        assert " Restarted after step 9\n" in text
        assert "its times cover only 1 of the 10 steps\nTest problem" in text
    assert third.report["restarted"]
