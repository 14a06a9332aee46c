"""The targets for start-up, on tiny meshes, with the serial model in the GPU's place."""

import shutil

from test_targets import serial_stand_in, targets_in

import support
from tealeaf_study.results import read_results


def test_start_up_is_timed_and_its_runs_are_verified(tool, one_rank, tmp_path, monkeypatch):
    slow = r"sed -i 's/^  startup: .*/  startup: 1.3/' report.yaml"
    ours = serial_stand_in(tmp_path / "ours", slow)
    shutil.copy(support.MODELS / "omp.so", tmp_path / "cuda.so")
    monkeypatch.setitem(support.ENVIRONMENT, "TEALEAF_MODEL_PATH", str(tmp_path))
    tool("targets.py", "--groups", "gpu-start", "--shrink", 200, "--tealeaf", ours, *one_rank)
    whole, *starts, python = targets_in(tmp_path / "out").values()
    assert (whole["Goal"], whole["Check"]) == ("at most 150 ms", "residual, energy")
    assert [(row["Ours"], row["Outcome"]) for row in starts] == [
        ("1.30 s", "missed"),
        ("1.30 s", "met"),
        ("1.30 s", "missed"),
    ]
    assert "20³ of islands" in starts[2]["Target"]
    assert (python["Goal"], python["Check"]) == ("at most 500 ms", "heat flow")
    assert read_results(tmp_path / "out" / "runs.csv")[-1].seconds > 0
