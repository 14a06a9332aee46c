"""Tables and plots of strong and weak scaling, and of the solvers side by side."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from pathlib import Path

from tealeaf_study import plots
from tealeaf_study.columns import (
    TIMING_HEADER,
    description,
    on_nodes,
    placed,
    ran_on,
    ratio,
    timing,
    verdict,
    working_set,
)
from tealeaf_study.document import Block, Heading, table
from tealeaf_study.figures import figure, percent
from tealeaf_study.results import Point, Result, grouped, points

Series = list[Point]


def _cores(point: Point) -> int:
    return point.run.ranks * point.run.threads


def _one_copy(result: Result) -> Result:
    return replace(result, copies=1)


def _all_series(results: list[Result], key: Callable[[Result], Hashable]) -> list[Series]:
    return [
        sorted(points(group), key=lambda p: (_cores(p), p.run.ranks, p.run.cells))
        for group in grouped(results, key).values()
    ]


def _base(series: Series) -> Point:
    return next((point for point in series if point.ok), series[0])


def _speedup(point: Point, base: Point) -> float:
    return base.run.seconds / point.run.seconds if point.ok else math.nan


def _weak_efficiency(point: Point, base: Point) -> float:
    if not point.ok:
        return math.nan
    return base.run.seconds_per_iteration / point.run.seconds_per_iteration


def _heading(series: Series) -> list[Block]:
    run = _one_copy(_base(series).run)
    return [Heading(", ".join(description(run))), *[f"On {ran_on(run)}."] * bool(run.device)]


def _plot_lines(
    path: Path,
    all_series: list[Series],
    x: tuple[str, Callable[[Point], int]],
    ys: list[tuple[str, Callable[[Point, Point], float]]],
    parts: Callable[[Result], list[str]],
) -> list[Block]:
    """A panel for each of `ys`, which is linear if it is an efficiency. Failed runs leave gaps."""
    drawn = [series for series in all_series if _base(series).ok]
    if not drawn:
        return []
    figure_, row = plots.panels(len(ys))
    title, labels = plots.distinct_labels([parts(series[0].run) for series in drawn])
    for axes, (name, y) in zip(row, ys, strict=True):
        for series, label, style in zip(drawn, labels, plots.line_styles(), strict=False):
            values = [y(point, _base(series)) if point.ok else math.nan for point in series]
            axes.plot([x[1](point) for point in series], values, label=label, **style)
        plots.log_x(axes, x[0], (x[1](point) for series in drawn for point in series))
        if "fficiency" in name:
            axes.axhline(1, color="grey", linestyle=":")
            axes.set(ylabel=name, ylim=(0, None))
        else:
            plots.log_y(axes, name)
    return [plots.save(figure_, path, title)]


def _strong_efficiency(point: Point, base: Point) -> float:
    return _speedup(point, base) * _cores(base) / _cores(point)


def _strong_row(point: Point, base: Point) -> list[object]:
    run = point.run
    bandwidth_gain = ratio(run.bandwidth, base.run.bandwidth)
    return [
        f"{run.ranks}{on_nodes(run)}",
        run.threads,
        *timing(point),
        figure(_speedup(point, base)),
        percent(_strong_efficiency(point, base)),
        figure(ratio(run.bandwidth, 1e9)),
        percent(_speedup(point, base) / bandwidth_gain),
        working_set(run),
        verdict(point),
    ]


def present_strong(results: list[Result], folder: Path, plot: str = "strong") -> list[Block]:
    all_series = _all_series(results, lambda r: (r.platform, r.application, r.case))
    header = [
        *("Ranks", "Threads", *TIMING_HEADER, "Speed-up", "Efficiency", "Bandwidth, GB/s"),
        *("Speed-up ÷ gain in bandwidth", "Working set per rank", "Check"),
    ]
    blocks = _plot_lines(
        folder / f"{plot}.png",
        all_series,
        ("Ranks × threads", _cores),
        [("Seconds", lambda p, _: p.run.seconds), ("Efficiency", _strong_efficiency)],
        description,
    )
    for series in all_series:
        blocks += [
            *_heading(series),
            table(header, (_strong_row(p, _base(series)) for p in series)),
        ]
    return blocks


def present_weak(results: list[Result], folder: Path, plot: str = "weak") -> list[Block]:
    all_series = _all_series(
        results, lambda r: (r.platform, r.application, _one_copy(r).case, r.threads)
    )
    header = ["Ranks", "Threads", *TIMING_HEADER, "Efficiency", "Working set per rank", "Check"]
    blocks: list[Block] = ["Each rank has as many cells as a heading names."]
    blocks += _plot_lines(
        folder / f"{plot}.png",
        all_series,
        ("Ranks", lambda p: p.run.ranks),
        [
            ("Milliseconds per iteration", lambda p, _: 1e3 * p.run.seconds_per_iteration),
            ("Efficiency", _weak_efficiency),
        ],
        lambda r: [*description(_one_copy(r)), f"threads: {r.threads}"],
    )
    for series in all_series:
        rows = (
            [f"{p.run.ranks}{on_nodes(p.run)}", p.run.threads, *timing(p)]
            + [percent(_weak_efficiency(p, _base(series))), working_set(p.run), verdict(p)]
            for p in series
        )
        blocks += [*_heading(series), table(header, rows)]
    return blocks


def _solver_row(point: Point) -> list[object]:
    run = point.run
    counts = (run.operator_applications, run.halo_exchanges, run.global_sums)
    return [
        *(run.case.method, run.application, run.stop, *timing(point)),
        *(f"{count:,}" if count else "-" for count in counts),
        *(ran_on(run), verdict(point)),
    ]


def _placement(result: Result) -> str:
    return f"ranks × threads: {placed(result)}"


def _plot_bars(path: Path, found: list[Point], parts: Callable[[Result], list[str]]) -> list[Block]:
    runs = [point.run for point in found if point.ok]
    if not runs:
        return []
    title, labels = plots.distinct_labels([parts(run) for run in runs])
    figure_, (times, counts) = plots.panels(2)
    for axes, name in ((times, "seconds"), (counts, "iterations")):
        axes.barh(range(len(runs)), [getattr(run, name) for run in runs])
        axes.set(xlabel=name.capitalize(), axisbelow=True)
        axes.set_yticks(range(len(runs)), labels if axes is times else [""] * len(runs))
        axes.invert_yaxis()
    return [plots.save(figure_, path, title)]


def present_solvers(results: list[Result], folder: Path) -> list[Block]:
    def all_but_size(result: Result) -> list[str]:
        return [*description(result, with_size=False), _placement(result)]

    def all_but_solver(result: Result) -> str:
        problem = [result.case.problem_words(), result.case.work_words()[0]]
        return ", ".join([result.platform, *problem, _placement(result)])

    def with_size(result: Result) -> list[str]:
        return [*description(result), _placement(result)]

    all_series = _all_series(results, lambda r: tuple(all_but_size(r)))
    if all(len(series) == 1 for series in all_series):
        blocks = _plot_bars(folder / "solvers.png", points(results), with_size)
    else:
        blocks = _plot_lines(
            folder / "solvers.png",
            all_series,
            ("Cells on a side", lambda p: p.run.cells),
            [
                ("Seconds", lambda p, _: p.run.seconds),
                ("Iterations", lambda p, _: p.run.iterations),
            ],
            all_but_size,
        )
    header = [
        *("Solver", "Program", "Stopping rule", *TIMING_HEADER, "Operator applications"),
        *("Halo exchanges", "Global sums", "Ran on", "Check"),
    ]
    for title, group in grouped(results, all_but_solver).items():
        blocks += [Heading(title), table(header, map(_solver_row, points(group)))]
    return blocks
