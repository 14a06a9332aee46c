"""What a capacity and the harmonic mean may add to the time of an iteration."""

from collections.abc import Iterator
from dataclasses import replace

from tealeaf_study.bench import Run
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, on_ranks, within
from tealeaf_study.pipe import Case

MOST_SLOWDOWN = 1.4

# Steps, and iterations in each, by solver and dimensions. Both problems take the same, so that
# set-up and PPCG's CG steps weigh alike in both.
GPU_WORK = {
    ("cg", 2): (1, 2000),
    ("cg", 3): (2, 250),
    ("ppcg", 2): (1, 200),
    ("ppcg", 3): (2, 75),
    ("multigrid", 2): (10, 10),
    ("multigrid", 3): (10, 10),
}
CPU_ITERATIONS = {2: 200, 3: 125}


def _slowdown(meter: Meter, place: str, plain: Run) -> Row:
    case = replace(plain.case, materials=1)
    ours = meter.iteration(replace(plain, case=case))
    if ours.ok:
        # An unfinished solve with capacities keeps nothing that can be checked, so finish one.
        solved = Case(case.solver, case.cells, 1, dimensions=case.dimensions, materials=1)
        proof = meter.measure(replace(plain, case=solved))
        check = f"{ours.run.check}; a solved step: {proof.check}"
        ours = replace(ours, run=replace(ours.run, status=proof.status, check=check))
    target = f"{place}, {case.solver}, {case.mesh}, an iteration with materials"
    return within(target, ours, replace(meter.iteration(plain), name="plain"), MOST_SLOWDOWN)


def gpu_materials(meter: Meter) -> Iterator[Row]:
    for (solver, dimensions), (steps, iterations) in GPU_WORK.items():
        cells = 250 if dimensions == 3 else 4000
        case = meter.case(solver, cells, iterations=iterations, dimensions=dimensions)
        yield _slowdown(meter, "GPU", Run(meter.ours("cuda"), replace(case, steps=steps)))


def cpu_materials(meter: Meter) -> Iterator[Row]:
    for ranks in meter.ranks:
        for dimensions, iterations in CPU_ITERATIONS.items():
            cells = 125 if dimensions == 3 else 2000
            case = meter.case("cg", cells, iterations=iterations, dimensions=dimensions)
            yield _slowdown(meter, f"CPU, {on_ranks(ranks)}", Run(meter.ours("omp"), case, ranks))
