"""The programs that can be timed: ours on some model, and the peers."""

import hashlib
import os
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from tealeaf_study import outputs, pipe
from tealeaf_study.launch import Finished, Launcher, Placement
from tealeaf_study.outputs import Reading
from tealeaf_study.pipe import ABSOLUTE, BENCHMARK, ORIGINAL, RELATIVE, Case
from tealeaf_study.results import OURS, UsageError
from tealeaf_study.traits import traits_of

REPORT_NAME = "report.yaml"
ON_CPU = ("--device", "cpu")


def executable(path: str) -> str:
    found = shutil.which(os.path.abspath(os.path.expanduser(path))) or shutil.which(path)
    if not found:
        raise UsageError(f"{path} is not an executable file")
    return os.path.abspath(found)


def keep_deck(shelf: Path, deck: Path) -> Path:
    """A copy beside the results, so that the commands in them can be run again."""
    content = deck.read_bytes()
    path = shelf / hashlib.sha256(content).hexdigest()[:12] / deck.name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def depends_on_rule(case: Case) -> bool:
    """With fixed iterations, the dialect still sets when Chebyshev and PPCG leave CG."""
    return not case.fixed_iterations or traits_of(case.solver).starts_with_cg


@dataclass(frozen=True)
class Program(ABC):
    name: str
    path: str

    family = ""
    stop = RELATIVE
    dimensions = 2

    def can_run(self, case: Case) -> bool:
        if case.dimensions != self.dimensions or case.materials or case.medium or case.deck:
            return False
        if case.cg_form not in ("", ORIGINAL):
            return False
        has_rule = case.stop == self.stop or not depends_on_rule(case)
        return has_rule and traits_of(case.solver).is_in_peers

    @abstractmethod
    def prepare(self, case: Case, folder: Path) -> list[str]:
        """Writes the input files, and returns the command to run in `folder`."""

    def with_deck(self, command: str, deck: Path) -> str:
        """The command, for a tea.in that lies elsewhere. A peer reads the one where it starts."""
        return f"cd {shlex.quote(str(deck.parent))} && {command}"

    @abstractmethod
    def read(self, case: Case, folder: Path, finished: Finished) -> Reading: ...

    def accepts_status(self, finished: Finished) -> bool:
        return finished.status == 0


def _overrides(case: Case) -> list[str]:
    """Of a user's deck. Its mesh cannot be mirrored, so more copies refine it."""
    settings = {
        "tl_solver": case.solver,
        "tl_preconditioner_type": case.preconditioner or "none",
        "tl_stop": case.stop,
        "tl_fixed_iterations": case.fixed_iterations,
        "end_step": case.steps,
        "end_time": "none",
    }
    for axis, cells in zip(pipe.AXES, case.whole_sides, strict=False):
        settings[f"{axis}_cells"] = cells
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


@dataclass(frozen=True)
class Ours(Program):
    options: tuple[str, ...] = ()
    deck_arguments: tuple[str, ...] = ()  # for a user's own deck
    model: str = "auto"

    family = OURS

    def can_run(self, case: Case) -> bool:
        return True

    def with_options(self, *options: str) -> "Ours":
        return replace(self, options=(*self.options, *options))

    def prepare(self, case: Case, folder: Path) -> list[str]:
        if case.solver == BENCHMARK:
            given = ["--benchmark", *case.sizing.split()]
        elif case.deck:
            given = [*self.deck_arguments, *_overrides(case)]
        else:
            (folder / "tea.in").write_text(pipe.deck(case))
            fixed = ["--fixed-iterations", str(case.fixed_iterations)]
            given = ["tea.in", *fixed * bool(case.fixed_iterations)]
        given += ["--cg-form", case.cg_form] * bool(case.cg_form)
        return [self.path, *given, "--report", REPORT_NAME, *self.options]

    def with_deck(self, command: str, deck: Path) -> str:
        return command.replace(
            shlex.join([self.path, "tea.in"]), shlex.join([self.path, str(deck)])
        )

    def read(self, case: Case, folder: Path, finished: Finished) -> Reading:
        read = outputs.read_benchmark if case.solver == BENCHMARK else outputs.read_report
        return read((folder / REPORT_NAME).read_text(encoding="utf-8"))


def our_program(
    path: str, model: str, placement: tuple[str, ...] = (), variant: tuple[str, ...] = ()
) -> Ours:
    """`model` may end in :tuned or :portable. The options in `variant` become part of the name."""
    name, _, kernels = model.partition(":")
    options = ("--model", name, *("--kernels", kernels) * bool(kernels), *placement, *variant)
    return Ours(" ".join([model, *variant]), path, options, model=name)


class ReferencePeer(Program):
    family = "reference"
    extra_lines: ClassVar[tuple[str, ...]] = ("halo_depth=1",)  # TeaLeaf_CUDA has no default

    def prepare(self, case: Case, folder: Path) -> list[str]:
        (folder / "tea.in").write_text(pipe.deck(case, self.extra_lines))
        return [self.path]

    def read(self, case: Case, folder: Path, finished: Finished) -> Reading:
        return outputs.read_reference((folder / "tea.out").read_text(errors="replace"), case)


class Reference3DPeer(ReferencePeer):
    dimensions = 3
    # Without it, the last layer of cells on each upper side is cut off.
    extra_lines = (*ReferencePeer.extra_lines, "reflective_boundary")


class BristolPeer(Program):
    family = "bristol"
    stop = ABSOLUTE

    def can_run(self, case: Case) -> bool:
        return not case.preconditioner and super().can_run(case)

    def prepare(self, case: Case, folder: Path) -> list[str]:
        # Without this line its choice of kernels is uninitialised, and it crashes now and then.
        deck = pipe.deck(replace(case, stop=ABSOLUTE), ("use_c_kernels",))
        (folder / "tea.in").write_text(deck)
        return [self.path]

    def read(self, case: Case, folder: Path, finished: Finished) -> Reading:
        return outputs.read_bristol(finished.output, case)

    def accepts_status(self, finished: Finished) -> bool:
        """It fails any problem that its own table lacks. We check its U ourselves."""
        return finished.status == 0 or "This run FAILED" in finished.output


class HyprePeer(Program):
    """Takes CELLS and STEPS, and prints `iterations N U X seconds T`."""

    family = "hypre"

    def can_run(self, case: Case) -> bool:
        return case == Case("multigrid", case.cells, case.steps)

    def prepare(self, case: Case, folder: Path) -> list[str]:
        return [self.path, str(case.cells), str(case.steps)]

    def read(self, case: Case, folder: Path, finished: Finished) -> Reading:
        return outputs.read_hypre(finished.output, case)


def _splits_three_axes(folder: Path) -> bool:
    """TeaLeaf3D_ref runs a 2D deck too, but as another problem."""
    tea_out = (folder / "tea.out").read_text(errors="replace")
    return bool(re.search(r"\d+ +by +\d+ +by +\d+ +chunks", tea_out))


def identify_peer(name: str, path: str, launcher: Launcher, folder: Path) -> Program:
    """Tells the family from a tiny run, so that `path` may be a script around the program."""
    case = Case("cg", 128, steps=1)
    for peer in (ReferencePeer(name, path), BristolPeer(name, path)):
        finished = launcher.run(peer.prepare(case, folder), Placement(), folder)
        try:
            peer.read(case, folder, finished)
        except (outputs.Unreadable, OSError):
            continue
        if isinstance(peer, ReferencePeer) and _splits_three_axes(folder):
            return Reference3DPeer(name, path)
        return peer
    raise UsageError(f"{path} did not run as a TeaLeaf of either family; its output is in {folder}")
