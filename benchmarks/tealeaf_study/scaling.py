"""Tables and plots of strong and weak scaling, and of the solvers side by side."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from operator import attrgetter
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
from tealeaf_study.conclusions import Finding, fastest, named
from tealeaf_study.document import Block, Heading, table
from tealeaf_study.figures import figure, percent
from tealeaf_study.results import Point, Result, grouped, points
from tealeaf_study.scaling_limits import Measure, Series, findings, slowdowns


def cores_of(run: Result) -> int:
    return run.ranks * run.threads


def _one_copy(result: Result) -> Result:
    return replace(result, copies=1)


def series_by(results: list[Result], key: Callable[[Result], Hashable]) -> list[Series]:
    return [
        sorted(points(group), key=lambda p: (cores_of(p.run), p.run.ranks, p.run.cells))
        for group in grouped(results, key).values()
    ]


def base_of(series: Series) -> Result:
    return next((point for point in series if point.ok), series[0]).run


def _speedup(run: Result, base: Result) -> float:
    return base.cost / run.cost if run.ok else math.nan


def _weak_efficiency(run: Result, base: Result) -> float:
    return base.seconds_per_iteration / run.seconds_per_iteration if run.ok else math.nan


def series_heading(series: Series) -> list[Block]:
    run = _one_copy(base_of(series))
    return [Heading(", ".join(description(run))), *[f"On {ran_on(run)}."] * bool(run.device)]


def _against(measure: Measure, base: Result) -> Callable[[Result], float]:
    return lambda run: measure(run, base)


def plot_lines(
    path: Path,
    all_series: list[Series],
    x: tuple[str, Callable[[Result], int]],
    ys: list[tuple[str, Measure]],
    parts: Callable[[Result], list[str]],
    ideal: Measure | None = None,
) -> list[Block]:
    """A panel for each of `ys`, which is linear if it is an efficiency. Failed runs leave gaps.

    `ideal` is for the first panel.
    """
    drawn = [series for series in all_series if base_of(series).ok]
    if not drawn:
        return []
    figure_, row = plots.panels(len(ys))
    title, labels = plots.distinct_labels([parts(series[0].run) for series in drawn])
    for axes, (name, y) in zip(row, ys, strict=True):
        for series, label, style in zip(drawn, labels, plots.line_styles(), strict=False):
            base, places = base_of(series), [x[1](point.run) for point in series]
            values, errors = plots.with_errors(p.extent(_against(y, base)) for p in series)
            axes.errorbar(places, values, errors, capsize=3, label=label, **style)
            if ideal and axes is row[0]:
                axes.plot(places, [ideal(p.run, base) for p in series], ":", color=style["color"])
        if ideal:
            axes.plot([], [], ":", color="grey", label="ideal")
        plots.log_x(axes, x[0], (x[1](point.run) for series in drawn for point in series))
        if "fficiency" in name:
            axes.axhline(1, color="grey", linestyle=":")
            axes.set(ylabel=name, ylim=(0, None))
        else:
            plots.log_y(axes, name)
    return [plots.save(figure_, path, title)]


def strong_efficiency(run: Result, base: Result) -> float:
    return _speedup(run, base) * cores_of(base) / cores_of(run)


def _strong_row(point: Point, base: Result) -> list[object]:
    run = point.run
    bandwidth_gain = ratio(run.bandwidth, base.bandwidth)
    return [
        f"{run.ranks}{on_nodes(run)}",
        run.threads,
        *timing(point),
        figure(_speedup(run, base)),
        percent(strong_efficiency(run, base)),
        figure(ratio(run.bandwidth, 1e9)),
        percent(_speedup(run, base) / bandwidth_gain),
        working_set(run),
        verdict(point),
    ]


def present_strong(results: list[Result], folder: Path, plot: str = "strong") -> list[Block]:
    all_series = series_by(results, lambda r: (r.platform, r.application, r.case))
    header = [
        *("Ranks", "Threads", *TIMING_HEADER, "Speed-up", "Efficiency", "Bandwidth, GB/s"),
        *("Speed-up ÷ gain in bandwidth", "Working set per rank", "Check"),
    ]
    blocks = [*findings(all_series, strong_efficiency), *slowdowns(all_series)]
    blocks += plot_lines(
        folder / f"{plot}.png",
        all_series,
        ("Ranks × threads", cores_of),
        [("Seconds", lambda r, _: r.seconds), ("Efficiency", strong_efficiency)],
        description,
        ideal=lambda r, base: base.seconds * cores_of(base) / cores_of(r),
    )
    for series in all_series:
        blocks += [
            *series_heading(series),
            table(header, (_strong_row(p, base_of(series)) for p in series)),
        ]
    return blocks


def present_weak(results: list[Result], folder: Path, plot: str = "weak") -> list[Block]:
    all_series = series_by(
        results, lambda r: (r.platform, r.application, _one_copy(r).case, r.threads)
    )
    header = ["Ranks", "Threads", *TIMING_HEADER, "Efficiency", "Working set per rank", "Check"]
    blocks: list[Block] = [*findings(all_series, _weak_efficiency)]
    blocks.append("Each rank has as many cells as a heading names.")
    blocks += plot_lines(
        folder / f"{plot}.png",
        all_series,
        ("Ranks", lambda r: r.ranks),
        [
            ("Milliseconds per iteration", lambda r, _: 1e3 * r.seconds_per_iteration),
            ("Efficiency", _weak_efficiency),
        ],
        lambda r: [*description(_one_copy(r)), f"threads: {r.threads}"],
        ideal=lambda _, base: 1e3 * base.seconds_per_iteration,
    )
    for series in all_series:
        rows = (
            [f"{p.run.ranks}{on_nodes(p.run)}", p.run.threads, *timing(p)]
            + [percent(_weak_efficiency(p.run, base_of(series))), working_set(p.run), verdict(p)]
            for p in series
        )
        blocks += [*series_heading(series), table(header, rows)]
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
    drawn = [point for point in found if point.ok]
    if not drawn:
        return []
    title, labels = plots.distinct_labels([parts(point.run) for point in drawn])
    figure_, (times, counts) = plots.panels(2)
    for axes, name in ((times, "seconds"), (counts, "iterations")):
        values, errors = plots.with_errors(point.extent(attrgetter(name)) for point in drawn)
        axes.barh(range(len(drawn)), values, xerr=errors, capsize=3)
        axes.set(xlabel=name.capitalize(), axisbelow=True)
        axes.set_yticks(range(len(drawn)), labels)
        axes.tick_params(labelleft=axes is times)
        axes.locator_params(axis="x", nbins=5)
        axes.invert_yaxis()
    return [plots.save(figure_, path, title)]


def _ranking(results: list[Result]) -> Iterator[Finding]:
    if runs := [point.run for point in points(results) if point.ok]:
        finding, like = fastest(runs)
        yield finding
        if len(like) > 1:
            times = figure(like[-1].seconds / like[0].seconds)
            yield Finding(f"The slowest, {named(like[-1], like)}, takes {times} times as long.")


def present_solvers(results: list[Result], folder: Path) -> list[Block]:
    def all_but_size(result: Result) -> list[str]:
        return [*description(result, with_size=False), _placement(result)]

    def all_but_solver(result: Result) -> str:
        problem = [result.case.problem_words(), result.case.work_words()[0]]
        return ", ".join([result.platform, *problem, _placement(result)])

    def with_size(result: Result) -> list[str]:
        return [*description(result), _placement(result)]

    all_series = series_by(results, lambda r: tuple(all_but_size(r)))
    if all(len(series) == 1 for series in all_series):
        blocks = _plot_bars(folder / "solvers.png", points(results), with_size)
    else:
        blocks = plot_lines(
            folder / "solvers.png",
            all_series,
            ("Cells on a side", lambda r: r.cells),
            [
                ("Seconds", lambda r, _: r.seconds),
                ("Iterations", lambda r, _: r.iterations),
            ],
            all_but_size,
        )
    header = [
        *("Solver", "Program", "Stopping rule", *TIMING_HEADER, "Operator applications"),
        *("Halo exchanges", "Global sums", "Ran on", "Check"),
    ]
    for title, group in grouped(results, all_but_solver).items():
        blocks += [Heading(title), table(header, map(_solver_row, points(group)))]
    return [*_ranking(results), *blocks]
