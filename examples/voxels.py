"""The effective conductivity of a voxel image: here, of beads in a resin that conducts less.

Given a file's name, it also saves the fields there for tealeaf-plot.
"""

import sys

import numpy as np
from numpy.typing import NDArray

import tealeaf

RESIN, BEAD = 0.2, 1.0


def beads(shape: tuple[int, int, int], radius: float, count: int) -> NDArray[np.bool_]:
    """Balls at random, which touch neither one another nor the sides."""
    random = np.random.default_rng(1)
    voxels = np.moveaxis(np.indices(shape), 0, -1) + 0.5
    image = np.zeros(shape, bool)
    centres: list[NDArray[np.float64]] = []
    while len(centres) < count:
        centre = random.uniform(radius, np.subtract(shape, radius))
        if all(np.linalg.norm(centre - other) > 2 * radius + 1 for other in centres):
            centres.append(centre)
            image |= np.linalg.norm(voxels - centre, axis=-1) < radius
    return image


image = beads((40, 48, 56), radius=6, count=18)
found = tealeaf.effective_conductivity(image, {0: RESIN, 1: BEAD}, axis="x")

conductivity, share = np.where(image, BEAD, RESIN), image.mean()
contrast = (BEAD - RESIN) / (BEAD + 2 * RESIN)
maxwell = RESIN * (1 + 2 * contrast * share) / (1 - contrast * share)
print(f"The beads fill {share:.1%}, and the effective conductivity is {found.conductivity:.4f}")
print(f"Maxwell's formula gives {maxwell:.4f}")
print(f"Layers across the flow give {1 / np.mean(1 / conductivity):.4f}")
print(f"Layers along the flow give {np.mean(conductivity):.4f}")

if len(sys.argv) > 1:
    import h5py

    with h5py.File(sys.argv[1], "w") as file:
        file["conductivity"], file["temperature"] = conductivity, found.temperature
