"""From a voxel image in NumPy to its conductivity, beside TauFactor if that is installed."""

import importlib.util
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tealeaf_study.bench import Run
from tealeaf_study.figures import MISSING, duration
from tealeaf_study.goals.in_python import run_script, timed
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, Value, faster, in_time, row
from tealeaf_study.pipe import Case
from tealeaf_study.results import Result, UsageError

# The most seconds, and the least gain over TauFactor, by cells on a side.
GOALS = {256: (0.27, 8), 512: (1.5, 15)}
CONTRAST_CELLS, LARGEST_CELLS = 512, 768
REPEATS = 3
TOLERANCE = 1e-3  # TauFactor stops when two checks of the tortuosity are within 2e-3


def _case(meter: Meter, cells: int) -> Case:
    return replace(meter.case("multigrid", cells, steps=1, dimensions=3), deck="an image")


@contextmanager
def _image(meter: Meter, case: Case) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "image.npy"
        made, _ = run_script(meter, Run(meter.ours("cuda"), case), "porous_image", case.cells, path)
        if not made.ok:
            raise UsageError(f"cannot make an image of {case.mesh}: {made.check}")
        yield path


def _held_to(result: Result, answer: float, others: dict[str, float]) -> Result:
    for name, other in others.items():
        gap = abs(answer / other - 1) if other else math.inf
        if result.ok and not gap < TOLERANCE:
            check = f"the conductivity is {answer:.6g}, but {name} gives {other:.6g}"
            result = replace(result, status="failed", check=check)
        elif result.ok:
            result = replace(result, check=f"{result.check}, {name} to {gap:.0e}")
    return result


def _ours(
    meter: Meter, case: Case, image: Path, solid: float, repeats: int, others: dict[str, float]
) -> tuple[Value, float]:
    run = Run(meter.ours("cuda"), case)
    result, found = run_script(meter, run, "our_voxels", image, "cuda", solid, repeats)
    answer = found.get("conductivity", math.nan)
    remark = f"{result.iterations} iterations"
    if result.ok and repeats > 1:
        remark += f"; median of {repeats}, the first {duration(found['first_seconds'])}"
    return timed(meter, _held_to(result, answer, others), remark), answer


def _taufactor(meter: Meter, case: Case, image: Path) -> tuple[list[Value], dict[str, float]]:
    if not importlib.util.find_spec("taufactor"):
        return [], {}
    result, found = run_script(meter, Run(meter.ours("cuda"), case), "taufactor_voxels", image)
    peer = timed(meter, replace(result, application="TauFactor", family="taufactor"))
    return [peer], {peer.name: found["conductivity"]} if peer.ok else {}


def _solved(target: str, ours: Value, goal: str) -> Row:
    return row(target, ours, MISSING, MISSING, goal, True)


def gpu_voxels(meter: Meter) -> Iterator[Row]:
    for cells, (most, gain) in GOALS.items():
        case = _case(meter, cells)
        target = f"GPU, Python, the conductivity of a {case.mesh} image"
        with _image(meter, case) as image:
            peers, answers = _taufactor(meter, case, image)
            ours, answer = _ours(meter, case, image, 0, max(meter.repeats, REPEATS), answers)
            yield in_time(target, ours, [], most)
            yield faster(f"{target}, beside TauFactor", ours, peers, gain)
            if cells == CONTRAST_CELLS:
                answers = {"a solid of 0": answer} if ours.ok else {}
                case = replace(case, deck="an image of high contrast")
                ours, _ = _ours(meter, case, image, 1e-9, 1, answers)
                yield _solved(f"{target}, with a contrast of 1e9", ours, "is solved")
    case = _case(meter, LARGEST_CELLS)
    with _image(meter, case) as image:
        ours, _ = _ours(meter, case, image, 0, 1, {})
    yield _solved(f"GPU, Python, the conductivity of a {case.mesh} image", ours, "fits")
