"""Times what an update adds to a step. Takes MODEL CELLS LEVELS, and the keyword to change.

Part of a refresh waits for the next solve, so only the wall clock around both sees all of it.
"""

import importlib
import json
import statistics
import sys
import time
from typing import Any

import numpy as np

import tealeaf

PAIRS = 7
TIMESTEP = 0.01
NUDGE = 1e-3  # so small that the step after an update takes as many iterations as a plain one


def nearest_copy(run: tealeaf.Simulation, array: Any) -> tuple[Any, str]:
    """The goal is for the refresh, and not for the trip from the host, where that can be spared."""
    try:
        _ = run.device_temperature
        return importlib.import_module("cupy").asarray(array), "from CuPy"
    except (tealeaf.Error, ImportError):
        return array, "with the copy from NumPy"


def main(model: str, cells: int, levels: str, keyword: str) -> None:
    wave = np.sin(np.linspace(0, 6 * np.pi, cells))
    conductivity = 2 + wave[:, None, None] * wave[:, None] * wave
    run = tealeaf.Simulation(
        conductivity=conductivity,
        temperature=0,
        boundaries={"xmin": {"temperature": 1}, "ymax": {"temperature": 0, "transfer": 10}},
        xmax=1,
        initial_timestep=TIMESTEP,
        tl_solver="mg",
        tl_multigrid_levels=levels,
        model=model,
    )
    values: list[Any] = [TIMESTEP, TIMESTEP * (1 + NUDGE)]
    remark = ""
    if keyword == "conductivity":
        first, remark = nearest_copy(run, conductivity)
        values = [first, first * (1 + NUDGE)]

    run.step()
    plain, added = [], []
    for pair in range(1, PAIRS + 1):
        began = time.perf_counter()
        run.step()
        between = time.perf_counter()
        run.update(**{keyword: values[pair % 2]})
        last = run.step()
        added.append(time.perf_counter() - between - (between - began))
        plain.append(between - began)

    # PAIRS is odd, so the nudged value is in force.
    before = run.time
    run.step()
    shares = (run.time - before) / TIMESTEP, np.mean(run.conductivity / conductivity)
    if not last.converged or abs(shares[keyword == "conductivity"] - 1 - NUDGE) > 1e-9:
        sys.exit(f"no step was solved with the new {keyword}")
    found = {"seconds": statistics.median(added), "plain_seconds": statistics.median(plain)}
    check = f"solved with the new {keyword}"
    print(json.dumps(found | {"iterations": last.iterations, "check": check, "remark": remark}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), sys.argv[3], sys.argv[4])
