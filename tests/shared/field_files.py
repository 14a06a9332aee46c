"""Reading and writing field files with h5py, and the fields that they should hold."""

import re
from dataclasses import dataclass

import h5py
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

import support
from support import rectangle

FIELDS = ("density", "energy", "temperature")
VERSION_1 = support.ROOT / "tests/data/version-1.h5"
MATERIALS = ("conductivity", "capacity", "source")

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


@dataclass
class Body:
    """Fields as --initial holds them, on a mesh of either kind, with a direct solver."""

    fields: dict
    extent: dict  # the ends of "x", "y" and perhaps "z"
    dt: float
    boundaries: dict

    @property
    def shape(self):
        return self.fields["temperature"].shape

    @property
    def settings(self):
        """The keywords, without the boundaries."""
        settings = {"initial_timestep": self.dt}
        for (axis, (low, high)), cells in zip(self.extent.items(), self.shape[::-1], strict=True):
            settings |= {f"{axis}_cells": cells, f"{axis}min": low, f"{axis}max": high}
        return settings

    def write(self, folder, **settings):
        """As tea.in and start.h5."""
        lines = {
            f"boundary {side} " + " ".join(f"{key}={value}" for key, value in rule.items()): True
            for side, rule in self.boundaries.items()
        }
        support.write_deck(folder, (), **self.settings | lines | settings)
        write(folder / "start.h5", **self.fields)

    def _terms(self):
        """The heat that cells lose to their neighbours, as a matrix; and for each open side, its
        cells, what they lose there for each degree, and what they gain."""
        cell = np.arange(np.prod(self.shape)).reshape(self.shape)
        is_given = "conductivity" in self.fields
        c = np.ravel(self.fields["conductivity"] if is_given else 1 / self.fields["density"])
        loss, sides = sparse.csr_matrix((cell.size, cell.size)), {}
        for n, (axis, (low, high)) in enumerate(reversed(self.extent.items())):
            layers, h = np.moveaxis(cell, n, 0), (high - low) / self.shape[n]
            a, b = layers[:-1].ravel(), layers[1:].ravel()
            k = (2 / (1 / c[a] + 1 / c[b]) if is_given else (c[a] + c[b]) / 2) / h**2
            entries = np.r_[k, k, -k, -k], (np.r_[a, b, a, b], np.r_[a, b, b, a])
            loss += sparse.csr_matrix(entries, loss.shape)
            for side, edge in (f"{axis}min", layers[0].ravel()), (f"{axis}max", layers[-1].ravel()):
                if rule := self.boundaries.get(side):
                    resistance = h / (2 * c[edge]) + 1 / rule.get("transfer", np.inf)
                    g = ("temperature" in rule) / resistance / h
                    sides[side] = edge, g, g * rule.get("temperature", 0) + rule.get("flux", 0) / h
        return loss, sides

    def system(self, temperature):
        """A and b for a step from this temperature."""
        loss, sides = self._terms()
        capacity = np.broadcast_to(self.fields.get("capacity", 1.0), self.shape).ravel()
        diagonal = capacity.copy()
        b = capacity * temperature.ravel() + self.dt * np.ravel(self.fields.get("source", 0))
        for edge, g, gain in sides.values():
            diagonal[edge] += self.dt * g
            b[edge] += self.dt * gain
        return sparse.diags(diagonal) + self.dt * loss, b

    def heat_flow(self, temperature):
        volume = np.prod([high - low for low, high in self.extent.values()]) / temperature.size
        return {
            side: volume * np.sum(gain - g * temperature.ravel()[edge])
            for side, (edge, g, gain) in self._terms()[1].items()
        }

    def after(self, steps):
        """The datasets of a dump."""
        temperature = self.fields["temperature"]
        for _ in range(steps):
            temperature = spsolve(*self.system(temperature)).reshape(self.shape)
        fields = {"density": np.ones(self.shape)} | self.fields | {"temperature": temperature}
        return fields | {"energy": temperature / fields["density"]}


def rough_body(shape, *names, **boundaries):
    """No two cells are alike, nor two axes. `names` are its fields beside the temperature."""
    random = np.random.default_rng(4)
    fields = {name: random.uniform(0.5, 3, shape) for name in ("temperature", *names)}
    if "source" in fields:
        fields["source"] -= 1
    ends = {"x": (-1, 6), "y": (2, 13), "z": (-3, -0.5)}
    return Body(fields, dict(list(ends.items())[: len(shape)]), 0.25, boundaries)


SIDES = {"xmin": {"temperature": 4}, "ymax": {"temperature": 1, "transfer": 0.5}}
BODIES = {
    "3d": rough_body((5, 9, 7), "density"),
    "2d materials": rough_body((11, 14), "density", "capacity", "source", **SIDES),
    "3d materials": rough_body((5, 9, 7), *MATERIALS, **SIDES, zmax={"flux": 0.75}),
}


def solved(density, temperature, steps):
    """The fields after some steps on PATCH_DECK's mesh."""
    fields = {"density": density, "temperature": temperature}
    return Body(fields, {"x": (-1, 6), "y": (2, 13)}, 0.25, {}).after(steps)


def assert_fields_close(found, expected):
    for name in expected:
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


def documented_checksums(path):
    manual = (support.ROOT / "docs/files.md").read_text()
    names = {}
    exec(
        re.search(r"```python\n(import numpy as np\n\n\ndef mixed.*?)```", manual, re.S)[1],
        names,
    )
    return names["checksums"](read(path), read(path))
