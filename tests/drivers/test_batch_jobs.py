"""Stopping in the middle of a step, --max-seconds, and the report's other forms."""

import json
import os
import re
import signal

import pytest
import yaml

import support
from field_files import read

ENDLESS_STEP = "--fixed-iterations", 2 * 10**9


@pytest.mark.parametrize(
    "solver, gpus", [("cg", None), ("mg", None), ("ppcg", "abc"), ("jacobi", None)]
)
def test_a_signal_gives_a_long_step_up(tealeaf, deck, tmp_path, pretend, solver, gpus):
    """The third step never ends, and the run then goes on as if that had not begun."""
    deck(x_cells=47, y_cells=31, end_step=4, tl_eps=1e-7, tl_solver=solver, tl_use_cg=None)
    options = {"ranks": 3, "env": pretend(gpus, nccl="works") if gpus else None}
    transport = ("--transport", "nccl") if gpus else ()
    tealeaf(*transport, "--set", "end_step=2", "--dump", "two.h5", **options)

    recording_its_id = "-c", 'echo $$ >>ids; exec "$@"', "sh", support.EXECUTABLE
    arguments = *transport, *ENDLESS_STEP, "--restart", "two.h5", "--report", "report.yaml"
    process = support.start(tmp_path, *recording_its_id, *arguments, executable="sh", **options)
    assert any("Restarted after step 2" in line for line in process.stdout)
    os.kill(int((tmp_path / "ids").read_text().split()[-1]), signal.SIGUSR1)  # one rank alone
    stopped = support.finish(process, tmp_path, 60)
    assert stopped.status == 0, stopped.stderr
    assert stopped.report["interrupted"] and stopped.report["steps"] == []
    assert stopped.report["checks"]["error_bound"] is None
    advice = re.search(r"SIGUSR1 stopped the run after step 2, .* --restart (.*)", stopped.log)
    assert (
        read(tmp_path / advice[1])["temperature"] == read(tmp_path / "two.h5")["temperature"]
    ).all()

    tealeaf(*transport, "--restart", advice[1], "--dump", "end.h5", **options)
    tealeaf(*transport, "--dump", "unbroken.h5", **options)
    assert (tmp_path / "end.h5").read_bytes() == (tmp_path / "unbroken.h5").read_bytes()


def test_max_seconds_ends_an_endless_run_with_a_checkpoint(tealeaf, deck, tmp_path):
    deck(end_step=10**9, initial_timestep=1e-5)
    run = tealeaf("--max-seconds", 1, "--quiet", report=False)
    step = int(re.search(r"--max-seconds stopped the run after step (\d+)", run.stderr)[1])
    assert read(tmp_path / "tea.checkpoint.h5")["step"] == step
    assert "UNCHECKED: --max-seconds stopped the run" in run.log


def test_max_seconds_ends_an_endless_first_step(tealeaf, deck, tmp_path):
    deck(profiler_on=True)
    run = tealeaf("--max-seconds", 0.2, *ENDLESS_STEP, ranks=3)
    assert "finished no step" in run.report["warnings"][0] and "nan" not in run.log.lower()
    tealeaf("--restart", "tea.checkpoint.h5", "--dump", "end.h5")
    tealeaf("--dump", "unbroken.h5")
    assert (tmp_path / "end.h5").read_bytes() == (tmp_path / "unbroken.h5").read_bytes()


def test_a_run_that_ends_in_time_is_not_stopped(tealeaf, tmp_path):
    assert tealeaf("--max-seconds", 1000).report["verdict"] == "PASSED"
    assert not (tmp_path / "tea.checkpoint.h5").exists()


def test_max_seconds_needs_a_place_for_its_checkpoint(tealeaf, tmp_path):
    (tmp_path / "tea.checkpoint.h5").mkdir()
    assert "cannot write tea.checkpoint.h5" in tealeaf("--max-seconds", 9, status=2).error


def without_times(report):
    steps = [step | {"seconds": 0} for step in report["steps"]]
    return report | {"steps": steps} | dict.fromkeys(["command", "seconds", "joules", "memory"])


def test_json_and_stdout_have_the_same_report(tealeaf, tmp_path):
    name = 'a "deck"\\\t\x1b: é.in'
    support.write_deck(tmp_path / name)
    wanted = without_times(tealeaf(name, "--history").report)
    assert wanted["deck"] == name
    for _ in range(2):  # it may replace a report
        tealeaf(name, "--history", "--report", "run.json", report=False)
    assert without_times(json.loads((tmp_path / "run.json").read_text())) == wanted
    assert tealeaf("run.json").summary == wanted["summaries"][-1]

    piped = tealeaf(name, "--history", "--report", "-", report=False)
    assert without_times(yaml.safe_load(piped.stdout)) == wanted
    assert " Step 1 of 3" in piped.stderr and not (tmp_path / "-").exists()


def test_a_report_that_stdout_cannot_take_is_an_error(tmp_path):
    with open("/dev/full", "w") as full:
        process = support.start(tmp_path, "--report", "-", stdout=full)
    assert "cannot write to stdout" in support.finish(process, tmp_path).error


@pytest.mark.parametrize("name, cells, steps", [("tiny", 8192, 5), ("small", 16384, 15)])
def test_the_decks_like_spechpc_s_are_the_pipe_by_bristol_s_cg(tealeaf, name, cells, steps):
    """At their own size they would take too long. One step on 64 x 64 cells has a known answer."""
    path = support.ROOT / f"decks/spec_like_{name}.in"
    assert tealeaf(path, "--dry-run").report["dry_run"]["cells_per_rank"] == cells**2
    assert f"end_step={steps}\n" in path.read_text()
    report = tealeaf(path, "-x", 64, "-y", 64, "--set", "end_step=1").report
    assert (report["verdict"], report["solver"]["stopping_rule"]) == ("PASSED", "absolute")
