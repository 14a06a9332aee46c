"""Sets two folders of results side by side, and says which differences exceed the noise."""

import math
from collections import Counter
from collections.abc import Hashable
from pathlib import Path

from tealeaf_study.columns import placed, ratio
from tealeaf_study.document import Block, Heading, table
from tealeaf_study.figures import MISSING, duration, figure, percent
from tealeaf_study.results import Point, UsageError, points, read_results
from tealeaf_study.studies import TITLES
from tealeaf_study.verify import have_same_answer

LEAST_NOISE = 0.02
SLOWER, FASTER, SAME, UNKNOWN = "slower", "faster", "within the noise", "unknown: one repeat"


def noise(first: Point, second: Point) -> float:
    """The two spreads added up. That of two repeats says less, and counts twice."""
    total = sum(point.spread * (1 + (len(point.repeats) == 2)) for point in (first, second))
    return total if math.isnan(total) else max(total, LEAST_NOISE)


def outcome(first: Point, second: Point) -> str:
    for name, point in (("first", first), ("second", second)):
        if not point.ok:
            return f"FAILED in the {name}: {point.run.check}"
    if not have_same_answer(first.run, second.run):
        return f"FAILED: U is {first.run.u:.9g}, then {second.run.u:.9g}"
    if math.isnan(noise(first, second)):
        return UNKNOWN
    quicker, slower = sorted((first.run.seconds, second.run.seconds))
    if slower / quicker - 1 <= noise(first, second):
        return SAME
    return SLOWER if second.run.seconds == slower else FASTER


def _load(path: Path) -> list[Point]:
    names = [path / f"{name}.csv" for name in (*TITLES, "runs")] if path.is_dir() else [path]
    found = points(r for name in names if name.exists() for r in read_results(name))
    if not found:
        raise UsageError(f"{path} holds no results of a study")
    return found


def _row(first: Point, second: Point) -> list[str]:
    a, b = first.run, second.run
    times = [duration(point.run.seconds) if point.ok else MISSING for point in (first, second)]
    change = ratio(b.seconds, a.seconds) - 1 if first.ok and second.ok else math.nan
    return [
        *(a.study, a.application, a.case.describe(), placed(a), *times),
        f"{change:+.1%}" if math.isfinite(change) else MISSING,
        percent(noise(first, second)) if math.isfinite(change) else MISSING,
        figure(ratio(b.joules, a.joules), "×"),
        outcome(first, second),
    ]


def compare(first: Path, second: Path) -> tuple[list[Block], bool]:
    """Also says whether every pair was verified, and has one answer."""
    sides = _load(first), _load(second)
    platforms = [sorted({point.run.platform for point in side}) for side in sides]
    # Two machines are compared with each other, but merged results machine by machine.
    by_platform = any(len(names) > 1 for names in platforms)

    def key(point: Point) -> Hashable:
        run = point.run
        place = (run.ranks, run.threads, run.nodes, by_platform and run.platform)
        return (run.study, run.application, run.case, place)

    a, b = ({key(point): point for point in side} for side in sides)
    rows = [
        [point.run.platform] * by_platform + _row(point, b[k]) for k, point in a.items() if k in b
    ]
    if not rows:
        raise UsageError(f"{first} and {second} have no run in common")
    counts = Counter(row[-1].split()[0].rstrip(":") for row in rows)
    blocks: list[Block] = [
        *(
            f"The {name} is {path}: {', '.join(names)}, at commit "
            f"{', '.join(sorted({p.run.commit for p in side} - {''})) or 'unknown'}."
            for name, path, names, side in zip(
                ("first", "second"), (first, second), platforms, sides, strict=True
            )
        ),
        f"Of {len(rows)} runs in both, the second is slower in {counts[SLOWER]} and faster in "
        f"{counts[FASTER]}. {counts['within']} are within the noise, {counts['unknown']} have too "
        f"few repeats to tell, and {counts['FAILED']} failed. The noise is the sum of the two "
        f"spreads, and at least {percent(LEAST_NOISE)}.",
        table(
            ["Platform"] * by_platform
            + ["Study", "Program", "Problem", "Ranks × threads", "First", "Second", "Change"]
            + ["Noise", "Joules", "The second is"],
            rows,
        ),
    ]
    alone = [
        [name, p.run.study, p.run.application, p.run.case.describe(), placed(p.run)]
        for name, own, other in (("first", a, b), ("second", b, a))
        for k, p in own.items()
        if k not in other
    ]
    if alone:
        header = ["Only in the", "Study", "Program", "Problem", "Ranks × threads"]
        blocks += [Heading("Not compared"), table(header, alone)]
    return blocks, not counts["FAILED"]
