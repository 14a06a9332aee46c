"""Characterises a machine: every usable model and solver against its bandwidth, and scaling."""

import argparse
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from tealeaf_study import command_line as cli
from tealeaf_study import offers
from tealeaf_study.bench import Bench, Run
from tealeaf_study.launch import cores_here
from tealeaf_study.pipe import Case
from tealeaf_study.programs import ON_CPU, Ours, our_program
from tealeaf_study.results import Result, UsageError
from tealeaf_study.sweep import Sweep
from tealeaf_study.traits import traits_of

SCALED_SOLVERS = ("cg", "multigrid")
MOST_REPEATS = 5


@dataclass(frozen=True)
class Candidate:
    program: Ours
    gpus: int  # 0 on the CPU
    ranks: int = 1
    threads: int = 1


def _platform(bench: Bench, program: Ours) -> dict[str, Any]:
    """What a run on one rank and one thread really gets."""
    report = offers.tiny_report(bench, program)
    return report["platform"] if report else {}


def _candidates(bench: Bench, path: str, wanted: list[str] | None, cores: int) -> list[Candidate]:
    listing = offers.listing(path, "--list-models")
    usable = offers.usable_models(listing)
    print(listing, end="", flush=True)
    if not usable:
        raise UsageError(f"{path} --list-models names no usable model")
    found, portable = [], []
    for name in wanted or usable:
        model = name.partition(":")[0]
        if model not in usable:
            raise UsageError(f"the {model} model is not usable here")
        device = () if usable[model] else ON_CPU
        candidate = Candidate(our_program(path, name, device), usable[model])
        platform = _platform(bench, candidate.program)
        if not candidate.gpus:
            # Some runtimes start a thread on every core, in each rank, whatever they are told.
            ranks, threads = (1, cores) if platform.get("threads", 1) > 1 else (cores, 1)
            candidate = replace(candidate, ranks=ranks, threads=threads)
        found.append(candidate)
        if not wanted and platform.get("kernels") == "tuned":
            program = our_program(path, f"{model}:portable", device)
            portable.append(replace(candidate, program=program))
    return found + portable


def _scaled(bench: Bench, path: str, candidates: list[Candidate]) -> Iterator[Candidate]:
    """One for the CPU and one for the GPUs: the program's own choice, or else the first."""
    for on_gpu in (False, True):
        like = [c for c in candidates if bool(c.gpus) == on_gpu and c.threads == 1]
        if like:
            usual = _platform(bench, our_program(path, "auto", () if on_gpu else ON_CPU))
            yield next((c for c in like if c.program.name == usual.get("model")), like[0])


def _timed_case(solver: str, on_gpu: bool, cores: int, cells: int | None) -> Case:
    """The mesh is too large for the caches of most machines with that many cores."""
    side = 4000 if on_gpu or 8 <= cores < 64 else 2000 if cores < 8 else 8000
    steps, iterations = traits_of(solver).gpu_work if on_gpu else traits_of(solver).cpu_work
    side = cells or side
    # A small mesh would reach the rounding error sooner.
    return Case(solver, side, steps, fixed_iterations=min(iterations, max(side * 3 // 4, 10)))


def _plan(bench: Bench, options: argparse.Namespace) -> list[Run]:
    path, cores = cli.our_executable(options), cores_here()
    candidates = _candidates(bench, path, options.models, cores)
    solvers = offers.listed_solvers(offers.listing(path, "--list-solvers"))
    runs = [
        Run(c.program, case, c.ranks, c.threads)
        for c in candidates
        for solver in solvers
        for case in (Case(solver, 64, 1), _timed_case(solver, bool(c.gpus), cores, options.cells))
    ]
    for candidate, solver in itertools.product(_scaled(bench, path, candidates), SCALED_SOLVERS):
        most = candidate.gpus or cores
        case = _timed_case(solver, bool(candidate.gpus), cores, options.cells)
        counts = sorted({most, *(2**n for n in range(most.bit_length()))})
        runs += [Run(candidate.program, case, ranks) for ranks in counts]
    return list(dict.fromkeys(runs))


def characterise(options: argparse.Namespace) -> list[Result]:
    """Every run is made once, however long that takes. Repeats fill the rest of the time."""
    deadline = time.monotonic() + 60 * options.minutes
    sweep = Sweep(cli.open_bench("machine", options), measures_bandwidth=True)
    runs = _plan(sweep.bench, options)
    for number, run in enumerate(runs, 1):
        sweep.carry_out(run, int(bool(run.case.fixed_iterations)), 1, f"[{number}/{len(runs)}]")
    for repeat in range(2, MOST_REPEATS + 1):
        for run in (run for run in runs if run.case.fixed_iterations):
            if len(sweep.done(run)) == repeat - 1 and time.monotonic() < deadline:
                sweep.carry_out(run, 0, repeat, f"[repeat {repeat}]")
    return sweep.finish()
