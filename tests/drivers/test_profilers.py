"""The marks that profilers are given, and --trace."""

import collections
import json
import re
import shutil
from pathlib import Path

import pytest

import support
from built_models import launches

MULTIGRID = {"x_cells": 67, "y_cells": 41, "tl_use_cg": None, "tl_use_multigrid": True}


def paths_of(tool, text):
    """How often each nesting of marks occurs. Every mark must be closed, by its own name if any."""
    paths, stack = collections.Counter(), []
    for sign, name in re.findall(rf"^{tool} ([+-]) ?(.*)", text, re.M):
        if sign == "+":
            stack.append(name)
            paths["/".join(stack)] += 1
        else:
            assert stack.pop() == name or not name
    assert not stack
    return paths


def assert_all_are_marked(tool, run):
    paths = paths_of(tool, run.stderr)
    assert paths["step"] == paths["step/solve"] == 3
    assert paths["step/solve/level 0/level 1"] >= sum(run.iterations) > 0
    assert paths["step/solve/level 0/halo_exchange"] > 0
    sums = sum(count for path, count in paths.items() if re.match("step/solve/.*global_sum", path))
    assert sums == run.report["work"]["global_sums"]


@pytest.fixture
def looped(tealeaf, deck):
    """Runs one rank that sends messages."""
    deck(**MULTIGRID, periodic_x=True)
    return lambda env: tealeaf("--loopback", env=env)


def test_roctx_and_caliper_are_told_of_everything(looped, tmp_path):
    run = looped(support.preloaded(tmp_path, "profiler.c"))
    assert_all_are_marked("roctx", run)
    assert_all_are_marked("caliper", run)


def test_a_tool_of_nvtx_is_told_of_everything(looped, tmp_path):
    if b"NVTX_INJECTION64_PATH" not in support.EXECUTABLE.read_bytes() or not shutil.which("nvcc"):
        pytest.skip("NVTX's header comes with nvcc, which was not found")
    headers = Path(shutil.which("nvcc")).resolve().parents[1] / "include"
    tool = support.preloaded(tmp_path, "profiler.c", "-DAS_NVTX", f"-I{headers}")["LD_PRELOAD"]
    assert_all_are_marked("nvtx", looped({"NVTX_INJECTION64_PATH": tool}))


def test_an_interrupted_step_leaves_no_mark_open(tealeaf, deck, tmp_path):
    deck(**MULTIGRID, tl_fixed_iterations=2 * 10**9)
    run = tealeaf("--max-seconds", 0, env=support.preloaded(tmp_path, "profiler.c"))
    assert paths_of("caliper", run.stderr)["step/solve"] == 1


def timelines(path):
    """Each rank's events, which must nest. Their ends are in nanoseconds."""
    events = json.loads(path.read_text())["traceEvents"]
    names = {event["pid"]: event["args"]["name"] for event in events if event["ph"] == "M"}
    found = {rank: [] for rank in names}
    for event in events:
        if event["ph"] == "X":
            began = round(1000 * event["ts"])
            found[event["pid"]].append((began, began + round(1000 * event["dur"]), event["name"]))
    for rank, timeline in found.items():
        assert names[rank].startswith(f"rank {rank} on ")
        ends, last = [], 0
        for began, ended, _ in timeline:
            while ends and ends[-1] <= began:
                ends.pop()
            assert last <= began <= ended <= min(ends, default=ended)
            ends.append(ended)
            last = began
    return found


def test_a_trace_has_each_rank_s_timeline(tealeaf, deck, tmp_path):
    deck(tl_cg_form="original", profiler_on=True)
    for _ in range(2):  # it may replace a trace
        run = tealeaf("--trace", "trace.json", ranks=3)
    found = timelines(tmp_path / "trace.json")
    assert list(found) == [0, 1, 2]
    for timeline in found.values():
        counts = collections.Counter(name for _, _, name in timeline)
        assert counts["step"] == counts["solve"] == 3
        assert counts["cg_calc_ur"] == launches(run)["cg_calc_ur"] == sum(run.iterations)
        assert counts["halo_exchange"] >= sum(run.iterations) <= counts["global_sum"] / 2
    assert "is not a trace" in tealeaf("--trace", "tea.out", "-o", "new.out", status=2).error


def test_a_trace_is_bounded_and_keeps_every_step(tealeaf, deck, tmp_path):
    deck(x_cells=3, y_cells=2, end_step=20, tl_fixed_iterations=5000, tl_cg_form="original")
    run = tealeaf("--trace", "trace.json")
    (timeline,) = timelines(tmp_path / "trace.json").values()
    assert len(timeline) <= 250000 and (tmp_path / "trace.json").stat().st_size < 30e6
    assert sum(name == "step" for _, _, name in timeline) == 20
    assert any("leaves out" in note for note in run.report["notes"])
