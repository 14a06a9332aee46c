"""The sentences with which a page opens: what the study found, and what is suspect in any study."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from tealeaf_study.columns import counted, description, on_ranks
from tealeaf_study.document import Block, Bullets
from tealeaf_study.figures import duration, figure, percent
from tealeaf_study.plots import distinct_labels
from tealeaf_study.results import Point, Result, grouped, points

MOST_SPREAD = 0.1
LEAST_SECONDS = 0.1


class Finding(str):
    """A sentence among a study's blocks, which the page moves to its top."""


class Doubt(str):
    """Likewise, a reason to distrust the figures."""


def named(run: Result, among: Sequence[Result]) -> str:
    """Only the words that tell it from the others."""
    _, (own, *_) = distinct_labels([description(r) for r in (run, *among)], otherwise="")
    return f"{own or 'the run'} {on_ranks(run)}"


def speed(run: Result) -> str:
    rate = run.case.total_cells * run.iterations / run.seconds
    return f"{duration(run.seconds)}, at {figure(rate / 1e6)} million cell-iterations a second"


def fastest(runs: list[Result]) -> tuple[Finding, list[Result]]:
    """On the largest problem. Also returns the runs that had the same work, fastest first."""
    work = attrgetter("case.total_cells", "deck", "medium", "steps", "fixed_iterations", "stop")
    largest = max(runs, key=lambda run: run.case.total_cells)
    like = sorted((run for run in runs if work(run) == work(largest)), key=attrgetter("seconds"))
    best, case = like[0], like[0].case
    form = f" in its {best.form_ran} form" * (
        best.solver == "cg" and bool(best.form_ran) and not best.cg_form
    )
    problem = ", ".join([case.problem_words(), *case.work_words()])
    who = f"{best.application} with {case.method}{form} {on_ranks(best)}"
    return Finding(f"For {problem}, the fastest is {who}: {speed(best)}."), like


def _threads_for_a_core(point: Point) -> float:
    run = point.run
    return run.ranks * run.threads / (run.cores * run.nodes_used) if run.cores else 0.0


def _over_bandwidth(point: Point) -> float:
    run = point.run
    return run.bytes_moved / run.seconds / run.bandwidth if run.bandwidth else 0.0


def _doubts_of_timing(timed: list[Point]) -> Iterator[str]:
    """Each kind names its worst run."""
    runs = [point.run for point in timed]

    def worst(measure: Callable[[Point], float], limit: float) -> Iterator[tuple[Point, str, str]]:
        if found := [point for point in timed if measure(point) > limit]:
            point = max(found, key=measure)
            yield point, f"{len(found)} of {counted(len(timed), 'setting')}", named(point.run, runs)

    for point, some, name in worst(_threads_for_a_core, 1):
        cores = counted(point.run.cores * point.run.nodes_used, "core")
        yield f"Ranks and threads outnumber the cores in {some}: {name} had {cores}."
    for point, some, name in worst(lambda p: p.spread, MOST_SPREAD):
        yield (
            f"The repeats differ by more than {percent(MOST_SPREAD)} in {some}, and by "
            f"{percent(point.spread)} for {name}. Was the machine busy?"
        )
    for point, some, name in worst(lambda p: LEAST_SECONDS / p.run.seconds, 1):
        yield f"The time is too short to trust in {some}: {duration(point.run.seconds)} for {name}."
    for point, some, name in worst(_over_bandwidth, 1.1):
        yield (
            f"The mesh may fit in cache in {some}: {name} moved {percent(_over_bandwidth(point))} "
            "of the measured bandwidth."
        )
    # A node's one run is held against the other nodes'.
    for _, some, _ in worst(lambda p: len(p.repeats) == 1 and not p.run.node, 0):
        yield f"The noise is unknown in {some}, with only one repeat."


def _doubts(results: list[Result]) -> Iterator[str]:
    if warned := [p for p in points(results) if "Warning: " in p.run.warnings]:
        yield f"The program gave warnings in {counted(len(warned), 'setting')}; they follow."
    commits = grouped((r for r in results if r.commit), lambda r: r.commit)
    if len(commits) > 1:
        yield f"These results mix {len(commits)} commits of TeaLeaf."
    # A simulated clock has no noise, and `machine` does not time its runs to a published answer.
    timed = (
        r
        for r in results
        if r.study != "simulated" and (r.study != "machine" or r.fixed_iterations)
    )
    yield from _doubts_of_timing([point for point in points(timed) if point.ok])


def conclusion(results: list[Result], blocks: list[Block]) -> list[Block]:
    """`blocks` are the study's own, with its findings and doubts."""
    failed = sum(not result.ok for result in results)
    sentences: list[str] = [block for block in blocks if isinstance(block, Finding)]
    doubts = [*(block for block in blocks if isinstance(block, Doubt)), *_doubts(results)]
    if failed:
        sentences.insert(0, f"{failed} of {counted(len(results), 'run')} FAILED.")
    else:
        sentences.append(
            "No run failed its checks" + ("." if doubts else ", and nothing is suspect.")
        )
    return [" ".join(sentences), *[Bullets("Suspect", doubts)] * bool(doubts)]
