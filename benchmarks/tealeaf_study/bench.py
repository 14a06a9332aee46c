"""Runs programs in folders of their own, and turns each run into a verified Result."""

import re
import shutil
import sys
import tempfile
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path

from tealeaf_study import hosts, outputs, verify
from tealeaf_study.launch import Finished, Launcher, Placement
from tealeaf_study.pipe import Case
from tealeaf_study.programs import REPORT_NAME, Ours, Program, executable, identify_peer, keep_deck
from tealeaf_study.results import Result


@dataclass(frozen=True)
class Run:
    program: Program
    case: Case
    ranks: int = 1
    threads: int = 1
    nodes: int = 0
    node: str = ""

    @property
    def place(self) -> Placement:
        return Placement(self.ranks, self.threads, self.nodes, self.node)

    @property
    def is_ours(self) -> bool:
        return isinstance(self.program, Ours)

    def describe(self) -> str:
        where = f"{self.ranks} × {self.threads}" + f" on {self.node}" * bool(self.node)
        return f"{self.program.name}: {self.case.describe()}, {where}"


def complaint(finished: Finished) -> str:
    if finished.timed_out:
        return "it ran past --timeout"
    for pattern in (r"^tealeaf: (error: .*)", r"^ (This test is .*FAILED)"):
        if message := re.search(pattern, finished.output, re.MULTILINE):
            return message[1]
    return f"exit status {finished.status}"


@dataclass
class Bench:
    study: str
    platform: str
    launcher: Launcher
    out: Path
    study_command: str = ""
    needs_gpu: bool = False
    _bandwidths: dict[tuple[Program, Placement], float] = field(default_factory=dict)
    _sizes: dict[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def shelf(self) -> Path:
        """Where the decks are kept."""
        return self.out / "decks"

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
            **run.place._asdict(),
            repeat=repeat,
            study_command=self.study_command,
        )

    def _require_place(self, run: Run, reading: outputs.Reading) -> None:
        """A launcher that is not the MPI's own starts copies that each believe themselves alone."""
        if reading.ranks not in (None, run.ranks):
            raise outputs.Unreadable(f"its MPI saw {reading.ranks} of the {run.ranks} ranks")
        if run.nodes and reading.nodes not in (None, run.nodes):
            raise outputs.Unreadable(f"it ran on {reading.nodes} nodes, not {run.nodes}")
        if self.needs_gpu and not reading.details.get("is_gpu", True):
            raise outputs.Unreadable("it found no GPU")
        if isinstance(run.program, Ours) and run.program.model not in (
            "auto",
            reading.ran["model"],
        ):
            raise outputs.Unreadable(
                f"its model was {reading.ran['model']}, not {run.program.model}"
            )

    def survey(self, nodes: int, node: str = "") -> dict[str, tuple[int, int]]:
        """The cores and the memory of each host that the launcher gives to a run on these nodes."""
        folder = self.new_folder()
        one_each = Placement(max(nodes, 1), 1, nodes, node)
        said = self.launcher.run([sys.executable, "-I", hosts.__file__], one_each, folder).output
        shutil.rmtree(folder)
        found = re.findall(r"\bhost (\S+) (\d+) (\d+)$", said, re.MULTILINE)
        return {name: (int(cores), int(memory)) for name, cores, memory in found}

    def _size_of(self, host: str, place: Placement) -> tuple[int, int]:
        """Its cores and its memory, or zeros. This may be a login node, whose own would mislead."""
        host = hosts.short_name(host)
        here, cores, memory_bytes = hosts.this_host()
        self._sizes[here] = cores, memory_bytes
        if host and host not in self._sizes and self.study != "simulated":
            self._sizes.update(self.survey(place.nodes, place.node))
        return self._sizes.setdefault(host, (0, 0))

    def measure(self, run: Run, repeat: int = 1, keep_failure: bool = True) -> Result:
        folder = self.new_folder()
        command = run.program.prepare(run.case, folder)
        finished = self.launcher.run(command, run.place, folder)
        now = datetime.now(timezone.utc).isoformat(timespec="seconds")
        repeatable = finished.command
        if (deck := folder / "tea.in").exists():
            repeatable = run.program.with_deck(repeatable, keep_deck(self.shelf, deck))
        result = replace(self.blank(run, repeat), command=repeatable, finished=now)
        try:
            if finished.timed_out or not run.program.accepts_status(finished):
                raise outputs.Unreadable(complaint(finished))
            reading = run.program.read(run.case, folder, finished)
            result = replace(result, warnings=reading.details.get("warnings", ""))
            self._require_place(run, reading)
            check = verify.check(run.case, reading)
        except (outputs.Unreadable, verify.WrongAnswer, OSError) as error:
            if keep_failure:
                return replace(result, check=f"{error}; see {folder.name}")
            shutil.rmtree(folder)
            return replace(result, check=str(error))
        shutil.rmtree(folder)
        cores, memory_bytes = self._size_of(reading.details.get("host", ""), run.place)
        return replace(
            result,
            cores=cores,
            memory_bytes=memory_bytes,
            status="ok",
            check=check,
            seconds=reading.seconds,
            iterations=reading.iterations,
            u=reading.u,
            resident_bytes=finished.resident_bytes,
            **reading.details,
        )

    def warm_up(self, run: Run, keeps_history: bool = False) -> Result:
        """Ours counts its bytes, and keeps its residuals, only here, since both cost time."""
        if isinstance(run.program, Ours):
            extras = ["--set", "profiler_on", *["--history"] * keeps_history]
            run = replace(run, program=run.program.with_options(*extras))
        return self.measure(run)

    def bandwidth(self, run: Run) -> float:
        """Zero if it cannot be measured."""
        program, key = run.program, (run.program, run.place)
        if isinstance(program, Ours) and key not in self._bandwidths:
            folder = self.new_folder()
            command = [program.path, "--bandwidth", "--report", REPORT_NAME, *program.options]
            if self.launcher.run(command, run.place, folder).status == 0:
                self._bandwidths[key] = outputs.read_bandwidth(
                    (folder / REPORT_NAME).read_text(encoding="utf-8")
                )
            shutil.rmtree(folder)
        return self._bandwidths.get(key, 0.0)

    def peer(self, name: str, path: str) -> Program:
        folder = self.new_folder()
        peer = identify_peer(name, executable(path), self.launcher, folder)
        shutil.rmtree(folder)
        return peer
