import importlib
import subprocess
import sys

import matplotlib.image
import numpy as np
import pytest

import support
from field_files import FIELDS, PATCH_DECK, assert_fields_close, patch_start, read, solved, write


def vtk_reader(module, name, path):
    reason = f"VTK's {name} is not installed: pip install vtk"
    reader = getattr(pytest.importorskip(f"vtkmodules.{module}", reason=reason), name)()
    importlib.import_module("vtkmodules.vtkCommonDataModel")
    reader.SetFileName(str(path))
    return reader


def paste(grid, fields):
    """Copy a grid's cells to where its coordinates put them on PATCH_DECK's mesh."""
    xmin, xmax, ymin, ymax, zmin, zmax = grid.GetBounds()
    assert zmin == zmax == 0
    place = np.s_[round(ymin - 2) : round(ymax - 2), round(2 * xmin + 2) : round(2 * xmax + 2)]
    for name in FIELDS:
        whole = fields.setdefault(name, np.full((11, 14), np.nan))
        values = np.asarray(memoryview(grid.GetCellData().GetArray(name)))
        whole[place] = values.reshape(whole[place].shape)
    return fields


def xdmf_frames(path):
    reader = vtk_reader("vtkIOXdmf2", "vtkXdmfReader", path)
    reader.UpdateInformation()
    pipeline = importlib.import_module("vtkmodules.vtkCommonExecutionModel")
    times = reader.GetOutputInformation(0).Get(
        pipeline.vtkStreamingDemandDrivenPipeline.TIME_STEPS()
    )
    frames = {}
    for time in times:
        reader.UpdateTimeStep(time)
        frames[time] = paste(reader.GetOutputDataObject(0), {})
    assert len(frames) == len(times)
    return frames


def visit_index(steps, blocks):
    names = [f"tea.{block:05}.{step:05}.vtk" for step in steps for block in range(1, blocks + 1)]
    return [f"!NBLOCKS {blocks}", *names]


@pytest.mark.parametrize(
    ("options", "index"),
    [([], "tea.xmf"), (["--dump", "out/R&D <é>'s.h5"], "out/R&D <é>'s.xmf")],
)
def test_vtk_reads_the_xdmf_series(tealeaf, deck, tmp_path, options, index):
    (tmp_path / "out").mkdir()
    deck(**PATCH_DECK, end_step=5, dump_frequency=2)
    tealeaf(*options, ranks=3)
    frames = xdmf_frames(tmp_path / index)
    assert list(frames) == [0, 0.5, 1, 1.25]
    for time, fields in frames.items():
        assert_fields_close(fields, solved(*patch_start(), steps=round(4 * time)))


def test_frames_are_named_by_their_steps(tealeaf, deck, tmp_path):
    deck(end_step=5, dump_frequency=2)
    tealeaf()
    steps = {path.name: read(path)["step"] for path in tmp_path.glob("*.h5")}
    assert steps == {"tea.00000.h5": 0, "tea.00002.h5": 2, "tea.00004.h5": 4, "tea.00005.h5": 5}


@pytest.mark.parametrize("ranks", [1, 6])
def test_vtk_reads_the_blocks_that_tea_visit_lists(tealeaf, deck, tmp_path, ranks):
    deck(**PATCH_DECK, visit_frequency=2)
    tealeaf(ranks=ranks)
    assert (tmp_path / "tea.visit").read_text().splitlines() == visit_index([0, 2, 3], ranks)
    for step in (0, 2, 3):
        fields = {}
        for name in visit_index([step], ranks)[1:]:
            reader = vtk_reader("vtkIOLegacy", "vtkRectilinearGridReader", tmp_path / name)
            reader.Update()
            paste(reader.GetOutput(), fields)
            assert reader.GetOutput().GetFieldData().GetArray("TIME").GetValue(0) == step / 4
        assert_fields_close(fields, solved(*patch_start(), steps=step))


def test_a_restart_continues_both_series_as_if_unbroken(tealeaf, deck, tmp_path):
    deck(end_step=5, dump_frequency=2, visit_frequency=2, checkpoint_frequency=3)
    tealeaf(ranks=2)
    unbroken = (tmp_path / "tea.xmf").read_text()
    assert unbroken.count("<Time ") == 4
    tealeaf("--restart", "tea.checkpoint.h5", ranks=2)
    assert (tmp_path / "tea.xmf").read_text() == unbroken
    assert (tmp_path / "tea.visit").read_text().splitlines() == visit_index([0, 2, 4, 5], 2)

    run = tealeaf("--restart", "tea.00002.h5")
    assert "tea.until-00002.visit" in " ".join(run.report["notes"])
    assert (tmp_path / "tea.xmf").read_text() == unbroken
    assert (tmp_path / "tea.until-00002.visit").read_text().splitlines() == visit_index(
        [0, 2, 4, 5], 2
    )
    assert (tmp_path / "tea.visit").read_text().splitlines() == visit_index([2, 4, 5], 1)


def plot_dump(*arguments):
    command = [sys.executable, support.ROOT / "benchmarks" / "plot_dump.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_picture_has_row_zero_at_the_bottom(tmp_path):
    temperature = np.ones((40, 40))
    temperature[:20, :20] = 100
    assert plot_dump(write(tmp_path / "a.h5", temperature=temperature)).returncode == 0
    pixels = matplotlib.image.imread(tmp_path / "a.png")
    height, width, _ = pixels.shape

    def brightness(across, up):
        return pixels[int((1 - up) * height), int(across * width), :3].mean()

    assert brightness(0.3, 0.3) > 0.8
    assert max(brightness(0.3, 0.75), brightness(0.65, 0.3)) < 0.1


def test_plotting_refuses_to_overwrite_the_dump(tmp_path):
    dump = write(tmp_path / "a.png", temperature=np.ones((2, 2)))
    result = plot_dump(dump)
    assert (result.returncode, "would overwrite" in result.stderr) == (2, True)
    assert read(dump)["temperature"].shape == (2, 2)
