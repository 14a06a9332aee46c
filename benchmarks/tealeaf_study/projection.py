"""Weak scaling beyond one node, from a latency and bandwidth model of the report's counts.

    time = computing + latency * (messages + global sums * log2(ranks)) + message bytes / bandwidth

docs/studies.md gives the assumptions.
"""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from tealeaf_study import plots
from tealeaf_study.document import Block, Heading, Picture, table
from tealeaf_study.figures import duration, figure, percent
from tealeaf_study.pipe import squarest_grid
from tealeaf_study.results import OURS, Result, grouped, points

PROJECTED_RANKS = (64, 256, 1024, 4096)


@dataclass(frozen=True)
class Machine:
    network_latency: float = 2e-6  # seconds, beyond what a message costs within a node
    network_bandwidth: float = 12.5e9  # bytes a second for each node
    cache_bytes: float = 4e6  # a working set below this does not compete for memory


@dataclass(frozen=True)
class Traffic:
    """Of the busiest rank, over a whole run."""

    latencies: float
    message_bytes: float

    def seconds(self, latency: float, bandwidth: float) -> float:
        return latency * self.latencies + self.message_bytes / bandwidth


def _neighbours(ranks: int) -> int:
    return sum(min(side - 1, 2) for side in squarest_grid(ranks))


def _levels(run: Result, ranks: int) -> float:
    return math.log2(run.cells * max(squarest_grid(ranks))) if run.solver == "multigrid" else 1


def traffic(run: Result, ranks: int) -> Traffic:
    """A run's counts, carried to another number of ranks that each have as many cells."""
    sides = _neighbours(ranks) / _neighbours(run.ranks)
    messages = run.messages * sides * _levels(run, ranks) / _levels(run, run.ranks)
    return Traffic(
        messages + run.global_sums * math.ceil(math.log2(ranks)), run.message_bytes * sides
    )


def _copy_rate(run: Result) -> float:
    """A message within a node is copied twice, and each copy reads and writes."""
    return run.bandwidth / run.ranks / 4


def _computing(alone: Result, run: Result, machine: Machine) -> float:
    seconds = alone.seconds_per_iteration * run.iterations
    if alone.field_bytes <= machine.cache_bytes:
        return seconds
    return max(seconds, run.bytes_moved / run.bandwidth)


def modelled(alone: Result, run: Result, latency: float, machine: Machine) -> float:
    """The time of `run`, from its counts and from the time of one rank alone."""
    talking = traffic(run, run.ranks).seconds(latency, _copy_rate(run))
    return _computing(alone, run, machine) + talking


def fit_latency(pairs: list[tuple[Result, Result]], machine: Machine) -> float:
    """Least squares of the relative error, over pairs of a lone rank's run and a larger one."""
    slopes = [traffic(run, run.ranks).latencies / run.seconds for _, run in pairs]
    gaps = [1 - modelled(alone, run, 0, machine) / run.seconds for alone, run in pairs]
    best = sum(s * g for s, g in zip(slopes, gaps, strict=True)) / sum(s * s for s in slopes)
    return max(best, 0.0)


def projected(node: Result, ranks: int, latency: float, machine: Machine) -> tuple[float, float]:
    """Seconds of computing and of communication, on nodes that are each as full as in `node`."""
    talking_in_node = traffic(node, node.ranks).seconds(latency, _copy_rate(node))
    bandwidth = min(_copy_rate(node), machine.network_bandwidth / node.ranks)
    talking = traffic(node, ranks).seconds(latency + machine.network_latency, bandwidth)
    return max(node.seconds - talking_in_node, 0.0), talking


def _name(run: Result) -> str:
    return f"{run.solver}, {run.cells}²"


def _check_table(all_series: list[list[Result]], latency: float, machine: Machine) -> Block:
    smallest = min(series[0].cells for series in all_series)
    rows = []
    for alone, *runs in all_series:
        for run in runs:
            model = modelled(alone, run, latency, machine)
            rows.append(
                [_name(run), run.ranks, duration(run.seconds / run.steps)]
                + [duration(model / run.steps), f"{model / run.seconds - 1:+.0%}"]
                + ["fitted" if run.cells == smallest else "predicted"]
            )
    return table(["Solver, cells per rank", "Ranks", "Measured", "Model", "Error", "Use"], rows)


def _projection_rows(series: list[Result], latency: float, machine: Machine) -> list[list[object]]:
    node = series[-1]
    rows: list[list[object]] = []
    for ranks in (count for count in PROJECTED_RANKS if count > node.ranks):
        computing, talking = projected(node, ranks, latency, machine)
        total = computing + talking
        rows.append(
            [_name(node), ranks, figure(traffic(node, ranks).latencies / node.steps)]
            + [
                duration(total / node.steps),
                percent(talking / total),
                percent(node.seconds / total),
            ]
        )
    return rows


def _plot(
    path: Path, title: str, all_series: list[list[Result]], latency: float, machine: Machine
) -> Picture:
    sizes = sorted({series[0].cells for series in all_series})
    solvers = sorted({series[0].solver for series in all_series})
    styles = dict(zip(solvers, plots.line_styles(), strict=False))
    figure_, row = plots.panels(len(sizes))
    for cells, axes in zip(sizes, row, strict=True):
        for series in (series for series in all_series if series[0].cells == cells):
            node, style = series[-1], styles[series[0].solver]
            measured = [1e3 * run.seconds / run.steps for run in series]
            axes.plot([run.ranks for run in series], measured, label=node.solver, **style)
            beyond = [count for count in PROJECTED_RANKS if count > node.ranks]
            totals = [1e3 * sum(projected(node, n, latency, machine)) / node.steps for n in beyond]
            axes.plot([node.ranks, *beyond], [measured[-1], *totals], "--", color=style["color"])
        plots.log_x(axes, "Ranks", (1, 4, 16, *PROJECTED_RANKS))
        plots.log_y(axes, "Milliseconds per step")
        axes.set_title(f"{cells}² cells per rank", fontsize=10)
    return plots.save(figure_, path, f"{title}: measured (solid) and a PROJECTION (dashed)")


def _usable_series(results: list[Result]) -> list[list[Result]]:
    runs = [p.run for p in points(results) if p.ok and p.run.family == OURS and p.run.bandwidth]
    groups = grouped(runs, lambda r: replace(r.case, copies=1)).values()
    ordered = [sorted(group, key=lambda r: r.ranks) for group in groups]
    return [series for series in ordered if series[0].ranks == 1 and len(series) > 1]


def present_projection(results: list[Result], folder: Path, machine: Machine) -> list[Block]:
    blocks: list[Block] = []
    groups = grouped(results, lambda r: f"{r.platform}, {r.application}, threads: {r.threads}")
    for number, (title, group) in enumerate(groups.items(), 1):
        blocks.append(Heading(title))
        all_series = _usable_series(group)
        if not all_series:
            blocks.append("A projection needs verified runs on one rank and on more than one.")
            continue
        smallest = min(series[0].cells for series in all_series)
        pairs = [(s[0], run) for s in all_series if s[0].cells == smallest for run in s[1:]]
        latency = fit_latency(pairs, machine)
        header = [
            *("Solver, cells per rank", "Ranks", "Latencies per step", "Time per step"),
            *("Communication", "Efficiency against one node"),
        ]
        blocks += [
            _plot(folder / f"projection-{number}.png", title, all_series, latency, machine),
            Heading("The projection", 3),
            f"Not measured. It assumes nodes like this one, joined by a network that adds "
            f"{duration(machine.network_latency)} to a message and carries "
            f"{figure(machine.network_bandwidth / 1e9)} GB/s from each node.",
            table(header, (r for s in all_series for r in _projection_rows(s, latency, machine))),
            Heading("The model against real runs", 3),
            f"Time per step. The one free parameter is the latency within a node: "
            f"{duration(latency)}, fitted to the runs with {smallest}² cells per rank.",
            _check_table(all_series, latency, machine),
        ]
    return blocks
