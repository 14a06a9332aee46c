"""The examples of docs/examples.md reach the figures that it gives."""

import re
import sys

import numpy as np
import pytest

import support
from field_files import Body, read

EXAMPLES = support.ROOT / "examples"


@pytest.mark.parametrize(
    ("name", "probe", "published", "within"),
    [
        ("t2", "end", 927, 5e-4 * 927),
        ("t3", "inside", 36.60, 5e-4 * 36.6),
        ("t4", "surface", 18.3, 0.05),
    ],
)
def test_nafems(tealeaf, name, probe, published, within):
    report = tealeaf(EXAMPLES / f"nafems_{name}.in").report
    assert report["probes"][probe] == pytest.approx(published, abs=within)


def test_iso_10211_case_3(tealeaf):
    report = tealeaf(EXAMPLES / "iso_10211_case_3.in").report
    published = {"state_1": -59.98, "state_5": 46.09, "state_6": 13.89}
    assert report["heat_flow"] == pytest.approx(published, rel=0.01)
    coldest = [report["surface_temperature"][room]["lowest"] for room in ("state_5", "state_6")]
    assert coldest == pytest.approx([11.32, 11.11], abs=0.1)


def test_iso_10211_case_4(tealeaf):
    report = tealeaf(EXAMPLES / "iso_10211_case_4.in").report
    assert report["heat_flow"] == pytest.approx({"state_1": 0.540, "zmin": -0.540}, rel=0.01)
    assert report["probes"]["cold_end"] == pytest.approx(0.805, abs=0.005)


def test_iso_10211_case_2(tealeaf):
    flow = tealeaf(EXAMPLES / "iso_10211_case_2.in").report["heat_flow"]
    assert flow == pytest.approx({"ymin": 9.5, "ymax": -9.5}, abs=0.02)


def test_the_chip_warms_up_as_a_direct_solve_says(tealeaf, tmp_path):
    run = tealeaf(EXAMPLES / "chip_warms_up.in", "--dump", "chip.h5")
    part = np.zeros((48, 120), int)
    part[36:], part[24:36, 45:75] = 1, 2
    fields = {
        "conductivity": np.choose(part, [0.3, 390, 150]),
        "capacity": np.choose(part, [1.9e6, 3.4e6, 1.6e6]),
        "source": np.choose(part, [0, 0, 2e7]),
        "temperature": np.full(part.shape, 25.0),
    }
    cooled = {"ymax": {"temperature": 25, "transfer": 2000}}
    expected = Body(fields, {"x": (0, 0.04), "y": (0, 0.008)}, 0.5, cooled).after(8)["temperature"]
    found = read(tmp_path / "chip.h5")["temperature"]
    np.testing.assert_allclose(found, expected, rtol=1e-9)
    assert found.max() == pytest.approx(28.94, abs=0.005)
    assert run.report["heat_flow"] == pytest.approx({"ymax": -220.6}, abs=0.05)


def test_the_voxels_conduct_as_maxwell_says(tmp_path):
    script = EXAMPLES / "voxels.py", "voxels.h5"
    run = support.run(tmp_path, *script, executable=sys.executable, report=False)
    found, maxwell, across, along = map(float, re.findall(r" (\S+)$", run.stdout, re.M))
    assert across < found < along
    assert found == pytest.approx(maxwell, rel=0.01)
    assert found == pytest.approx(0.2552, abs=1e-4)
    assert read(tmp_path / "voxels.h5")["temperature"].shape == (40, 48, 56)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *zip([f"{n}" for n in range(1, 7)], (10, 250, 500, 1000, 4000, 8000), strict=True),
        *zip([f"3d_{n}" for n in range(1, 7)], 2 * (10, 125, 250), strict=True),
    ],
)
def test_standard_decks_have_the_published_problem(tealeaf, name, cells):
    """The larger ones differ only in their cells, so each is run on the smallest mesh."""
    deck = support.ROOT / f"decks/tea_bm_{name}.in"
    sides = dict(re.findall(r"^(.)_cells=(\d+)$", deck.read_text(), re.M))
    assert sides == dict.fromkeys("xyz" if "3d" in name else "xy", str(cells))
    report = tealeaf(deck, "--strict", *(f"-{axis}10" for axis in sides)).report
    long_steps = name in ("3d_4", "3d_5", "3d_6")
    expected = (
        1176.3114252290486
        if long_steps
        else 1099.6237305862667
        if "3d" in name
        else 157.55084183279294
    )
    assert (report["summaries"][-1]["u"], report["verdict"]) == (pytest.approx(expected), "PASSED")


def test_the_heat_spreader_beats_any_even_mixture(tmp_path):
    script = EXAMPLES / "heat_spreader.py", "spreader.png"
    run = support.run(tmp_path, *script, executable=sys.executable, report=False)
    design, mixture = map(float, re.findall(r" (\S+)$", run.stdout, re.M))
    assert "With 20% of copper" in run.stdout
    assert 1.1 * mixture < design < 1 + 399 * 0.2  # straight bars with nothing in their way
    assert (tmp_path / "spreader.png").stat().st_size > 0
