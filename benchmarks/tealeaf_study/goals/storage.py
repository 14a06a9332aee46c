"""The targets for memory, for thin meshes, and for writing a dump."""

import math
import os
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace

from tealeaf_study import pipe
from tealeaf_study.bench import Run
from tealeaf_study.figures import MISSING, duration, figure
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, Value, on_ranks, row, within
from tealeaf_study.pipe import Case
from tealeaf_study.programs import Program
from tealeaf_study.results import Point

SECONDS_TO_SETTLE = 4

THIN_MESHES = ((1, 500000), (500000, 1), (4, 125000), (1, 1, 500000), (4, 4, 31250))
MOST_LOSS_IF_THIN = 2.5


def _resident(meter: Meter, program: Program, case: Case) -> Value:
    result = meter.measure(Run(program, replace(case, stop=program.stop)))
    per_cell = result.resident_bytes / case.total_cells
    text = figure(per_cell, " bytes")
    if result.field_bytes:
        text += f" (fields: {figure(result.field_bytes / case.total_cells)})"
    return Value(program.name, per_cell, text, result)


def _pipe_on(meter: Meter, sides: list[int]) -> Value:
    plain = Case("multigrid", max(sides), dimensions=len(sides))
    case = replace(
        plain, cells=sides[0], shape="x".join(map(str, sides)), deck=f"pipe-{len(sides)}d"
    )
    return replace(meter.whole(meter.on_deck("omp", case, pipe.deck(plain))), name=case.mesh)


def _thin_meshes(meter: Meter) -> Iterator[Row]:
    """Each beside a square or a cube with as many cells."""
    for shape in THIN_MESHES:
        sides = [max(side // meter.shrink, min(side, 4)) for side in shape]
        side = round(math.prod(sides) ** (1 / len(sides)))
        thin, even = _pipe_on(meter, sides), _pipe_on(meter, [side] * len(sides))
        yield within(f"CPU, 1 rank, multigrid, {thin.name}", thin, even, MOST_LOSS_IF_THIN)


def memory(meter: Meter) -> Iterator[Row]:
    """The peak resident memory of one rank on the CPU, libraries and all; and thin meshes, which
    lie in memory another way."""
    for solver, cells, dimensions, iterations, most in (
        ("cg", 4000, 2, 28, 64),
        ("chebyshev", 4000, 2, 28, 96),
        ("ppcg", 4000, 2, 28, 96),
        ("multigrid", 4000, 2, 2, 88),
        ("cg", 250, 3, 28, 64),
        ("multigrid", 250, 3, 2, 80),
    ):
        case = meter.case(solver, cells, steps=1, dimensions=dimensions)
        case = replace(case, fixed_iterations=iterations)
        ours = _resident(meter, meter.ours("omp"), case)
        peers = meter.tealeaf_peers(meter.cpu_peers, case) if solver == "cg" else []
        against = "; ".join(f"{p.name}: {_resident(meter, p, case)}" for p in peers) or MISSING
        target = f"Memory, {solver}, {case.mesh}, a cell"
        yield row(target, ours, against, MISSING, f"at most {most} bytes", ours.amount <= most)
    yield from _thin_meshes(meter)


def _plain_write(meter: Meter, size: int) -> float:
    # On a virtual machine, pages that a run has just freed are several times quicker to fill
    # than those that its own dump got.
    time.sleep(SECONDS_TO_SETTLE / meter.shrink)
    folder = meter.bench.new_folder()
    block = memoryview(os.urandom(4 << 20))
    began = time.perf_counter()
    with (folder / "bytes").open("wb") as stream:
        for offset in range(0, size, len(block)):
            stream.write(block[: size - offset])
        stream.flush()
        os.fsync(stream.fileno())
    seconds = time.perf_counter() - began
    (folder / "bytes").unlink()
    folder.rmdir()
    return seconds


def dump(meter: Meter) -> Iterator[Row]:
    """Both end with their bytes on the disk. They take turns, and the medians are compared."""
    case = meter.case("cg", 4000, iterations=1)
    program = meter.ours("omp")
    dumper = replace(program.with_options("--dump", "dump.h5"), name="omp --dump")
    size = 3 * 8 * case.total_cells
    for ranks in meter.ranks:
        without = meter.measure(Run(program, case, ranks))
        dumps, writes = [], []
        for repeat in range(1, max(meter.repeats, 3) + 1):
            dumps.append(meter.record(meter.bench.measure(Run(dumper, case, ranks), repeat)))
            writes.append(_plain_write(meter, size))
        seconds = statistics.median(d.output_seconds for d in dumps) - without.output_seconds
        run, plain = Point(dumps).run, statistics.median(writes)
        text = f"{duration(plain)} ({duration(min(writes))} to {duration(max(writes))})"
        yield within(
            f"Dump, {on_ranks(ranks)}, {case.cells}², {figure(size / 1e6)} MB",
            Value("omp", seconds, duration(seconds), run),
            Value("write and fsync", plain, text, without),
            1.5,
        )
