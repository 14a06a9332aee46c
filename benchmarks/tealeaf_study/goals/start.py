"""The targets for the time that a run spends before and around its solves."""

import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tealeaf_study import outputs
from tealeaf_study.bench import Run
from tealeaf_study.figures import duration
from tealeaf_study.goals.in_python import run_script, timed
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, Value, in_time
from tealeaf_study.launch import Finished
from tealeaf_study.pipe import Case
from tealeaf_study.programs import REPORT_NAME, Ours
from tealeaf_study.results import Point

LEAST_REPEATS = 3  # opening a GPU takes a time that varies by a tenth of a second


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
    case = replace(meter.case("multigrid", 512, steps=1, dimensions=3), deck="an array")
    result, _ = run_script(meter, Run(meter.ours(model), case), "creation", model, case.cells)
    target = f"GPU, Python, creating a simulation from a {case.mesh} array"
    return in_time(target, timed(meter, result), [], 0.5)


def gpu_start(meter: Meter) -> Iterator[Row]:
    yield _whole_process(meter)
    yield _start_up(meter, meter.case("multigrid", 16384, steps=1), 1.2)
    yield _start_up(meter, meter.case("multigrid", 1000, steps=1, dimensions=3), 1.5)
    islands = replace(meter.case("multigrid", 256, steps=1, dimensions=3), medium="islands")
    yield _start_up(meter, islands, 0.8)
    yield from_an_array(meter, "cuda")
