"""Efficiencies of each program on each platform, their means, the cascade plot and P3's table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tealeaf_study import metrics, plots
from tealeaf_study.columns import TIMING_HEADER, form_of_cg, placed, ran_on, ratio, timing, verdict
from tealeaf_study.conclusions import Doubt, Finding, speed
from tealeaf_study.document import Block, Heading, Picture, table
from tealeaf_study.figures import MISSING, figure, percent
from tealeaf_study.results import Point, Result, grouped, points, write_rows

# By application, then platform: 0 where it failed or did not run, NaN where it is not known.
Efficiencies = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Entry:
    """An application's fastest choice of ranks and threads on a platform."""

    point: Point
    application_efficiency: float
    architectural_efficiency: float

    @property
    def extent(self) -> tuple[float, float, float]:
        """The application efficiency, and then that of the worst and the best repeat."""
        best_seconds = self.application_efficiency * self.point.run.seconds
        return self.point.extent(lambda run: best_seconds / run.seconds)


def _time(point: Point) -> float:
    if not point.ok:
        return math.inf
    return point.run.seconds_per_iteration if point.run.fixed_iterations else point.run.seconds


def entries(results: list[Result]) -> list[Entry]:
    """For the runs of one problem."""
    found = []
    for on_platform in grouped(results, lambda r: r.platform).values():
        fastest = [
            min(points(group), key=_time)
            for group in grouped(on_platform, lambda r: r.application).values()
        ]
        best_time = min(map(_time, fastest))
        bandwidth = max(result.bandwidth for result in on_platform)
        for point in fastest:
            if point.ok:
                share = ratio(point.run.bytes_moved / point.run.seconds, bandwidth)
                found.append(Entry(point, best_time / _time(point), share))
            else:
                found.append(Entry(point, 0.0, 0.0))
    return found


def _matrix(found: list[Entry], values: list[float]) -> Efficiencies:
    platforms = [entry.point.run.platform for entry in found]
    matrix: Efficiencies = {}
    for entry, value in zip(found, values, strict=True):
        run = entry.point.run
        matrix.setdefault(run.application, dict.fromkeys(platforms, 0.0))[run.platform] = value
    return matrix


def _is_known(by_platform: dict[str, float]) -> bool:
    return not any(map(math.isnan, by_platform.values()))


def _forms(found: list[Entry], application: str = "") -> list[str]:
    runs = (entry.point.run for entry in found if entry.point.ok)
    return sorted({form_of_cg(run) for run in runs if application in ("", run.application)})


def _metric_table(matrix: Efficiencies, found: list[Entry]) -> Block:
    rows = []
    for application, by_platform in matrix.items():
        values = list(by_platform.values())
        row = [application, ", ".join(_forms(found, application)) or MISSING]
        row += [percent(value) if value else "unsupported" for value in values]
        if _is_known(by_platform):
            row += [percent(metrics.pennycook(values)), percent(metrics.marowka(values))]
        rows.append(row)
    return table(["Program", "CG form", *next(iter(matrix.values())), "Pennycook", "Marowka"], rows)


def _cascade_plot(path: Path, title: str, matrix: Efficiencies, found: list[Entry]) -> Picture:
    extents = {(e.point.run.application, e.point.run.platform): e.extent for e in found}
    figure_, (lines, bars) = plots.panels(2)
    for (name, by_platform), style in zip(matrix.items(), plots.line_styles(), strict=False):
        efficiencies, means = zip(*metrics.cascade(list(by_platform.values())), strict=True)
        order = sorted(filter(by_platform.get, by_platform), key=lambda p: -by_platform[p])
        counts = range(1, len(efficiencies) + 1)
        lines.plot(counts, efficiencies, label=f"{name}: {', '.join(order) or 'none'}", **style)
        lines.plot(counts, means, color=style["color"], linestyle=":")
        if order:
            values, errors = plots.with_errors(extents[name, platform] for platform in order)
            lines.errorbar(
                counts[: len(order)], values, errors, fmt="none", ecolor=style["color"], capsize=3
            )
        lines.set_xticks(counts)
        bars.bar(name, means[-1], color=style["color"])
    lines.set(
        xlabel="Platforms, best first",
        ylabel="Efficiency (dotted: harmonic mean)",
        ylim=(0, max(1.05, lines.get_ylim()[1])),
    )
    bars.set(ylabel="Pennycook's metric", ylim=(0, 1.05))
    bars.tick_params(axis="x", labelrotation=90)
    return plots.save(figure_, path, title)


def _run_row(entry: Entry) -> list[object]:
    run = entry.point.run
    return [
        *(run.platform, run.application, ran_on(run), placed(run)),
        *timing(entry.point),
        figure(ratio(run.bytes_moved, 1e9 * run.seconds) if entry.point.ok else math.nan),
        figure(ratio(run.bandwidth, 1e9)),
        verdict(entry.point),
    ]


def _findings(problem: str, found: list[Entry], by_time: Efficiencies) -> Iterator[Block]:
    ran = sorted((e for e in found if e.point.ok), key=lambda e: -e.application_efficiency)
    if not ran:
        return
    platforms = len(next(iter(by_time.values())))
    scores = {name: metrics.pennycook(list(values.values())) for name, values in by_time.items()}
    best = max(scores, key=scores.__getitem__)
    if platforms == 1:
        fastest, slowest = ran[0].point.run, ran[-1].point.run
        yield Finding(f"For {problem}, the fastest is {fastest.application}: {speed(fastest)}.")
        if len(ran) > 1:
            share = percent(ran[-1].application_efficiency)
            yield Finding(f"The slowest, {slowest.application}, has {share} of that speed.")
    elif scores[best]:
        yield Finding(
            f"For {problem}, the most portable is {best}: Pennycook's metric is "
            f"{percent(scores[best])} over {platforms} platforms."
        )
    else:
        yield Finding(f"For {problem}, no program ran on all {platforms} platforms.")
    if len(forms := _forms(found)) > 1:
        yield Doubt(f"The programs ran different forms of CG for {problem}: {', '.join(forms)}.")


def present_portability(results: list[Result], folder: Path) -> list[Block]:
    header = [
        *("Platform", "Program", "Ran on", "Ranks × threads", *TIMING_HEADER),
        *("Moved, GB/s", "Bandwidth, GB/s", "Check"),
    ]
    blocks: list[Block] = []
    p3_rows = []
    problems = grouped(results, lambda r: r.case.describe())
    for number, (problem, group) in enumerate(problems.items(), 1):
        found = entries(group)
        by_time = _matrix(found, [entry.application_efficiency for entry in found])
        by_bandwidth = _matrix(found, [entry.architectural_efficiency for entry in found])
        blocks += [
            *_findings(problem, found, by_time),
            Heading(problem),
            _cascade_plot(folder / f"cascade-{number}.png", problem, by_time, found),
            "Application efficiency: the platform's best time over this program's.",
            _metric_table(by_time, found),
            "Architectural efficiency: bytes moved a second over the platform's best bandwidth.",
            _metric_table(by_bandwidth, found),
            table(header, map(_run_row, found)),
        ]
        for point in (entry.point for entry in found):
            fom = _time(point) if point.ok else ""
            p3_rows.append((problem, point.run.platform, point.run.application, fom))
    write_rows(folder / "p3.csv", ("problem", "platform", "application", "fom"), p3_rows)
    return blocks
