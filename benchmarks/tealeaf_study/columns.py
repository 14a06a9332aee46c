"""The columns that the studies' tables share."""

import math

from tealeaf_study.figures import MISSING, duration, figure, percent
from tealeaf_study.results import Point, Result

TIMING_HEADER = ("Time", "Spread", "Iterations", "Per iteration", "Joules")


def ran_on(result: Result) -> str:
    return f"{result.device}, {result.kernels} kernels" if result.device else MISSING


def on_nodes(result: Result) -> str:
    return f" on {result.nodes} node{'s' * (result.nodes > 1)}" * bool(result.nodes)


def placed(result: Result) -> str:
    return f"{result.ranks} × {result.threads}{on_nodes(result)}"


def verdict(point: Point) -> str:
    return point.run.check if point.ok else f"FAILED: {point.run.check}"


def timing(point: Point) -> list[str]:
    if not point.ok:
        return ["FAILED", *[MISSING] * (len(TIMING_HEADER) - 1)]
    run = point.run
    return [
        duration(run.seconds),
        percent(point.spread),
        f"{run.iterations:,}",
        duration(run.seconds_per_iteration),
        figure(run.joules or math.nan),
    ]


def ratio(numerator: float, denominator: float) -> float:
    """Not a number if either is unknown, which results mark with zero."""
    return numerator / denominator if numerator and denominator else math.nan


def working_set(result: Result) -> str:
    return figure(ratio(result.field_bytes, 1e6), " MB")


def description(result: Result, with_size: bool = True) -> list[str]:
    case = result.case
    problem = [case.method, case.problem_words(with_size), *case.work_words()]
    return [result.platform, result.application, *problem]
