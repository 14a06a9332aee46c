import importlib
import subprocess
import sys

import h5py
import matplotlib.image
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LogNorm

import support
from bodies import edges_along, run_deck
from field_files import BODIES, PATCH_DECK, assert_fields_close, patch_start, read, solved, write
from tealeaf_study.dump_picture import MOST_PIXELS, colour_scale, draw

PATCH_EDGES = np.linspace(-1, 6, 15), np.linspace(2, 13, 12)


def vtk_reader(module, name, path):
    reason = f"VTK's {name} is not installed: pip install vtk"
    reader = getattr(pytest.importorskip(f"vtkmodules.{module}", reason=reason), name)()
    importlib.import_module("vtkmodules.vtkCommonDataModel")
    reader.SetFileName(str(path))
    return reader


def paste(grid, fields, edges=PATCH_EDGES):
    """Copy a grid's cells to where its coordinates put them among the mesh's edges, x first."""
    bounds = np.reshape(grid.GetBounds(), (3, 2))
    assert not bounds[len(edges) :].any()
    place = tuple(
        slice(*(np.flatnonzero(np.isclose(along, end))[0] for end in ends))
        for along, ends in zip(edges, bounds, strict=False)
    )[::-1]
    for number in range(grid.GetCellData().GetNumberOfArrays()):
        array = grid.GetCellData().GetArray(number)
        whole = fields.setdefault(
            array.GetName(), np.full([len(e) - 1 for e in edges[::-1]], np.nan)
        )
        whole[place] = np.asarray(memoryview(array)).reshape(whole[place].shape)
    return fields


def visit_frame(folder, step, blocks, edges=PATCH_EDGES):
    fields = {}
    for name in visit_index([step], blocks)[1:]:
        reader = vtk_reader("vtkIOLegacy", "vtkRectilinearGridReader", folder / name)
        reader.Update()
        paste(reader.GetOutput(), fields, edges)
        assert reader.GetOutput().GetFieldData().GetArray("TIME").GetValue(0) == step / 4
    return fields


def xdmf_frames(path, edges=PATCH_EDGES):
    reader = vtk_reader("vtkIOXdmf2", "vtkXdmfReader", path)
    reader.UpdateInformation()
    pipeline = importlib.import_module("vtkmodules.vtkCommonExecutionModel")
    times = reader.GetOutputInformation(0).Get(
        pipeline.vtkStreamingDemandDrivenPipeline.TIME_STEPS()
    )
    frames = {}
    for time in times:
        reader.UpdateTimeStep(time)
        frames[time] = paste(reader.GetOutputDataObject(0), {}, edges)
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
        assert_fields_close(visit_frame(tmp_path, step, ranks), solved(*patch_start(), steps=step))


def test_vtk_reads_both_series_in_3d_with_materials_across_a_restart(tealeaf, tmp_path):
    body = BODIES["3d materials"]
    body.write(tmp_path, dump_frequency=2, visit_frequency=2)
    split = "--decomposition", "2x1x2"
    tealeaf("--initial", "start.h5", "--set", "end_step=2", *split, ranks=4)
    tealeaf("--restart", "tea.00002.h5", *split, ranks=4)
    edges = [np.linspace(*body.extent[a], body.settings[f"{a}_cells"] + 1) for a in "xyz"]
    frames = xdmf_frames(tmp_path / "tea.xmf", edges)
    assert list(frames) == [0, 0.5, 0.75]
    for step in 0, 2, 3:
        assert_fields_close(frames[step / 4], body.after(step))
        assert_fields_close(visit_frame(tmp_path, step, 4, edges), body.after(step))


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


@pytest.mark.parametrize(
    ("axis", "index", "cells", "labels", "extent", "title"),
    [
        (None, None, np.s_[2], "xy", [0, 7, 2, 13], "z = 2.5"),
        ("y", 0, np.s_[:, 0], "xz", [0, 7, 0, 5], "y = 2.5"),
        ("x", 6, np.s_[:, :, 6], "yz", [2, 13, 0, 5], "x = 6.5"),
    ],
)
def test_a_slice_lies_across_its_axis(tmp_path, axis, index, cells, labels, extent, title):
    source = np.random.default_rng(1).normal(size=(5, 11, 7))
    with h5py.File(write(tmp_path / "a.h5", source=source), "r+") as file:
        file.attrs.update(ymin=2, ymax=13)
        panel = draw(file, ["source"], "auto", axis, index).axes[0]
        with pytest.raises(ValueError, match="along z are numbered 0 to 4"):
            draw(file, ["source"], "auto", "z", 5)
    (image,) = panel.images
    assert np.array_equal(image.get_array(), source[cells])
    assert image.get_clim() == (source[cells].min(), source[cells].max())
    assert (panel.get_xlabel() + panel.get_ylabel(), list(image.get_extent())) == (labels, extent)
    assert panel.get_title() == f"source, {title}"


RAMP = np.linspace(0.001, 1, 1000)


@pytest.mark.parametrize(
    ("values", "kind", "is_log"),
    [
        (RAMP, "auto", False),
        (RAMP, "log", True),
        (1e6**RAMP, "auto", True),
        (1e6**RAMP, "linear", False),
        (1e6**RAMP - 1e3, "log", False),
        (300 + 20 * RAMP**9, "auto", False),
        ([0.03, 0.3, 400, 400, 400], "auto", True),
        ([0.1, 100], "auto", True),
        ([0, 1e6], "auto", False),
        ([np.nan], "auto", False),
    ],
)
def test_the_scale_suits_the_values(values, kind, is_log):
    assert isinstance(colour_scale(np.array(values), kind), LogNorm) == is_log


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_graded_cells_lie_at_their_edges_and_those_outside_are_blank(tmp_path, scale):
    temperature = np.arange(1.0, 25).reshape(2, 3, 4)
    outside = np.zeros(temperature.shape, np.uint8)
    outside[1, 2, 1], temperature[1, 2, 1] = 1, -999
    edges = {"x_edges": [1, 1.3, 2, 4, 9], "z_edges": [0, 1, 7]}
    path = write(tmp_path / "a.h5", temperature=temperature, outside=outside, **edges)
    with h5py.File(path) as file:
        canvas = FigureCanvasAgg(draw(file, ["temperature"], scale, "y", 2))
        assert draw(file, ["temperature"], scale, "x", 2).axes[0].get_title().endswith("x = 3")
    panel = canvas.figure.axes[0]
    panel.set_frame_on(False)  # it would darken the outermost pixels
    canvas.draw()
    picture = np.asarray(canvas.buffer_rgba())[::-1]
    (image,) = panel.images
    assert image.get_clim() == (9, 24)
    for k, i in np.ndindex(2, 4):
        value = temperature[k, 2, i]
        expected = (
            [255] * 4 if outside[k, 2, i] else image.to_rgba(np.array([value]), bytes=True)[0]
        )
        for corner, inward in ((0, 0.1), (1, -0.1)):
            point = edges["x_edges"][i + corner] + inward, edges["z_edges"][k + corner] + inward
            column, row = panel.transData.transform(point).astype(int)
            assert np.allclose(picture[row, column], expected, atol=3), (k, i)


def test_a_long_graded_mesh_keeps_its_wide_cells(tmp_path):
    edges = np.append(np.linspace(0, 1, 3 * MOST_PIXELS), [2, 4])
    source = np.zeros((1, len(edges) - 1))
    source[0, -2:] = 5, 7
    with h5py.File(write(tmp_path / "a.h5", source=source, x_edges=edges)) as file:
        (image,) = draw(file, ["source"], "auto", None, None).axes[0].images
    assert np.array_equal(image.get_array()[0], np.repeat([0, 5, 7, 7], MOST_PIXELS // 4))


@pytest.mark.parametrize(
    ("more", "field", "message"),
    [
        ({}, "density", "no 2D or 3D density; its fields are source"),
        ({"x_edges": [0, 1, 2]}, "source", "x_edges is not 4 rising"),
        ({"y_edges": [0, 2, 1]}, "source", "y_edges is not 3 rising"),
        ({"outside": np.zeros((3, 2))}, "source", "differ in shape"),
    ],
)
def test_a_dump_that_cannot_be_drawn_is_refused(tmp_path, more, field, message):
    path = write(tmp_path / "a.h5", source=np.ones((2, 3)), **more)
    with h5py.File(path) as file, pytest.raises(ValueError, match=message):
        draw(file, [field], "auto", None, None)


@pytest.mark.parametrize("kind", ["xdmf", "vtk"])
def test_vtk_grades_the_cells_and_hides_those_outside(tmp_path, kind):
    notch = {"outside": True, "geometry": "rectangle", "xmin": 0, "xmax": 1, "ymin": 2, "ymax": 3}
    deck = {"zones": {"x": [{"to": 1, "cells": 2}, {"to": 4, "cells": 3, "growth": 2}]}}
    deck |= {"y_cells": 3, "ymax": 3, "states": [{"conductivity": 1, "temperature": 1}, notch]}
    run_deck(tmp_path, deck | {"end_step": 1, "dump_frequency": 1, "visit_frequency": 1})
    reader = (
        vtk_reader("vtkIOXdmf2", "vtkXdmfReader", tmp_path / "body.xmf")
        if kind == "xdmf"
        else vtk_reader("vtkIOLegacy", "vtkRectilinearGridReader", tmp_path / "tea.00001.00001.vtk")
    )
    reader.Update()
    grid = reader.GetOutputDataObject(0)
    np.testing.assert_allclose(memoryview(grid.GetXCoordinates()), edges_along(deck, "x"))
    assert [cell for cell in range(15) if not grid.IsCellVisible(cell)] == [10, 11]
