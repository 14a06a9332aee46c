"""The targets for the time that a run spends before and around its solves."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tealeaf_study import outputs
from tealeaf_study.bench import Run
from tealeaf_study.command_line import REPOSITORY
from tealeaf_study.figures import duration
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, Value, in_time
from tealeaf_study.launch import Finished
from tealeaf_study.pipe import Case
from tealeaf_study.programs import REPORT_NAME, Ours
from tealeaf_study.results import Point

LEAST_REPEATS = 3  # opening a GPU takes a time that varies by a tenth of a second

# Layers across the flow, whose effective conductivity is their harmonic mean. A small simulation
# comes first, so that the GPU is open, as in a program that already uses it.
FROM_AN_ARRAY = """
import json, sys, time, numpy, tealeaf

def simulation(conductivity):
    sides = {"xmin": {"temperature": 1}, "xmax": {"temperature": 0}}
    return tealeaf.Simulation(
        conductivity=conductivity, boundaries=sides, tl_steady=True, xmax=1, model=sys.argv[1]
    )

cells = int(sys.argv[2])
layers = numpy.random.default_rng(1).uniform(1, 2, cells)
conductivity = numpy.tile(layers, (cells, cells, 1))
simulation(conductivity[:8, :8, :8]).close()
began = time.perf_counter()
run = simulation(conductivity)
seconds = time.perf_counter() - began
print(json.dumps([seconds, run.step().heat_flow["xmin"] * numpy.mean(1 / layers)]))
"""


class StartUp(Ours):
    """Its time is the report's start-up, in place of the solves'."""

    def read(self, case: Case, folder: Path, finished: Finished) -> outputs.Reading:
        reading = super().read(case, folder, finished)
        report = outputs.load_report((folder / REPORT_NAME).read_text(encoding="utf-8"))
        return replace(reading, seconds=report["seconds"]["startup"])


def _start_up(meter: Meter, case: Case, most: float) -> Row:
    ours = meter.ours("cuda")
    program = StartUp("cuda, start-up", ours.path, ours.options, model=ours.model)
    target = f"GPU, start-up, {case.problem_words()}"
    return in_time(target, meter.whole(Run(program, case), LEAST_REPEATS), [], most)


def _whole_process(meter: Meter) -> Row:
    """The two take turns. What the launcher and the checks of the answer take cancels."""
    cases = Case("multigrid", 10), meter.case("multigrid", 4000)
    results, times = [], []
    for repeat in range(1, max(meter.repeats, LEAST_REPEATS) + 1):
        for case in cases:
            began = time.perf_counter()
            results.append(meter.bench.measure(Run(meter.ours("cuda"), case), repeat))
            times.append(time.perf_counter() - began)
            meter.record(results[-1])
    small, large = statistics.median(times[::2]), statistics.median(times[1::2])
    text = f"{1e3 * (large - small):.0f} ms ({duration(large)} less {duration(small)})"
    ours = Value("cuda", large - small, text, Point(results[::-1]).run)
    target = f"GPU, multigrid, {cases[1].mesh}, the whole process less {cases[0].mesh}'s"
    return in_time(target, ours, [], 0.15)


def from_an_array(meter: Meter, model: str) -> Row:
    """With this checkout's package, and the library of TEALEAF_LIBRARY or else of the build."""
    case = meter.case("multigrid", 512, steps=1, dimensions=3)
    folder = Path(meter.tealeaf).resolve().parent
    build = REPOSITORY / "build" if folder == REPOSITORY else folder.parent
    environment = {"TEALEAF_LIBRARY": str(build / "lib/libtealeaf.so"), **os.environ}
    paths = [str(REPOSITORY / "bindings/python"), *sys.path]
    done = subprocess.run(
        [sys.executable, "-c", FROM_AN_ARRAY, model, str(case.cells)],
        env=environment | {"PYTHONPATH": os.pathsep.join(paths)},
        capture_output=True,
        text=True,
    )
    result = meter.bench.blank(Run(meter.ours(model), replace(case, deck="an array")), 1)
    if done.returncode != 0:
        result = replace(result, check=done.stderr.strip().rpartition("\n")[2])
    else:
        seconds, share = json.loads(done.stdout)
        is_right = abs(share - 1) < 1e-4
        check = "heat flow" if is_right else f"the heat flow is {share:.6g} of the exact one"
        result = replace(result, status="ok" if is_right else "failed", check=check)
        result = replace(result, seconds=seconds)
    ours = Value(model, result.seconds, duration(result.seconds), meter.record(result))
    return in_time(f"GPU, Python, creating a simulation from a {case.mesh} array", ours, [], 0.5)


def gpu_start(meter: Meter) -> Iterator[Row]:
    yield _whole_process(meter)
    yield _start_up(meter, meter.case("multigrid", 16384, steps=1), 1.2)
    yield _start_up(meter, meter.case("multigrid", 1000, steps=1, dimensions=3), 1.5)
    islands = replace(meter.case("multigrid", 256, steps=1, dimensions=3), medium="islands")
    yield _start_up(meter, islands, 0.8)
    yield from_an_array(meter, "cuda")
