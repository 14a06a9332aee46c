"""A user's own problem. Only the executable reads decks, so a brief run tells what one holds."""

import hashlib
import shutil
from pathlib import Path

from tealeaf_study import outputs
from tealeaf_study.bench import Bench, complaint
from tealeaf_study.launch import Placement
from tealeaf_study.pipe import AXES, Case
from tealeaf_study.programs import REPORT_NAME, Ours, keep_deck
from tealeaf_study.results import UsageError

NO_FILES = tuple(
    word for kind in ("visit", "dump", "checkpoint") for word in ("--set", f"{kind}_frequency=0")
)


def _digest(paths: list[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:8]


def examine(
    bench: Bench, program: Ours, place: Placement, deck: Path, more: list[str]
) -> tuple[Case, tuple[str, ...]]:
    """Returns the deck's case, and the arguments that give it from any folder."""
    folder = bench.new_folder()
    given = [str(deck.absolute()), *more, *NO_FILES]
    brief = ["--set", "tl_max_iters=1", "--out", str(folder / "tea.out")]
    command = [program.path, *given, *brief, "--report", str(folder / REPORT_NAME)]
    # It starts here, where the paths in the deck hold.
    finished = bench.launcher.run([*command, *program.options], place, folder, Path.cwd())
    if not (folder / REPORT_NAME).exists():
        reason = complaint(finished).removeprefix("error: ")
        raise UsageError(f"{reason}; its output is in {folder}")
    report = outputs.load_report((folder / REPORT_NAME).read_text(encoding="utf-8"))
    shutil.rmtree(folder)

    problem = report["problem"]
    if "restart_file" in problem:
        raise UsageError(f"{deck} has a restart_file; a study starts afresh, as --initial does")
    files = [deck]
    given[0] = str(keep_deck(bench.shelf, deck))
    if "initial_file" in problem:
        files.append(Path(problem["initial_file"]).absolute())
        given += ["--initial", str(files[-1])]
    names = " with ".join(path.name for path in files)
    sides = [problem[f"{axis}_cells"] for axis in AXES if f"{axis}_cells" in problem]
    preconditioner = problem["tl_preconditioner_type"]
    case = Case(
        solver=problem["tl_solver"],
        cells=sides[0],
        steps=report["work"]["steps"],
        stop=problem["tl_stop"],
        fixed_iterations=problem["tl_fixed_iterations"],
        dimensions=len(sides),
        medium=problem.get("medium", ""),
        preconditioner="" if preconditioner == "none" else preconditioner,
        cg_form=problem["tl_cg_form"].removeprefix("auto"),
        # The digest keeps an edited deck's results apart.
        deck=f"deck {names} ({_digest(files)})",
        shape="x".join(map(str, sides)),
    )
    return case, tuple(given)
