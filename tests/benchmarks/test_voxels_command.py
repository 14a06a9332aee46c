"""tealeaf-voxels as users run it, on layers, whose conductivity is known exactly."""

import subprocess
import sys

import h5py
import matplotlib.image
import numpy as np
import pytest
import tifffile

import support
from tealeaf_study.voxel_files import read_image

# Layers across x: a quarter of label 1, and the rest of label 2.
LAYERS = np.tile(np.array([1, 2, 2, 2] * 2, np.uint8), (5, 6, 1))
PHASES = "--phase", "1=400", "--phase", "2=4"
ACROSS, ALONG = 1 / (0.25 / 400 + 0.75 / 4), 0.25 * 400 + 0.75 * 4


def write_hdf5(path, **datasets):
    with h5py.File(path, "w") as file:
        file.update(datasets)


@pytest.fixture
def voxels(tmp_path):
    np.save(tmp_path / "a.npy", LAYERS)
    tifffile.imwrite(tmp_path / "a.tif", LAYERS)
    write_hdf5(tmp_path / "a.h5", **{"scan/labels": LAYERS, "spacing": [1, 1, 1]})
    write_hdf5(tmp_path / "two.h5", grey=np.zeros((2, 2)), labels=LAYERS)

    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "tealeaf_study.voxels", "--model", "serial", *arguments],
            cwd=tmp_path,
            env=support.ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


def rows_of(table):
    return {axis: rest for axis, *rest in map(str.split, table.splitlines()[1:])}


def assert_rows(table, **expected):
    found = rows_of(table)
    assert list(found) == list(expected)
    figures = np.array(list(found.values()), float)
    np.testing.assert_allclose(figures, list(expected.values()), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("image", ["a.npy", "a.tif", "a.h5", "two.h5 --dataset labels"])
def test_layers_give_their_means_from_every_format(voxels, image):
    done = voxels(*image.split(), *PHASES)
    assert_rows(done.stdout, x=(ACROSS, ALONG / ACROSS), y=(ALONG, 1), z=(ALONG, 1))
    assert "8 x 6 x 5" in done.stderr and "3 of 3" in done.stderr


def test_an_axis_with_no_path_says_so(voxels):
    rows = rows_of(voxels("a.npy", "--phase", "1=400", "--phase", "2=0", "--axes", "zx").stdout)
    assert rows == {"z": ["100", "1"], "x": ["0", "does", "not", "percolate"]}


def test_a_periodic_image_gives_its_tensor(voxels):
    table, tensor = voxels("a.npy", *PHASES, "--periodic", "--axes", "y,x").stdout.split("\n\n")
    assert_rows(table, y=(ALONG, 1), x=(ACROSS, ALONG / ACROSS))
    assert_rows(tensor, x=(ACROSS, 0, 0), y=(0, ALONG, 0), z=(0, 0, ALONG))


def test_floats_are_conductivities_unless_there_are_phases(voxels, tmp_path):
    np.save(tmp_path / "k.npy", np.where(LAYERS[0] == 1, 400.0, 4.0))
    assert_rows(voxels("k.npy").stdout, x=(ACROSS, ALONG / ACROSS), y=(ALONG, 1))
    done = voxels("k.npy", "--phase", "400=2", "--phase", "4=2")
    assert_rows(done.stdout, x=(2, 1), y=(2, 1))


def test_voxel_sizes_are_in_the_order_x_y(voxels, tmp_path):
    """A path of four voxels has three lengths along x in it, and one along y."""
    np.save(tmp_path / "bend.npy", np.array([[1, 1, 0], [0, 1, 1]], bool))
    options = "--phase", "1=1", "--phase", "0=0", "--axes", "x", "--voxel-size", "1,2"
    conductivity = 3 / 4 / (3 * 1 / 2 + 2 / 1)
    assert_rows(voxels("bend.npy", *options).stdout, x=(conductivity, 2 / 3 / conductivity))


def test_a_picture_is_saved(voxels, tmp_path):
    voxels("a.npy", "--phase", "1=400", "--phase", "2=0", "--axes", "z", "--picture", "a.png")
    assert matplotlib.image.imread(tmp_path / "a.png").std() > 0


def test_a_label_with_no_conductivity_is_named(voxels):
    done = voxels("a.tif", "--phase", "1=400", status=2)
    last = done.stderr.splitlines()[-1]
    assert last.startswith("tealeaf-voxels: error: ") and "label 2" in last
    assert not done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("none.tif", "No such file"),
        ("rgb.tif", "colour"),
        ("a.npy", "labels 1, 2"),
        ("a.npy --phase 1", "LABEL=CONDUCTIVITY"),
        ("a.npy --phase 1=-4", "0 or more"),
        ("a.npy --phase 1=4 --phase 1=5", "label 1 is given two"),
        ("a.npy --axes w", "some of x, y, z"),
        ("a.npy --voxel-size 1,2", "one for each of x, y, z"),
        ("a.tif --picture a.tif", "overwrite"),
        ("a.tif --picture none/a.png", "no folder"),
        ("two.h5", "one of grey, labels"),
    ],
)
def test_bad_input_is_refused_in_one_line(voxels, tmp_path, arguments, words):
    tifffile.imwrite(tmp_path / "rgb.tif", np.zeros((5, 6, 3), np.uint8), photometric="rgb")
    (line,) = voxels(*arguments.split(), status=2).stderr.splitlines()
    assert line.startswith("tealeaf-voxels: error: ") and words in line


@pytest.mark.parametrize("metadata", [{}, None])
def test_a_stack_written_page_by_page_is_read_whole_or_refused(tmp_path, metadata):
    path = tmp_path / "pages.tif"
    for page in LAYERS:
        tifffile.imwrite(path, page, append=True, metadata=metadata)
    np.testing.assert_array_equal(read_image(path), LAYERS)
    with tifffile.TiffFile(path) as file:
        last = file.pages[-1].offset
    path.write_bytes(path.read_bytes()[:last])
    with pytest.raises(ValueError, match="damaged"):
        read_image(path)
