"""Find the effective conductivity and the tortuosity of a voxel image, along each axis."""

import argparse
import math
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import numpy as np

import tealeaf
from tealeaf_study.figures import duration
from tealeaf_study.voxel_files import Image, read_image
from tealeaf_study.voxel_picture import require_drawable, save_picture

NAME = "tealeaf-voxels"
BAD_INPUT, INTERRUPTED = 2, 130
MOST_LABELS_NAMED = 10

Table = dict[int, float] | None


def fail(message: object, status: int = BAD_INPUT) -> NoReturn:
    print(f"{NAME}: error:", *str(message).split(), file=sys.stderr)
    sys.exit(status)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fail(message)


def phase(text: str) -> tuple[int, float]:
    label, _, conductivity = text.partition("=")
    try:
        if 0 <= float(conductivity) < math.inf:
            return int(label), float(conductivity)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(
        f"'{text}' is not LABEL=CONDUCTIVITY, a whole number and a number of 0 or more"
    )


def sizes(text: str) -> list[float]:
    try:
        found = [float(word) for word in text.split(",")]
        if all(0 < size < math.inf for size in found):
            return found
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not positive numbers with commas between")


def parse_options() -> argparse.Namespace:
    parser = Parser(prog=NAME, description=__doc__)
    add = parser.add_argument
    add("image", type=Path, help="a TIFF stack, .npy or HDF5 file, of shape (z, y, x) or (y, x)")
    add(
        "--phase",
        type=phase,
        action="append",
        default=[],
        metavar="LABEL=CONDUCTIVITY",
        help="once for each label; with none, an image of floats holds the conductivities",
    )
    add("--dataset", metavar="NAME", help="in an HDF5 file that has several")
    add("--voxel-size", type=sizes, default=[1.0], metavar="X,Y[,Z]", help="(default: cubes)")
    add("--axes", help="such as z or xy (default: all)")
    add("--periodic", action="store_true", help="repeat the image, and give the whole tensor")
    add("--model", help="such as cuda or omp (default: a GPU if there is one)")
    add("--picture", type=Path, metavar="FILE", help="of a middle slice, for the first of the axes")
    return parser.parse_args()


def labelled(image: Image, phases: list[tuple[int, float]]) -> tuple[Image, Table]:
    table = dict(phases)
    for label, conductivity in phases:
        if conductivity != table[label]:
            fail(f"label {label} is given two conductivities")
    if image.dtype.kind != "f":
        if not table:  # labels that were taken for conductivities would give a likely answer
            labels = [str(int(label)) for label in np.unique(image)]
            named = labels[:MOST_LABELS_NAMED] + ["..."] * (len(labels) > MOST_LABELS_NAMED)
            fail(f"give --phase LABEL=CONDUCTIVITY for each of the labels {', '.join(named)}")
        return image, table
    if not table:
        return image, None
    with np.errstate(invalid="ignore"):
        whole = image.astype(np.int32)
    if not np.array_equal(whole, image):
        fail("--phase needs an image of whole numbers; without it, they are the conductivities")
    return whole, table


def solves(
    image: Image, table: Table, axes: list[str], options: argparse.Namespace
) -> Iterator[tealeaf.EffectiveConductivity]:
    """One solve of a periodic image gives every axis."""
    for axis in axes[:1] if options.periodic else axes:
        task = (
            "the tensor" if options.periodic else f"{axis}, {axes.index(axis) + 1} of {len(axes)}"
        )
        print(f"Solving for {task}", file=sys.stderr)
        began = time.perf_counter()
        found = tealeaf.effective_conductivity(
            image,
            table,
            axis=axis,
            periodic=options.periodic,
            voxel_size=options.voxel_size,
            model=options.model,
        )
        seconds = duration(time.perf_counter() - began)
        print(f"  {found.iterations} iterations in {seconds}", file=sys.stderr)
        if options.picture and axis == axes[0]:
            save_picture(options.picture, image, table, found.temperature, axis, options.voxel_size)
        yield found


def mean_conductivity(image: Image, table: Table) -> float:
    if table is None:
        return float(image.mean(dtype=float))
    return float(sum(k * np.count_nonzero(image == n) for n, k in table.items()) / image.size)


def print_table(conductivities: dict[str, float], mean: float) -> None:
    print("axis  conductivity  tortuosity")
    for axis, conductivity in conductivities.items():
        tortuosity = f"{mean / conductivity:.6g}" if conductivity else "does not percolate"
        print(f"{axis:4}  {conductivity:<12.6g}  {tortuosity}")


def print_tensor(tensor: Image) -> None:
    names = "xyz"[: len(tensor)]
    print("\ntensor" + "".join(f"{name:>14}" for name in names))
    for name, row in zip(names, tensor, strict=True):
        print(f"{name:6}" + "".join(f"{value + 0.0:14.6g}" for value in row))


def report(options: argparse.Namespace) -> None:
    try:
        image = read_image(options.image, options.dataset)
    except Exception as error:  # each reader has its own for a damaged file
        fail(f"cannot read {options.image}: {getattr(error, 'strerror', None) or error}")
    names = "xyz"[: image.ndim]
    axes = list(dict.fromkeys(names if options.axes is None else options.axes.replace(",", "")))
    if not axes or not set(axes) <= set(names):
        fail(f"--axes must be some of {', '.join(names)}")
    if len(options.voxel_size) == 1:
        options.voxel_size *= image.ndim
    if len(options.voxel_size) != image.ndim:
        fail(f"--voxel-size must be one number, or one for each of {', '.join(names)}")
    if options.picture:
        require_drawable(options.picture, options.image)
    image, table = labelled(image, options.phase)
    print(f"Read {' x '.join(map(str, image.shape[::-1]))} voxels", file=sys.stderr)

    conductivities, tensor = {}, None
    for axis, found in zip(axes, solves(image, table, axes, options), strict=False):
        conductivities[axis], tensor = found.conductivity, found.tensor
    if tensor is not None:
        conductivities = {axis: tensor.diagonal()[names.index(axis)] for axis in axes}
    print_table(conductivities, mean_conductivity(image, table))
    if tensor is not None:
        print_tensor(tensor)


def main() -> None:
    warnings.showwarning = lambda said, *_, **__: print(f"{NAME}: warning: {said}", file=sys.stderr)
    try:
        report(parse_options())
    except (tealeaf.Error, OSError, ValueError, MemoryError) as error:
        fail(error)
    except KeyboardInterrupt:
        fail("interrupted", INTERRUPTED)


if __name__ == "__main__":
    main()
