"""A machine's page. Every kernel is bound by memory, so the roofline is the measured bandwidth."""

import math
import statistics
from pathlib import Path

from tealeaf_study import plots
from tealeaf_study.columns import TIMING_HEADER, form_of_cg, placed, ran_on, ratio, timing, verdict
from tealeaf_study.conclusions import Finding
from tealeaf_study.document import Block, Heading, Picture, table
from tealeaf_study.figures import duration, figure, percent
from tealeaf_study.results import Point, Result, grouped, points
from tealeaf_study.scaling import present_strong


def _rate(point: Point) -> float:
    return ratio(point.run.bytes_moved, point.run.seconds) if point.ok else math.nan


def _plot(path: Path, title: str, found: list[Point], roof: float) -> Picture:
    names = list(dict.fromkeys(point.run.application for point in found))
    figure_, (axes,) = plots.panels(1, width=max(5.5, 1.1 * len(names)))
    solvers = list(dict.fromkeys(point.run.solver for point in found))
    width = 0.8 / len(solvers)
    for number, solver in enumerate(solvers):
        offset = width * (number - (len(solvers) - 1) / 2)
        shown = [point for point in found if point.run.solver == solver]
        places = [names.index(point.run.application) + offset for point in shown]
        extents = (p.extent(lambda r: ratio(r.bytes_moved, 1e9 * r.seconds)) for p in shown)
        rates, errors = plots.with_errors(extents)
        axes.bar(places, rates, width, yerr=errors, capsize=2, label=solver)
    axes.axhline(roof / 1e9, color="black", linestyle=":", label="measured bandwidth")
    axes.set_xticks(range(len(names)), names, rotation=20)
    axes.set(ylabel="Moved, GB/s", axisbelow=True)
    return plots.save(figure_, path, title)


def _finding(title: str, found: list[Point], roof: float) -> Finding:
    """Of CG, which is what other machines' figures are for."""
    like = [point for point in found if point.run.solver == "cg"] or found
    best = min(like, key=lambda point: point.run.seconds_per_iteration / point.run.case.total_cells)
    form = f", in the {best.run.form_ran} form" * bool(best.run.form_ran)
    return Finding(
        f"On {title}, the bandwidth is {figure(roof / 1e9, ' GB/s')}, and the fastest "
        f"{best.run.solver} is that of {best.run.application}{form}: "
        f"{duration(best.run.seconds_per_iteration)} for an iteration on {best.run.case.mesh}, "
        f"at {percent(ratio(_rate(best), roof))} of the bandwidth."
    )


def _device_blocks(path: Path, title: str, found: list[Point]) -> list[Block]:
    bandwidths = {p.run.application: p.run for p in found if p.run.bandwidth}.values()
    rates = sorted(run.bandwidth for run in bandwidths) or [math.nan]
    roof = statistics.median_high(rates)  # on a shared machine, the best may be a lucky one
    least, most = (figure(rate / 1e9) for rate in (rates[0], rates[-1]))
    header = [
        *("Program", "Solver", "Problem", "Ranks × threads", *TIMING_HEADER),
        *("Moved, GB/s", "Share of bandwidth", "Check"),
    ]
    rows = (
        [p.run.application, p.run.solver, p.run.case.problem_words(), placed(p.run), *timing(p)]
        + [figure(_rate(p) / 1e9), percent(ratio(_rate(p), roof)), verdict(p)]
        for p in found
    )
    return [
        _finding(title, found, roof),
        Heading(title[0].upper() + title[1:]),
        f"The bandwidth is {figure(roof / 1e9, ' GB/s')}: the median of the models' own, which run "
        f"from {least} to {most}. Bytes moved are those that the kernels state. A fused kernel "
        "moves fewer, so it may be faster at a smaller share.",
        _plot(path, title, found, roof),
        table(header, rows),
        table(
            ["Program", "Ran on", "Bandwidth, GB/s"],
            ([run.application, ran_on(run), figure(run.bandwidth / 1e9)] for run in bandwidths),
            "Each model's own bandwidth",
        ),
    ]


def _whole_device(series: list[Result]) -> Point:
    """One GPU, or all of the CPU's cores."""
    ordered = sorted(points(series), key=lambda point: point.run.ranks)
    return ordered[0 if ordered[0].run.is_gpu else -1]


def present_machine(results: list[Result], folder: Path) -> list[Block]:
    timed = (result for result in results if result.fixed_iterations)
    all_series = list(grouped(timed, lambda r: (r.platform, r.application, r.case)).values())
    devices: dict[str, list[Point]] = {}
    for point in filter(lambda point: point.ok, map(_whole_device, all_series)):
        kind = "one GPU" if point.run.is_gpu else "the CPU"
        devices.setdefault(f"{kind} of {point.run.platform}", []).append(point)
    blocks: list[Block] = []
    for number, (title, found) in enumerate(sorted(devices.items()), 1):
        blocks += _device_blocks(folder / f"roofline-{number}.png", title, found)

    scaled = [r for series in all_series if len(points(series)) > 1 for r in series]
    if scaled:
        blocks += [Heading("Scaling", 1), *present_strong(scaled, folder, "machine-scaling")]
    solved = points(result for result in results if not result.fixed_iterations)
    rows = (
        [p.run.application, p.run.case.describe(), form_of_cg(p.run), p.run.iterations, verdict(p)]
        for p in solved
    )
    return [
        *blocks,
        Heading("Published answers"),
        "The timed runs stop early. Each model also ran each solver to the end on a small mesh.",
        table(
            ["Program", "Problem", "CG form", "Iterations", "Check"], rows, f"{len(solved)} runs"
        ),
    ]
