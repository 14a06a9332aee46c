"""The executable that pip installs. It lies in the Python package, where it finds the models."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def executable() -> str | None:
    package = importlib.util.find_spec("tealeaf")  # importing it would load the library
    if not package or not package.origin:
        return None
    path = Path(package.origin).parent / "bin/tealeaf"
    return str(path) if path.exists() else None


def is_its_command(path: str) -> bool:
    """Whether this `tealeaf` is pip's script, which calls `run`."""
    if not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as stream:
        return f"from {__name__} import".encode() in stream.read(4096)


def run() -> None:
    path = executable()
    if not path:
        sys.exit("tealeaf: error: the Python package has lost its executable; install it again")
    # Python ignores these, and the executable would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(path, [path, *sys.argv[1:]])
