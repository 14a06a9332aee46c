"""Splits a sweep into Slurm jobs, one for each placement of ranks and threads."""

import argparse
import itertools
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tealeaf_study import command_line as cli
from tealeaf_study import offers
from tealeaf_study.launch import Placement
from tealeaf_study.results import UsageError

# Ranks that wait in MPI for one that has died would otherwise hold their nodes until the limit.
SRUN = ("srun", "--kill-on-bad-exit", "-c", "{threads}")


class Job(NamedTuple):
    name: str
    resources: list[str]  # options of sbatch
    arguments: list[str]  # which narrow the study to this job's part


def host_names(hostlist: str) -> list[str]:
    """Spells out a list such as gpu[01-16]."""
    done = subprocess.run(
        ["scontrol", "show", "hostnames", "--", hostlist], capture_output=True, text=True
    )
    if done.returncode or not done.stdout.split():
        raise UsageError(f"scontrol cannot spell out {hostlist!r}: {done.stderr.strip()}")
    return done.stdout.split()


def _write_script(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]), encoding="utf-8")
    path.chmod(0o755)


def _write_job(folder: Path, name: str, directives: list[str], command: list[str]) -> None:
    lines = [f"#SBATCH {_directive(word)}" for word in (f"--job-name=tealeaf-{name}", *directives)]
    lines += [f"cd {shlex.quote(str(Path.cwd()))} || exit", shlex.join(command)]
    _write_script(folder / f"{name}.sbatch", lines)


def _directive(option: str) -> str:
    """`-p gpu` is two words, and `--comment=a b` is one."""
    words = option.split(maxsplit=1) if re.match(r"[-\w]+\s", option) else [option]
    return shlex.join(words)


def _resources(place: Placement) -> list[str]:
    spread = [f"--nodes={place.nodes}", f"--ntasks-per-node={place.ranks_per_node}"]
    return [
        *spread * bool(place.nodes),
        *[f"--nodelist={place.node}"] * bool(place.node),
        f"--ntasks={place.ranks}",
        f"--cpus-per-task={place.threads}",
    ]


def _gpus(options: argparse.Namespace) -> list[str]:
    """Always by the node. --gpus-per-task hides a rank's neighbours' GPUs, which breaks CUDA IPC.

    No --gpu-bind=none: under it, Slurm 22.05 does not tell the ranks which GPUs are theirs.
    """
    if options.gpus_per_node:
        return [f"--gpus-per-node={options.gpus_per_node}"]
    is_asked = any(re.match(r"-G|--gpus|--gres", option) for option in options.sbatch)
    if is_asked or options.device == "cpu":
        return []
    models = {model.partition(":")[0] for model in options.models}
    # A login node may have no GPU, so any model that does not run on its CPU is taken to need one.
    on_host = offers.host_models(offers.listing(cli.our_executable(options), "--list-models"))
    if models - on_host - {"auto"}:
        if options.ranks_per_node:
            return [f"--gpus-per-node={options.ranks_per_node}"]
        print("The jobs put one rank, with one GPU, on each node. For more, add --gpus-per-node.")
        return ["--ntasks-per-node=1", "--gpus-per-node=1"]
    if "auto" in models:
        print("The jobs ask for no GPU. If they should, add --gpus-per-node.")
    return []


def job_for(
    options: argparse.Namespace,
    place: Placement,
    resources: Sequence[str] = (),
    arguments: Sequence[str] = (),
) -> Job:
    name = f"ranks-{place.ranks}-threads-{place.threads}" + f"-on-{place.node}" * bool(place.node)
    size = ["--nodes", str(place.nodes)] if options.nodes else ["--ranks", str(place.ranks)]
    return Job(
        name, [*_resources(place), *resources], [*size, "--threads", str(place.threads), *arguments]
    )


def write_scripts(options: argparse.Namespace, jobs: list[Job]) -> Path:
    """Returns the script that submits the jobs, and then one that merges their results.

    Each job repeats this command; of an option given twice, the last counts.
    """
    if not options.platform:
        raise UsageError("name the cluster with --platform NAME")
    out: Path = options.out.absolute()
    tool = [sys.executable, str(Path(sys.argv[0]).absolute())]
    command = [*tool, *(word for word in sys.argv[1:] if word != "--slurm")]
    command += ["--tealeaf", cli.our_executable(options), "--platform", options.platform]
    command += ["--launcher", shlex.join(options.launcher or SRUN)]
    names, gpus = [job.name for job in jobs], _gpus(options)
    out.mkdir(parents=True, exist_ok=True)

    for name, resources, arguments in jobs:
        own = [*arguments, "--out", str(out / name)]
        _write_job(out, name, [*resources, *gpus, *options.sbatch], [*command, *own])

    # Many clusters take no job without its account.
    account = [option for option in options.sbatch if re.match(r"-A|--account", option)]
    csv_files = [str(out / name / f"{options.command}.csv") for name in names]
    merge = [*tool, "report", *csv_files, "--out", str(out)]
    _write_job(out, "report", ["--ntasks=1", "--time=10", *account, *options.report_sbatch], merge)

    submissions = (
        (f"job=$(sbatch --parsable {name}.sbatch)", 'after="$after:${job%%;*}"') for name in names
    )
    _write_script(
        out / "submit.sh",
        [
            *("set -e", 'cd "$(dirname "$0")"', "after=afterany"),
            *itertools.chain.from_iterable(submissions),
            'sbatch --dependency="$after" report.sbatch',
        ],
    )
    return out / "submit.sh"
