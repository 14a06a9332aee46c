"""Times effective_conductivity along an image's first axis. Takes FILE MODEL SOLID REPEATS."""

import json
import statistics
import sys
import time

import numpy as np
from numpy.typing import NDArray

import tealeaf

TOLERANCE = 1e-4


def through_the_middle(pores: NDArray[np.bool_], temperature: NDArray[np.float64]) -> float:
    """The conductivity that the flow between the pores of two planes gives."""
    z = len(pores) // 2
    drops = (temperature[z - 1] - temperature[z])[pores[z - 1] & pores[z]]
    return float(abs(drops.sum()) * len(pores) / pores[z].size)


def main(image: NDArray[np.uint8], model: str, solid: float, repeats: int) -> None:
    table = {0: solid, 1: 1.0}
    # This opens the GPU, as in a program that already uses it.
    tealeaf.effective_conductivity(image[:64, :64, :64], table, axis="z", model=model)
    times = []
    for repeat in range(1, repeats + 1):
        began = time.perf_counter()
        found = tealeaf.effective_conductivity(image, table, axis="z", model=model)
        answer = float(found.conductivity)
        times.append(time.perf_counter() - began)
        if repeat < repeats:
            del found  # two need not fit on the GPU
    inside = through_the_middle(image == 1, found.temperature)
    if not abs(inside - answer) < TOLERANCE * answer:
        sys.exit(f"the conductivity is {answer:.6g}, but the middle plane gives {inside:.6g}")
    figures = {"seconds": statistics.median(times), "first_seconds": times[0]}
    figures |= {"iterations": found.iterations, "conductivity": answer}
    print(json.dumps(figures | {"check": "flow through the middle"}))


if __name__ == "__main__":
    main(np.load(sys.argv[1]), sys.argv[2], float(sys.argv[3]), int(sys.argv[4]))
