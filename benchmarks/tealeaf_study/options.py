"""The command line of tealeaf-study."""

import argparse
import functools
import re
from collections.abc import Callable
from pathlib import Path

from tealeaf_study import command_line as cli
from tealeaf_study.comparison import SETTINGS
from tealeaf_study.launch import cores_here
from tealeaf_study.pipe import ABSOLUTE, RELATIVE
from tealeaf_study.simulation import Cluster
from tealeaf_study.studies import SWEEPS, TITLES, Study

PRECONDITIONERS = ("none", "jac_diag", "jac_block")
TRANSPORTS = ("auto", "mpi", "nccl")


def lower_words(text: str) -> list[str]:
    return cli.words(text.lower())


def some_of(known: tuple[str, ...]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        found = lower_words(text)
        for name in set(found) - set(known):
            raise argparse.ArgumentTypeError(f"'{name}' is none of {', '.join(known)}")
        return found

    return names


def existing_file(text: str) -> Path:
    if not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is not a name that a report can show")
    if not Path(text).expanduser().is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).expanduser()


def sbatch_option(text: str) -> str:
    if not text.startswith("-") or not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is not one option of sbatch")
    return text


def share(text: str) -> float:
    """A bare 5 might mean 5% or 500%."""
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%|0?\.\d+|0", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a share, such as 5% or 0.05")
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def _listed(values: object) -> str:
    return ",".join(map(str, values)) if isinstance(values, tuple | list) else str(values)


def add_problem_options(parser: argparse.ArgumentParser, study: Study) -> None:
    add = parser.add_argument_group(
        "the problem, which by default is the standard pipe"
    ).add_argument
    side = "on a side for each rank" if study.copy_on_each_rank else "on a side"
    add("--cells", type=cli.positives, help=f"a list: cells {side} ({_listed(study.cells)})")
    add("--steps", type=cli.positive, help=f"time steps ({study.steps or 10})")
    parser.set_defaults(deck=None, initial=None, medium="", dimensions=None)
    if study.cells_in_3d:
        add("--deck", type=existing_file, help="your own, whose settings become the defaults")
        add("--initial", type=existing_file, metavar="FILE", help="the deck's cells, as HDF5")
        add("--medium", type=cli.label, default=argparse.SUPPRESS, help="a built-in one, by name")
        add("--dimensions", type=int, choices=(2, 3), help="of the pipe or the medium (2)")


def add_method_options(parser: argparse.ArgumentParser, study: Study) -> None:
    add = parser.add_argument_group("what solves it").add_argument
    usual = "all but Jacobi" if study.takes_every_solver else _listed(study.solvers or "cg")
    add("--solvers", type=lower_words, help=f"from tealeaf --list-solvers ({usual})")
    add("--preconditioners", type=some_of(PRECONDITIONERS), help=f"of {_listed(PRECONDITIONERS)}")
    add(
        "--cg-forms",
        type=lambda text: cli.labels(text.lower()),
        help=f"a list, such as original,auto: the forms that the solver cg takes ({study.cg_form})",
    )
    fixed = "by the solver" if study.fixes_iterations else 0
    add(
        "--iterations",
        type=cli.count,
        help=f"fix the iterations of a step; 0 solves it ({fixed})",
    )
    add("--stop", choices=(RELATIVE, ABSOLUTE), help="(relative, and each peer's)")
    add("--warmups", type=cli.count, default=1, help="untimed runs, which count the bytes (1)")


def add_program_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what runs").add_argument
    add(
        "--models",
        type=cli.labels,
        default="auto",
        help="from tealeaf --list-models; NAME:portable turns the tuned kernels off (auto)",
    )
    add("--transports", type=some_of(TRANSPORTS), help=f"of {_listed(TRANSPORTS)}")
    add("--device", help="passed to TeaLeaf: a number, or cpu")
    add("--options", type=cli.shell_words, default=(), help="more for TeaLeaf: --options='...'")
    add("--repeats", type=cli.positive, default=3, help="timed runs of each setting (3)")


def add_placement_options(parser: argparse.ArgumentParser, ranks: list[int]) -> None:
    parser.set_defaults(usual_ranks=ranks)
    group = parser.add_argument_group("where it runs")
    either = group.add_mutually_exclusive_group().add_argument
    either(
        "--ranks",
        type=cli.positives,
        help=f"a list ({_listed(ranks) or 'one for each GPU, or else for each core'})",
    )
    either("--nodes", type=cli.positives, help="a list, with one of the next two")
    add = group.add_argument
    add("--ranks-per-node", type=cli.positive, metavar="N")
    add("--gpus-per-node", type=cli.positive, metavar="N", help="by default, with a rank for each")
    add("--threads", type=cli.positives, default="1", help="a list: threads for each rank (1)")
    add("--slurm", action="store_true", help="write Slurm scripts and run nothing")
    for_sbatch = functools.partial(add, action="append", type=sbatch_option, metavar="OPTION")
    for_sbatch("--sbatch", default=[], help="for the timed jobs: --sbatch=--time=30; may repeat")
    for_sbatch("--report-sbatch", default=[], help="likewise, for the job that plots")


def add_benchmark_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("passed to tealeaf --benchmark").add_argument
    add("--memory", type=share, metavar="SHARE", help="of each device or node, such as 50%%")
    add("--seconds", type=cli.positive_real, metavar="N", help="for each run")
    add_program_options(parser)
    add_placement_options(parser, [])
    add = parser.add_argument_group("once on each node, to rank them").add_argument
    add(
        "--each-node",
        metavar="NAMES",
        help="such as a,b or Slurm's gpu[01-16] (the allocation's, or those of the largest run)",
    )
    add("--at-once", type=cli.positive, default=1, metavar="N", help="nodes at a time (1)")
    add(
        "--on-node",
        type=cli.shell_words,
        metavar="WORDS",
        help="what the launcher needs to use a {node}; known for srun, Open MPI and MPICH",
    )
    add("--only", choices=("scaling", "each-node"), help="leave out the other part")
    cli.add_run_options(parser, takes_peers=False)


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
        usual_ranks=[16, 64, 256, 1024],
        models="serial",
        repeats=1,
        warmups=0,
        tealeaf=str(cli.REPOSITORY / "build/simgrid/bin/tealeaf"),
    )


def add_comparison_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("first", type=Path, help="a folder of results, or a CSV file")
    add("second", type=Path, nargs="?", help="another; with --setting, the first may serve twice")
    add(
        "--setting",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "FIRST", "SECOND"),
        help=f"compare two values of one of {', '.join(SETTINGS)}; may be repeated",
    )
    add(
        "--fail-if-slower",
        type=share,
        metavar="SHARE",
        help="exit with 1 if a median time grows by more than this, such as 5%% or 0.05",
    )
    add("--out", type=Path, metavar="DIR", help="also write a page here")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Runs a verified study of TeaLeaf, and plots it.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = functools.partial(commands.add_parser, allow_abbrev=False)

    machine = command(
        "machine", aliases=["characterise"], help="bandwidth, every model and solver, and scaling"
    )
    add = machine.add_argument
    add("--minutes", type=cli.positive_real, default=5, help="repeat the runs for this long (5)")
    add("--models", type=cli.labels, help="a list (all that are usable)")
    add("--cells", type=cli.positive, help="on a side (enough to exceed the caches)")
    machine.set_defaults(command="machine")
    cli.add_run_options(machine, takes_peers=False)

    add_benchmark_options(
        command("benchmark", help="the figure of merit over node counts, and of each node")
    )

    powers_of_two = [2**n for n in range(cores_here().bit_length())]
    for name, study in SWEEPS.items():
        sweep = command(name, help=study.title.lower())
        add_problem_options(sweep, study)
        add_method_options(sweep, study)
        add_program_options(sweep)
        add_placement_options(sweep, powers_of_two if study.sweeps_ranks else [1])
        cli.add_run_options(sweep)
        sweep.set_defaults(history=False)
    add_cluster_options(commands.choices["simulated"])
    commands.choices["solvers"].add_argument(
        "--history", action="store_true", help="plot the residuals of each run's first step"
    )

    report = commands.add_parser("report", help="merge CSV files, and remake tables and plots")
    report.add_argument("csv", nargs="+", type=Path)
    for name in (*TITLES, "report"):
        commands.choices[name].add_argument("--out", type=Path, required=True, metavar="DIR")

    add_comparison_options(
        command("compare", help="set two folders, or two settings, side by side")
    )
    return parser.parse_args()
