"""The options and the handling of errors that tealeaf-study and targets.py share."""

import argparse
import importlib.util
import os
import shlex
import shutil
import socket
import sys
from collections.abc import Callable
from pathlib import Path

from tealeaf_study import packaged
from tealeaf_study.bench import Bench
from tealeaf_study.launch import Launcher, node_words
from tealeaf_study.programs import Ours, Program, executable, our_program
from tealeaf_study.results import UsageError

REPOSITORY = Path(__file__).resolve().parents[2]
FAILED_RUNS, BAD_USAGE, INTERRUPTED = 1, 2, 130


def count(word: str) -> int:
    if not word.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"'{word}' is not a whole number")
    return int(word)


def positive(word: str) -> int:
    if count(word) == 0:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(word)


def positive_real(word: str) -> float:
    if not 0 < float(word) <= 1e9:
        raise argparse.ArgumentTypeError("it must be above 0, and at most 1e9")
    return float(word)


def words(text: str) -> list[str]:
    return list(dict.fromkeys(word.strip() for word in text.split(",")))


def positives(text: str) -> list[int]:
    return sorted(set(map(positive, words(text))))


def label(text: str) -> str:
    """A spreadsheet would take a name that begins with a sign for a formula."""
    if not text[:1].isalnum() or not text.isprintable():
        raise argparse.ArgumentTypeError(
            f"{text!r} must be one line, beginning with a letter or digit"
        )
    return text


def labels(text: str) -> list[str]:
    return [label(word) for word in words(text)]


def named_path(text: str) -> tuple[str, str]:
    name, _, path = text.partition("=")
    if not path:
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=PATH")
    return label(name), path


def shell_words(text: str) -> tuple[str, ...]:
    return tuple(shlex.split(text))


def add_run_options(parser: argparse.ArgumentParser, takes_peers: bool = True) -> None:
    add = parser.add_argument
    add(
        "--tealeaf",
        metavar="PATH",
        help="our executable (default: beside this tool, on PATH, or pip's)",
    )
    if takes_peers:
        add(
            "--peer",
            action="append",
            default=[],
            type=named_path,
            metavar="NAME=PATH",
            help="an existing TeaLeaf of either family; may be repeated",
        )
    add(
        "--launcher",
        type=shell_words,
        help="such as srun; gets -n RANKS unless it holds {ranks}, and may hold {threads}, "
        "{nodes} and {ranks_per_node} (default: mpirun)",
    )
    add("--platform", type=label, help="this machine's name in results (default: its host name)")
    add("--timeout", type=positive_real, default=3600, help="seconds for a run (default: 3600)")


def our_executable(options: argparse.Namespace) -> str:
    if options.tealeaf:
        return executable(options.tealeaf)
    folders = [str(Path(sys.argv[0]).absolute().parent), str(REPOSITORY), *os.get_exec_path()]
    on_path = filter(None, (shutil.which("tealeaf", path=folder) for folder in folders))
    # pip's comes last, since one that make built may have more models, or another MPI.
    found = next((p for p in on_path if not packaged.is_its_command(p)), packaged.executable())
    if not found:
        raise UsageError(
            "there is no tealeaf on PATH: `make install` it, or give --tealeaf. "
            "pip installs one only where it finds HDF5"
        )
    return executable(found)


def our_programs(options: argparse.Namespace) -> list[Ours]:
    path = our_executable(options)
    device = ("--device", options.device) if options.device else ()
    transports = [["--transport", name] for name in options.transports or ()] or [[]]
    return [
        our_program(path, model, device, (*transport, *options.options))
        for model in options.models
        for transport in transports
    ]


def require_packages(*modules: str) -> None:
    missing = [name for name in modules if not importlib.util.find_spec(name)]
    if missing:
        packages = " ".join(missing).replace("yaml", "PyYAML")
        raise UsageError(f"packages are missing: {sys.executable} -m pip install {packages}")


def open_bench(study: str, options: argparse.Namespace, on_nodes: bool = False) -> Bench:
    first, *rest = options.launcher or ("mpirun",)
    found = shutil.which(first)
    if not found:
        raise UsageError(f"the launcher {first} was not found")
    # Runs start in folders of their own, where a relative path would mean nothing.
    template = (str(Path(found).absolute()) if "/" in first else first, *rest)
    launcher = Launcher((*template, *(node_words(template) if on_nodes else ())), options.timeout)
    asked = shlex.join([Path(sys.argv[0]).name, *sys.argv[1:]])
    platform = options.platform or socket.gethostname()
    return Bench(study, platform, launcher, options.out.absolute(), asked)


def require_distinct_names(programs: list[Program]) -> None:
    names = [program.name for program in programs]
    for name in (name for name in names if names.count(name) > 1):
        raise UsageError(f"two programs are named {name}")


def run_tool(main: Callable[[], int]) -> None:
    name = Path(sys.argv[0]).name
    try:
        sys.exit(main())
    except (UsageError, OSError) as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        sys.exit(BAD_USAGE)
    except KeyboardInterrupt:
        print(f"{name}: interrupted; the finished runs are saved", file=sys.stderr)
        sys.exit(INTERRUPTED)
