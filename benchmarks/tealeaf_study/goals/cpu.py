"""The targets for speed on the CPU."""

import itertools
from collections.abc import Iterator

from tealeaf_study.bench import Run
from tealeaf_study.goals.meter import ORIGINAL_CG_MARGIN, Meter
from tealeaf_study.goals.rows import Row, faster, on_ranks, within
from tealeaf_study.pipe import Case
from tealeaf_study.programs import ON_CPU, BristolPeer, Program, our_program

CPU_CG_ITERATIONS = 200


def cpu_cg(meter: Meter) -> Iterator[Row]:
    case = meter.case("cg", 4000, iterations=CPU_CG_ITERATIONS)
    for ranks in meter.ranks:
        peers = meter.cg_iterations(meter.cpu_peers, case, ranks)
        for words, ours in meter.iterations("omp", case, ranks):
            target = f"CPU, {on_ranks(ranks)}, CG, {case.mesh}{words}, an iteration"
            yield faster(target, ours, peers, 4 if ranks >= 16 else 3)


def _bristol(meter: Meter) -> list[Program]:
    return [peer for peer in meter.cpu_peers if peer.family == BristolPeer.family]


def cpu_original(meter: Meter) -> Iterator[Row]:
    case = meter.case("cg", 4000, iterations=CPU_CG_ITERATIONS)
    for ranks in meter.ranks:
        ours = meter.iteration(Run(meter.original_cg("omp"), case, ranks))
        peers = meter.cg_iterations(_bristol(meter), case, ranks)
        fastest = min(peers, key=lambda peer: (not peer.ok, peer.amount), default=None)
        target = f"CPU, {on_ranks(ranks)}, original CG, {case.mesh}, an iteration"
        yield within(target, ours, fastest, ORIGINAL_CG_MARGIN)


def cpu_models(meter: Meter) -> Iterator[Row]:
    case = meter.case("cg", 4000, iterations=CPU_CG_ITERATIONS)
    for ranks, model in itertools.product(meter.ranks, meter.cpu_models):
        ours = meter.iteration(Run(our_program(meter.tealeaf, model, ON_CPU), case, ranks))
        peers = meter.cg_iterations(_bristol(meter), case, ranks)
        target = f"CPU, {on_ranks(ranks)}, CG, {case.mesh}, an iteration, {model}"
        yield faster(target, ours, peers, 1)


def _whole_run(meter: Meter, name: str, case: Case, ranks: int, times: float) -> Row:
    ours = meter.whole(Run(meter.ours("omp"), case, ranks))
    peers = meter.whole_runs(meter.cpu_peers, [case], ranks)
    return faster(f"CPU, {on_ranks(ranks)}, {name}, {case.mesh}, whole run", ours, peers, times)


def cpu_3d(meter: Meter) -> Iterator[Row]:
    for ranks in meter.ranks:
        yield _whole_run(meter, "CG", meter.case("cg", 125, dimensions=3), ranks, 2)


def cpu_ppcg(meter: Meter) -> Iterator[Row]:
    for ranks in meter.ranks:
        yield _whole_run(meter, "PPCG", meter.case("ppcg", 1000), ranks, 3)


def cpu_multigrid(meter: Meter) -> Iterator[Row]:
    for ranks in meter.ranks:
        case = meter.case("multigrid", 4000 if ranks >= 16 else 2000)
        yield _whole_run(meter, "multigrid", case, ranks, 8 if ranks >= 16 else 7)
