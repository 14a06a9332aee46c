"""Reading and writing field files with h5py, and the fields that they should hold."""

import h5py
import numpy as np

from support import rectangle

FIELDS = ("density", "energy", "temperature")

# No edge of the patch lies near a cell's, and no symmetry can hide a transposition.
PATCH_DECK = {
    "states": ({"density": 2, "energy": 0.5}, rectangle(0.25, 30, 0.2, 2.3, 2.7, 4.9)),
    **{"x_cells": 14, "y_cells": 11, "xmin": -1, "xmax": 6, "ymin": 2, "ymax": 13},
    "initial_timestep": 0.25,
}


def patch_start():
    """The density and temperature that PATCH_DECK paints."""
    density, energy = np.full((11, 14), 2.0), np.full((11, 14), 0.5)
    density[0:3, 2:7], energy[0:3, 2:7] = 0.25, 30
    return density, density * energy


def solved(density, temperature, steps):
    """The fields after some steps on PATCH_DECK's mesh, by a dense direct solve."""
    cell = np.arange(density.size).reshape(density.shape)
    conductivity = 1 / density.ravel()
    matrix = np.eye(density.size)
    for first, second, width in ((cell[:, :-1], cell[:, 1:], 0.5), (cell[:-1], cell[1:], 1.0)):
        for a, b in zip(first.ravel(), second.ravel(), strict=True):
            face = 0.25 / width**2 * (conductivity[a] + conductivity[b]) / 2
            matrix[[a, b, a, b], [a, b, b, a]] += [face, face, -face, -face]
    for _ in range(steps):
        temperature = np.linalg.solve(matrix, temperature.ravel()).reshape(density.shape)
    return {"density": density, "energy": temperature / density, "temperature": temperature}


def assert_fields_close(found, expected):
    for name in FIELDS:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-11, err_msg=name)


def read(path):
    """The datasets and the root attributes."""
    with h5py.File(path) as file:
        return {name: dataset[()] for name, dataset in file.items()} | dict(file.attrs)


def write(path, **datasets):
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file[name] = values
    return path
