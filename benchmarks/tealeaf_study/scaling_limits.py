"""Says in words how far a study's scaling holds."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, takewhile

from tealeaf_study.columns import description, form_of_cg, on_ranks
from tealeaf_study.conclusions import Doubt, Finding, fastest
from tealeaf_study.document import Block
from tealeaf_study.figures import figure, percent
from tealeaf_study.plots import distinct_labels
from tealeaf_study.results import Point, Result

Series = list[Point]  # in order of ranks and threads
Measure = Callable[[Result, Result], float]  # of a run, given the first of its series

HOLDING_EFFICIENCY = 0.7
SUPERLINEAR = 1.1


def _verified(all_series: list[Series]) -> list[tuple[str, list[Result]]]:
    """Each series's runs, after the words that tell it from the others, if there are any."""
    found = [runs for series in all_series if (runs := [p.run for p in series if p.ok])]
    if not found:
        return []
    _, labels = distinct_labels([description(replace(r[0], copies=1)) for r in found], otherwise="")
    return [
        (f" for {label}" * bool(label), runs) for label, runs in zip(labels, found, strict=True)
    ]


def _reach(label: str, runs: list[Result], efficiency: Measure) -> Finding:
    base = runs[0]
    *_, last = held = list(takewhile(lambda r: efficiency(r, base) >= HOLDING_EFFICIENCY, runs))

    def at(run: Result) -> str:
        return f"{percent(efficiency(run, base))} {on_ranks(run)}"

    if len(held) == 1:
        further = f", and {at(runs[-1])}" * (len(runs) > 2)
        return Finding(f"Scaling does not hold{label}: the efficiency is {at(runs[1])}{further}.")
    if last is runs[-1]:
        return Finding(f"Scaling holds throughout{label}: the efficiency is {at(last)}.")
    return Finding(
        f"Scaling holds to {on_ranks(last).removeprefix('on ')}{label}: the efficiency is "
        f"{percent(efficiency(last, base))} there, but {at(runs[-1])}."
    )


def findings(all_series: list[Series], efficiency: Measure) -> Iterator[Block]:
    """The figure of the largest problem's fastest run; and the series that scale best and worst."""
    verified = _verified(all_series)
    if not verified:
        return
    runs = [run for _, series in verified for run in series]
    if runs[0].study not in ("machine", "benchmark"):  # which have figures of their own
        yield fastest(runs)[0]
    scaled = [(label, series) for label, series in verified if len(series) > 1]
    if not scaled:
        yield Finding("Scaling was not measured: that takes two counts of nodes, ranks or threads.")
        return
    scaled.sort(key=lambda pair: -efficiency(pair[1][-1], pair[1][0]))
    if len(scaled) > 2:
        yield Finding(f"Of {len(scaled)} series, these scale best and worst.")
    for label, series in [scaled[0], *scaled[1:][-1:]]:
        yield _reach(label, series, efficiency)

    gains = [(efficiency(r, series[0]), label, r) for label, series in scaled for r in series]
    most, label, run = max(gains, key=lambda gain: gain[0])
    if most > SUPERLINEAR:
        yield Doubt(
            f"The efficiency{label} is {percent(most)} {on_ranks(run)}. Either the tiles fit in "
            "cache there, or the first run was held up."
        )
    for label, series in scaled:
        if len(forms := dict.fromkeys(map(form_of_cg, series))) > 1:
            yield Doubt(f"The form of CG changes with the ranks{label}: {', '.join(forms)}.")


def slowdowns(all_series: list[Series]) -> Iterator[Block]:
    """In strong scaling, the worst case of more ranks or threads taking longer than fewer."""
    found = [
        (more.cost / fewer.cost, label, fewer, more)
        for label, runs in _verified(all_series)
        for fewer, more in combinations(runs, 2)
        if more.ranks * more.threads > fewer.ranks * fewer.threads and more.cost > fewer.cost
    ]
    if found:
        times, label, fewer, more = max(found, key=lambda slowdown: slowdown[0])
        others = len({slowdown[1] for slowdown in found}) - 1
        yield Doubt(
            f"It is slower {on_ranks(more)} than {on_ranks(fewer)}{label}, and takes "
            f"{figure(times)} times as long."
            + f" More is slower in {others} other series too."
            * bool(others)
        )
