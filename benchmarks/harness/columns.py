"""The columns that the studies' tables share."""

import math

from harness.results import Point, Result
from harness.tables import MISSING, duration, figure, percent

TIMING_HEADER = ("Time", "Spread", "Iterations", "Per iteration")


def ran_on(result: Result) -> str:
    return f"{result.device}, {result.kernels} kernels" if result.device else MISSING


def verdict(point: Point) -> str:
    return point.run.check if point.ok else f"FAILED: {point.run.check}"


def timing(point: Point) -> list[str]:
    if not point.ok:
        return ["FAILED", MISSING, MISSING, MISSING]
    run = point.run
    return [
        duration(run.seconds),
        percent(point.spread),
        f"{run.iterations:,}",
        duration(run.seconds_per_iteration),
    ]


def ratio(numerator: float, denominator: float) -> float:
    """Not a number if either is unknown, which results mark with zero."""
    return numerator / denominator if numerator and denominator else math.nan


def working_set(result: Result) -> str:
    return figure(ratio(result.field_bytes, 1e6), " MB")


def description(result: Result) -> list[str]:
    return [result.platform, result.application, *result.case.describe().split(", ")]
