"""Draws a slice of a voxel image beside its temperature, as tealeaf-plot draws a dump."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np
from matplotlib.backend_bases import FigureCanvasBase

from tealeaf_study.dump_picture import Reals, draw
from tealeaf_study.voxel_files import Image


def require_drawable(picture: Path, image: Path) -> None:
    """Found out before a solve that may be long."""
    if picture.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"the picture {picture} needs an ending such as .png, .svg or .pdf")
    if not picture.parent.is_dir():
        raise ValueError(f"there is no folder {picture.parent} for the picture")
    if picture.exists() and picture.samefile(image):
        raise ValueError("the picture would overwrite the image")


def save_picture(
    path: Path,
    image: Image,
    table: Mapping[int, float] | None,
    temperature: Reals,
    along: str,
    voxel_size: Sequence[float],
) -> None:
    """In 3D, of a middle slice in which the heat's direction lies."""
    across = None if image.ndim == 2 else "y" if along == "z" else "z"
    with h5py.File(io.BytesIO(), "w") as dump:
        kept = []
        for axis, cells, size in zip("xyz", image.shape[::-1], voxel_size, strict=False):
            first, end = (cells // 2, cells // 2 + 1) if axis == across else (0, cells)
            dump.attrs.update({f"{axis}min": first * size, f"{axis}max": end * size})
            kept.append(slice(first, end))
        part = tuple(kept[::-1])
        conductivity = image[part].astype(float)
        for label, value in (table or {}).items():
            conductivity[image[part] == label] = value
        dump["conductivity"] = conductivity
        dump["temperature"] = np.where(conductivity > 0, temperature[part], np.nan)
        figure = draw(dump, ["conductivity", "temperature"], "linear", across, None)
    figure.savefig(path, dpi=110)
