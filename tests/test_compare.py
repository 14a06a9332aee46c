import numpy as np
import pytest

from field_files import write

RESULTS = "agrees", "differs", "absent"


def rows(run):
    words = (line.split() for line in run.stdout.splitlines())
    return {line[0]: line[1:] for line in words if line[1:] and line[-1] in RESULTS}


@pytest.mark.parametrize(
    ("shape", "ranks"),
    [((7, 5), 1), ((1300, 901), 3), ((2, 2**19 + 77), 1), ((4, 7, 5), 3)],
    ids=str,
)
def test_figures_match_numpy(tealeaf, tmp_path, shape, ranks):
    random = np.random.default_rng(1)
    a = random.uniform(1, 2, shape)
    b = a + random.normal(0, 1e-3, shape)
    worst = np.subtract(shape, range(1, len(shape) + 1))
    b[tuple(worst)] += 0.25
    write(tmp_path / "a.h5", density=a, temperature=a)
    write(tmp_path / "b.h5", density=a, temperature=b)
    table = rows(tealeaf("--compare", "a.h5", "b.h5", status=1, ranks=ranks))

    largest = abs(a - b).max()
    expected = [largest, largest / max(a.max(), b.max()), np.sqrt(np.mean((a - b) ** 2))]
    assert list(map(float, table["temperature"][:3])) == pytest.approx(expected, rel=1e-6)
    assert table["temperature"][3:] == [*map(str, worst), "differs"]
    assert (float(table["density"][0]), table["density"][-1]) == (0, "agrees")
    assert table["energy"][-1] == "absent"


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_tolerance_is_relative_at_any_scale(tealeaf, tmp_path, scale):
    write(tmp_path / "a.h5", energy=scale * np.array([[4.0, 1.0]]))
    write(tmp_path / "b.h5", energy=scale * np.array([[4.0, 1.004]]))
    tealeaf("--compare", "a.h5", "b.h5", "--tolerance", 0.00099, status=1)
    run = tealeaf("--compare", "a.h5", "b.h5", "--tolerance", 0.00101)
    assert float(rows(run)["energy"][2]) / scale == pytest.approx(0.004 / np.sqrt(2), rel=1e-5)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_not_finite_never_agrees(tealeaf, tmp_path, bad):
    write(tmp_path / "a.h5", energy=[[1, 1, 1], [1, 1, bad]])
    run = tealeaf("--compare", "a.h5", "a.h5", "--tolerance", 1e300, status=1)
    assert rows(run)["energy"] == ["inf", "inf", "inf", "1", "2", "differs"]


def test_materials_are_compared_if_a_file_has_them(tealeaf, tmp_path):
    write(tmp_path / "a.h5", conductivity=[[1, 2]], source=[[1, 2]])
    write(tmp_path / "b.h5", conductivity=[[1, 3]])
    table = rows(tealeaf("--compare", "a.h5", "b.h5", status=1))
    assert table["conductivity"][3:] == ["0", "1", "differs"]
    assert (table["source"][-1], "capacity" in table) == ("absent", False)


def test_runs_on_different_ranks_agree_and_different_steps_do_not(tealeaf, deck):
    deck()
    tealeaf("--dump", "one.h5", "--set", "dump_frequency=2")
    tealeaf("--dump", "three.h5", ranks=3)
    assert "agree within" in tealeaf("--compare", "one.h5", "three.h5").stdout
    table = rows(tealeaf("--compare", "one.00002.h5", "three.h5", status=1))
    assert [table[name][-1] for name in ("density", "energy")] == ["agrees", "differs"]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"density": np.ones((3, 2))}, "of 3 x 2 cells, with b.h5, of 2 x 3"),
        ({"density": np.ones((1, 2, 3))}, "of 3 x 2 cells, with b.h5, of 3 x 2 x 1"),
        ({"energy": np.ones((2, 3))}, "no field in common"),
    ],
)
def test_files_that_cannot_be_compared(tealeaf, tmp_path, second, message):
    write(tmp_path / "a.h5", density=np.ones((2, 3)))
    write(tmp_path / "b.h5", **second)
    assert message in tealeaf("--compare", "a.h5", "b.h5", status=2, ranks=2).error
