"""Runs a module of `scripts` in a process of its own, so that each finds the GPU empty.

The last line that it prints is a JSON object, which has at least `seconds` and `check`.
"""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from tealeaf_study.bench import Run
from tealeaf_study.command_line import REPOSITORY
from tealeaf_study.figures import duration
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Value
from tealeaf_study.results import Result


def _environment(meter: Meter) -> dict[str, str]:
    """With this checkout's package, and the library of TEALEAF_LIBRARY or else of the build."""
    folder = Path(meter.tealeaf).resolve().parent
    build = REPOSITORY / "build" if folder == REPOSITORY else folder.parent
    paths = [str(REPOSITORY / "bindings/python"), *sys.path]
    environment = {"TEALEAF_LIBRARY": str(build / "lib/libtealeaf.so"), **os.environ}
    return environment | {"PYTHONPATH": os.pathsep.join(paths)}


def run_script(
    meter: Meter, run: Run, script: str, *arguments: object
) -> tuple[Result, dict[str, Any]]:
    """The result, and the figures that a result has no column for."""
    command = [sys.executable, "-m", f"tealeaf_study.goals.scripts.{script}", *map(str, arguments)]
    result = replace(meter.bench.blank(run, 1), command=shlex.join(command))
    try:
        done = subprocess.run(
            command,
            env=_environment(meter),
            capture_output=True,
            text=True,
            timeout=meter.bench.launcher.timeout,
        )
    except subprocess.TimeoutExpired:
        return replace(result, check="it ran past --timeout"), {}
    if done.returncode != 0:
        reason = done.stderr.strip().rpartition("\n")[2]
        return replace(result, check=reason or f"exit status {done.returncode}"), {}
    found = json.loads(done.stdout.splitlines()[-1])
    columns = {part.name: found.pop(part.name) for part in fields(Result) if part.name in found}
    return replace(result, status="ok", **columns), found


def timed(meter: Meter, result: Result, remark: str = "") -> Value:
    text = duration(result.seconds) + f" ({remark})" * bool(remark)
    return Value(result.application, result.seconds, text, meter.record(result))
