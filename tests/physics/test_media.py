"""The built-in media, against what their definitions imply."""

import numpy as np
import pytest
from scipy.ndimage import binary_dilation
from scipy.stats import norm

import field_files
import tealeaf as library
from built_models import each_model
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


def random_bits(seed, i, j, k):
    """SplitMix64 over the seed, a 0 for the conductivity, and the place."""
    bits = np.zeros(np.broadcast(i, j, k).shape, np.uint64)
    for number in seed, 0, k, j, i:
        bits += np.uint64(0x9E3779B97F4A7C15) * (number + np.ones(bits.shape, int)).astype("u8")
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    return bits


def lognormal(seed, shape):
    """A Gaussian bump on every fourth point, out to four points on either side."""
    points = [np.arange(-3, cells // 4 + 5) for cells in shape]
    bits = random_bits(seed, *np.meshgrid(*points, indexing="ij")[::-1])
    noise = (bits[..., None].view("u2").sum(axis=-1) - 2.0 * 0xFFFF) * np.sqrt(3) / 0x10000
    for cells, along in zip(shape, points, strict=True):
        distance = np.arange(cells) / 4 - along[:, None]
        bumps = np.exp(-(distance**2) / 2) / np.pi**0.25 * (distance >= -4) * (distance < 4)
        noise = np.tensordot(noise, bumps, (0, 0))
    return 10 ** (3 + noise.clip(-3, 3))


def islands(seed, shape):
    places = np.meshgrid(*(np.arange(-4, cells + 4) for cells in shape), indexing="ij")
    ball = np.square(np.indices((9, 9, 9)) - 4).sum(axis=0) <= 16
    is_centre = (random_bits(seed, *places[::-1]) >> np.uint64(11)) / 2**53 < 0.15 / ball.sum()
    return np.where(binary_dilation(is_centre, ball)[4:-4, 4:-4, 4:-4], 1e4, 1)


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize("medium", [lognormal, islands])
def test_every_model_makes_the_cells_that_numpy_does(tealeaf, tmp_path, model, medium):
    options = "-x", 41, "-y", 23, "-z", 30, "--medium-seed", 4, *model
    found = conductivity_of(tealeaf, tmp_path, medium.__name__, *options)
    np.testing.assert_allclose(found, medium(4, (30, 23, 41)), rtol=1e-12)
    assert found.max() > 100 * found.min()


def test_noise_joins_up_where_its_pieces_meet():
    """A mesh of more than a million cells is made in pieces, and a narrower one whole."""
    options = {"medium": "lognormal", "x_cells": 1100, "tl_solver": "jacobi", "model": "serial"}
    rows = [library.Simulation(y_cells=1000, **options).density[940:, :100]]
    rows.append(library.Simulation(y_cells=1000, **options | {"x_cells": 100}).density[940:])
    np.testing.assert_array_equal(*rows)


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
