"""The built-in media, against what their definitions imply."""

import numpy as np
import pytest
from scipy.stats import norm

import field_files
from heat import Problem, assert_close

FLAT, DEEP = ("-x", 701, "-y", 530), ("-x", 90, "-y", 83, "-z", 61)


def conductivity_of(tealeaf, folder, medium, *arguments, **how):
    brief = "--set", "end_step=1", "--solver", "jacobi", "--fixed-iterations", 1
    tealeaf("--medium", medium, *brief, "--dump", "end.h5", *arguments, **how)
    return 1 / field_files.read(folder / "end.h5")["density"]


@pytest.mark.parametrize("cells", [FLAT, DEEP])
@pytest.mark.parametrize(
    ("medium", "most", "share"),
    [
        ("islands", 1e4, 1 - np.exp(-0.15)),
        ("holes", 1e4, np.exp(-0.15)),
        ("porous", 1e5, norm.sf(0.5)),
        ("layers", 1e4, 3 / 11),
    ],
)
def test_the_good_conductor_has_its_share(tealeaf, tmp_path, cells, medium, most, share):
    conductivity = conductivity_of(tealeaf, tmp_path, medium, *cells)
    assert np.unique(conductivity) == pytest.approx([1, most])
    assert (conductivity > 2).mean() == pytest.approx(share, abs=0.025)


def test_lognormal_noise_has_the_correlation_of_a_gaussian_filter(tealeaf, tmp_path):
    noise = np.log10(conductivity_of(tealeaf, tmp_path, "lognormal", *FLAT)) - 3
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.06)
    for product in noise[:, 6:] * noise[:, :-6], noise[6:] * noise[:-6]:
        assert product.mean() / noise.var() == pytest.approx(np.exp(-((6 / 8) ** 2)), abs=0.04)


def test_checkers_are_five_cells_wide(tealeaf, tmp_path):
    decades = np.log10(conductivity_of(tealeaf, tmp_path, "checkers", "-x", 700, "-y", 530))
    corners = decades[::5, ::5]
    assert (decades == np.kron(corners, np.ones((5, 5)))).all()
    assert (corners.mean(), corners.var()) == pytest.approx((3, 3), abs=0.1)


@pytest.mark.parametrize("medium", ["islands", "layers"])
def test_a_medium_depends_on_its_seed_and_not_on_the_ranks(tealeaf, tmp_path, medium):
    expected = conductivity_of(tealeaf, tmp_path, medium, *FLAT)
    assert (conductivity_of(tealeaf, tmp_path, medium, *FLAT, ranks=6) == expected).all()
    assert (conductivity_of(tealeaf, tmp_path, medium, *FLAT, "--medium-seed", 2) != expected).any()


def test_a_run_on_a_medium_is_restarted_and_repeated(tealeaf, tmp_path):
    medium = "--medium", "porous", "--medium-seed", 5, "-x", 60, "-y", 43
    tealeaf(*medium, "--set", "end_step=1", "--dump", "first.h5")
    first = field_files.read(tmp_path / "first.h5")
    later = "--set", "end_step=2", "--restart", "first.h5", "--dump", "second.h5"
    run = tealeaf(*medium, *later)
    assert run.report["warnings"] == []
    exact = Problem(first["density"], first["temperature"], dt=100).exact()
    assert_close(field_files.read(tmp_path / "second.h5")["temperature"], exact, 1e-9)
    (tmp_path / "report.yaml").rename(tmp_path / "again.yaml")
    assert tealeaf("again.yaml").summary["u"] == pytest.approx(run.summary["u"], rel=1e-9)
    assert "other states" in tealeaf(*medium, *later, "--medium-seed", 6).report["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--medium", "sponge"), "porous"),
        (("--medium-seed", 2), "needs a medium"),
        (("--medium", "holes", "--initial", "a.h5"), "both from a medium and from a.h5"),
    ],
)
def test_a_mistake_is_named(tealeaf, arguments, words):
    assert words in tealeaf(*arguments, status=2).error
