"""Start files that are large enough to be read in many pieces, and by several threads."""

import h5py
import numpy as np
import pytest

SHAPE = (523, 601)
DECK = """*tea
x_cells=601 y_cells=523 initial_timestep=1e-12 end_step=1 dump_frequency=1
*endtea
"""


@pytest.fixture
def fields(tmp_path):
    (tmp_path / "tea.in").write_text(DECK)
    random = np.random.default_rng(1)
    return {"density": random.uniform(0.5, 9, SHAPE), "energy": random.uniform(1, 2, SHAPE)}


def save(path, fields, userblock_size=None, **options):
    with h5py.File(path, "w", userblock_size=userblock_size) as file:
        for name, values in fields.items():
            file.create_dataset(name, data=values, **options)


def assert_begins_with(folder, fields):
    with h5py.File(folder / "tea.00000.h5") as file:
        assert np.array_equal(file["density"], fields["density"])
        assert np.array_equal(file["temperature"], fields["density"] * fields["energy"])


@pytest.mark.parametrize(
    ("options", "ranks"),
    [({}, 1), ({}, 3), ({"userblock_size": 512}, 1), ({"dtype": ">f8"}, 1), ({"chunks": True}, 1)],
)
def test_every_bit_arrives(tealeaf, tmp_path, fields, options, ranks):
    save(tmp_path / "mine.h5", fields, **options)
    tealeaf("--initial", "mine.h5", ranks=ranks)
    assert_begins_with(tmp_path, fields)


def test_a_link_to_another_file_is_followed(tealeaf, tmp_path, fields):
    save(tmp_path / "other.h5", {"density": fields["density"]})
    save(tmp_path / "mine.h5", {"energy": fields["energy"]})
    with h5py.File(tmp_path / "mine.h5", "r+") as file:
        file["density"] = h5py.ExternalLink("other.h5", "density")
    tealeaf("--initial", "mine.h5")
    assert_begins_with(tmp_path, fields)


def test_a_density_with_no_normal_reciprocal_is_kept(tealeaf, tmp_path, fields):
    fields["density"][400, 7], fields["energy"][400, 7] = 1.1e308, 1e-307
    save(tmp_path / "mine.h5", fields)
    tealeaf("--initial", "mine.h5", status=None)  # a CPU's mass overflows, after the first frame
    assert_begins_with(tmp_path, fields)


def test_the_last_thread_finds_a_bad_cell(tealeaf, tmp_path, fields):
    fields["energy"][522, 600] = np.nan
    save(tmp_path / "mine.h5", fields)
    assert "energy[522, 600] is nan" in tealeaf("--initial", "mine.h5", status=2).error


def test_the_threads_checksums_add_up(tealeaf, tmp_path, fields):
    save(tmp_path / "mine.h5", fields)
    tealeaf("--initial", "mine.h5")
    restart = "--restart", "tea.00001.h5", "--set", "end_step=2"
    tealeaf(*restart)
    with h5py.File(tmp_path / "tea.00001.h5", "r+") as file:
        file["energy"][522, 600] += 1
    assert "do not match its checksum" in tealeaf(*restart, status=2, report=False).error
