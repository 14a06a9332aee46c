"""What a deck or a file gives is used or refused, and never dropped."""

import shutil

import h5py
import numpy as np
import pytest

import support
from field_files import PATCH_DECK, Body, assert_fields_close, patch_start, read, solved, write

BACKGROUND = {"conductivity": 2, "capacity": 3, "temperature": 1}
HEATER = {"conductivity": 7, "source": 40, "temperature": 2, "geometry": "rectangle"}
HEATER |= {"xmin": 0, "xmax": 2.5, "ymin": 2, "ymax": 5}
EXTENT = {"x": (-1, 6), "y": (2, 13)}
ROUGH = np.random.default_rng(5).uniform(1, 2, (11, 14))


def heater_deck(**changes):
    """A property that is None is left out."""
    heater = {key: value for key, value in (HEATER | changes).items() if value is not None}
    return PATCH_DECK | {"states": (BACKGROUND, heater)}


def heated(temperature, steps, sides=None, **changes):
    """The datasets after so many steps with heater_deck()'s materials."""
    is_heater, heater = patch_start()[0] < 1, {"capacity": 1} | HEATER | changes
    fields = {
        name: np.where(is_heater, heater[name] or 0, BACKGROUND.get(name, 0)).astype(float)
        for name in ("conductivity", "capacity", "source")
    }
    after = Body(fields | {"temperature": temperature}, EXTENT, 0.25, sides or {}).after(steps)
    return {"temperature": after["temperature"]}


@pytest.mark.parametrize("names", [["temperature"], ["density", "energy"]])
def test_an_initial_file_takes_the_materials_that_it_lacks_from_the_deck(
    tealeaf, deck, tmp_path, names
):
    deck(**heater_deck(), checkpoint_frequency=2)
    write(tmp_path / "mine.h5", **dict.fromkeys(names, ROUGH))
    for start in [], ["--restart", "tea.checkpoint.h5"]:
        run = tealeaf("--initial", "mine.h5", *start, "--dump", "end.h5", ranks=3)
        assert run.report["warnings"] == []
        assert_fields_close(read(tmp_path / "end.h5"), heated(ROUGH ** len(names), 3))


def test_a_file_s_own_material_wins_with_a_note(tealeaf, deck, tmp_path):
    deck(**heater_deck())
    write(tmp_path / "mine.h5", temperature=ROUGH, source=np.zeros((11, 14)))
    run = tealeaf("--initial", "mine.h5", "--dump", "end.h5")
    assert run.report["notes"] == ["the source in mine.h5 is used, and not the deck's"]
    assert_fields_close(read(tmp_path / "end.h5"), heated(ROUGH, 3, source=0))


@pytest.mark.parametrize("option", ["--restart", "--initial"])
@pytest.mark.parametrize(
    "change", [{"source": -5}, {"source": None}, {"conductivity": 0.1}, {"capacity": 9}], ids=str
)
def test_a_changed_deck_takes_effect_on_a_dump(tealeaf, deck, tmp_path, option, change):
    deck(**heater_deck(), end_step=1)
    tealeaf("--dump", "first.h5")
    deck(**heater_deck(**change), end_step=3)
    tealeaf(option, "first.h5", "--dump", "end.h5", ranks=2)
    expected = heated(
        read(tmp_path / "first.h5")["temperature"], 2 + (option == "--initial"), **change
    )
    assert_fields_close(read(tmp_path / "end.h5"), expected)


def test_a_restart_takes_a_changed_density(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK, end_step=1)
    tealeaf("--dump", "first.h5")
    background, patch = PATCH_DECK["states"]
    deck(**PATCH_DECK | {"states": (background, patch | {"density": 2})}, end_step=2)
    tealeaf("--restart", "first.h5", "--dump", "end.h5")
    expected = solved(np.full((11, 14), 2.0), read(tmp_path / "first.h5")["temperature"], 1)
    assert_fields_close(read(tmp_path / "end.h5"), expected)


def test_a_restart_after_initial_sees_other_sides_and_an_edited_source(tealeaf, deck, tmp_path):
    deck(**heater_deck(), end_step=1)
    write(tmp_path / "mine.h5", temperature=ROUGH, source=ROUGH)
    tealeaf("--initial", "mine.h5", "--dump", "first.h5")
    write(tmp_path / "mine.h5", temperature=ROUGH, source=np.zeros((11, 14)))
    changes = ["--set", "end_step=2", "--set", "boundary_xmin=temperature=9"]
    run = tealeaf("--initial", "mine.h5", "--restart", "first.h5", *changes, "--dump", "end.h5")
    assert "was made with other states or sides" in run.report["warnings"][0]
    start, sides = read(tmp_path / "first.h5")["temperature"], {"xmin": {"temperature": 9}}
    assert_fields_close(read(tmp_path / "end.h5"), heated(start, 1, sides, source=0))


@pytest.mark.parametrize("name", ["Source", "sources", "heat_source", "fields/source", "capcity"])
def test_a_misnamed_dataset_is_refused(tealeaf, deck, tmp_path, name):
    deck(**PATCH_DECK)
    write(tmp_path / "mine.h5", **dict.fromkeys(["density", "energy", name], ROUGH))
    meant = "capacity" if name == "capcity" else "source"
    error = tealeaf("--initial", "mine.h5", status=2).error
    assert f"/{name} would be ignored. Rename it /{meant}" in error


def test_any_other_field_is_named_as_unused(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK)
    write(tmp_path / "mine.h5", density=ROUGH, energy=ROUGH, q=ROUGH, x=np.arange(14))
    (warning,) = tealeaf("--initial", "mine.h5").report["warnings"]
    assert warning.endswith("are not used: /q")


@pytest.mark.parametrize("option", ["--restart", "--initial"])
@pytest.mark.parametrize("field", ["energy", "temperature"])
def test_whichever_of_energy_and_temperature_was_edited_is_used(
    tealeaf, deck, tmp_path, option, field
):
    deck(**PATCH_DECK)
    tealeaf("--set", "end_step=1", "--dump", "first.h5")
    with h5py.File(tmp_path / "first.h5", "r+") as file:
        file[field][...] = ROUGH
        del file.attrs["checksum"]
    tealeaf(option, "first.h5", "--dump", "end.h5", ranks=3)
    density = patch_start()[0]
    start = ROUGH * (density if field == "energy" else 1)
    assert_fields_close(
        read(tmp_path / "end.h5"), solved(density, start, 2 + (option == "--initial"))
    )


def test_an_energy_and_a_temperature_that_disagree_are_refused(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK)
    path = write(
        tmp_path / "mine.h5", density=ROUGH, energy=300 / ROUGH, temperature=300 + 1e-7 * ROUGH
    )
    error = tealeaf("--initial", path, ranks=2, status=2).error
    exec(error.split("Python: ")[1], {"h5py": h5py, "path": path})
    tealeaf("--initial", path, "--dump", "end.h5")
    assert_fields_close(read(tmp_path / "end.h5"), solved(ROUGH, 300 + 1e-7 * ROUGH, 3))


@pytest.mark.parametrize("attribute", ["step", "time", "error_sum"])
def test_an_edited_attribute_is_refused_until_the_checksum_is_deleted(
    tealeaf, deck, tmp_path, attribute
):
    deck(**PATCH_DECK, end_step=9)
    tealeaf("--set", "end_step=2", "--dump", "new.h5")
    shutil.copy(support.ROOT / "tests/data/release-1.1.0/dump.h5", tmp_path / "old.h5")
    for name in ["new.h5"] + ["old.h5"] * (attribute != "error_sum"):
        with h5py.File(tmp_path / name, "r+") as file:
            file.attrs[attribute] += 1
        error = tealeaf("--restart", name, status=2).error
        assert "step, time and other attributes do not match" in error
        exec(error.split("Python: ")[1], {"h5py": h5py, "path": tmp_path / name})
        tealeaf("--restart", name)


def test_a_steady_run_needs_no_temperature_and_takes_booleans(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK, tl_steady=True, boundary_xmin="temperature=0")
    write(tmp_path / "mine.h5", conductivity=ROUGH, source=ROUGH > 1.5)
    run = tealeaf("--initial", "mine.h5")
    assert run.report["heat_flow"] == pytest.approx({"xmin": -0.5 * (ROUGH > 1.5).sum()})


def test_a_compression_that_hdf5_lacks_is_named(tealeaf, deck, tmp_path):
    deck(**PATCH_DECK)
    with h5py.File(tmp_path / "mine.h5", "w") as file:
        file["density"] = ROUGH
        file.create_dataset("energy", data=np.ones((11, 14)), compression="lzf")
    error = tealeaf("--initial", "mine.h5", status=2, env={"HDF5_PLUGIN_PATH": "none"}).error
    assert "/energy is compressed with lzf" in error


@pytest.mark.parametrize(
    "state",
    [{"temperature": 1e308, "source": 1e308}, {"temperature": 1e307}],
    ids=["the answer", "the sums"],
)
def test_an_overflow_is_an_error(tealeaf, deck, state):
    deck(
        [{"conductivity": 1} | state],
        initial_timestep=1,
        xmax=1 if "source" in state else 99,
        ymax=1,
    )
    run = tealeaf(status=None)
    assert run.status in (2, 3) and "overflow" in run.error
