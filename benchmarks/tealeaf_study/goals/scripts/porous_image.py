"""Saves white noise under a Gaussian filter, cut at a percentile. Takes CELLS FILE.

Single precision and threads keep the largest to a few seconds.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, gaussian_filter1d

WIDTH = 3
PORE_PERCENT = 40


def porous_image(cells: int) -> NDArray[np.uint8]:
    """1 conducts, and 0 is solid."""
    noise = np.empty((cells, cells, cells), np.float32)

    def fill_plane(z: int) -> None:
        white = np.random.default_rng(z).standard_normal((cells, cells), np.float32)
        noise[z] = gaussian_filter(white, WIDTH)

    def smooth_along_z(y: int) -> None:
        noise[:, y] = gaussian_filter1d(np.ascontiguousarray(noise[:, y]), WIDTH, axis=0)

    with ThreadPoolExecutor() as pool:
        for work in fill_plane, smooth_along_z:
            list(pool.map(work, range(cells)))
    # Voxels nearer than the filter's width say little more.
    cut = np.float32(np.percentile(noise[::WIDTH, ::WIDTH, ::WIDTH], PORE_PERCENT))
    return (noise < cut).view(np.uint8)


if __name__ == "__main__":
    began = time.perf_counter()
    np.save(sys.argv[2], porous_image(int(sys.argv[1])))
    print(json.dumps({"seconds": time.perf_counter() - began, "check": ""}))
