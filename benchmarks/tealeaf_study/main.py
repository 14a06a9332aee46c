"""The commands of tealeaf-study."""

import argparse
import functools
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from tealeaf_study import benchmark, comparison, decks, offers, slurm
from tealeaf_study import command_line as cli
from tealeaf_study.bench import Bench
from tealeaf_study.document import as_markdown, as_text, write_pages
from tealeaf_study.machine import characterise
from tealeaf_study.options import parse_options
from tealeaf_study.pages import present
from tealeaf_study.pipe import Case
from tealeaf_study.programs import Ours
from tealeaf_study.results import Result, UsageError, grouped, latest, read_results, write_results
from tealeaf_study.simulation import Cluster
from tealeaf_study.studies import SWEEPS, TITLES, chosen_solvers, placements, plan
from tealeaf_study.sweep import Sweep
from tealeaf_study.verify import cross_checked


def announce(paths: list[Path]) -> None:
    for path in paths:
        print(f"Wrote {path}")


def conclude(results: list[Result], options: argparse.Namespace) -> int:
    for name, group in grouped(results, lambda result: result.study).items():
        opening, paths = present(name, group, options.out)
        print("", *map(as_text, opening), "", sep="\n")
        announce(paths)
    failed = sum(not result.ok for result in results)
    if failed:
        print(f"{failed} of {len(results)} runs FAILED", file=sys.stderr)
    return cli.FAILED_RUNS if failed else 0


def report(options: argparse.Namespace) -> int:
    # One job of a sweep may have died before its first result.
    missing = [path for path in options.csv if not path.exists()]
    for path in missing:
        print(f"{path} is missing, and is left out", file=sys.stderr)
    merged = [r for path in options.csv if path not in missing for r in read_results(path)]
    for name in {result.study for result in merged} - set(TITLES):
        raise UsageError(f"these files hold results of '{name}', which is not a study")
    if not merged:
        raise UsageError("these files hold no results")
    # What the output folder already holds is merged too, and not lost.
    targets = {result.study: options.out / f"{result.study}.csv" for result in merged}
    earlier = [r for path in targets.values() if path.exists() for r in read_results(path)]
    results = cross_checked(latest([*earlier, *merged]))
    options.out.mkdir(parents=True, exist_ok=True)
    for name, path in targets.items():
        write_results(path, (result for result in results if result.study == name))
    return max(conclude(results, options), cli.FAILED_RUNS if missing else 0)


def compare(options: argparse.Namespace) -> int:
    if not options.second and not options.setting:
        raise UsageError("compare needs a second folder, or a --setting")
    paths = options.first, options.second or options.first
    blocks, are_sound = comparison.compare(*paths, options.setting, options.fail_if_slower)
    print("\n\n".join(map(as_markdown, blocks)))
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        announce(write_pages(options.out / "compare", "Two sets of results", blocks))
    return 0 if are_sound else cli.FAILED_RUNS


def use_simulated_cluster(options: argparse.Namespace) -> None:
    if (
        options.launcher
        or options.slurm
        or options.peer
        or any(p.nodes for p in placements(options))
    ):
        raise UsageError("a simulation takes no --launcher, --slurm, --peer or nodes")
    if not shutil.which("smpirun") or not Path(options.tealeaf).expanduser().exists():
        raise UsageError("`make simulator` installs SimGrid, and builds the program for it")
    cluster = Cluster(options.link_latency, options.link_bandwidth, options.core_bandwidth)
    options.launcher = cluster.launcher(options.out, max(placements(options)).ranks)
    options.platform = options.platform or cluster.name


def require_sensible(options: argparse.Namespace) -> None:
    if not options.platform and options.command == "portability":
        raise UsageError("name the device with --platform NAME")
    if options.initial and not options.deck:
        raise UsageError("--initial needs the --deck that gives its mesh and its steps")
    if options.deck and options.dimensions:
        raise UsageError("a deck has its own dimensions")
    if options.peer and (options.deck or options.medium):
        raise UsageError("peers run only the built-in pipe")
    if options.initial and (options.cells or SWEEPS[options.command].copy_on_each_rank):
        raise UsageError("--initial fixes the mesh, so neither --cells nor weak scaling applies")


def our_programs(options: argparse.Namespace, bench: Bench) -> tuple[list[Ours], Case | None]:
    """And the case of the user's deck, if there is one."""
    programs = cli.our_programs(options)
    if not options.deck:
        return programs, None
    more = ["--initial", str(options.initial.absolute())] if options.initial else []
    more += ["--medium", options.medium] if options.medium else []
    own, given = decks.examine(bench, programs[0], placements(options)[0], options.deck, more)
    return [replace(program, deck_arguments=given) for program in programs], own


def write_jobs(options: argparse.Namespace, jobs: list[slurm.Job]) -> int:
    print(f"Submit the jobs with {slurm.write_scripts(options, jobs)}")
    return 0


def run_benchmark(options: argparse.Namespace) -> int:
    benchmark.require_sensible(options)
    if options.slurm:
        return write_jobs(options, benchmark.jobs(options))
    return conclude(benchmark.carry_out(options), options)


def run_study(options: argparse.Namespace) -> int:
    if options.command == "simulated":
        use_simulated_cluster(options)
    require_sensible(options)
    study, path = SWEEPS[options.command], cli.our_executable(options)
    if options.slurm:
        # A misspelt name is refused now, and not when the jobs start.
        chosen_solvers(study, options.solvers, offers.listing(path, "--list-solvers"))
        return write_jobs(options, [slurm.job_for(options, p) for p in placements(options)])

    on_nodes = any(place.nodes for place in placements(options))
    bench = cli.open_bench(options.command, options, on_nodes)
    if options.command == "simulated":
        listing = offers.launched_listing(bench, path, "--list-solvers")
    else:
        listing = offers.listing(path, "--list-solvers")
    options.solvers = chosen_solvers(study, options.solvers, listing)
    bench.needs_gpu = bool(options.gpus_per_node) and options.models == ["auto"]
    ours, own = our_programs(options, bench)
    programs = [*ours, *(bench.peer(*peer) for peer in options.peer)]
    cli.require_distinct_names(programs)
    takes = functools.cache(functools.partial(offers.takes_preconditioner, bench, path))
    runs = plan(study, options, programs, own, takes)
    sweep = Sweep(bench, study.measures_bandwidth, options.history)
    for number, each in enumerate(runs, 1):
        sweep.carry_out(each, options.warmups, options.repeats, f"[{number}/{len(runs)}]")
    return conclude(sweep.finish(), options)


def main() -> int:
    options = parse_options()
    if options.command == "compare":
        return compare(options)
    cli.require_packages("yaml", "matplotlib")
    if options.command == "report":
        return report(options)
    if options.command == "machine":
        return conclude(characterise(options), options)
    if options.command == "benchmark":
        return run_benchmark(options)
    return run_study(options)


def run() -> None:
    cli.run_tool(main)
