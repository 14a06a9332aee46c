#!/usr/bin/env python3
"""Turn a TeaLeaf dump into a picture."""

import argparse
import math
import sys
from pathlib import Path

import h5py
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

FIELDS = ("density", "energy", "temperature")
MOST_PIXELS = 2000
MOST_DECADES = 12


def colour_scale(low: float, high: float, linear: bool) -> Normalize:
    if linear or high <= 0 or low == high:
        return Normalize(low, high)
    return LogNorm(max(low, high / 10**MOST_DECADES), high, clip=True)


def draw(dump: h5py.File, fields: list[str], linear: bool) -> Figure:
    figure = Figure(figsize=(4.8 * len(fields), 4), layout="constrained")
    for axes, field in zip(figure.subplots(1, len(fields), squeeze=False)[0], fields, strict=True):
        rows, columns = dump[field].shape
        # A stride keeps a mesh of any size within memory.
        values = dump[field][
            :: math.ceil(rows / MOST_PIXELS), :: math.ceil(columns / MOST_PIXELS)
        ].astype(float)
        in_cells = {"xmin": 0, "xmax": columns, "ymin": 0, "ymax": rows}
        image = axes.imshow(
            values,
            origin="lower",
            extent=[dump.attrs.get(side, default) for side, default in in_cells.items()],
            cmap="inferno" if field != "density" else "cividis",
            norm=colour_scale(values.min(), values.max(), linear),
        )
        when = f" at time {dump.attrs['time']:g}" if "time" in dump.attrs else ""
        axes.set(title=field + (when if field != "density" else ""), xlabel="x", ylabel="y")
        figure.colorbar(image, ax=axes)
    return figure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("-o", "--out", type=Path, help="default: the dump's name, ending in .png")
    parser.add_argument(
        "--field", action="append", choices=FIELDS, help="may be repeated (default: temperature)"
    )
    parser.add_argument("--linear", action="store_true", help="colour by value, not by logarithm")
    options = parser.parse_args()
    picture = options.out or options.dump.with_suffix(".png")
    try:
        if picture.exists() and picture.samefile(options.dump):
            raise ValueError("the picture would overwrite the dump")
        with h5py.File(options.dump, "r") as dump:
            figure = draw(dump, options.field or ["temperature"], options.linear)
        figure.savefig(picture, dpi=110)
    except (OSError, KeyError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: error: cannot plot {options.dump}: {error}\n")
    print(picture)
    return 0


if __name__ == "__main__":
    sys.exit(main())
