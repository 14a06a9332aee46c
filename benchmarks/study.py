#!/usr/bin/env python3
"""Run a scaling, solver or portability study of TeaLeaf. docs/studies.md describes them."""

import argparse
import itertools
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import command_line as cli
from harness import slurm
from harness.bench import Run
from harness.pipe import ABSOLUTE, RELATIVE, SOLVERS, Case
from harness.portability import present_portability
from harness.programs import Program, depends_on_rule, executable, our_program
from harness.projection import Machine, present_projection
from harness.results import Result, UsageError, grouped, latest, read_results, write_results
from harness.scaling import present_solvers, present_strong, present_weak
from harness.simulation import Cluster, present_simulated
from harness.sweep import run_sweep
from harness.tables import as_text, table
from harness.verify import cross_checked

SOLVER_SPELLINGS = {"cheby": "chebyshev", "mg": "multigrid"}

# With more, these would run on long after reaching the rounding error.
USUAL_FIXED_ITERATIONS = {"multigrid": 10, "ppcg": 100}


@dataclass(frozen=True)
class Study:
    title: str
    cells: str
    solvers: str = "cg"
    steps: int = 10
    sweeps_ranks: bool = False
    copy_on_each_rank: bool = False
    fixed_iterations: int = 0
    measures_bandwidth: bool = True


STUDIES = {
    "strong": Study("Strong scaling", "1000", sweeps_ranks=True),
    "weak": Study(
        "Weak scaling",
        "1000",
        steps=1,
        sweeps_ranks=True,
        copy_on_each_rank=True,
        fixed_iterations=200,
        measures_bandwidth=False,
    ),
    "solvers": Study("Solvers", "250,500,1000", "cg,cheby,ppcg,mg", measures_bandwidth=False),
    "portability": Study("Performance portability", "1000"),
    "projection": Study(
        "A projection to 4,096 ranks",
        "64,128,512",
        "cg,ppcg,mg",
        steps=4,
        sweeps_ranks=True,
        copy_on_each_rank=True,
    ),
    "simulated": Study(
        "Scaling on a simulated cluster",
        "256",
        "cg,ppcg,mg",
        steps=1,
        copy_on_each_rank=True,
        measures_bandwidth=False,
    ),
}


def solver_names(text: str) -> list[str]:
    names = [SOLVER_SPELLINGS.get(word, word) for word in cli.words(text)]
    for name in set(names) - set(SOLVERS):
        raise argparse.ArgumentTypeError(f"'{name}' is none of {', '.join(SOLVERS)}")
    return names


def model_names(text: str) -> list[str]:
    return [cli.label(word) for word in cli.words(text)]


def add_sweep_options(parser: argparse.ArgumentParser, study: Study) -> None:
    cores = len(os.sched_getaffinity(0))
    ranks = [2**n for n in range(cores.bit_length())] if study.sweeps_ranks else [1]
    side = "on a side for each rank" if study.copy_on_each_rank else "on a side"

    def add(name: str, kind: Callable[[str], object], default: object, text: str) -> None:
        parser.add_argument(name, type=kind, default=str(default), help=f"{text} (%(default)s)")

    add("--ranks", cli.positives, ",".join(map(str, ranks)), "a list")
    add("--threads", cli.positives, 1, "a list: threads for each rank")
    add("--models", model_names, "auto", "a list, such as omp,cuda,cuda:portable")
    add("--cells", cli.positives, study.cells, f"a list: cells {side}")
    add("--solvers", solver_names, study.solvers, "a list")
    add("--steps", cli.positive, study.steps, "time steps")
    add("--repeats", cli.positive, 3, "timed runs of each setting")
    add("--warmups", cli.count, 1, "untimed runs before them, which also count the bytes moved")
    parser.add_argument(
        "--iterations",
        type=cli.count,
        help=f"fix the iterations of a step; 0 solves to 1e-15 ({study.fixed_iterations})",
    )
    parser.add_argument("--stop", choices=(RELATIVE, ABSOLUTE), help="(relative, and each peer's)")
    parser.add_argument("--device", help="passed to TeaLeaf: a number, or cpu")
    parser.add_argument(
        "--options", type=cli.shell_words, default=(), help="more for TeaLeaf: --options='...'"
    )
    cli.add_run_options(parser)
    parser.add_argument("--slurm", action="store_true", help="write Slurm scripts and run nothing")
    parser.add_argument(
        "--sbatch",
        action="append",
        default=[],
        type=sbatch_option,
        metavar="OPTION",
        help="for each script, such as --sbatch=--time=30; may be repeated",
    )


def sbatch_option(text: str) -> str:
    if not text.startswith("-") or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is not one option of sbatch")
    return text


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    usual = Machine()
    for name, default, text in (
        ("--network-latency", usual.network_latency * 1e6, "microseconds that it adds"),
        ("--network-bandwidth", usual.network_bandwidth / 1e9, "GB/s from each node"),
        ("--cache", usual.cache_bytes / 1e6, "MB of cache for each rank"),
    ):
        text = f"for the projection: {text} ({default:g})"
        parser.add_argument(name, type=cli.positive_real, default=default, help=text)


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    for name, default, text in (
        ("--link-latency", Cluster.link_latency, "microseconds; a message crosses two links"),
        ("--link-bandwidth", Cluster.link_bandwidth, "GB/s each way, for each rank"),
        ("--core-bandwidth", Cluster.core_bandwidth, "GB/s that a core's kernels move"),
    ):
        parser.add_argument(
            name, type=cli.positive_real, default=default, help=f"{text} ({default})"
        )
    parser.add_argument("--strong", action="store_true", help="--cells is the whole mesh's side")
    # A simulation repeats exactly.
    parser.set_defaults(
        ranks="16,64,256,1024",
        models="serial",
        repeats="1",
        warmups="0",
        tealeaf=str(cli.REPOSITORY / "build/simgrid/bin/tealeaf"),
    )


def use_simulated_cluster(options: argparse.Namespace) -> None:
    if options.launcher or options.slurm or options.peer:
        raise UsageError("a simulation takes no --launcher, --slurm or --peer")
    if not shutil.which("smpirun") or not Path(options.tealeaf).expanduser().exists():
        raise UsageError("`make simulator` installs SimGrid, and builds the program for it")
    cluster = Cluster(options.link_latency, options.link_bandwidth, options.core_bandwidth)
    options.launcher = cluster.launcher(options.out, max(options.ranks))
    options.platform = options.platform or cluster.name


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, study in STUDIES.items():
        command = commands.add_parser(name, help=study.title.lower(), allow_abbrev=False)
        add_sweep_options(command, study)
    add_cluster_options(commands.choices["simulated"])
    report = commands.add_parser("report", help="merge CSV files, and remake tables and plots")
    report.add_argument("csv", nargs="+", type=Path)
    for name, command in commands.choices.items():
        command.add_argument("--out", type=Path, required=True, metavar="DIR")
        if name in ("projection", "report"):
            add_machine_options(command)
    return parser.parse_args()


def fixed_iterations(study: Study, options: argparse.Namespace, solver: str) -> int:
    if options.iterations is not None:
        return int(options.iterations)
    return min(study.fixed_iterations, USUAL_FIXED_ITERATIONS.get(solver, study.fixed_iterations))


def our_programs(options: argparse.Namespace) -> list[Program]:
    path = executable(options.tealeaf)
    device = ("--device", options.device) if options.device else ()
    return [our_program(path, model, device, options.options) for model in options.models]


def plan(study: Study, options: argparse.Namespace, programs: list[Program]) -> list[Run]:
    """Ours runs under the stopping rule of each peer, so that every peer has its like."""
    rules = [options.stop] if options.stop else sorted({p.stop for p in programs}, reverse=True)
    runs = []
    for cells, solver, rule, ranks, threads in itertools.product(
        options.cells, options.solvers, rules, options.ranks, options.threads
    ):
        copies = ranks if study.copy_on_each_rank and not getattr(options, "strong", False) else 1
        iterations = fixed_iterations(study, options, solver)
        case = Case(solver, cells, options.steps, rule, iterations, copies)
        if not depends_on_rule(case):
            case = Case(solver, cells, options.steps, RELATIVE, iterations, copies)
        if rule == rules[0] or solver != "multigrid":
            runs += [Run(p, case, ranks, threads) for p in programs if p.can_run(case)]
    for idle in (p for p in programs if all(run.program != p for run in runs)):
        if idle.dimensions == 3:
            raise UsageError(f"{idle.name} solves 3D problems, and the studies are 2D")
        raise UsageError(f"{idle.name} has none of these solvers under this stopping rule")
    return list(dict.fromkeys(runs))


def present(name: str, results: list[Result], options: argparse.Namespace) -> Path:
    out: Path = options.out
    if name == "projection":
        machine = Machine(
            options.network_latency / 1e6, options.network_bandwidth * 1e9, options.cache * 1e6
        )
        blocks = present_projection(results, out, machine)
    else:
        blocks = {
            "strong": present_strong,
            "weak": present_weak,
            "solvers": present_solvers,
            "portability": present_portability,
            "simulated": present_simulated,
        }[name](results, out)

    failures = [
        [r.platform, r.application, r.case.describe(), f"{r.ranks} × {r.threads}", r.check]
        for r in results
        if not r.ok
    ]
    if failures:
        header = ["Platform", "Program", "Problem", "Ranks × threads", "Reason"]
        blocks += ["## Failed runs", table(header, failures)]
    commits = ", ".join(sorted({result.commit for result in results if result.commit}))
    preface = (
        "Times are the median of each program's own wall clock; the spread is the range of the "
        f"repeats over that median. TeaLeaf commit: {as_text(commits) or 'none ran'}."
    )
    path = out / f"{name}.md"
    text = "\n\n".join([f"# {STUDIES[name].title}", preface, *blocks])
    path.write_text(text + "\n", encoding="utf-8")
    return path


def conclude(results: list[Result], options: argparse.Namespace) -> int:
    for name, group in grouped(results, lambda result: result.study).items():
        print(f"Wrote {present(name, group, options)}")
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
    for name in {result.study for result in merged} - set(STUDIES):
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


def write_slurm_scripts(options: argparse.Namespace) -> int:
    """Each job repeats this command; of an option given twice, the last counts."""
    out = options.out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    tool = [sys.executable, str(Path(__file__).resolve())]
    command = [*tool, *(word for word in sys.argv[1:] if word != "--slurm")]
    command += ["--tealeaf", executable(options.tealeaf), "--platform", options.platform]
    command += ["--launcher", shlex.join(options.launcher or ("srun", "-c", "{threads}"))]
    jobs, csv_files = [], []
    for ranks, threads in itertools.product(options.ranks, options.threads):
        name = f"ranks-{ranks}-threads-{threads}"
        own = ["--ranks", str(ranks), "--threads", str(threads), "--out", str(out / name)]
        jobs.append(slurm.Job(name, ranks, threads, [*command, *own]))
        csv_files.append(str(out / name / f"{options.command}.csv"))
    merge = [*tool, "report", *csv_files, "--out", str(out)]
    print(f"Submit the jobs with {slurm.write_scripts(out, jobs, options.sbatch, merge)}")
    return 0


def main() -> int:
    options = parse_options()
    if options.command == "report":
        return report(options)
    if options.command == "simulated":
        use_simulated_cluster(options)
    if not options.platform and (options.slurm or options.command == "portability"):
        raise UsageError("name the device or the cluster with --platform NAME")
    if options.slurm:
        return write_slurm_scripts(options)

    study, bench = STUDIES[options.command], cli.open_bench(options.command, options)
    programs = [*our_programs(options), *(bench.peer(*peer) for peer in options.peer)]
    cli.require_distinct_names(programs)
    runs = plan(study, options, programs)
    bench.out.mkdir(parents=True, exist_ok=True)
    csv_path = bench.out / f"{options.command}.csv"
    results = run_sweep(
        bench, runs, options.warmups, options.repeats, csv_path, study.measures_bandwidth
    )
    return conclude(results, options)


if __name__ == "__main__":
    cli.run_tool(main)
