"""Characterises a machine: every usable model and solver against its bandwidth, and scaling."""

import argparse
import re
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from tealeaf_study import command_line as cli
from tealeaf_study.bench import Run
from tealeaf_study.launch import cores_here
from tealeaf_study.pipe import SOLVERS, Case
from tealeaf_study.programs import Ours, our_program
from tealeaf_study.results import Result, UsageError
from tealeaf_study.sweep import Sweep

TUNED_MODELS = ("omp", "cuda", "hip")
# On a CPU, each rank of these would start a thread on every core.
SELF_THREADING_MODELS = ("opencl", "sycl")
SCALED_SOLVERS = ("cg", "multigrid")
MOST_REPEATS = 5

# Steps, and the iterations in each. They are fixed, so that any two machines do the same work.
# Chebyshev's and PPCG's first 25 are CG's. A GPU's last long enough for its joules to be read.
CPU_WORK = {"jacobi": (1, 50), "cg": (1, 50), "chebyshev": (1, 150), "ppcg": (1, 40)}
GPU_WORK = {"jacobi": (1, 3000), "cg": (2, 2000), "chebyshev": (5, 3000), "ppcg": (2, 200)}
MULTIGRID_WORK = {False: (2, 10), True: (80, 10)}


@dataclass(frozen=True)
class Candidate:
    program: Ours
    gpus: int  # 0 on the CPU
    ranks: int = 1
    threads: int = 1


def usable_models(listing: str) -> dict[str, int]:
    """From --list-models: each one's GPUs."""
    gpus: dict[str, int] = {}
    for model, device in re.findall(r"^(\S+) +device (\d+|cpu): ", listing, re.MULTILINE):
        gpus[model] = gpus.get(model, 0) + (device != "cpu")
    gpus.pop("gpu-emulator", None)  # it is for tests, and its speed means nothing
    # A model that is built for the host lists it as its device 0, and again as `cpu`.
    named = re.findall(r"^(\S+) +device cpu: ", listing, re.MULTILINE)
    on_host = {"serial", "omp"} | {"kokkos", "raja"}.intersection(named)
    return {model: 0 if model in on_host else count for model, count in gpus.items()}


def _candidates(path: str, wanted: list[str] | None, cores: int) -> Iterator[Candidate]:
    listing = subprocess.run([path, "--list-models"], capture_output=True, text=True).stdout
    usable = usable_models(listing)
    print(listing, end="", flush=True)
    portable = [f"{model}:portable" for model in TUNED_MODELS if model in usable]
    for name in wanted or [*usable, *portable]:
        model = name.partition(":")[0]
        if model not in usable:
            raise UsageError(f"the {model} model is not usable here")
        if usable[model]:
            yield Candidate(our_program(path, name), usable[model])
        else:
            shape = (1, cores) if model in SELF_THREADING_MODELS else (cores, 1)
            yield Candidate(our_program(path, name, ("--device", "cpu")), 0, *shape)
    if not usable:
        raise UsageError(f"{path} --list-models names no usable model")


def _timed_case(solver: str, on_gpu: bool, cores: int, cells: int | None) -> Case:
    """The mesh is too large for the caches of most machines with that many cores."""
    side = 4000 if on_gpu or 8 <= cores < 64 else 2000 if cores < 8 else 8000
    steps, iterations = (GPU_WORK if on_gpu else CPU_WORK).get(solver, MULTIGRID_WORK[on_gpu])
    side = cells or side
    # A small mesh would reach the rounding error sooner.
    return Case(solver, side, steps, fixed_iterations=min(iterations, max(side * 3 // 4, 10)))


def _plan(candidates: list[Candidate], cores: int, cells: int | None) -> list[Run]:
    runs = [
        Run(c.program, case, c.ranks, c.threads)
        for c in candidates
        for solver in SOLVERS
        for case in (Case(solver, 64, 1), _timed_case(solver, bool(c.gpus), cores, cells))
    ]
    for on_gpu in (False, True):
        like = [c for c in candidates if bool(c.gpus) == on_gpu and c.threads == 1]
        for first in sorted(like, key=lambda c: c.program.name not in TUNED_MODELS)[:1]:
            most = first.gpus or cores
            for solver in SCALED_SOLVERS:
                case = _timed_case(solver, on_gpu, cores, cells)
                counts = sorted({most, *(2**n for n in range(most.bit_length()))})
                runs += [Run(first.program, case, ranks) for ranks in counts]
    return list(dict.fromkeys(runs))


def characterise(options: argparse.Namespace) -> list[Result]:
    """Every run is made once, however long that takes. Repeats fill the rest of the time."""
    deadline, cores = time.monotonic() + 60 * options.minutes, cores_here()
    sweep = Sweep(cli.open_bench("machine", options), measures_bandwidth=True)
    candidates = list(_candidates(cli.our_executable(options), options.models, cores))
    runs = _plan(candidates, cores, options.cells)
    for number, run in enumerate(runs, 1):
        sweep.carry_out(run, int(bool(run.case.fixed_iterations)), 1, f"[{number}/{len(runs)}]")
    for repeat in range(2, MOST_REPEATS + 1):
        for run in (run for run in runs if run.case.fixed_iterations):
            if len(sweep.done(run)) == repeat - 1 and time.monotonic() < deadline:
                sweep.carry_out(run, 0, repeat, f"[repeat {repeat}]")
    return sweep.finish()
