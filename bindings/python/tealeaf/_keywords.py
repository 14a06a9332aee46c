"""Words Python's arguments as a deck has them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

import numpy as np

from tealeaf import _library as c
from tealeaf._arrays import Cells, checked
from tealeaf._results import Error

# The parts of a YAML deck that are lists or mappings.
SECTIONS = ("states", "contacts", "zones", "tables", "probes")


def encoded(value: object) -> bytes:
    text = "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
    if "\0" in text:
        raise Error(f"{text!r} holds a NUL")
    return os.fsencode(text)


def deck_of(sections: dict[str, object]) -> bytes:
    """JSON is YAML."""

    def plain(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray) else str(value)

    return json.dumps(sections, default=plain, ensure_ascii=False).encode()


def mesh_keywords(cells: dict[str, Cells]) -> dict[str, object]:
    """The size of the first array, whose cells are cubes unless extents say otherwise.

    `cells` keeps the array as it was converted, so that this is done only once.
    """
    for name, values in cells.items():
        if values is None or callable(values):
            continue
        array = cells[name] = checked(name, values)
        if array.shape:
            sides = zip(("x_cells", "y_cells", "z_cells"), array.shape[::-1], strict=False)
            return {"cubes": True, **dict(sides)}
    return {}


def boundary_keywords(boundaries: object) -> dict[str, object]:
    if boundaries is None:
        return {}
    if not isinstance(boundaries, Mapping) or not all(
        side in c.SIDES and isinstance(rule, Mapping) for side, rule in boundaries.items()
    ):
        raise Error(f"boundaries must map some of {', '.join(c.SIDES)} to dictionaries")
    return {
        f"boundary_{side}": " ".join(f"{key}={value}" for key, value in rule.items()) or "insulated"
        for side, rule in boundaries.items()
    }
