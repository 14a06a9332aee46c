"""Runs programs in folders of their own, and turns each run into a verified Result."""

import re
import shutil
import tempfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from harness import outputs, verify
from harness.launch import Finished, Launcher
from harness.pipe import Case
from harness.programs import REPORT_NAME, Ours, Program, executable, identify_peer
from harness.results import Result


@dataclass(frozen=True)
class Run:
    program: Program
    case: Case
    ranks: int = 1
    threads: int = 1

    def describe(self) -> str:
        return f"{self.program.name}: {self.case.describe()}, {self.ranks} × {self.threads}"


def _complaint(finished: Finished) -> str:
    if finished.timed_out:
        return "it ran past --timeout"
    message = re.search(r"^tealeaf: error: (.*)", finished.output, re.MULTILINE)
    return message[1] if message else f"exit status {finished.status}"


@dataclass
class Bench:
    study: str
    platform: str
    launcher: Launcher
    out: Path
    _bandwidths: dict[tuple[Program, int, int], float] = field(default_factory=dict)

    def new_folder(self) -> Path:
        """Under the output folder, which every node of a cluster can see."""
        self.out.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(prefix="run-", dir=self.out))

    def blank(self, run: Run, repeat: int) -> Result:
        return Result(
            study=self.study,
            platform=self.platform,
            application=run.program.name,
            family=run.program.family,
            **asdict(run.case),
            ranks=run.ranks,
            threads=run.threads,
            repeat=repeat,
        )

    def measure(self, run: Run, repeat: int = 1, keep_failure: bool = True) -> Result:
        folder = self.new_folder()
        command = run.program.prepare(run.case, folder)
        finished = self.launcher.run(command, run.ranks, run.threads, folder)
        result = replace(self.blank(run, repeat), command=finished.command)
        try:
            if finished.timed_out or not run.program.accepts_status(finished):
                raise outputs.Unreadable(_complaint(finished))
            reading = run.program.read(run.case, folder, finished)
            check = verify.check(run.case, reading)
        except (outputs.Unreadable, verify.WrongAnswer, OSError) as error:
            if keep_failure:
                return replace(result, check=f"{error}; see {folder.name}")
            shutil.rmtree(folder)
            return replace(result, check=str(error))
        shutil.rmtree(folder)
        return replace(
            result,
            status="ok",
            check=check,
            seconds=reading.seconds,
            iterations=reading.iterations,
            u=reading.u,
            resident_bytes=finished.resident_bytes,
            **reading.details,
        )

    def bytes_moved(self, run: Run) -> float:
        """From a run of its own, since profiling costs time. For a peer it is only a warm-up."""
        if isinstance(run.program, Ours):
            run = replace(run, program=run.program.with_options("--set", "profiler_on"))
        return self.measure(run, keep_failure=False).bytes_moved

    def bandwidth(self, run: Run) -> float:
        """Zero if it cannot be measured."""
        program, key = run.program, (run.program, run.ranks, run.threads)
        if isinstance(program, Ours) and key not in self._bandwidths:
            folder = self.new_folder()
            command = [program.path, "--bandwidth", "--report", REPORT_NAME, *program.options]
            if self.launcher.run(command, run.ranks, run.threads, folder).status == 0:
                self._bandwidths[key] = outputs.read_bandwidth((folder / REPORT_NAME).read_text())
            shutil.rmtree(folder)
        return self._bandwidths.get(key, 0.0)

    def peer(self, name: str, path: str) -> Program:
        folder = self.new_folder()
        peer = identify_peer(name, executable(path), self.launcher, folder)
        shutil.rmtree(folder)
        return peer
