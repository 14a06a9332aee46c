"""The benchmark's page: its figure of merit, how that scales, and the nodes in order."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from tealeaf_study import plots
from tealeaf_study.columns import (
    counted,
    description,
    form_of_cg,
    on_nodes,
    on_ranks,
    ran_on,
    verdict,
)
from tealeaf_study.conclusions import Doubt, Finding, named
from tealeaf_study.document import Block, Heading, Picture, table
from tealeaf_study.figures import MISSING, percent, rate
from tealeaf_study.hosts import short_name
from tealeaf_study.pipe import PHASES
from tealeaf_study.results import Point, Result, grouped, points
from tealeaf_study.scaling import (
    base_of,
    cores_of,
    plot_lines,
    series_by,
    series_heading,
    strong_efficiency,
)
from tealeaf_study.scaling_limits import findings, slowdowns

LEAST_SHARE = 0.9  # of the median node's rate
MOST_NAMED = 5  # in a sentence; the tables have them all
MOST_LABELS = 32
RATES = {"Figure of merit": "figure_of_merit"} | {name: f"{name}_rate" for name in PHASES}
RUN_HEADER = (*RATES, "CG form", "Cells", "Valid", "Largest error", "Slow ranks")
UNITS = (
    "The phases original and cg give cell iterations a second, in the original form of CG and in "
    "the fastest, which the tables name. The phase multigrid gives cells solved a second. The "
    "figure of merit is their geometric mean. M is a million, and G a thousand million."
)


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return "; ".join(names[:MOST_NAMED]) + f"; and {more} more" * (more > 0)


def _is_valid(point: Point) -> bool:
    return all(result.valid for result in point.repeats)


def _slow_ranks(point: Point) -> list[str]:
    return list(dict.fromkeys(line for r in point.repeats for line in r.slow_ranks.splitlines()))


def _run_cells(point: Point) -> list[str]:
    run = point.run
    if not point.ok:
        return ["FAILED", *[MISSING] * (len(RUN_HEADER) - 1)]
    return [
        *(rate(getattr(run, column)) for column in RATES.values()),
        form_of_cg(run),
        f"{run.benchmark_cells:,}",
        "yes" if _is_valid(point) else "no",
        f"{max(result.largest_error for result in point.repeats):.1e}",
        "; ".join(_slow_ranks(point)) or "none",
    ]


def _headline(found: list[Point]) -> Iterator[Block]:
    """The best valid figure, if there is one. A node alone counts only where nothing else ran."""
    if not found:
        return
    runs = [point.run for point in found]
    best = max(found, key=lambda p: (not p.run.node, _is_valid(p), p.run.figure_of_merit))
    run = best.run
    yield Finding(
        f"The figure of merit is {rate(run.figure_of_merit)}, for {run.application} "
        f"{on_ranks(run)}, and it is {'valid' if _is_valid(best) else 'NOT VALID'}. "
        f"Its rates are {rate(run.original_rate)} cell iterations a second in the original CG, "
        f"{rate(run.cg_rate)} in the fastest, and {rate(run.multigrid_rate)} cells solved a second "
        "by multigrid."
    )
    if invalid := [point for point in found if not _is_valid(point)]:
        example = next(result for result in invalid[0].repeats if not result.valid)
        yield Doubt(
            f"The figure is not valid in {len(invalid)} of {counted(len(found), 'setting')}, "
            f"though every cell was right. For {named(example, runs)}, {example.why_invalid}."
        )
    if slow := [point for point in found if _slow_ranks(point)]:
        worst = max(slow, key=lambda point: point.run.ranks)
        yield Doubt(
            f"Some ranks were slow in {len(slow)} of {counted(len(found), 'setting')}. "
            f"For {named(worst.run, runs)}: {_some(_slow_ranks(worst))}."
        )


def _scaling(results: list[Result], folder: Path) -> list[Block]:
    all_series = series_by(results, lambda r: (r.platform, r.application, r.case))
    blocks = [*findings(all_series, strong_efficiency), *slowdowns(all_series)]
    # Two runs on as many nodes would share a place on an axis of nodes.
    by_nodes = all(len({p.run.nodes for p in series} - {0}) == len(series) for series in all_series)
    blocks += plot_lines(
        folder / "benchmark.png",
        [series for series in all_series if len(series) > 1],
        ("Nodes", lambda r: r.nodes) if by_nodes else ("Ranks × threads", cores_of),
        [
            ("Figure of merit, millions", lambda r, _: r.figure_of_merit / 1e6),
            ("Efficiency", strong_efficiency),
        ],
        description,
        ideal=lambda r, base: base.figure_of_merit / 1e6 * cores_of(r) / cores_of(base),
    )
    header = ["Ranks", "Threads", *RUN_HEADER, "Spread", "Efficiency", "Check"]
    for series in all_series:
        rows = (
            [f"{p.run.ranks}{on_nodes(p.run)}", p.run.threads, *_run_cells(p)]
            + [percent(p.spread) if p.ok else MISSING]
            + [percent(strong_efficiency(p.run, base_of(series))), verdict(p)]
            for p in series
        )
        blocks += [*series_heading(series), table(header, rows)]
    return blocks


def _shares(runs: list[Result]) -> dict[str, dict[str, float]]:
    """By node, each of its rates over the median node's. Of two nodes, that is the faster."""
    medians = {
        name: statistics.median_high(getattr(run, column) for run in runs)
        for name, column in RATES.items()
    }
    return {r.node: {name: getattr(r, RATES[name]) / medians[name] for name in RATES} for r in runs}


def _plot_nodes(path: Path, title: str, shares: dict[str, dict[str, float]]) -> Picture:
    figure_, (axes,) = plots.panels(1, width=min(max(5.5, 0.35 * len(shares)), 11))
    places = range(1, len(shares) + 1)
    for name, style in zip(RATES, plots.line_styles(), strict=False):
        line = "-" if name not in PHASES else "none"
        values = [of_node[name] for of_node in shares.values()]
        axes.plot(places, values, linestyle=line, label=name, **style)
    axes.axhline(LEAST_SHARE, color="grey", linestyle=":", label="slow below this")
    axes.set(xlabel="Nodes, slowest first", ylabel="Share of the median node's")
    if len(shares) <= MOST_LABELS:
        axes.set_xticks(places, list(shares), rotation=90)
    return plots.save(figure_, path, title)


def _node_findings(label: str, runs: list[Result]) -> Iterator[Block]:
    shares, slowest, fastest = _shares(runs), runs[0], runs[-1]
    yield Finding(
        f"Of {len(runs)} nodes{label}, the slowest is {slowest.node}, at "
        f"{rate(slowest.figure_of_merit)}, and the fastest is {fastest.node}, at "
        f"{rate(fastest.figure_of_merit)}."
    )
    worst = {node: min(PHASES, key=of_node.__getitem__) for node, of_node in shares.items()}
    slow = [
        f"{node}, at {percent(shares[node][phase])} in {phase}"
        for node, phase in worst.items()
        if shares[node][phase] < LEAST_SHARE
    ]
    if slow:
        yield Doubt(
            f"A rate is under {percent(LEAST_SHARE)} of the median node's on "
            f"{counted(len(slow), 'node')}{label}: {_some(slow)}."
        )
    for host, same in grouped(runs, lambda run: short_name(run.host)).items():
        if len(same) > 1:
            yield Doubt(
                f"The launcher did not keep the nodes apart: {host} ran as "
                f"{_some([run.node for run in same])}."
            )


def _ranking(path: Path, title: str, label: str, found: list[Point]) -> list[Block]:
    found.sort(key=lambda point: point.run.figure_of_merit)
    runs = [point.run for point in found if point.ok]
    shares = _shares(runs) if runs else {}
    blocks: list[Block] = [Heading(f"Each node alone: {title}")]
    if failed := [point.run.node for point in found if not point.ok]:
        blocks.append(Finding(f"It FAILED alone on {_some(failed)}."))
    if len(runs) > 1:
        blocks += [*_node_findings(label, runs), _plot_nodes(path, title, shares)]
    rows = (
        [p.run.node, percent(shares[p.run.node]["Figure of merit"]) if p.ok else MISSING]
        + [*_run_cells(p), p.run.host or MISSING, ran_on(p.run), verdict(p)]
        for p in found
    )
    return [*blocks, table(["Node", "Of the median", *RUN_HEADER, "Host", "Ran on", "Check"], rows)]


def present_benchmark(results: list[Result], folder: Path) -> list[Block]:
    blocks = [*_headline([point for point in points(results) if point.ok]), Heading("Units"), UNITS]
    blocks += _scaling([result for result in results if not result.node], folder)
    alike = grouped(
        (result for result in results if result.node),
        lambda r: (*description(r), f"{r.ranks} × {r.threads}"),
    )
    labels = plots.distinct_labels(list(alike), otherwise="")[1] if alike else []
    for number, ((parts, group), own) in enumerate(zip(alike.items(), labels, strict=True), 1):
        path, label = folder / f"nodes-{number}.png", f" for {own}" * bool(own)
        blocks += _ranking(path, ", ".join(parts), label, points(group))
    return blocks
