"""States painted by row spans, against a cell-by-cell test of the documented rules."""

import random

import h5py
import numpy as np
import pytest


def random_state(rng, mesh):
    """Shapes may stick out of the domain, and half of their edges lie on a cell's face."""

    def coordinate(axis):
        least, most, cells = mesh[f"{axis}min"], mesh[f"{axis}max"], mesh[f"{axis}_cells"]
        position = rng.randint(-2, cells + 2) + rng.choice([0, rng.random()])
        return least + (most - least) * position / cells

    geometry = rng.choice(["rectangle", "circle", "point"])
    state = {"density": rng.uniform(0.1, 9), "energy": rng.uniform(0, 9), "geometry": geometry}
    state |= {"xmin": coordinate("x"), "ymin": coordinate("y")}
    if geometry == "rectangle":
        for axis in "xy":
            state[f"{axis}max"] = max(coordinate(axis), state[f"{axis}min"] + 1e-3)
    if geometry == "circle":
        state["radius"] = rng.uniform(0, 2)
    return state


def expected_density(mesh, states):
    dx, dy = ((mesh[f"{a}max"] - mesh[f"{a}min"]) / mesh[f"{a}_cells"] for a in "xy")
    left, low = np.meshgrid(
        mesh["xmin"] + dx * np.arange(mesh["x_cells"]),
        mesh["ymin"] + dy * np.arange(mesh["y_cells"]),
    )
    density = np.full(left.shape, states[0]["density"])
    for state in states[1:]:
        x, y = state["xmin"] + dx / 100, state["ymin"] + dy / 100
        if state["geometry"] == "rectangle":
            inside = (left + dx >= x) & (left < state["xmax"] - dx / 100)
            inside &= (low + dy >= y) & (low < state["ymax"] - dy / 100)
        elif state["geometry"] == "circle":
            inside = np.hypot(left + dx / 2 - x, low + dy / 2 - y) <= state["radius"]
        else:
            inside = (left <= x) & (x < left + dx) & (low <= y) & (y < low + dy)
        density[inside] = state["density"]
    return density


@pytest.mark.parametrize(("seed", "ranks"), [(1, 1), (2, 1), (3, 1), (4, 3), (5, 7)])
def test_random_states(tealeaf, deck, tmp_path, seed, ranks):
    rng = random.Random(seed)
    mesh = {"x_cells": rng.randint(30, 90), "y_cells": rng.randint(9, 29)}
    mesh |= {"xmin": rng.uniform(-5, 0), "xmax": 7.3, "ymin": rng.uniform(-3, 1), "ymax": 6}
    states = [{"density": 2.0, "energy": 1.0}, *(random_state(rng, mesh) for _ in range(40))]
    deck(states, end_step=1, **mesh)
    run = tealeaf("--dump", "final.h5", ranks=ranks)

    expected = expected_density(mesh, states)
    assert len(np.unique(expected)) > 10
    with h5py.File(tmp_path / "final.h5") as dump:
        np.testing.assert_array_equal(dump["density"], expected)
    assert sum("is a point" in note for note in run.report["notes"]) == 1
