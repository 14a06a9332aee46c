import itertools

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


def fortran_real(value):
    """As the edit descriptor E12.4 writes it."""
    mantissa, exponent = f"{abs(value):.3e}".split("e")
    power = int(exponent) + (value != 0)
    ending = f"E{power:+03}" if abs(power) < 100 else f"{power:+}"
    return f"{'-' * int(value < 0)}0.{mantissa.replace('.', '')}{ending}".rjust(12)


def write_fortran_frame(folder, step, cuts, newline="\n", **fields):
    """`cuts` are the blocks' limits along x, y and perhaps z. Returns the blocks' names."""
    names = []
    spans = [list(itertools.pairwise(along)) for along in cuts]
    for block in reversed(list(itertools.product(*spans))):
        # So far from 0 that four digits cannot tell a cell's edges apart.
        edges = [[fortran_real(100 + n / 30) for n in range(low, high + 1)] for low, high in block]
        edges += [["0"]] * (3 - len(block))
        part = tuple(slice(*span) for span in reversed(block))
        lines = ["# vtk DataFile Version 3.0", "vtk output", "ASCII", "DATASET RECTILINEAR_GRID"]
        lines += ["DIMENSIONS" + "".join(f"{len(along):12}" for along in edges)]
        for axis, along in zip("XYZ", edges, strict=True):
            lines += [f"{axis}_COORDINATES {len(along):5} double", *along]
        cells = np.prod([high - low for low, high in block])
        lines += [f"CELL_DATA {cells:20}", f"FIELD FieldData {len(fields)}"]
        for name, field in fields.items():
            lines += [f"{name} 1 {cells:20} double", *map(fortran_real, field[part].ravel())]
        names.append(f"tea.{len(names) + 1:05}.{step:05}.vtk")
        (folder / names[-1]).write_text(newline.join([*lines, ""]))
    return names


@pytest.mark.parametrize(
    ("cuts", "newline"),
    [(((0, 7, 12, 19), (0, 5, 11)), "\n"), (((0, 4, 9), (0, 7), (0, 5, 9, 13)), "\r\n")],
    ids=["2d", "3d"],
)
def test_fortran_blocks_are_held_to_their_digits_in_every_cell(tealeaf, tmp_path, cuts, newline):
    shape = [along[-1] for along in reversed(cuts)]
    random = np.random.default_rng(2)
    field = random.choice([-1, 1], shape) * 10 ** random.uniform(-3, 1, shape)
    field.flat[:3] = 0, 1.2345e-120, 0.99996
    changed, cold = field.copy(), (3, 4, 5)[: len(shape)]
    field[cold], changed[cold] = 0.002, 0.002001  # one unit in the last digit
    write(tmp_path / "ours.h5", temperature=field)
    (tmp_path / "ref").mkdir()
    right = write_fortran_frame(tmp_path / "ref", 5, cuts, newline, temperature=field)
    wrong = write_fortran_frame(tmp_path / "ref", 9, cuts, newline, temperature=changed)
    index = [f"!NBLOCKS {len(right):5}", *right, *wrong, ""]
    (tmp_path / "ref/tea.visit").write_text(newline.join(index))

    assert "rounded to 4 digits" in tealeaf("--compare", f"ref/{right[1]}", "ours.h5").stdout
    row = rows(tealeaf("--compare", "ours.h5", "ref/tea.visit", status=1, ranks=3))["temperature"]
    assert float(row[0]) == pytest.approx(1e-6)
    assert row[3:] == [*map(str, cold), "differs"]


@pytest.mark.parametrize("z", [(), ("-z", 5)], ids=["2d", "3d"])
def test_our_own_vtk_files_are_exact(tealeaf, z):
    options = ("--medium", "lognormal", "-x", 13, "-y", 11, *z, "--set", "visit_frequency=4")
    tealeaf(*options, "--dump", "end.h5", ranks=6)
    printed = tealeaf("--compare", "tea.visit", "end.h5", "--tolerance", 0).stdout
    assert "in 6 blocks\n" in printed
    table = rows(tealeaf("--compare", "tea.00003.00000.vtk", "end.h5", status=1))
    assert [table[name][-1] for name in ("density", "temperature")] == ["agrees", "differs"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-26], "truncated: it ends before a number"),
        (lambda text: text.replace("0.7000E+01", "**********"), "expected a number, not '*****"),
        (lambda text: text.replace("ASCII", "BINARY"), "expected ASCII, not 'BINARY'"),
        (lambda text: text.replace("0.1002E+03", "0.1000E+03"), "do not make one mesh"),
        (lambda text: text.replace("   4", "99999", 1), "expected a value for each cell"),
        (lambda text: "", "not a legacy VTK file"),
    ],
)
def test_damaged_vtk_file_is_refused(tealeaf, tmp_path, damage, message):
    names = write_fortran_frame(tmp_path, 0, ((0, 6, 9), (0, 2)), energy=np.full((2, 9), 7.0))
    (tmp_path / "tea.visit").write_text("\n".join(["!NBLOCKS 2", *names]))
    (tmp_path / names[0]).write_text(damage((tmp_path / names[0]).read_text()))
    assert message in tealeaf("--compare", "tea.visit", "tea.visit", status=2).error
