#!/usr/bin/env python3
"""Turn a TeaLeaf dump, or a slice of a 3D one, into a picture."""

import argparse
import math
import sys
from pathlib import Path
from typing import NamedTuple

import h5py
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

FIELDS = ("density", "energy", "temperature", "conductivity", "capacity", "source")
CHANGING = ("energy", "temperature")
MOST_PIXELS = 2000
MOST_DECADES = 12
MOST_UNDERSHOOT = 1e-5  # a share of the largest value, which the solver's error may explain


def colour_scale(low: float, high: float, linear: bool) -> Normalize:
    if linear or high <= 0 or low == high or low < -high * MOST_UNDERSHOOT:
        return Normalize(low, high)
    return LogNorm(max(low, high / 10**MOST_DECADES), high, clip=True)


class Plane(NamedTuple):
    """A 2D field, or a slice of a 3D one."""

    across: str
    up: str
    extent: tuple[float, ...]
    cells: tuple[int | slice, ...]  # an index into the dataset
    place: str  # for the title


def plane_of(dump: h5py.File, field: str, axis: str | None, index: int | None) -> Plane:
    if field not in dump:
        raise ValueError(f"it has no {field}")
    shape = dump[field].shape
    if len(shape) not in (2, 3):
        raise ValueError(f"its {field} is neither 2D nor 3D")
    cells = dict(zip("zyx"[-len(shape) :], shape, strict=True))
    ends = {
        a: (dump.attrs.get(a + "min", 0), dump.attrs.get(a + "max", n)) for a, n in cells.items()
    }
    # A stride keeps a mesh of any size within memory.
    chosen: dict[str, int | slice] = {
        a: slice(None, None, math.ceil(n / MOST_PIXELS)) for a, n in cells.items()
    }
    place = ""
    if "z" in cells:
        axis = axis or "z"
        index = cells[axis] // 2 if index is None else index
        if not 0 <= index < cells[axis]:
            raise ValueError(f"its cells along {axis} are numbered 0 to {cells[axis] - 1}")
        chosen[axis] = index
        low, high = ends[axis]
        place = f", {axis} = {low + (high - low) * (index + 0.5) / cells[axis]:.4g}"
    elif axis is not None or index is not None:
        raise ValueError("it is 2D, and has no slices")
    up, across = (a for a in cells if a != axis)
    return Plane(across, up, (*ends[across], *ends[up]), tuple(chosen.values()), place)


def title_of(dump: h5py.File, field: str) -> str:
    if field not in CHANGING or "time" not in dump.attrs:
        return field
    if dump.attrs.get("is_steady") and dump.attrs["step"] > 0:
        return f"steady {field}"
    return f"{field} at time {dump.attrs['time']:g}"


def draw(
    dump: h5py.File, fields: list[str], linear: bool, axis: str | None, index: int | None
) -> Figure:
    planes = [plane_of(dump, field, axis, index) for field in fields]
    left, right, bottom, top = planes[0].extent
    is_wide = right - left > 2.5 * (top - bottom)
    if is_wide:
        size, grid = (
            (9.0, (1 + 7 * (top - bottom) / (right - left)) * len(fields)),
            (len(fields), 1),
        )
    else:
        size, grid = (4.8 * len(fields), 4.0), (1, len(fields))
    figure = Figure(figsize=size, layout="constrained")
    panels = figure.subplots(*grid, squeeze=False).flat
    for axes, field, plane in zip(panels, fields, planes, strict=True):
        values = dump[field][plane.cells].astype(float)
        image = axes.imshow(
            values,
            origin="lower",
            extent=plane.extent,
            cmap="inferno" if field in CHANGING else "cividis",
            norm=colour_scale(values.min(), values.max(), linear),
        )
        axes.set(title=title_of(dump, field) + plane.place, xlabel=plane.across, ylabel=plane.up)
        figure.colorbar(image, ax=axes, aspect=6 if is_wide else 20)
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("-o", "--out", type=Path, help="default: the dump's name, ending in .png")
    parser.add_argument(
        "--field", action="append", choices=FIELDS, help="may be repeated (default: temperature)"
    )
    parser.add_argument("--linear", action="store_true", help="colour by value, not by logarithm")
    parser.add_argument(
        "--axis", choices=("x", "y", "z"), help="that a slice lies across (default: z)"
    )
    parser.add_argument(
        "--index", type=int, help="of the slice's cells on it, from 0 (default: the middle)"
    )
    options = parser.parse_args()
    picture = options.out or options.dump.with_suffix(".png")
    try:
        if picture.exists() and picture.samefile(options.dump):
            raise ValueError("the picture would overwrite the dump")
        with h5py.File(options.dump, "r") as dump:
            figure = draw(
                dump, options.field or ["temperature"], options.linear, options.axis, options.index
            )
        figure.savefig(picture, dpi=110)
    except (OSError, KeyError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: error: cannot plot {options.dump}: {error}\n")
    print(picture)
    return 0


if __name__ == "__main__":
    sys.exit(main())
