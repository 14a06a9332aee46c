"""Runs tealeaf --benchmark over counts of nodes, and once on each node alone."""

import argparse
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tealeaf_study import command_line as cli
from tealeaf_study import offers, slurm
from tealeaf_study.bench import Bench, Run
from tealeaf_study.launch import Placement, cores_here, one_node_words
from tealeaf_study.pipe import BENCHMARK, Case
from tealeaf_study.results import Result, UsageError
from tealeaf_study.studies import placements
from tealeaf_study.sweep import Sweep


def _per_node(options: argparse.Namespace) -> int:
    return options.ranks_per_node or options.gpus_per_node or 0


def require_sensible(options: argparse.Namespace) -> None:
    if options.memory is not None and not 0 < options.memory <= 1:
        raise UsageError("--memory must be above 0, and at most 100%")
    if options.seconds and options.seconds >= options.timeout:
        raise UsageError(f"a run of {options.seconds:g} seconds needs a longer --timeout")
    names_nodes = options.each_node is not None or options.only == "each-node"
    if not _per_node(options) and (names_nodes or options.slurm):
        raise UsageError("say what fills a node, with --ranks-per-node or --gpus-per-node")


def _case(options: argparse.Namespace) -> Case:
    sizing = [f"--memory {100 * options.memory:g}%"] if options.memory else []
    sizing += [f"--seconds {options.seconds:g}"] if options.seconds else []
    return Case(BENCHMARK, cells=0, steps=0, stop="", sizing=" ".join(sizing))


def _ranks_to_fill_this_node(options: argparse.Namespace) -> int:
    gpus = offers.usable_models(offers.listing(cli.our_executable(options), "--list-models"))
    models = gpus if options.models == ["auto"] else [m.partition(":")[0] for m in options.models]
    most = max((gpus.get(model, 0) for model in models), default=0)
    if most and options.device != "cpu":
        return 1 if options.device else most
    return max(cores_here() // int(max(options.threads)), 1)


def _node_names(text: str) -> list[str]:
    names = slurm.host_names(text) if "[" in text else cli.words(text)
    # They become options of the launcher, and names of files.
    for name in (name for name in names if not re.fullmatch(r"[^\W_][\w.-]*", name)):
        raise UsageError(f"{name!r} is not the name of a node")
    return list(dict.fromkeys(names))


def _nodes_to_rank(options: argparse.Namespace, bench: Bench) -> list[str]:
    if options.only == "scaling" or not _per_node(options):
        return []
    if options.each_node is not None:
        return _node_names(options.each_node)
    most = max(place.nodes for place in placements(options))
    if allocation := os.environ.get("SLURM_JOB_NODELIST"):
        names = _node_names(allocation)
    elif len(names := sorted(bench.survey(most))) < most:
        raise UsageError(
            f"the launcher reached {len(names)} of {most} nodes: name them with --each-node"
        )
    return names if len(names) > 1 or options.only else []


def _alone(options: argparse.Namespace, nodes: list[str]) -> list[Placement]:
    return [Placement(_per_node(options), n, 1, node) for n in options.threads for node in nodes]


def carry_out(options: argparse.Namespace) -> list[Result]:
    if not options.ranks and not _per_node(options):
        options.usual_ranks = [_ranks_to_fill_this_node(options)]
    places = placements(options) if options.only != "each-node" else []
    bench = cli.open_bench("benchmark", options, on_nodes=bool(_per_node(options)))
    bench.needs_gpu = bool(options.gpus_per_node) and options.models == ["auto"]
    if nodes := _nodes_to_rank(options, bench):
        on_node = options.on_node or one_node_words(bench.launcher.template)
        if not any("{node}" in word for word in on_node):
            raise UsageError("--on-node must hold {node}")
        bench.launcher = replace(bench.launcher, on_node=on_node)
    programs, case = cli.our_programs(options), _case(options)
    sweep = Sweep(bench, measures_bandwidth=False)

    runs = [Run(program, case, *place) for place in places for program in programs]
    for number, run in enumerate(runs, 1):
        sweep.carry_out(run, 0, options.repeats, f"[{number}/{len(runs)}]")

    def measure_node(number: int, node: str) -> None:
        for place in _alone(options, [node]):
            for program in programs:
                sweep.carry_out(Run(program, case, *place), 0, 1, f"[node {number}/{len(nodes)}]")

    with ThreadPoolExecutor(options.at_once) as pool:
        list(pool.map(measure_node, range(1, len(nodes) + 1), nodes))
    return sweep.finish()


def jobs(options: argparse.Namespace) -> list[slurm.Job]:
    """Each node that is named gets a job. Otherwise the largest job ranks those that it gets."""
    places = placements(options)
    is_named = options.each_node is not None and options.only != "scaling"
    most = max(place.nodes for place in places)
    parts: list[tuple[Placement, list[str]]] = []
    for place in places:
        if place.nodes == most and not is_named:
            parts.append((place, []))
        elif options.only != "each-node":
            parts.append((place, ["--only", "scaling"]))
    for place in _alone(options, _node_names(options.each_node) if is_named else []):
        parts.append((place, ["--only", "each-node", "--each-node", place.node]))

    # The benchmark fills a share of the whole node's memory, whatever the job was given.
    asks_for_memory = any(re.match(r"--mem(-per-\w+)?[=\s]", word) for word in options.sbatch)
    whole_nodes = ["--exclusive", *["--mem=0"] * (not asks_for_memory)]
    return [slurm.job_for(options, place, whole_nodes, arguments) for place, arguments in parts]
