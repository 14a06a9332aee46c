"""Checks the caller's arrays, and describes them to the library."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tealeaf import _library as c
from tealeaf._dlpack import GpuArray, on_gpu
from tealeaf._results import Array, Error

Tile = tuple[slice, ...]
Cells = ArrayLike | GpuArray | Callable[[Tile], ArrayLike] | None
Checked = NDArray[Any] | GpuArray

_as_masked: Callable[[ArrayLike], Any] = np.ma.asarray  # a list of masked rows keeps its masks
_TYPES = [np.dtype(code) for code in c.TYPES]


def _on_host(name: str, values: ArrayLike) -> NDArray[Any]:
    try:
        masked = _as_masked(values)
        array: NDArray[Any] = np.asarray(masked)
        np.empty(0, array.dtype).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise Error(f"{name} must be an array of real numbers: {error}") from None
    if masked.mask.any():
        raise Error(f"{name} has masked cells, and every cell needs a value; see its filled()")
    return array


def doubles(name: str, values: ArrayLike) -> Array:
    return _on_host(name, values).astype(np.float64, copy=False)


def checked(name: str, values: Any) -> Checked:
    """Cells of any real type, where they lie. A number has no dimensions."""
    array = on_gpu(name, values) or _on_host(name, values)
    if isinstance(array, GpuArray) and array.ndim == 0:
        return np.asarray(float(values))
    if array.ndim not in (0, 2, 3):
        shapes = "(y_cells, x_cells) or (z_cells, y_cells, x_cells)"
        raise Error(f"{name} must have the shape {shapes}, not {array.shape}")
    return array


def described(array: Checked) -> c.Array:
    """It keeps what it points to. The device converts all the types that the library knows."""
    if isinstance(array, GpuArray):
        known = np.dtype(np.uint8) if array.dtype == bool else array.dtype
        description = c.Array(array.address, _TYPES.index(known), True, array.strides[::-1])
    else:
        array = np.ascontiguousarray(array, array.dtype if array.dtype in _TYPES else np.float64)
        description = c.Array(array.ctypes.data, _TYPES.index(array.dtype))
    description.owner = array
    return description


def _checked_table(table: object) -> dict[int, float]:
    if not isinstance(table, Mapping) or not table:
        raise Error("labels need a table of conductivities, such as {0: 0.0, 1: 400.0}")
    for label, conductivity in table.items():
        if not isinstance(label, int | np.integer | np.bool_):
            raise Error(f"a label must be a whole number, not {label!r}")
        if not 0 <= doubles(f"the conductivity of label {label}", conductivity).item() < np.inf:
            raise Error(
                f"the conductivity of label {label} is {conductivity}; it must be 0 or more"
            )
    return {int(label): float(conductivity) for label, conductivity in sorted(table.items())}


def _renumbered(labels: NDArray[Any], known: NDArray[np.int64]) -> NDArray[Any]:
    """Each label's place among those that are known."""
    places = np.searchsorted(known[:-1], labels)
    missing = labels[known[places] != labels]
    if missing.size:
        raise Error(f"label {missing[0]} has no conductivity")
    return places.astype(np.uint8 if known.size <= 256 else np.int32)


def labelled(labels: Checked, table: object) -> tuple[c.Array, Array]:
    """The labels, as bytes if they are on the host and few, and a conductivity for each number."""
    known = _checked_table(table)
    if isinstance(labels, np.ndarray) and labels.dtype != np.uint8:
        if labels.dtype.kind == "f" or labels.min(initial=0) < 0 or labels.max(initial=0) > 255:
            numbers = _renumbered(labels, np.array(list(known)))
            return described(numbers), np.array(list(known.values()))
        labels = labels.astype(np.uint8)  # and no view, since some libraries store true as 255
    usable = {label: k for label, k in known.items() if 0 <= label < c.MOST_LABELS}
    conductivities = np.full(max(usable, default=0) + 1, np.nan)
    conductivities[list(usable)] = list(usable.values())
    return described(labels), conductivities
