"""Turn a TeaLeaf dump, or a slice of a 3D one, into a picture."""

import argparse
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from numpy.typing import NDArray

Reals = NDArray[np.float64]

CHANGING = ("energy", "temperature")
MOST_PIXELS = 2000
MOST_DECADES = 12
MOST_UNDERSHOOT = 1e-5  # a share of the largest value, which the solver's error may explain
SHADES = 16  # about as many as the eye tells apart


def _entropy(values: Reals, scale: Normalize) -> float:
    """The more evenly a scale shares out its shades among the pixels, the more it shows."""
    counts, _ = np.histogram(np.clip(scale(values), 0, 1), SHADES, (0, 1))
    shares = counts[counts > 0] / values.size
    return -float(shares @ np.log(shares))


def colour_scale(pixels: Reals, kind: str = "auto") -> Normalize:
    values = pixels[np.isfinite(pixels)]
    low, high = (values.min(), values.max()) if values.size else (0, 0)
    linear = Normalize(low, high)
    if kind == "linear" or high <= 0 or low == high or low < -high * MOST_UNDERSHOOT:
        return linear
    least = max(low, high / 10**MOST_DECADES)
    log = LogNorm(least, high, clip=True)
    if kind == "log":
        return log
    gain = _entropy(np.maximum(values, least), log) - _entropy(values, linear)
    # Two materials look alike on either scale, and only one of the scales has a place for zero.
    return log if high > 10 * low and (gain > 0 or (gain == 0 and low > 0)) else linear


def edges_of(dump: h5py.File, axis: str, cells: int) -> Reals:
    name = f"{axis}_edges"
    if name not in dump:
        ends = dump.attrs.get(axis + "min", 0), dump.attrs.get(axis + "max", cells)
        return np.linspace(float(ends[0]), float(ends[1]), cells + 1)
    edges = np.array(dump[name], dtype=float)
    if edges.shape != (cells + 1,) or not (np.isfinite(edges).all() and np.all(np.diff(edges) > 0)):
        raise ValueError(f"its {name} is not {cells + 1} rising coordinates")
    return edges


def cells_under_pixels(edges: Reals) -> NDArray[np.intp]:
    """Pixels are evenly spaced, so a wide cell gets many, and a mesh of any size fits in memory."""
    widths = np.diff(edges)
    is_even = np.allclose(widths, widths[0], atol=0)
    pixels = min(len(widths), MOST_PIXELS) if is_even else MOST_PIXELS
    centres = edges[0] + (edges[-1] - edges[0]) * (np.arange(pixels) + 0.5) / pixels
    cells: NDArray[np.intp] = np.digitize(centres, edges[1:-1])
    return cells


class Plane(NamedTuple):
    """A 2D field, or a slice of a 3D one."""

    across: str
    up: str
    extent: tuple[float, float, float, float]
    pixels: Reals  # not a number outside the body
    place: str  # for the title


def plane_of(dump: h5py.File, field: str, axis: str | None, index: int | None) -> Plane:
    fields = [name for name, data in dump.items() if getattr(data, "ndim", 0) in (2, 3)]
    if field not in fields or not dump[field].size:
        raise ValueError(
            f"it has no 2D or 3D {field}; its fields are {', '.join(fields) or 'none'}"
        )
    shape = dump[field].shape
    if "outside" in dump and getattr(dump["outside"], "shape", None) != shape:
        raise ValueError(f"its outside and its {field} differ in shape")
    edges = {a: edges_of(dump, a, n) for a, n in zip("zyx"[-len(shape) :], shape, strict=True)}
    fixed, place = {}, ""
    if "z" in edges:
        axis = axis or "z"
        cells = len(edges[axis]) - 1
        index = cells // 2 if index is None else index
        if not 0 <= index < cells:
            raise ValueError(f"its cells along {axis} are numbered 0 to {cells - 1}")
        fixed, place = {axis: index}, f", {axis} = {edges[axis][index : index + 2].mean():.4g}"
    elif axis is not None or index is not None:
        raise ValueError("it is 2D, and has no slices")
    up, across = (a for a in edges if a != axis)
    rows, columns = cells_under_pixels(edges[up]), cells_under_pixels(edges[across])

    def sample(data: h5py.Dataset) -> Reals:
        lines = {
            row: data[tuple((fixed | {up: row}).get(a, slice(None)) for a in edges)][columns]
            for row in np.unique(rows)
        }
        return np.array([lines[row] for row in rows], dtype=float)

    pixels = sample(dump[field])
    if "outside" in dump and field != "outside":
        pixels[sample(dump["outside"]) != 0] = np.nan
    extent = edges[across][0], edges[across][-1], edges[up][0], edges[up][-1]
    return Plane(across, up, extent, pixels, place)


def title_of(dump: h5py.File, field: str) -> str:
    if field not in CHANGING or "time" not in dump.attrs:
        return field
    if dump.attrs.get("is_steady") and dump.attrs["step"] > 0:
        return f"steady {field}"
    return f"{field} at time {dump.attrs['time']:g}"


def draw(
    dump: h5py.File, fields: list[str], scale: str, axis: str | None, index: int | None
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
        image = axes.imshow(
            plane.pixels,
            origin="lower",
            extent=plane.extent,
            cmap="inferno" if field in CHANGING else "cividis",
            norm=colour_scale(plane.pixels, scale),
        )
        axes.set(title=title_of(dump, field) + plane.place, xlabel=plane.across, ylabel=plane.up)
        figure.colorbar(image, ax=axes, aspect=6 if is_wide else 20)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("-o", "--out", type=Path, help="default: the dump's name, ending in .png")
    parser.add_argument("--field", action="append", help="may be repeated (default: temperature)")
    either = parser.add_mutually_exclusive_group().add_argument
    for scale, text in (("linear", "value"), ("log", "logarithm, unless values are negative")):
        either(
            f"--{scale}", dest="scale", action="store_const", const=scale, help=f"colour by {text}"
        )
    parser.set_defaults(scale="auto")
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
                dump, options.field or ["temperature"], options.scale, options.axis, options.index
            )
        figure.savefig(picture, dpi=110)
    except (OSError, KeyError, TypeError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: error: cannot plot {options.dump}: {error}\n")
    print(picture)
