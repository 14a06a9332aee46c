"""One row for each timed run, and the CSV file that holds the rows."""

import csv
import math
import statistics
from collections.abc import Callable, Hashable, Iterable
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TypeVar

from tealeaf_study.pipe import Case

OURS = "tealeaf"

Key = TypeVar("Key", bound=Hashable)


class UsageError(Exception):
    """Something that the user can mend, shown without a traceback."""


@dataclass(frozen=True)
class Result:
    # What was asked for.
    study: str
    platform: str
    application: str  # a peer's name, or one of our models
    family: str  # OURS, or that of the peer
    solver: str
    cells: int
    steps: int
    stop: str
    fixed_iterations: int
    copies: int
    ranks: int
    threads: int
    repeat: int

    # What happened. A figure that the program does not give is zero.
    status: str = "failed"
    check: str = ""  # what the answer was held against, or why the run failed
    seconds: float = 0.0
    iterations: int = 0
    u: float = 0.0
    device: str = ""
    is_gpu: int = 0
    kernels: str = ""
    commit: str = ""
    field_bytes: float = 0.0  # on the largest rank, as are the next six
    resident_bytes: float = 0.0
    operator_applications: int = 0
    halo_exchanges: int = 0
    global_sums: int = 0
    messages: int = 0
    message_bytes: int = 0
    bytes_moved: float = 0.0  # to and from memory, by all ranks
    bandwidth: float = 0.0  # measured, in bytes a second, over all ranks
    output_seconds: float = 0.0
    command: str = ""

    # New columns come last, so that none moves.
    periodic: int = 0
    dimensions: int = 2
    materials: int = 0
    medium: str = ""
    preconditioner: str = ""
    most_step_iterations: int = 0
    deck: str = ""
    shape: str = ""
    nodes: int = 0  # 0 if they were left to the launcher
    joules: float = 0.0
    verdict: str = ""  # the program's own
    host: str = ""
    build: str = ""
    finished: str = ""
    study_command: str = ""
    history: str = ""  # ITERATION:RESIDUAL, with spaces between
    warnings: str = ""  # the program's own, a line each
    cg_form: str = ""  # the one asked for; none leaves it to the program
    form_ran: str = ""  # for Chebyshev and PPCG, that of the presteps
    nodes_used: int = 0
    cores: int = 0  # of the first rank's node, as is the next
    memory_bytes: int = 0

    # The benchmark's.
    sizing: str = ""
    node: str = ""  # the one that it was asked to run on alone
    benchmark_cells: int = 0
    original_rate: float = 0.0  # cell iterations a second, as is the next
    cg_rate: float = 0.0
    multigrid_rate: float = 0.0  # cells solved a second
    figure_of_merit: float = 0.0
    valid: int = 0
    why_invalid: str = ""
    largest_error: float = 0.0
    slow_ranks: str = ""  # a line each

    solves: int = 0  # a nonlinear step takes several

    @property
    def ok(self) -> bool:
        return self.status == "ok"

    @property
    def case(self) -> Case:
        return Case(**{part.name: getattr(self, part.name) for part in fields(Case)})

    @property
    def setting(self) -> Hashable:
        """The same for the repeats of a run."""
        place = (self.ranks, self.threads, self.nodes, self.node)
        return (self.study, self.platform, self.application, self.case, place)

    @property
    def cost(self) -> float:
        """In proportion to the time for the same work. The benchmark's own time is set."""
        return 1 / self.figure_of_merit if self.figure_of_merit else self.seconds

    @property
    def seconds_per_iteration(self) -> float:
        return self.seconds / self.iterations if self.iterations else math.nan


def grouped(results: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    groups: dict[Key, list[Result]] = {}
    for result in results:
        groups.setdefault(key(result), []).append(result)
    return groups


@dataclass(frozen=True)
class Point:
    """The repeats of one run."""

    repeats: list[Result]

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.repeats)

    @property
    def run(self) -> Result:
        """A failed repeat if there is one; otherwise the first, with the median time and joules.

        The benchmark's rates belong together, so it gives its middle run, or the worse of two.
        """
        if not self.ok:
            return next(result for result in self.repeats if not result.ok)
        if self.repeats[0].figure_of_merit:
            return sorted(self.repeats, key=lambda result: result.cost)[len(self.repeats) // 2]
        joules = [result.joules for result in self.repeats if result.joules]
        seconds = statistics.median(result.seconds for result in self.repeats)
        return replace(self.repeats[0], seconds=seconds, joules=statistics.median(joules or [0.0]))

    @property
    def spread(self) -> float:
        costs = [result.cost for result in self.repeats]
        return (max(costs) - min(costs)) / self.run.cost if len(costs) > 1 else math.nan

    def extent(self, value: Callable[[Result], float]) -> tuple[float, float, float]:
        """Of the median run, and then the least and the most of the repeats."""
        if not self.ok:
            return math.nan, math.nan, math.nan
        values = list(map(value, self.repeats))
        return value(self.run), min(values), max(values)


def points(results: Iterable[Result]) -> list[Point]:
    return [Point(repeats) for repeats in grouped(results, lambda r: r.setting).values()]


def latest(results: Iterable[Result]) -> list[Result]:
    """Of the rows for one repeat of one run, the last."""
    return list({(result.setting, result.repeat): result for result in results}.values())


def write_rows(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """An interruption leaves the previous file whole."""
    partial = path.with_name(path.name + ".partial")
    with partial.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
    partial.replace(path)


def write_results(path: Path, results: Iterable[Result]) -> None:
    write_rows(path, (f.name for f in fields(Result)), (asdict(r).values() for r in results))


def read_results(path: Path) -> list[Result]:
    columns = {f.name: f.type for f in fields(Result) if callable(f.type)}
    with path.open(newline="", encoding="utf-8-sig") as stream:
        reader = csv.DictReader(stream, restval="")
        if "study" not in (reader.fieldnames or ()):
            raise UsageError(f"{path} is not a study's file of results")
        try:
            return [
                Result(**{name: kind(row[name]) for name, kind in columns.items() if name in row})
                for row in reader
            ]
        except (TypeError, ValueError, csv.Error) as error:
            raise UsageError(f"{path}:{reader.line_num}: not a row of results ({error})") from None
