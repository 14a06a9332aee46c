"""Times creating a simulation from an array. Takes MODEL CELLS."""

import json
import sys
import time

import numpy as np
from numpy.typing import NDArray

import tealeaf


def simulation(conductivity: NDArray[np.float64], model: str) -> tealeaf.Simulation:
    sides = {"xmin": {"temperature": 1}, "xmax": {"temperature": 0}}
    return tealeaf.Simulation(
        conductivity=conductivity, boundaries=sides, tl_steady=True, xmax=1, model=model
    )


def main(model: str, cells: int) -> None:
    # Layers across the flow, whose effective conductivity is their harmonic mean.
    layers = np.random.default_rng(1).uniform(1, 2, cells)
    conductivity = np.tile(layers, (cells, cells, 1))
    # This opens the GPU, as in a program that already uses it.
    simulation(conductivity[:8, :8, :8], model).close()
    began = time.perf_counter()
    run = simulation(conductivity, model)
    seconds = time.perf_counter() - began
    share = run.step().heat_flow["xmin"] * np.mean(1 / layers)
    if not abs(share - 1) < 1e-4:
        sys.exit(f"the heat flow is {share:.6g} of the exact one")
    print(json.dumps({"seconds": seconds, "check": "heat flow"}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
