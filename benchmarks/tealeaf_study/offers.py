"""Asks the executable which models and solvers it has, and what each can do."""

import re
import shutil
import subprocess
from typing import Any

from tealeaf_study import outputs
from tealeaf_study.bench import Bench
from tealeaf_study.launch import Placement
from tealeaf_study.programs import ON_CPU, REPORT_NAME, Ours, our_program
from tealeaf_study.results import UsageError

TINY_PROBLEM = ("--medium", "uniform", "-x", "16", "-y", "16", "--set", "end_step=1")


def listing(path: str, option: str) -> str:
    """The lists need no MPI, so a login node can give them."""
    done = subprocess.run([path, option], capture_output=True, text=True)
    if done.returncode:
        raise UsageError(f"{path} {option} failed: {done.stderr.strip() or done.returncode}")
    return done.stdout


def launched_listing(bench: Bench, path: str, option: str) -> str:
    """For a program that only its launcher can start."""
    folder = bench.new_folder()
    finished = bench.launcher.run([path, option], Placement(), folder)
    if finished.status:
        raise UsageError(f"{path} {option} failed; its output is in {folder}")
    shutil.rmtree(folder)
    return finished.output


def solver_names(solver_listing: str) -> dict[str, str]:
    """Each solver's name, by every word that stands for it. A line is `NAME [also OTHER]`."""
    lines = filter(None, map(str.split, solver_listing.splitlines()))
    return {word: words[0] for words in lines for word in words if word != "also"}


def listed_solvers(solver_listing: str) -> list[str]:
    return list(dict.fromkeys(solver_names(solver_listing).values()))


def named_solvers(words: list[str], solver_listing: str) -> list[str]:
    names = solver_names(solver_listing)
    for word in (word for word in words if word not in names):
        known = ", ".join(listed_solvers(solver_listing))
        raise UsageError(f"--solvers: '{word}' is none of {known}")
    return list(dict.fromkeys(names[word] for word in words))


def devices(model_listing: str) -> list[tuple[str, str, bool]]:
    """Each usable device's model, its number or `cpu`, and whether it is a GPU."""
    lines = re.findall(r"^(\S+) +device (\d+|cpu): (.*)", model_listing, re.MULTILINE)
    # The first line is the built-in model's, which runs on the host.
    hosts = {name for n, (_, device, name) in enumerate(lines) if n == 0 or device == "cpu"}
    return [
        (model, device, name not in hosts)
        for model, device, name in lines
        if not name.startswith("Emulated")  # its speed means nothing
    ]


def usable_models(model_listing: str) -> dict[str, int]:
    """How many GPUs each one has."""
    gpus: dict[str, int] = {}
    for model, _, is_gpu in devices(model_listing):
        gpus[model] = gpus.get(model, 0) + is_gpu
    return gpus


def host_models(model_listing: str) -> set[str]:
    """Those that run on the host without being told to."""
    return {
        model for model, device, is_gpu in devices(model_listing) if device == "0" and not is_gpu
    }


def tiny_report(bench: Bench, program: Ours, *options: str) -> Any:
    """None if the run fails. The timed runs will then fail too, and show why."""
    folder = bench.new_folder()
    command = [program.path, *program.options, *TINY_PROBLEM, "--fixed-iterations", "1", *options]
    bench.launcher.run([*command, "--report", REPORT_NAME], Placement(), folder)
    path = folder / REPORT_NAME
    report = outputs.load_report(path.read_text(encoding="utf-8")) if path.exists() else None
    shutil.rmtree(folder)
    return report


def takes_preconditioner(bench: Bench, path: str, solver: str, name: str) -> bool:
    options = ("--solver", solver, "--set", f"tl_preconditioner_type={name}")
    report = tiny_report(bench, our_program(path, "auto", ON_CPU), *options)
    return report is None or report["solver"]["preconditioner"] == name
