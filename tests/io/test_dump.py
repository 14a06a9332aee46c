import shutil
import subprocess

import numpy as np
import pytest

from field_files import (
    BODIES,
    FIELDS,
    MATERIALS,
    PATCH_DECK,
    assert_fields_close,
    documented_checksums,
    patch_start,
    read,
    solved,
    write,
)


@pytest.mark.parametrize(("ranks", "split"), [(1, "1x1"), (3, "3x1"), (5, "1x5"), (4, "2x2")])
def test_dump_holds_the_solution(tealeaf, deck, tmp_path, ranks, split):
    deck(**PATCH_DECK)
    tealeaf("--dump", "end.h5", "--decomposition", split, ranks=ranks)
    dump = read(tmp_path / "end.h5")
    assert_fields_close(dump, solved(*patch_start(), steps=3))
    assert all(dump[name].dtype == np.float64 for name in FIELDS)
    np.testing.assert_array_equal(dump["x_edges"], np.linspace(-1, 6, 15))
    np.testing.assert_array_equal(dump["y_edges"], np.linspace(2, 13, 12))
    header = {"format_version": 1, "step": 3, "time": 0.75, "xmin": -1, "ymax": 13, "y_cells": 11}
    assert {name: dump[name] for name in header} == header
    assert {path.name for path in tmp_path.iterdir()} == {
        "tea.in",
        "tea.out",
        "report.yaml",
        "end.h5",
    }


@pytest.mark.parametrize(
    ("name", "split"),
    [("3d", (1, 1, 3)), ("2d materials", (3, 1)), ("3d materials", (2, 2, 2))],
    ids=str,
)
def test_dump_holds_three_axes_and_the_materials_that_the_run_has(tealeaf, tmp_path, name, split):
    body = BODIES[name]
    body.write(tmp_path)
    options = "--initial", "start.h5", "--dump", "end.h5", "--decomposition"
    tealeaf(*options, "x".join(map(str, split)), ranks=np.prod(split))
    dump = read(tmp_path / "end.h5")
    assert_fields_close(dump, body.after(3))
    for material in MATERIALS:
        assert np.array_equal(dump.get(material), body.fields.get(material))
    for axis, ends in body.extent.items():
        assert (dump[f"{axis}min"], dump[f"{axis}max"]) == ends
        np.testing.assert_allclose(
            dump[f"{axis}_edges"], np.linspace(*ends, dump[f"{axis}_cells"] + 1)
        )
    assert dump["format_version"] == 2
    documented = documented_checksums(tmp_path / "end.h5")
    assert len(documented) == 4 and documented.items() <= dump.items()
    gained = body.fields.get("capacity", 1) * (dump["temperature"] - body.fields["temperature"])
    volume = np.prod(np.diff(list(body.extent.values())))
    assert dump["heat_added"] == pytest.approx(gained.mean() * volume, abs=1e-9)


@pytest.mark.parametrize(
    ("state", "settings", "version"),
    [
        ({"temperature": 2}, {"tl_face_mean": "arithmetic"}, 1),
        ({"energy": 2}, {"tl_face_mean": "harmonic"}, 2),
        ({"energy": 2}, {"boundary xmin flux=0": True}, 2),
        ({"energy": 2, "capacity": 1}, {}, 2),
        ({"energy": 2}, {"z_cells": 1}, 2),
    ],
)
def test_only_what_format_1_cannot_hold_needs_format_2(
    tealeaf, deck, tmp_path, state, settings, version
):
    deck([{"density": 1} | state], end_step=1, **settings)
    tealeaf("--dump", "end.h5")
    dump = read(tmp_path / "end.h5")
    assert (dump["format_version"], "heat_added" in dump) == (version, version == 2)
    assert dump["temperature"].ndim == 2 + ("z_cells" in settings)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("shape", "split"),
    [
        pytest.param((1025, 1024), (1, 2), id="ranks with unequal numbers of bands"),
        pytest.param((3, 2 * 2**19 + 3), (2, 1), id="rows longer than a band"),
        pytest.param((1031, 1535), (3, 1), id="tiles whose own bands would differ in height"),
        pytest.param((1025, 2047), (2, 2), id="a row of tiles that ends before the other"),
        pytest.param((3, 5, 7), (3, 1, 2), id="layers of tiles with unequal numbers of planes"),
    ],
)
def test_every_cell_of_a_mesh_of_several_bands_lands_in_place(
    tealeaf, deck, tmp_path, shape, split
):
    # A uniform temperature does not change, so each value in the dump is known exactly.
    density = 1.0 + np.arange(np.prod(shape)).reshape(shape)
    write(tmp_path / "start.h5", density=density, temperature=np.full(shape, 3.0))
    deck((), **dict(zip(["x_cells", "y_cells", "z_cells"], shape[::-1], strict=False)), end_step=1)
    options = ("--initial", "start.h5", "--dump", "end.h5", "--decomposition")
    tealeaf(*options, "x".join(map(str, split)), ranks=np.prod(split))
    dump = read(tmp_path / "end.h5")
    assert np.array_equal(dump["density"], density)
    assert np.array_equal(dump["energy"], 3 / density)
    assert np.all(dump["temperature"] == 3)
    assert np.allclose(dump["x_edges"], np.linspace(0, 10, shape[-1] + 1), rtol=1e-14, atol=0)


def test_idle_ranks_do_not_hold_up_a_dump(tealeaf, deck, tmp_path):
    deck([{"density": 4, "energy": 2}], x_cells=2, y_cells=1)
    tealeaf("--dump", "end.h5", ranks=3)
    assert read(tmp_path / "end.h5")["temperature"].tolist() == [[8, 8]]


@pytest.mark.skipif(not shutil.which("h5dump"), reason="h5dump (hdf5-tools) is not installed")
def test_h5dump_reads_a_dump(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK)
    tealeaf("--dump", "end.h5", ranks=2)
    command = ["h5dump", "-d", "/density", "-s", "2,5", "-c", "1,3", tmp_path / "end.h5"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "H5T_IEEE_F64LE" in text
    assert "( 11, 14 )" in text
    assert "(2,5): 0.25, 0.25, 2" in text


def test_long_paths_and_colons_are_ordinary(tealeaf, deck, tmp_path):
    folder = tmp_path / ("a" * 200) / ("b" * 200) / "12:30 run"
    folder.mkdir(parents=True)
    deck()
    run = tealeaf("--dump", folder / "nfs:end.h5", ranks=2)
    assert read(folder / "nfs:end.h5")["step"] == run.summary["step"] == 3


def test_dump_goes_through_a_link_and_keeps_the_permissions(tealeaf, deck, tmp_path):
    (tmp_path / "real.h5").touch(mode=0o600)
    (tmp_path / "link.h5").symlink_to("real.h5")
    deck()
    tealeaf("--dump", "link.h5")
    assert (tmp_path / "link.h5").is_symlink()
    assert (tmp_path / "real.h5").stat().st_mode & 0o777 == 0o600
    assert read(tmp_path / "real.h5")["step"] == 3
