"""Splits a sweep into Slurm jobs, one for each choice of ranks and threads."""

import shlex
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    name: str
    ranks: int
    threads: int
    command: list[str]


def _write_script(path: Path, lines: list[str]) -> None:
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]), encoding="utf-8")
    path.chmod(0o755)


def _write_job(folder: Path, job: Job, options: list[str]) -> None:
    directives = [
        f"--job-name=tealeaf-{job.name}",
        f"--ntasks={job.ranks}",
        f"--cpus-per-task={job.threads}",
        *options,
    ]
    lines = [f"#SBATCH {shlex.quote(directive)}" for directive in directives]
    lines += [f"cd {shlex.quote(str(Path.cwd()))} || exit", shlex.join(job.command)]
    _write_script(folder / f"{job.name}.sbatch", lines)


def write_scripts(folder: Path, jobs: list[Job], options: list[str], report: list[str]) -> Path:
    """Returns the script that submits the jobs, and then one that runs `report` when they end."""
    submit = ["set -e", 'cd "$(dirname "$0")"', "after=afterany"]
    for job in jobs:
        _write_job(folder, job, options)
        submit += [f"job=$(sbatch --parsable {job.name}.sbatch)", 'after="$after:${job%%;*}"']
    _write_job(folder, Job("report", 1, 1, report), options)
    _write_script(folder / "submit.sh", [*submit, 'sbatch --dependency="$after" report.sbatch'])
    return folder / "submit.sh"
