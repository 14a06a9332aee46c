"""A report or a tea.out repeats its run, and those of every release still open."""

import os
import re
import shutil

import numpy as np
import pytest
import yaml

import support
from field_files import PATCH_DECK, assert_fields_close, patch_start, read, solved, write

STANDARD_PROBLEM = {"x_cells": 10, "y_cells": 10, "end_step": 10}
RELEASES = sorted((support.ROOT / "tests/data").glob("release-*"))


def assert_repeated(first, folder):
    """From another folder."""
    folder.mkdir()
    for text in first.report_text, yaml.safe_dump(first.report["problem"]), first.log:
        (folder / "again").write_text(text)
        again = support.run(folder, "again", "--strict")
        assert (again.summary, again.report["verdict"]) == (first.summary, "UNCHECKED")
        assert "PASSED" not in again.log


@pytest.mark.parametrize("name", ["Mine.h5", 'PASSED "é" #1, a=b;\n\\x41 \\'])
def test_a_run_from_an_initial_file_is_repeated_from_that_file(tealeaf, deck, tmp_path, name):
    deck(**STANDARD_PROBLEM)
    write(tmp_path / name, density=np.ones((10, 10)), energy=np.eye(10))
    assert_repeated(tealeaf("--initial", name), tmp_path / "elsewhere")
    os.remove(tmp_path / name)
    assert "cannot read" in support.run(tmp_path / "elsewhere", "again", status=2).error


def test_a_restart_from_another_problem_s_cells_is_repeated_from_them(tealeaf, deck, tmp_path):
    deck(**STANDARD_PROBLEM)
    tealeaf("--set", "end_step=4", "--set", "initial_timestep=1", "--dump", "other.h5")
    assert_repeated(tealeaf("--restart", "other.h5"), tmp_path / "elsewhere")


def test_a_deck_may_name_its_initial_file(tealeaf, deck, tmp_path):
    density, temperature = patch_start()
    write(tmp_path / "Mine.H5", density=density, temperature=-temperature)
    deck(**PATCH_DECK | {"states": ()}, initial_file="Mine.H5 ! a comment")
    tealeaf("--dump", "end.h5")
    assert_fields_close(read(tmp_path / "end.h5"), solved(density, -temperature, steps=3))
    deck(initial_file='"Mine.H5')
    assert "line 16: the path after initial_file needs a closing" in tealeaf(status=2).error


@pytest.mark.thorough
def test_the_outputs_of_a_long_run_repeat_it(tealeaf, deck, tmp_path):
    deck(x_cells=2, y_cells=3, end_step=60000, end_time=1e9, summary_frequency=1)
    tealeaf("--quiet", "--model", "serial", "--report", "long.yaml", "-o", "long.out", report=False)
    expected = tealeaf("--set", "end_step=2").summary
    for name in "long.yaml", "long.out":
        assert (tmp_path / name).stat().st_size > 8 << 20
        assert tealeaf(name, "--set", "end_step=2").summary == expected


def keys_of(value, path=""):
    if isinstance(value, dict):
        return {path}.union(*(keys_of(inner, f"{path}/{key}") for key, inner in value.items()))
    items = value if isinstance(value, list) else []
    return {path}.union(*(keys_of(item, path) for item in items))


def shapes_of_lines(log):
    """Without their numbers, and without the lines that name the build, the device or a kernel."""
    kept = (line for line in log.splitlines() if not re.search(r"Version|Model:| : |Note:", line))
    return {re.sub(r" *-?\d[\d.]*([Ee][-+]\d+)?", "#", line) for line in kept}


def assert_same_sums(run, old_report):
    old = old_report["summaries"][-1]
    assert {key: run.summary[key] for key in old} == pytest.approx(old, rel=1e-13)


@pytest.mark.parametrize("name", ["slips.yaml", "slips.out"])
def test_the_output_of_a_run_with_slips_that_its_release_allowed_still_repeats_it(tealeaf, name):
    release = support.ROOT / "tests/data/release-1.1.0"
    run = tealeaf(release / name)
    assert_same_sums(run, yaml.safe_load((release / "slips.yaml").read_text()))
    assert "cannot draw state 2" in run.report["warnings"][0]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
class TestRelease:
    """Each folder holds what that release wrote for PATCH_DECK: two steps of PPCG on two ranks."""

    def test_its_dump_restarts_compares_and_starts_a_run(self, tealeaf, deck, tmp_path, release):
        deck(**PATCH_DECK, end_step=4)
        for option, steps in ("--restart", 4), ("--initial", 6):
            assert tealeaf(option, release / "dump.h5", "--dump", "end.h5").report["warnings"] == []
            assert_fields_close(read(tmp_path / "end.h5"), solved(*patch_start(), steps=steps))
        tealeaf("--set", "end_step=2", "--dump", "end.h5")
        tealeaf("--compare", release / "dump.h5", "end.h5")
        assert set(read(release / "dump.h5")) <= set(read(tmp_path / "end.h5"))

    @pytest.mark.parametrize("name", ["report.yaml", "tea.out"])
    def test_its_outputs_repeat_it_with_every_key_and_line(self, tealeaf, release, name):
        old = yaml.safe_load((release / "report.yaml").read_text())
        run = tealeaf(release / name, "--strict", "--reference", release / "tea.out", ranks=2)
        assert old["problem"].items() <= run.report["problem"].items()
        assert run.iterations == [step["iterations"] for step in old["steps"]]
        assert_same_sums(run, old)
        assert keys_of(old) <= keys_of(run.report)
        missing = shapes_of_lines((release / "tea.out").read_text()) - shapes_of_lines(run.log)
        assert [line for line in missing if "UNCHECKED" not in line] == []

    def test_its_report_of_a_run_from_a_file_repeats_that(self, tealeaf, tmp_path, release):
        shutil.copy(release / "dump.h5", tmp_path)
        old = yaml.safe_load((release / "initial.yaml").read_text())
        run = tealeaf(release / "initial.yaml")
        assert_same_sums(run, old)
