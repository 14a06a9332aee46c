"""effective_conductivity(), against layers, a checkerboard and direct solves."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

import support
import tealeaf
from built_models import each_model

pytestmark = pytest.mark.filterwarnings("error::tealeaf.SimulationWarning")


def found_for(image, table=None, **keywords):
    return tealeaf.effective_conductivity(image, table, **{"model": "serial"} | keywords)


def random_image(shape, share, seed=0):
    return np.random.default_rng(seed).random(shape) < share


def faces(k, periodic, sizes):
    """For x, y and z: the cells on either side of each face, and its conductance."""
    cells = np.arange(k.size).reshape(k.shape)
    for axis, size in zip(range(k.ndim)[::-1], sizes, strict=False):
        a, b = cells, np.roll(cells, -1, axis)
        if not periodic:
            a, b = np.delete(a, -1, axis), np.delete(b, -1, axis)
        a, b = a.ravel(), b.ravel()
        yield a, b, 2 * k.flat[a] * k.flat[b] / np.maximum(k.flat[a] + k.flat[b], 1e-300) / size**2


def laplacian(k, periodic, sizes):
    a, b, g = map(np.concatenate, zip(*faces(k, periodic, sizes), strict=True))
    links = sparse.csr_matrix((g[g > 0], (a[g > 0], b[g > 0])), (k.size, k.size))
    return sparse.csgraph.laplacian(links + links.T).tocsr()


def direct(k, sizes=(1, 1, 1)):
    """Along x, by a solve on only the cells that heat from a side can reach."""
    matrix, ends = laplacian(k, False, sizes), np.zeros((2, *k.shape))
    ends[0, ..., 0], ends[1, ..., -1] = 2 * k[..., 0], 2 * k[..., -1]
    hot, cold = ends.reshape(2, -1) / sizes[0] ** 2
    parts = connected_components(matrix)[1]
    reached = np.isin(parts, parts[hot + cold > 0])
    u = np.full(k.size, np.nan)
    u[reached] = spsolve((matrix + sparse.diags(hot + cold))[reached][:, reached], hot[reached])
    return (cold * u)[reached].sum() * (k.shape[-1] * sizes[0]) ** 2 / k.size, u.reshape(k.shape)


def direct_tensor(k, sizes=(1, 1, 1)):
    """The temperature is a unit slope plus a periodic part, which is 0 in one cell of each part."""
    matrix, along = laplacian(k, True, sizes), list(faces(k, True, sizes))
    free = np.ones(k.size, bool)
    free[np.unique(connected_components(matrix)[1], return_index=True)[1]] = False
    tensor = np.empty((k.ndim, k.ndim))
    for driven, (a, b, g) in enumerate(along):
        inflow, u = np.bincount(b, g, k.size) - np.bincount(a, g, k.size), np.zeros(k.size)
        u[free] = spsolve(matrix[free][:, free], inflow[free] * sizes[driven])
        for axis, (a, b, g) in enumerate(along):
            falls = u[a] - u[b] + sizes[axis] * (axis == driven)
            tensor[axis, driven] = (g * falls).sum() * sizes[axis] / k.size
    return tensor


@pytest.mark.parametrize("shape", [(7, 12), (7, 5, 12)])
def test_layers_conduct_as_their_means(shape):
    labels = np.broadcast_to(np.arange(12) % 3, shape)
    table, size = {0: 0.5, 1: 400.0, 2: 3.0}, (2e-9, 3e-9, 7e-9)[: len(shape)]
    along, across = 403.5 / 3, 3 / (2 + 1 / 400 + 1 / 3)
    for axis, expected in zip("xyz", [across, along, along][: len(shape)], strict=False):
        found = found_for(labels, table, axis=axis, voxel_size=size)
        assert found.conductivity == pytest.approx(expected, rel=1e-9)
        assert found.tortuosity == pytest.approx(along / expected, rel=1e-9)
        assert found.percolates and found.tensor is None
    tensor = found_for(labels, table, periodic=True, voxel_size=size).tensor
    assert tensor == pytest.approx(np.diag([across, along, along][: len(shape)]), abs=1e-7)


def test_a_checkerboard_tends_to_the_geometric_mean():
    def error(cells):
        squares = np.indices((2 * cells, 4 * cells)) // cells
        found = found_for(squares.sum(0) % 2, {0: 1.0, 1: 4.0}, periodic=True)
        return 1 - found.conductivity / 2

    # The temperature goes as r^exponent where four squares meet, and the error as its square.
    exponent = 4 / np.pi * np.arctan(np.sqrt(1 / 4))
    assert error(32) / error(64) == pytest.approx(2 ** (2 * exponent), rel=0.02)


def check_pores(model, shape, share):
    pores, sizes = random_image(shape, share), (1, 1.5, 0.8)[: len(shape)]
    keywords = dict(zip(["model", "device"], model[1::2], strict=False), voxel_size=sizes)
    expected, u = direct(pores * 2.0, sizes)
    assert expected > 0 and np.isnan(u[pores]).any()
    found = found_for(pores, {0: 0, 1: 2}, **keywords)
    assert found.conductivity == pytest.approx(expected, rel=1e-7)
    assert found.tortuosity == pytest.approx(2 * pores.mean() / expected, rel=1e-7)
    assert found.temperature[u == u] == pytest.approx(u[u == u], abs=1e-7)
    assert np.vdot(found.gradient(), 2 * pores) == pytest.approx(expected, rel=1e-7)
    tensor = found_for(pores, {0: 0, 1: 2}, periodic=True, **keywords).tensor
    assert tensor == pytest.approx(direct_tensor(pores * 2.0, sizes), abs=1e-7 * expected)


@pytest.mark.parametrize("model", each_model())
def test_pores_with_islands_and_dead_ends_match_a_direct_solve(model):
    """In a process of its own, which can load the libraries that the model needs."""
    script = f"""
from test_voxels import check_pores
check_pores({model}, (23, 31), 0.68)
check_pores({model}, (11, 13, 17), 0.38)
print("done")"""
    assert support.run_python(script) == "done\n"


@pytest.mark.parametrize("solid", [0, 1e-9])
def test_a_pore_may_hang_by_the_side_that_joins_an_odd_number_of_cells(solid):
    """There the last block is short, and aggregates on either side may be too far apart to link."""
    random = np.random.default_rng(140)
    shape = tuple(random.integers(5, 70, 2))
    k = (random.random(shape) < random.uniform(0.5, 0.75)) * np.where(
        random.random(shape) < 0.5, 1, 10 ** random.uniform(-3, 0)
    )
    found = found_for(k + solid, periodic=True, tl_multigrid_levels="aggregates")
    assert found.tensor == pytest.approx(direct_tensor(k + solid), rel=1e-4, abs=1e-10)
    assert found.iterations < 2 * 100


@pytest.mark.parametrize("contrast", [1e3, 1e9])
def test_a_great_contrast_matches_a_direct_solve(contrast):
    k = np.where(random_image((11, 13, 17), 0.45), 1, 1 / contrast)
    assert found_for(k).conductivity == pytest.approx(direct(k)[0], rel=1e-7)


@pytest.mark.parametrize("periodic", [False, True])
def test_a_sample_with_no_path_conducts_nothing(periodic):
    pores = random_image((9, 11, 14), 0.7)
    pores[..., 6] = False
    found = found_for(pores, {0: 0, 1: 1}, periodic=periodic)
    assert (found.conductivity, found.tortuosity, found.percolates) == (0, np.inf, False)
    assert found_for(pores, {0: 0, 1: 1}, periodic=periodic, axis="y").percolates
    assert not found_for(pores, {0: 0, 1: 0}, periodic=periodic).percolates


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("shape", [(5, 7), (3, 4, 5)])
def test_the_gradient_matches_finite_differences(shape, periodic):
    k = np.random.default_rng(2).lognormal(size=shape)
    k.flat[[0, 9]] = 0
    sizes = (1, 1.5, 0.8)[: len(shape)]
    gradient = found_for(k, periodic=periodic, voxel_size=sizes).gradient()

    def conductivity(k):
        return direct_tensor(k, sizes)[0, 0] if periodic else direct(k, sizes)[0]

    for cell in range(k.size):
        change = (np.arange(k.size) == cell).reshape(shape) * np.where(k > 0, 1e-4 * k, 1e-7)
        more, less = k + change, np.maximum(k - change, 0)
        slope = (conductivity(more) - conductivity(less)) / (more - less).sum()
        assert gradient.flat[cell] == pytest.approx(slope, rel=1e-5, abs=1e-8)


def test_a_gradient_is_refused_if_the_image_has_changed():
    k = np.random.default_rng(2).lognormal(size=(5, 7))
    found = found_for(k)
    k[...] = k[::-1].copy()
    with pytest.raises(tealeaf.Error, match="has changed"):
        found.gradient()


def test_a_gradient_is_refused_if_one_voxel_has_changed_a_little():
    k = np.random.default_rng(2).lognormal(size=(25, 37))
    found = found_for(k)
    k[11, 3] *= 1.001
    with pytest.raises(tealeaf.Error, match="has changed"):
        found.gradient()


def test_labels_of_any_type_and_layout_give_the_same_answer():
    pores = random_image((9, 14), 0.5)
    expected = pytest.approx(direct(np.where(pores, 5.0, 1.0))[0], rel=1e-8)
    for image, low, high in [
        (pores, False, True),
        ((pores * np.uint8(255)).view(bool), 0, 1),
        (pores * np.uint8(255), 0, 255),
        (np.asfortranarray(pores * 60000).astype(">u2"), 0, 60000),
        (np.where(pores, 10**12, -1), -1, 10**12),
        (pores.astype(np.float32), 0, 1),
        (pores.astype(int).tolist(), 0, 1),
    ]:
        assert found_for(image, {high: 5, low: 1, 77: 9}).conductivity == expected


@pytest.mark.parametrize(
    ("image", "table", "keywords", "message"),
    [
        ([[0, 3]], {0: 1, 5: 1}, {}, "label 3 has no conductivity"),
        ([[0, 9]], {0: 1, 5: 1}, {}, "label 9 has no conductivity"),
        ([[0, 700]], {0: 1}, {}, "label 700 has no conductivity"),
        ([[0, 0.5]], {0: 1, 1: 1}, {}, "label 0.5 has no conductivity"),
        ([[0, 1]], {0: 1, 1: -2}, {}, "label 1 is -2"),
        ([[0, 1]], {0: 1, "1": 2}, {}, "whole number"),
        ([[0, 1]], [1, 2], {}, "need a table"),
        ([[1, np.nan]], None, {}, "conductivity.0, 1. is"),
        ([1, 2], None, {}, "shape"),
        (2, None, {}, "shape"),
        (np.ones((0, 3)), None, {}, "y_cells"),
        ([[1, 2]], None, {"axis": "z"}, "axis must be one of x, y, not"),
        ([[1, 2]], None, {"voxel_size": (1, 0)}, "voxel_size"),
        ([[1, 2]], None, {"voxel_size": (1, 1, 1)}, "voxel_size"),
        ([[1, 2]], None, {"periodic": True}, "two cells"),
    ],
)
def test_bad_input_is_named(image, table, keywords, message):
    with pytest.raises(tealeaf.Error, match=message):
        found_for(image, table, **keywords)


@pytest.mark.thorough
def test_on_three_ranks():
    pytest.importorskip("mpi4py", reason="mpi4py is not installed")
    script = """
from mpi4py import MPI
from test_voxels import *
pores, table, world = random_image((11, 13, 17), 0.38), {0: 0, 1: 2}, MPI.COMM_WORLD
found, alone = found_for(pores, table, comm=world), found_for(pores, table)
assert found.conductivity == pytest.approx(direct(2.0 * pores)[0], rel=1e-7)
assert found.gradient() == pytest.approx(alone.gradient(), abs=1e-9)
tensor = found_for(pores, table, comm=world, periodic=True).tensor
assert tensor == pytest.approx(direct_tensor(2.0 * pores), abs=1e-8)
for label in 7, 7000:
    labels = pores.astype(int)
    labels[-1, -1, -1] = label
    with pytest.raises(tealeaf.Error, match=f"label {label} has no"):
        found_for(labels, table, comm=world)
print("done", end="")"""
    assert support.run_python(script, 3) == "done" * 3
