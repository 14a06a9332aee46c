"""Multigrid on the built-in hard media, and its choice of levels on a few bodies."""

from collections.abc import Iterator
from dataclasses import replace

from tealeaf_study.bench import Run
from tealeaf_study.figures import MISSING
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, in_time, on_ranks, row, within

MOST_ITERATIONS = 30
GAIN_OVER_HYPRE = {2: 7, 3: 4}  # by dimensions
MOST_LOSS_BY_CHOICE = 1.5

# How many discs, and their conductivity. Blocks are the faster on the first, and not on the second.
DISCS = ((3, 1e4), (30, 1e6))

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


def _discs(count: int, conductivity: float) -> str:
    """Spread over a unit square by a low-discrepancy sequence."""
    lines = ["*tea", "state 1 conductivity=1 temperature=0"]
    for n in range(1, count + 1):
        x, y = (0.1 + 0.8 * (n * step % 1) for step in (0.7549, 0.5698))
        lines.append(
            f"state {n + 1} conductivity={conductivity:g} temperature={n} geometry=circle "
            f"xmin={x:.4f} ymin={y:.4f} radius={0.2 / count**0.5:.4f}"
        )
    return "\n".join([*lines, "xmax=1 ymax=1 initial_timestep=1e-4 tl_eps=1e-12", "*endtea", ""])


def _choices(meter: Meter, device: str, model: str, cells: int) -> Iterator[Row]:
    for count, conductivity in DISCS:
        case = replace(meter.case("multigrid", cells), deck=f"{count}-discs")
        deck = _discs(count, conductivity)
        ours, *forced = (
            replace(
                meter.whole(
                    meter.on_deck(model, case, deck, "--set", f"tl_multigrid_levels={levels}")
                ),
                name=levels,
            )
            for levels in ("auto", "blocks", "aggregates")
        )
        better = min((value for value in forced if value.ok), key=lambda v: v.amount, default=None)
        target = f"{device}, multigrid's choice of levels, {case.mesh} with {count} discs"
        yield within(target, ours, better, MOST_LOSS_BY_CHOICE)


def gpu_media(meter: Meter) -> Iterator[Row]:
    for (cells, dimensions), hypre in HYPRE_SECONDS.items():
        for medium in MEDIA:
            case = replace(meter.case("multigrid", cells, dimensions=dimensions), medium=medium)
            run, target = Run(meter.ours("cuda"), case), f"GPU, multigrid, {case.mesh} of {medium}"
            yield _iterations(meter, target, run)
            if medium in hypre:
                most = hypre[medium] / GAIN_OVER_HYPRE[dimensions]
                yield in_time(f"{target}, whole run", meter.whole(run), [], most)
    yield from _choices(meter, "GPU", "cuda", 2048)


def cpu_media(meter: Meter) -> Iterator[Row]:
    for ranks in meter.ranks:
        for medium in MEDIA:
            case = replace(meter.case("multigrid", 1024), medium=medium)
            target = f"CPU, {on_ranks(ranks)}, multigrid, {case.mesh} of {medium}"
            yield _iterations(meter, target, Run(meter.ours("omp"), case, ranks))
    yield from _choices(meter, "CPU, 1 rank", "omp", 1024)
