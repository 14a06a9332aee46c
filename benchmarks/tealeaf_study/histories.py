"""Plots of the residual as a step's iterations go by."""

from dataclasses import replace
from pathlib import Path

from tealeaf_study import plots
from tealeaf_study.columns import placed
from tealeaf_study.document import Block, Heading
from tealeaf_study.outputs import history_points
from tealeaf_study.results import Result, grouped, points


def _problem(run: Result) -> str:
    case = replace(run.case, preconditioner="")
    return ", ".join([run.platform, case.problem_words(), f"{case.stop} rule"])


def present_histories(results: list[Result], folder: Path) -> list[Block]:
    runs = [point.run for point in points(results) if point.ok and point.run.history]
    blocks: list[Block] = []
    for number, (title, group) in enumerate(grouped(runs, _problem).items(), 1):
        figure, (axes,) = plots.panels(1)
        _, labels = plots.distinct_labels(
            [[r.case.method, r.application, placed(r)] for r in group]
        )
        for run, label, style in zip(group, labels, plots.line_styles(), strict=False):
            axes.plot(*history_points(run.history), label=label, markevery=0.1, **style)
        axes.set(xscale="log", xlabel="Iterations")
        plots.plain_numbers(axes.xaxis)
        plots.log_y(axes, "Residual")
        blocks.append(plots.save(figure, folder / f"history-{number}.png", title))
    if not blocks:
        return []
    return [
        Heading("Residual histories"),
        "Of the first step, as each solver's stopping rule measures it. PPCG's inner steps are not "
        "counted.",
        *blocks,
    ]
