"""The columns that the studies' tables share."""

import math

from tealeaf_study.figures import MISSING, duration, figure, percent, rate
from tealeaf_study.pipe import ORIGINAL
from tealeaf_study.results import OURS, Point, Result
from tealeaf_study.traits import traits_of

TIMING_HEADER = ("Time", "Spread", "Iterations", "Per iteration", "Joules", "CG form")


def ran_on(result: Result) -> str:
    return f"{result.device}, {result.kernels} kernels" if result.device else MISSING


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def form_of_cg(result: Result) -> str:
    """The one that ran. Earlier releases did not record it."""
    if result.form_ran or not result.ok or not traits_of(result.solver).has_forms:
        return result.form_ran or MISSING
    return "not recorded" if result.family == OURS else ORIGINAL


def on_nodes(result: Result) -> str:
    return f" on {result.node or counted(result.nodes, 'node')}" * bool(result.nodes)


def on_ranks(result: Result) -> str:
    threads = f" of {result.threads} threads" * (result.threads > 1)
    nodes = f" over {result.nodes} nodes" * (result.nodes > 1)
    return f"on {counted(result.ranks, 'rank')}{threads}{nodes}" + f" at {result.node}" * bool(
        result.node
    )


def placed(result: Result) -> str:
    return f"{result.ranks} × {result.threads}{on_nodes(result)}"


def measured(result: Result) -> str:
    """Its time, or the benchmark's figure of merit."""
    if result.figure_of_merit:
        return rate(result.figure_of_merit) + ", not valid" * (not result.valid)
    return duration(result.seconds)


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
        form_of_cg(run),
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
