"""Times TauFactor at its defaults, which solves along an image's first axis. Takes FILE."""

import json
import sys
import time

import numpy as np
import taufactor
from numpy.typing import NDArray


def main(image: NDArray[np.uint8]) -> None:
    taufactor.Solver(image[:64, :64, :64]).solve()  # to open the GPU
    began = time.perf_counter()
    solver = taufactor.Solver(image)
    solver.solve()
    seconds = time.perf_counter() - began
    if not solver.converged:
        sys.exit("it did not converge")
    figures = {"seconds": seconds, "conductivity": float(solver.D_eff[0])}
    print(json.dumps(figures | {"iterations": solver.iter, "check": "converged"}))


if __name__ == "__main__":
    main(np.load(sys.argv[1]))
