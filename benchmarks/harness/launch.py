"""Starts a program on some ranks, and waits for it."""

import os
import shlex
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

LOG_NAME = "output.txt"


@dataclass(frozen=True)
class Finished:
    command: str
    status: int
    timed_out: bool
    output: str
    resident_bytes: float  # of the largest process on this machine


def _environment(threads: int) -> dict[str, str]:
    defaults = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    if threads > 1:
        # Open MPI would otherwise bind all the threads of one or two ranks to a core each.
        defaults["OMPI_MCA_hwloc_base_binding_policy"] = "none"
    return {**defaults, **os.environ, "OMP_NUM_THREADS": str(threads)}


@dataclass(frozen=True)
class Launcher:
    template: tuple[str, ...]
    timeout: float

    def words(self, ranks: int, threads: int) -> list[str]:
        places_ranks = any("{ranks}" in word for word in self.template)
        template = self.template if places_ranks else (*self.template, "-n", "{ranks}")
        return [
            word.replace("{ranks}", str(ranks)).replace("{threads}", str(threads))
            for word in template
        ]

    def run(self, arguments: list[str], ranks: int, threads: int, folder: Path) -> Finished:
        command = [*self.words(ranks, threads), *arguments]
        with (folder / LOG_NAME).open("w") as log:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=_environment(threads),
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
            command=f"OMP_NUM_THREADS={threads} {shlex.join(command)}",
            status=process.returncode,
            timed_out=timed_out.is_set(),
            output=(folder / LOG_NAME).read_text(errors="replace"),
            resident_bytes=usage.ru_maxrss * 1024.0,
        )
