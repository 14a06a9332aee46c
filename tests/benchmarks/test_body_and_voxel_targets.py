"""The targets for bodies and for voxel images, on tiny meshes, with the CPU in the GPU's place."""

import csv
import importlib.util
import os
import shutil

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from test_targets import serial_stand_in

import support
from tealeaf_study.goals.scripts.porous_image import porous_image

# As much of TauFactor as the target uses, with our answer times a factor.
PRETENDED_TAUFACTOR = """
import tealeaf

class Solver:
    def __init__(self, image):
        self.image = image

    def solve(self):
        found = tealeaf.effective_conductivity(self.image.T * 1.0, axis="x", model="serial")
        self.converged, self.iter, self.D_eff = True, 100, [{factor} * found.conductivity]
"""


@pytest.fixture
def rows_of(tool, one_rank, tmp_path, monkeypatch):
    shutil.copy(support.MODELS / "omp.so", tmp_path / "cuda.so")
    monkeypatch.setitem(support.ENVIRONMENT, "TEALEAF_MODEL_PATH", str(tmp_path))
    options = "--shrink", 200, "--tealeaf", serial_stand_in(tmp_path / "ours"), *one_rank

    def run(group, status=0):
        tool("targets.py", "--groups", group, *options, status=status)
        with (tmp_path / "out" / "targets.csv").open(encoding="utf-8") as stream:
            return list(csv.DictReader(stream))

    return run


def test_bodies_are_verified_and_held_to_their_goals(rows_of):
    rows = rows_of("gpu-bodies")
    goals = [row["Goal"].removeprefix("at most ") for row in rows]
    assert goals == [*3 * ["30"], "1.1×", "160 bytes", *4 * ["0.5×"], "4", "4", "8"]
    assert [row["Outcome"] for row in rows[:3]] == 3 * ["met"]
    assert all(row["Check"].startswith("error bound") for row in rows[:5] + rows[9:])
    assert all(row["Check"].startswith("solved with the new") for row in rows[5:9])
    assert all(1 < float(row["Ours"].split()[0]) < 20 for row in rows[9:])


def test_the_image_is_filtered_noise_with_two_fifths_solid():
    planes = [np.random.default_rng(z).standard_normal((40, 40), np.float32) for z in range(40)]
    noise = gaussian_filter(np.array(planes), 3)
    assert np.mean(porous_image(40) == (noise < np.percentile(noise, 40))) > 0.98


@pytest.mark.skipif(bool(importlib.util.find_spec("taufactor")), reason="TauFactor is installed")
def test_images_are_solved_without_taufactor(rows_of):
    rows = rows_of("gpu-voxels")
    goals = ["at most 270 ms", "8× faster", "at most 1.50 s", "15× faster", "is solved", "fits"]
    assert [row["Goal"] for row in rows] == goals
    assert [rows[n]["Outcome"] for n in (1, 3, 4, 5)] == ["no peer", "no peer", "met", "met"]
    assert "a solid of 0" in rows[4]["Check"]


@pytest.mark.parametrize("factor", [1, pytest.param(1.01, marks=pytest.mark.thorough)])
def test_answers_must_agree_with_taufactors(rows_of, tmp_path, monkeypatch, factor):
    (tmp_path / "taufactor.py").write_text(PRETENDED_TAUFACTOR.format(factor=factor))
    paths = os.pathsep.join([str(tmp_path), support.ENVIRONMENT["PYTHONPATH"]])
    monkeypatch.setitem(support.ENVIRONMENT, "PYTHONPATH", paths)
    beside = rows_of("gpu-voxels", status=int(factor != 1))[1]
    assert beside["Against"].startswith("TauFactor: ") and "TauFactor" in beside["Check"]
    assert (beside["Outcome"] == "FAILED") == (factor != 1)
