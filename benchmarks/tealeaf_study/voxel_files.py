"""Reads a voxel image from a TIFF stack, a NumPy file or HDF5."""

import logging
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import tifffile
from numpy.typing import NDArray

Image = NDArray[Any]

SIGNS_OF_DAMAGE = ("invalid page offset", "corrupted", "failed to")


def _tiff(path: Path) -> Image:
    # Of a file that is cut short, tifffile gives the pages that it finds, and only logs the rest.
    log, said = logging.getLogger("tifffile"), BufferingHandler(capacity=1 << 30)
    log.addHandler(said)
    try:
        with tifffile.TiffFile(path) as file:
            if any(series.keyframe.samplesperpixel > 1 for series in file.series):
                raise ValueError("it is in colour; save it with one label to a voxel")
            parts = [series.asarray() for series in file.series]
    finally:
        log.removeHandler(said)
    for message in (record.getMessage() for record in said.buffer):
        if any(sign in message for sign in SIGNS_OF_DAMAGE):
            raise ValueError(f"it is damaged: {message}")
    if len({part.shape for part in parts}) != 1:
        raise ValueError("it is not a stack of pages of one size")
    # A stack that was written page by page has a series for each.
    return np.asarray(parts[0]) if len(parts) == 1 else np.stack(parts)


def _hdf5(path: Path, dataset: str | None) -> Image:
    with h5py.File(path, "r") as file:
        names: list[str] = []
        file.visit(names.append)
        images = [name for name in names if getattr(file[name], "ndim", 0) in (2, 3)]
        if dataset is None and len(images) == 1:
            dataset = images[0]
        if dataset is not None and isinstance(file.get(dataset), h5py.Dataset):
            return np.asarray(file[dataset][()])
    if not images:
        raise ValueError("it has no 2D or 3D dataset")
    raise ValueError(f"--dataset must name one of {', '.join(images)}")


def read_image(path: Path, dataset: str | None = None) -> Image:
    """Of shape (z, y, x) or (y, x). The format is told from the file's first bytes."""
    with path.open("rb") as stream:
        start = stream.read(6)
    if h5py.is_hdf5(path):
        image = _hdf5(path, dataset)
    elif dataset is not None:
        raise ValueError("it is not HDF5, and so takes no --dataset")
    elif start == b"\x93NUMPY":
        image = np.load(path)
    elif start[:2] in (b"II", b"MM"):
        image = _tiff(path)
    else:
        raise ValueError("it is not TIFF, .npy or HDF5")
    if image.ndim not in (2, 3) or not image.size:
        raise ValueError(f"its shape is {image.shape}, and not (z, y, x) or (y, x)")
    if image.dtype.kind not in "biuf":
        raise ValueError(f"it holds {image.dtype}, and not real numbers")
    return image
