"""Starts a program on some ranks, and waits for it."""

import os
import shlex
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tealeaf_study.hosts import cores_among
from tealeaf_study.results import UsageError

LOG_NAME = "output.txt"


class Placement(NamedTuple):
    ranks: int = 1
    threads: int = 1
    nodes: int = 0  # 0 leaves them to the launcher
    node: str = ""  # the name of the only one, if it matters which

    @property
    def ranks_per_node(self) -> int:
        return -(-self.ranks // max(self.nodes, 1))


@dataclass(frozen=True)
class Finished:
    command: str
    status: int
    timed_out: bool
    output: str
    resident_bytes: float  # of the largest process on this machine


def cores_here() -> int:
    """Open MPI has a slot for each core, and not for each of its hardware threads."""
    return cores_among(os.sched_getaffinity(0))


class Dialect(NamedTuple):
    """What a launcher needs, to spread its ranks evenly over some nodes, and to use a given one."""

    over_nodes: tuple[str, ...]
    on_node: tuple[str, ...]


def _dialect(launcher: str, needed: str) -> Dialect:
    if Path(launcher).name == "srun":
        spread = ("--nodes={nodes}", "--ntasks-per-node={ranks_per_node}")
        return Dialect(spread, ("--nodelist={node}",))
    said = subprocess.run([launcher, "--version"], capture_output=True, text=True).stdout
    if "Open MPI" in said or "OpenRTE" in said:
        return Dialect(("-N", "{ranks_per_node}"), ("--host", "{node}:{ranks}"))
    if "HYDRA" in said or "Intel" in said:
        return Dialect(("-ppn", "{ranks_per_node}"), ("-hosts", "{node}"))
    raise UsageError(f"put {needed}, as {launcher} needs")


def node_words(template: tuple[str, ...]) -> tuple[str, ...]:
    if any("{nodes}" in word or "{ranks_per_node}" in word for word in template):
        return ()
    return _dialect(template[0], "{nodes} or {ranks_per_node} in --launcher").over_nodes


def one_node_words(template: tuple[str, ...]) -> tuple[str, ...]:
    return _dialect(template[0], "the option that names a {node} in --on-node").on_node


def _environment(threads: int) -> dict[str, str]:
    defaults = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    if threads > 1:
        # Open MPI 4 and 5 would otherwise bind all the threads of a rank to one core.
        defaults["OMPI_MCA_hwloc_base_binding_policy"] = "none"
        defaults["PRTE_MCA_hwloc_default_binding_policy"] = "none"
    return {**defaults, **os.environ, "OMP_NUM_THREADS": str(threads)}


@dataclass(frozen=True)
class Launcher:
    template: tuple[str, ...]
    timeout: float
    on_node: tuple[str, ...] = ()  # more words, for a placement that names its node

    def words(self, place: Placement) -> list[str]:
        places_ranks = any("{ranks}" in word for word in self.template)
        words = list(self.template if places_ranks else (*self.template, "-n", "{ranks}"))
        words += self.on_node if place.node else ()
        values = place._asdict() | {
            "nodes": max(place.nodes, 1),
            "ranks_per_node": place.ranks_per_node,
        }
        for name, value in values.items():
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        return words

    def run(
        self, arguments: list[str], place: Placement, folder: Path, start_in: Path | None = None
    ) -> Finished:
        command = [*self.words(place), *arguments]
        with (folder / LOG_NAME).open("w") as log:
            process = subprocess.Popen(
                command,
                cwd=start_in or folder,
                env=_environment(place.threads),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        timed_out = threading.Event()

        def stop() -> None:
            timed_out.set()
            process.terminate()  # a launcher passes this on; killing it would orphan its ranks

        timer = threading.Timer(self.timeout, stop)
        timer.start()
        try:
            _, wait_status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(wait_status)
        finally:
            timer.cancel()
            process.terminate()
        return Finished(
            command=f"OMP_NUM_THREADS={place.threads} {shlex.join(command)}",
            status=process.returncode,
            timed_out=timed_out.is_set(),
            output=(folder / LOG_NAME).read_text(errors="replace"),
            resident_bytes=usage.ru_maxrss * 1024.0,
        )
