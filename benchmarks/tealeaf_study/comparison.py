"""Sets two folders of results, or two settings, side by side, and holds them against the noise."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import fields
from pathlib import Path

from tealeaf_study.columns import counted, form_of_cg, measured, placed, ratio
from tealeaf_study.document import Block, Heading, table
from tealeaf_study.figures import MISSING, figure, percent
from tealeaf_study.pipe import Case
from tealeaf_study.results import Point, Result, UsageError, points, read_results
from tealeaf_study.studies import TITLES
from tealeaf_study.verify import have_same_answer, must_agree

LEAST_NOISE = 0.02
SLOWER, FASTER, SAME, UNKNOWN = "slower", "faster", "within the noise", "unknown: one repeat"

ASKED = ["study", "platform", "application", "ranks", "threads", "nodes", "node"]
ASKED += [part.name for part in fields(Case)]
# Each one's column of the results, the word for an empty one, and the columns that change with it.
SETTINGS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "program": ("application", "", ()),
    "platform": ("platform", "", ()),
    "solver": ("solver", "", ("preconditioner", "cg_form")),
    "preconditioner": ("preconditioner", "none", ()),
    "cg-form": ("cg_form", "auto", ()),
    "stop": ("stop", "", ()),
    "ranks": ("ranks", "", ("copies", "nodes")),
    "threads": ("threads", "", ()),
    "nodes": ("nodes", "", ()),
}


def noise(first: Point, second: Point) -> float:
    """The two spreads added up. That of two repeats says less, and counts twice."""
    total = sum(point.spread * (1 + (len(point.repeats) == 2)) for point in (first, second))
    return total if math.isnan(total) else max(total, LEAST_NOISE)


def outcome(first: Point, second: Point) -> str:
    for name, point in (("first", first), ("second", second)):
        if not point.ok:
            return f"FAILED in the {name}: {point.run.check}"
    if must_agree(first.run, second.run) and not have_same_answer(first.run, second.run):
        return f"FAILED: U is {first.run.u:.9g}, then {second.run.u:.9g}"
    if math.isnan(noise(first, second)):
        return UNKNOWN
    quicker, slower = sorted((first.run.cost, second.run.cost))
    if slower / quicker - 1 <= noise(first, second):
        return SAME
    return SLOWER if second.run.cost == slower else FASTER


def _load(path: Path) -> list[Point]:
    names = [path / f"{name}.csv" for name in (*TITLES, "runs")] if path.is_dir() else [path]
    found = points(r for name in names if name.exists() for r in read_results(name))
    if not found:
        raise UsageError(f"{path} holds no results of a study")
    return found


def _value(run: Result, name: str) -> str:
    column, if_empty, _ = SETTINGS[name]
    return str(getattr(run, column)) or if_empty


def _chosen(path: Path, wanted: dict[str, str]) -> list[Point]:
    found = _load(path)
    for name, value in wanted.items():
        values = dict.fromkeys(_value(point.run, name) for point in found)
        if value not in values:
            raise UsageError(f"{path} has no run whose {name} is {value}, but {', '.join(values)}")
        found = [point for point in found if _value(point.run, name) == value]
    return found


def _keyed(side: list[Point], free: set[str]) -> dict[Hashable, Point]:
    """By all that was asked for, but the columns that may differ in a pair."""
    keyed: dict[Hashable, Point] = {}
    for point in side:
        key = tuple(getattr(point.run, column) for column in ASKED if column not in free)
        if (other := keyed.setdefault(key, point)) is not point:
            names = [n for n in SETTINGS if _value(other.run, n) != _value(point.run, n)]
            raise UsageError(
                f"two runs would have one partner: add a --setting {' or '.join(names)}"
            )
    return keyed


def _change(first: Point, second: Point) -> float:
    return second.run.cost / first.run.cost - 1 if first.ok and second.ok else math.nan


def _both(first: Point, second: Point, words: Callable[[Result], str]) -> str:
    return ", then ".join(dict.fromkeys(words(point.run) for point in (first, second)))


def _problems(first: Case, second: Case) -> str:
    changed = [
        part for part in second.describe().split(", ") if part not in first.describe().split(", ")
    ]
    return first.describe() + f"; then {', '.join(changed)}" * bool(changed)


def _row(first: Point, second: Point, limit: float | None) -> list[str]:
    times = [measured(point.run) if point.ok else MISSING for point in (first, second)]
    change, verdict = _change(first, second), outcome(first, second)
    if limit is not None and change > limit and not verdict.startswith("FAILED"):
        doubt = f" ({verdict})" * (verdict != SLOWER)
        verdict = f"FAILED: over {100 * limit:g}% slower{doubt}"
    return [
        first.run.study,
        _both(first, second, lambda run: run.application),
        _problems(first.run.case, second.run.case),
        _both(first, second, placed),
        _both(first, second, form_of_cg),
        *times,
        f"{change:+.1%}" if math.isfinite(change) else MISSING,
        percent(noise(first, second)) if math.isfinite(change) else MISSING,
        figure(ratio(second.run.joules, first.run.joules), "×"),
        verdict,
    ]


def _conclusion(pairs: list[tuple[Point, Point]], limit: float | None) -> str:
    counts = Counter(outcome(*pair).split()[0].rstrip(":") for pair in pairs)
    ratios = [1 + change for pair in pairs if math.isfinite(change := _change(*pair))]
    sentences = []
    if ratios:
        mean = f"The second takes {figure(statistics.geometric_mean(ratios))} times as long"
        extent = f" on the geometric mean, and from {figure(min(ratios))} to {figure(max(ratios))}"
        sentences.append(f"{mean} as the first{extent * (len(ratios) > 1)}.")
    if limit is not None:
        too_slow = sum(_change(*pair) > limit for pair in pairs)
        where = f"{counted(too_slow, 'run')}, so it FAILED" if too_slow else "no run"
        sentences.append(f"It is over {100 * limit:g}% slower in {where}.")
    sentences.append(
        f"Of {len(pairs)} runs in both, the second is slower in {counts[SLOWER]} and faster in "
        f"{counts[FASTER]}. {counts['within']} are within the noise, {counts['unknown']} have too "
        f"few repeats to tell, and {counts['FAILED']} failed. The noise is the sum of the two "
        f"spreads, and at least {percent(LEAST_NOISE)}."
    )
    return " ".join(sentences)


def _source(name: str, path: Path, wanted: dict[str, str], side: list[Point]) -> str:
    chosen = "".join(f", with {setting} {value}" for setting, value in wanted.items())
    platforms = ", ".join(sorted({point.run.platform for point in side}))
    commits = ", ".join(sorted({point.run.commit for point in side} - {""})) or "unknown"
    return f"The {name} is {path}{chosen}: {platforms}, at commit {commits}."


def compare(
    first: Path, second: Path, settings: Sequence[Sequence[str]] = (), limit: float | None = None
) -> tuple[list[Block], bool]:
    """Each of `settings` is a name and its two values.

    Also says whether every pair was verified, has one answer, and is slower by `limit` at most.
    """
    for name in (name for name, _, _ in settings if name not in SETTINGS):
        raise UsageError(f"--setting: '{name}' is none of {', '.join(SETTINGS)}")
    wanted = [{setting[0]: setting[n] for setting in settings} for n in (1, 2)]
    sides = _chosen(first, wanted[0]), _chosen(second, wanted[1])
    # Two machines are compared with each other, but merged results machine by machine.
    by_platform = any(len({point.run.platform for point in side}) > 1 for side in sides)
    free = {column for name in wanted[0] for column in (SETTINGS[name][0], *SETTINGS[name][2])}
    free |= set() if by_platform else {"platform"}
    a, b = (_keyed(side, free) for side in sides)
    pairs = [(point, b[key]) for key, point in a.items() if key in b]
    if not pairs:
        forms = [min(_value(point.run, "cg-form") for point in side) for side in sides]
        hint = f"; try --setting cg-form {' '.join(forms)}" * (
            forms[0] != forms[1] and not settings
        )
        raise UsageError(f"{first} and {second} have no run in common{hint}")
    rows = [[pair[0].run.platform] * by_platform + _row(*pair, limit) for pair in pairs]
    run_header = ["Study", "Program", "Problem", "Ranks × threads", "CG form"]
    blocks: list[Block] = [
        _conclusion(pairs, limit),
        *map(_source, ("first", "second"), (first, second), wanted, sides),
        table(
            ["Platform"] * by_platform
            + [*run_header, "First", "Second", "Change", "Noise", "Joules", "The second is"],
            rows,
        ),
    ]
    alone = [
        [name, run.study, run.application, run.case.describe(), placed(run), form_of_cg(run)]
        for name, own, other in (("first", a, b), ("second", b, a))
        for run in (point.run for key, point in own.items() if key not in other)
    ]
    if alone:
        blocks += [Heading("Not compared"), table(["Only in the", *run_header], alone)]
    return blocks, not any(row[-1].startswith("FAILED") for row in rows)
