"""Running the study tools, for their tests."""

import shlex
import subprocess
import sys

import pytest

import support


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def tool(tmp_path):
    def run(name, *arguments, status=0, out="out", prefix=""):
        command = [
            *prefix.split(),
            sys.executable,
            support.ROOT / "benchmarks" / name,
            *arguments,
            "--out",
            out,
        ]
        if arguments[0] not in ("report", "compare"):
            if "--tealeaf" not in arguments:
                command += ["--tealeaf", support.EXECUTABLE]
            if "--launcher" not in arguments and "--slurm" not in arguments:
                command += ["--launcher", shlex.join(support.LAUNCHER)]
        done = subprocess.run(
            list(map(str, command)),
            cwd=tmp_path,
            env=support.ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def one_rank(tmp_path):
    """A launcher that is quicker than mpirun, and fails for more than one rank."""
    return ("--launcher", script(tmp_path / "launch", '[ "$2" = 1 ] || exit 9\nshift 2\nexec "$@"'))
