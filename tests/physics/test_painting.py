"""States as the kernel paints them, against a cell-by-cell test of the documented rules."""

import random
import re

import h5py
import numpy as np
import pytest

import tealeaf as library
from built_models import each_model

FIELDS = ("density", "conductivity", "capacity", "source")


def random_material(rng, is_plain):
    material = {"density": rng.uniform(0.1, 9), "energy": rng.uniform(0, 9)}
    if is_plain:
        return material
    extras = {name: rng.uniform(0.1, 9) for name in FIELDS[2:] if rng.random() < 0.5}
    extras["conductivity"] = rng.uniform(0.1, 9)
    if rng.random() < 0.5:
        return extras | {"temperature": rng.uniform(-9, 9)}
    return material | extras


def random_shape(rng, mesh, axes):
    """Shapes may stick out of the domain, and half of their edges lie on a cell's face."""

    def coordinate(axis):
        least, most, cells = mesh[f"{axis}min"], mesh[f"{axis}max"], mesh[f"{axis}_cells"]
        position = rng.randint(-2, cells + 2) + rng.choice([0, rng.random()])
        return least + (most - least) * position / cells

    geometry = rng.choice(["rectangle", "circle", "point"])
    shape = {"geometry": geometry} | {f"{axis}min": coordinate(axis) for axis in axes}
    if geometry == "rectangle":
        for axis in axes:
            shape[f"{axis}max"] = max(coordinate(axis), shape[f"{axis}min"] + 1e-3)
    if geometry == "circle":
        shape["radius"] = rng.uniform(0, len(axes))
    return shape


def properties(state):
    """FIELDS, and then the temperature."""
    density = state.get("density", 1)
    defaults = {"density": 1, "conductivity": 1 / density, "capacity": 1, "source": 0}
    temperature = state["temperature"] if "temperature" in state else density * state["energy"]
    return [*((defaults | state)[name] for name in FIELDS), temperature]


def expected_cells(mesh, states, axes):
    """With properties() along the last axis."""
    h = {a: (mesh[f"{a}max"] - mesh[f"{a}min"]) / mesh[f"{a}_cells"] for a in axes}
    edges = (mesh[f"{a}min"] + h[a] * np.arange(mesh[f"{a}_cells"]) for a in axes)
    low = dict(zip(axes, np.meshgrid(*edges, indexing="ij"), strict=True))
    cells = np.full((*low["x"].shape, 5), properties(states[0]))
    for state in states[1:]:
        at = {a: state[f"{a}min"] + h[a] / 100 for a in axes}
        if state["geometry"] == "rectangle":
            tests = [low[a] + h[a] >= at[a] for a in axes]
            tests += [low[a] < state[f"{a}max"] - h[a] / 100 for a in axes]
        elif state["geometry"] == "circle":
            offsets = [low[a] + h[a] / 2 - at[a] for a in axes]
            tests = [np.linalg.norm(offsets, axis=0) <= state["radius"]]
        else:
            tests = [(low[a] <= at[a]) & (at[a] < low[a] + h[a]) for a in axes]
        cells[np.all(tests, axis=0)] = properties(state)
    return cells


def can_be_drawn(mesh, state, axes):
    """It paints some cells, and a box's have nearly the volume that it has within the domain."""
    marked = [{"density": 1, "energy": 0}, state | {"temperature": 1}]
    painted = expected_cells(mesh, marked, axes)[..., -1].mean()
    if state["geometry"] != "rectangle":
        return painted > 0
    own = 1
    for least, most in ((f"{axis}min", f"{axis}max") for axis in axes):
        inside = min(state[most], mesh[most]) - max(state[least], mesh[least])
        own *= max(inside, 0) / (mesh[most] - mesh[least])
    return own > 0 and abs(painted - own) <= 0.05 * own


def random_mesh(rng, axes):
    mesh = {"x_cells": rng.randint(30, 90), "y_cells": rng.randint(9, 29)}
    mesh |= {"xmin": rng.uniform(-5, 0), "xmax": 7.3, "ymin": rng.uniform(-3, 1), "ymax": 6}
    if "z" in axes:
        mesh |= {"x_cells": 13, "z_cells": 31, "zmin": rng.uniform(-2, 2), "zmax": 9.1}
    return mesh


@pytest.mark.parametrize("axes", ["yx", "zyx"])
def test_a_state_with_a_material_is_refused_just_if_the_mesh_cannot_draw_it(axes):
    rng, refusals = random.Random(8), 0
    for _ in range(150):
        mesh = random_mesh(rng, axes)
        state = random_material(rng, is_plain=False) | random_shape(rng, mesh, axes)
        if "radius" in state:
            state["radius"] /= 5
        states = [{"conductivity": 1, "temperature": 0}, state]
        try:
            library.Simulation(states=states, model="serial", **mesh).close()
            assert can_be_drawn(mesh, state, axes)
        except library.Error as error:
            assert "state 2" in str(error) and not can_be_drawn(mesh, state, axes)
            refusals += 1
            if finer := re.findall(r"(._cells)=(\d+)", str(error)):
                finer = mesh | {key: int(cells) for key, cells in finer}
                if np.prod([finer[f"{axis}_cells"] for axis in axes]) < 1e5:
                    assert can_be_drawn(finer, state, axes)
    assert 20 < refusals < 130


@pytest.mark.parametrize(
    ("seed", "ranks", "axes", "is_plain"),
    [
        (1, 1, "yx", True),
        (2, 1, "yx", True),
        (3, 1, "yx", False),
        (4, 3, "yx", True),
        (5, 7, "yx", True),
        (6, 1, "zyx", True),
        (7, 5, "zyx", False),
    ],
)
def test_random_states(tealeaf, deck, tmp_path, seed, ranks, axes, is_plain):
    rng = random.Random(seed)
    mesh = random_mesh(rng, axes)
    states = [{"density": 2.0, "energy": 1.0} | ({} if is_plain else {"conductivity": 0.5})]
    while len(states) <= 60:
        state = random_material(rng, is_plain) | random_shape(rng, mesh, axes)
        states += [state] * int(is_plain or can_be_drawn(mesh, state, axes))
    deck(states, end_step=1, initial_timestep=1e-30, **mesh)
    run = tealeaf("--dump", "final.h5", ranks=ranks)

    *expected, temperature = np.moveaxis(expected_cells(mesh, states, axes), -1, 0)
    assert len(np.unique(temperature)) > 10
    with h5py.File(tmp_path / "final.h5") as dump:
        for name, values in zip(FIELDS[: 1 if is_plain else None], expected, strict=False):
            np.testing.assert_array_equal(dump[name], values, name)
        np.testing.assert_allclose(dump["temperature"], temperature, rtol=1e-12)
    assert sum("is a point" in note for note in run.report["notes"]) == 1


@pytest.mark.parametrize("model", each_model())
@pytest.mark.parametrize("cells", [(150, 101), (53, 29, 37)])
def test_many_states_over_many_patches_on_every_model(tealeaf, deck, tmp_path, model, cells):
    """Large ones come first, so that many patches have long lists and others are hidden."""
    rng, axes = random.Random(9), "zyx"[-len(cells) :]
    mesh = random_mesh(rng, axes) | {f"{a}_cells": n for a, n in zip("xyz", cells, strict=False)}
    shapes = [random_shape(rng, mesh, axes) for _ in range(200)]
    shapes.sort(key=lambda shape: (shape["geometry"] != "rectangle", -shape.get("radius", 0)))
    states = [random_material(rng, is_plain=True) | shape for shape in [{}, *shapes]]
    deck(states, end_step=1, **mesh)
    tealeaf("--dump", "final.h5", "--fixed-iterations", 1, "--cg-form", "original", *model)
    expected = expected_cells(mesh, states, axes)[..., 0]
    assert len(np.unique(expected)) > 80
    with h5py.File(tmp_path / "final.h5") as dump:
        np.testing.assert_array_equal(dump["density"], expected)
