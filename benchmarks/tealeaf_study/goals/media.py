"""Multigrid on the built-in hard media."""

from collections.abc import Iterator
from dataclasses import replace

from tealeaf_study.bench import Run
from tealeaf_study.figures import MISSING
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, in_time, on_ranks, row

MOST_ITERATIONS = 30
GAIN_OVER_HYPRE = 4

# The seconds that hypre 3.1's BoomerAMG takes on an H100, by cells on a side and dimensions.
HYPRE_SECONDS = {
    (2048, 2): {
        "islands": 0.92,
        "holes": 1.09,
        "lognormal": 1.28,
        "porous": 1.15,
        "checkers": 1.49,
        "layers": 1.16,
    },
    (4096, 2): {},
    (256, 3): {"islands": 4.16, "lognormal": 4.16},
}
MEDIA = tuple(HYPRE_SECONDS[2048, 2])


def _iterations(meter: Meter, target: str, run: Run) -> Row:
    ours = meter.whole(run)
    most = ours.run.most_step_iterations
    ours = replace(ours, text=f"{most} ({ours.text} in all)")
    goal, met = f"at most {MOST_ITERATIONS}", most <= MOST_ITERATIONS
    return row(f"{target}, iterations in a step", ours, MISSING, MISSING, goal, met)


def gpu_media(meter: Meter) -> Iterator[Row]:
    for (cells, dimensions), hypre in HYPRE_SECONDS.items():
        for medium in MEDIA:
            case = replace(meter.case("multigrid", cells, dimensions=dimensions), medium=medium)
            run, target = Run(meter.ours("cuda"), case), f"GPU, multigrid, {case.mesh} of {medium}"
            yield _iterations(meter, target, run)
            if medium in hypre:
                most = hypre[medium] / GAIN_OVER_HYPRE
                yield in_time(f"{target}, whole run", meter.whole(run), [], most)


def cpu_media(meter: Meter) -> Iterator[Row]:
    for ranks in meter.ranks:
        for medium in MEDIA:
            case = replace(meter.case("multigrid", 1024), medium=medium)
            target = f"CPU, {on_ranks(ranks)}, multigrid, {case.mesh} of {medium}"
            yield _iterations(meter, target, Run(meter.ours("omp"), case, ranks))
