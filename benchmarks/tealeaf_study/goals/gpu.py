"""The targets for speed on a GPU."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from tealeaf_study.bench import Run
from tealeaf_study.columns import ratio
from tealeaf_study.figures import duration, figure, percent
from tealeaf_study.goals.meter import ORIGINAL_CG_MARGIN, Meter
from tealeaf_study.goals.rows import Row, Value, faster, in_time, row, within
from tealeaf_study.pipe import Case
from tealeaf_study.programs import Ours, our_program

# A model's time for an iteration, at most, as a multiple of that of the model beside it.
USUAL_MODEL_GOAL = ("cuda:portable", 1.1)
OTHER_MODEL_GOALS = {
    "hip": ("cuda", 1.03),
    "omp-target": ("cuda:portable", 1.2),
    "openacc": ("cuda:portable", 1.2),
}

# The least share of its speed that a periodic mesh keeps in loopback, with CG, PPCG and multigrid.
# A goal below a millisecond is instead the most time for an iteration.
LOOPBACK_GOALS = {
    (4000, "nccl"): (0.92, 0.90, 0.75),
    (4000, "mpi"): (0.85, 0.80, 0.55),
    (1000, "nccl"): (40e-6, 0.55, 0.45),
}
TEALEAF_CUDA_SECONDS = 662e-6  # for a CG iteration of tea_bm_5, on an H100
SCALABLE_SOLVERS = ("cg", "ppcg", "multigrid")


def gpu_cg(meter: Meter) -> Iterator[Row]:
    for cells, preconditioner, most in (
        (4000, "", 165e-6),
        (1000, "", 11e-6),
        (4000, "jac_block", 330e-6),
    ):
        cap = meter.cap if cells == 4000 else 0
        case = replace(meter.case("cg", cells, iterations=cap), preconditioner=preconditioner)
        peers = [] if preconditioner else meter.cg_iterations(meter.gpu_peers, case)
        name = f"CG with {preconditioner}" if preconditioner else "CG"
        for words, ours in meter.iterations("cuda", case):
            yield in_time(f"GPU, {name}, {case.mesh}{words}, an iteration", ours, peers, most)

    run = Run(meter.ours("cuda"), meter.case("cg", 4000, iterations=meter.cap or 2000))
    result, bandwidth = meter.measure(run), meter.bench.bandwidth(run)
    rate = ratio(meter.bench.warm_up(run).bytes_moved, result.seconds)
    ours = Value("cuda", rate, figure(rate / 1e9, " GB/s"), result)
    share = ratio(rate, bandwidth)
    against = f"--bandwidth: {figure(bandwidth / 1e9, ' GB/s')}"
    target = f"GPU, CG, {run.case.cells}², memory traffic"
    yield row(target, ours, against, percent(share), "at least 85%", share >= 0.85)


def gpu_original(meter: Meter) -> Iterator[Row]:
    case = meter.case("cg", 4000, iterations=meter.cap)
    ours = meter.iteration(Run(meter.original_cg("cuda"), case))
    peers = meter.cg_iterations(meter.gpu_peers, case)
    most = ORIGINAL_CG_MARGIN * TEALEAF_CUDA_SECONDS
    yield in_time(f"GPU, original CG, {case.mesh}, an iteration", ours, peers, most)


def gpu_models(meter: Meter) -> Iterator[Row]:
    case = meter.case("cg", 4000, iterations=meter.cap)

    def timed(model: str) -> Value:
        return meter.iteration(Run(meter.ours(model), case))

    target = f"GPU, CG, {case.cells}², an iteration"
    peers = meter.cg_iterations(meter.gpu_peers, case)
    for words, ours in meter.iterations("cuda:portable", case):
        yield in_time(
            f"GPU, CG, {case.mesh}{words}, an iteration, cuda:portable", ours, peers, 310e-6
        )
    for model in meter.models:
        other, times = OTHER_MODEL_GOALS.get(model.partition(":")[0], USUAL_MODEL_GOAL)
        yield within(f"{target}, {model}", timed(model), timed(other), times)


def gpu_ppcg(meter: Meter) -> Iterator[Row]:
    case = meter.case("ppcg", 4000)
    ours = meter.whole(Run(meter.ours("cuda"), case))
    peers = meter.whole_runs(meter.gpu_peers, [case])
    yield in_time(f"GPU, PPCG, {case.cells}², whole run", ours, peers, 2.4)


def gpu_chebyshev(meter: Meter) -> Iterator[Row]:
    case = meter.case("chebyshev", 4000, iterations=1500)
    ours = meter.late_iteration(meter.ours("cuda"), case)
    peers = [
        meter.late_iteration(peer, case) for peer in meter.tealeaf_peers(meter.gpu_peers, case)
    ]
    yield faster(f"GPU, Chebyshev, {case.cells}², an iteration", ours, peers, 4)


def gpu_multigrid(meter: Meter) -> Iterator[Row]:
    for cells, solvers, most in ((4000, ["ppcg"], 0.080), (1000, ["cg", "ppcg"], 0.010)):
        case = meter.case("multigrid", cells)
        ours = meter.whole(Run(meter.ours("cuda"), case), least_repeats=3)
        peers = meter.whole_runs(meter.gpu_peers, [replace(case, solver=s) for s in solvers])
        yield in_time(f"GPU, multigrid, {case.cells}², whole run", ours, peers, most)


def gpu_3d(meter: Meter) -> Iterator[Row]:
    cg, ppcg, multigrid = (
        Run(meter.ours("cuda"), meter.case(solver, 250, dimensions=3))
        for solver in SCALABLE_SOLVERS
    )
    mesh = cg.case.mesh
    yield in_time(f"GPU, CG, {mesh}, an iteration", meter.iteration(cg), [], 380e-6)
    yield in_time(f"GPU, multigrid, {mesh}, whole run", meter.best(multigrid, 3), [], 0.12)
    yield within(f"GPU, PPCG, {mesh}, whole run", meter.whole(ppcg), meter.whole(cg), 0.7)


def gpu_large(meter: Meter) -> Iterator[Row]:
    def per_cell(cells: int) -> Value:
        result = meter.measure(Run(meter.ours("cuda"), meter.case("multigrid", cells)))
        seconds = result.seconds_per_iteration / result.case.total_cells
        return Value(f"{result.cells}²", seconds, figure(1e12 * seconds, " ps"), result)

    large = per_cell(24000)
    yield within(f"GPU, multigrid, {large.name}, a cell's iteration", large, per_cell(8000), 1.15)


def _cuda_with(meter: Meter, *options: str) -> Ours:
    return our_program(meter.tealeaf, "cuda", variant=options)


def _short_case(meter: Meter, solver: str, cells: int) -> Case:
    if solver == "cg":
        return meter.case(solver, cells, iterations=meter.cap or 2000)
    return meter.case(solver, cells, steps=2 if solver == "ppcg" else 10)


def gpu_loopback(meter: Meter) -> Iterator[Row]:
    for (cells, transport), goals in LOOPBACK_GOALS.items():
        looped = _cuda_with(meter, "--loopback", "--transport", transport)
        for solver, goal in zip(SCALABLE_SOLVERS, goals, strict=True):
            closed = _short_case(meter, solver, cells)
            case = replace(closed, periodic=1)
            target = f"GPU, {solver}, {case.cells}², an iteration"
            alone = meter.iteration(Run(meter.ours("cuda"), case))
            if transport == "nccl":
                plain = meter.iteration(Run(meter.ours("cuda"), closed))
                yield within(f"{target}, periodic", alone, plain, 1.05)
            ours = meter.iteration(Run(looped, case))
            share = alone.amount / ours.amount
            wanted, met = f"at least {percent(goal)}", share >= goal
            if goal < 1e-3:
                wanted, met = f"at most {duration(goal)}", ours.amount <= goal
            target += f", loopback over {transport}"
            yield row(target, ours, f"periodic: {alone}", f"{share:.1%}", wanted, met)


def gpu_reproducible(meter: Meter) -> Iterator[Row]:
    for cells, solver in itertools.product((4000, 1000), SCALABLE_SOLVERS):
        case = _short_case(meter, solver, cells)
        ours = meter.iteration(Run(_cuda_with(meter, "--reproducible"), case))
        portable = meter.iteration(Run(meter.ours("cuda:portable"), case))
        yield within(f"GPU, {solver}, {case.cells}², --reproducible", ours, portable, 1.5)
