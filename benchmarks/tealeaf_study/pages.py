"""A study's page: its conclusion, tables and plots, the machine and build, and the commands."""

from pathlib import Path

from tealeaf_study.columns import counted, form_of_cg, placed, ran_on, verdict
from tealeaf_study.conclusions import Doubt, Finding, conclusion
from tealeaf_study.document import Block, Heading, table, write_pages
from tealeaf_study.figures import MISSING, figure
from tealeaf_study.histories import present_histories
from tealeaf_study.merit import present_benchmark
from tealeaf_study.portability import present_portability
from tealeaf_study.results import Result, grouped, points
from tealeaf_study.roofline import present_machine
from tealeaf_study.scaling import present_solvers, present_strong, present_weak
from tealeaf_study.simulation import present_simulated
from tealeaf_study.studies import TITLES

RUN_HEADER = ("Platform", "Program", "Problem", "Ranks × threads")
PRESENTERS = {
    "strong": present_strong,
    "weak": present_weak,
    "solvers": present_solvers,
    "portability": present_portability,
    "simulated": present_simulated,
    "machine": present_machine,
    "benchmark": present_benchmark,
}


def _run_cells(run: Result) -> list[str]:
    return [run.platform, run.application, run.case.describe(), placed(run)]


def _complaints(results: list[Result]) -> list[Block]:
    failures = [[*_run_cells(result), result.check] for result in results if not result.ok]
    blocks: list[Block] = []
    if failures:
        blocks += [Heading("Failed runs"), table([*RUN_HEADER, "Reason"], failures)]
    warnings = dict.fromkeys(
        (*_run_cells(result), line) for result in results for line in result.warnings.splitlines()
    )
    if warnings:
        blocks += [Heading("Warnings"), table([*RUN_HEADER, "The program said"], warnings)]
    return blocks


def _size(result: Result) -> str:
    memory = figure(result.memory_bytes / 2**30, " GiB")
    return f"{counted(result.cores, 'core')} and {memory}" if result.cores else ""


def _method(results: list[Result]) -> str:
    commits = ", ".join(sorted({result.commit for result in results if result.commit}))
    sizes = dict.fromkeys(f"A node of {r.platform} has {_size(r)}. " for r in results if r.cores)
    median = "Times are the median of each program's own wall clock"
    if results[0].study == "benchmark":
        median = "Rates are those of the repeat with the median figure of merit"
    return (
        f"{''.join(sizes)}{median}. Error bars span "
        "the repeats, and the spread is that range over the median. "
        f"TeaLeaf commit: {commits or 'none ran'}."
    )


def _machines(results: list[Result]) -> list[Block]:
    def joined(values: list[str]) -> str:
        return "; ".join(dict.fromkeys(filter(None, values))) or MISSING

    rows = []
    ours = (result for result in results if result.device)
    for (platform, build), group in grouped(ours, lambda r: (r.platform, r.build)).items():
        days = sorted(result.finished[:10] for result in group)
        rows.append(
            [platform, joined([r.host for r in group]), joined([ran_on(r) for r in group])]
            + [joined([_size(r) for r in group]), build or MISSING, joined([days[0], days[-1]])]
        )
    header = ["Platform", "First rank's host", "Ran on", "Cores and memory", "Build", "Date"]
    return [Heading("Machine and build"), table(header, rows)] if rows else []


def _commands(results: list[Result]) -> list[Block]:
    asked = dict.fromkeys(result.study_command for result in results if result.study_command)
    rows = (
        [*_run_cells(p.run), form_of_cg(p.run), p.run.verdict or MISSING, verdict(p), p.run.command]
        for p in points(results)
    )
    return [
        Heading("Commands"),
        table(["The study"], ([command] for command in asked)),
        table([*RUN_HEADER, "CG form", "Its own verdict", "Check", "Command"], rows, "Each run"),
    ]


def present(name: str, results: list[Result], folder: Path) -> tuple[list[Block], list[Path]]:
    """Returns the conclusion, and the pages that were written."""
    found = [*PRESENTERS[name](results, folder), *present_histories(results, folder)]
    opening = conclusion(results, found)
    body = [block for block in found if not isinstance(block, Finding | Doubt)]
    blocks = [*opening, _method(results), *_complaints(results), *body]
    blocks += [*_machines(results), *_commands(results)]
    return opening, write_pages(folder / name, TITLES[name], blocks)
