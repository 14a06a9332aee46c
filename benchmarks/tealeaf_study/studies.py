"""The kinds of study, and the runs that one asks for."""

import argparse
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tealeaf_study.bench import Run
from tealeaf_study.launch import Placement
from tealeaf_study.offers import listed_solvers, named_solvers
from tealeaf_study.pipe import ORIGINAL, RELATIVE, Case, resized
from tealeaf_study.programs import Program, depends_on_rule
from tealeaf_study.results import UsageError
from tealeaf_study.traits import traits_of

Takes = Callable[[str, str], bool]  # whether a solver takes a preconditioner


@dataclass(frozen=True)
class Study:
    title: str
    cells: tuple[int, ...] = (1000,)
    cells_in_3d: tuple[int, ...] = (125,)  # none if it takes only the 2D pipe
    solvers: tuple[str, ...] = ()  # by default the deck's own, or CG
    takes_every_solver: bool = False  # but those that are slow
    steps: int = 0  # by default the deck's own, or 10
    sweeps_ranks: bool = False
    copy_on_each_rank: bool = False
    fixes_iterations: bool = False
    measures_bandwidth: bool = True
    cg_form: str = "auto"


SWEEPS = {
    "strong": Study("Strong scaling", sweeps_ranks=True),
    "weak": Study(
        "Weak scaling",
        steps=1,
        sweeps_ranks=True,
        copy_on_each_rank=True,
        fixes_iterations=True,
        measures_bandwidth=False,
    ),
    "solvers": Study(
        "Solvers",
        (250, 500, 1000),
        (32, 64, 125),
        takes_every_solver=True,
        measures_bandwidth=False,
    ),
    "portability": Study("Performance portability", cg_form=ORIGINAL),
    "simulated": Study(
        "Scaling on a simulated cluster",
        (256,),
        (),
        ("cg", "ppcg", "multigrid"),
        steps=1,
        copy_on_each_rank=True,
        measures_bandwidth=False,
    ),
}
TITLES = {name: study.title for name, study in SWEEPS.items()}
TITLES |= {"machine": "A machine's profile", "benchmark": "The benchmark"}


def placements(options: argparse.Namespace) -> list[Placement]:
    per_node = options.ranks_per_node or options.gpus_per_node
    if options.nodes and not per_node:
        raise UsageError("--nodes needs --ranks-per-node or --gpus-per-node")
    counts = [nodes * per_node for nodes in options.nodes] if options.nodes else options.ranks
    if not counts:
        counts = [per_node] if per_node else options.usual_ranks
    return [
        Placement(ranks, threads, -(-ranks // per_node) if per_node else 0)
        for ranks, threads in itertools.product(counts, options.threads)
    ]


def chosen_solvers(study: Study, asked: list[str] | None, listing: str) -> list[str]:
    """By their own names. With none, the problem's own solver runs."""
    if asked:
        return named_solvers(asked, listing)
    if study.takes_every_solver:
        return [name for name in listed_solvers(listing) if not traits_of(name).is_slow]
    return list(study.solvers)


def _problems(study: Study, options: argparse.Namespace, own: Case | None) -> list[Case]:
    """`own` is the user's deck as it stands."""
    if own:
        sized = [resized(own, cells) for cells in options.cells or [own.cells]]
    else:
        dimensions = options.dimensions or 2
        sides = options.cells or (study.cells_in_3d if dimensions == 3 else study.cells)
        solver = "multigrid" if options.medium else "cg"
        sized = [Case(solver, n, dimensions=dimensions, medium=options.medium) for n in sides]
    return [replace(case, steps=options.steps or study.steps or case.steps) for case in sized]


def _forms(study: Study, options: argparse.Namespace, problem: Case, solver: str) -> list[str]:
    """The study's own form gives way to one that the deck or --options names."""
    is_told = problem.cg_form or re.search("cg.form", " ".join(options.options))
    if not traits_of(solver).has_forms or (is_told and not options.cg_forms):
        return [""]
    return ["" if form == "auto" else form for form in options.cg_forms or [study.cg_form]]


def _methods(
    study: Study, options: argparse.Namespace, problem: Case, takes: Takes
) -> Iterator[Case]:
    for solver in options.solvers or [problem.solver]:
        usual = traits_of(solver).weak_iterations if study.fixes_iterations else 0
        given = (
            usual or problem.fixed_iterations if options.iterations is None else options.iterations
        )
        for name in options.preconditioners or [problem.preconditioner]:
            name = name if name not in ("", "none") and takes(solver, name) else ""
            method = replace(problem, solver=solver, preconditioner=name, fixed_iterations=given)
            for form in _forms(study, options, problem, solver):
                yield replace(method, cg_form=form)


def plan(
    study: Study,
    options: argparse.Namespace,
    programs: list[Program],
    own: Case | None,
    takes: Takes,
) -> list[Run]:
    """Ours runs under the stopping rule of each peer, so that every peer has its like."""
    rules = [own.stop] if own else sorted({p.stop for p in programs}, reverse=True)
    rules = [options.stop] if options.stop else rules
    is_weak = study.copy_on_each_rank and not getattr(options, "strong", False)
    methods = [
        m for p in _problems(study, options, own) for m in _methods(study, options, p, takes)
    ]
    runs = []
    for method, rule, place in itertools.product(methods, rules, placements(options)):
        case = replace(method, stop=rule, copies=place.ranks if is_weak else 1)
        if not depends_on_rule(case):
            case = replace(case, stop=RELATIVE)
        if rule == rules[0] or traits_of(case.solver).is_in_peers:
            runs += [Run(p, case, *place) for p in programs if p.can_run(case)]
    for idle in (p for p in programs if all(run.program != p for run in runs)):
        if idle.dimensions != methods[0].dimensions:
            raise UsageError(f"{idle.name} solves {idle.dimensions}D problems: see --dimensions")
        raise UsageError(
            f"{idle.name} has none of these solvers and forms under this stopping rule"
        )
    return list(dict.fromkeys(runs))
