"""The executable that pip installs, without the build, which .ci/other-builds makes."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import support
from study_tools import script

PIPS_COMMAND = f"#!{sys.executable}\nfrom tealeaf_study.packaged import run\nrun()\n"


@pytest.mark.parametrize(
    ("variables", "is_installed"),
    [({}, True), ({"HDF5_LIBS": "-lno-such-hdf5"}, False), ({"HDF5": "none"}, False)],
)
def test_the_command_is_installed_only_where_hdf5_is_found(variables, is_installed):
    code = (
        "import runpy, setuptools\n"
        "setuptools.setup = lambda **given: print(given['entry_points'])\n"
        "runpy.run_path('setup.py')"
    )
    pytest.importorskip("setuptools")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("MAKE", "MFLAGS"))}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=support.ROOT, env=environment | variables, text=True
    )
    assert ("'tealeaf-study =" in printed, "'tealeaf =" in printed) == (True, is_installed)


@pytest.fixture
def installed(tmp_path):
    """Runs a command in a pretended installation."""
    site = tmp_path / "site/packages"
    shutil.copytree(support.ROOT / "benchmarks/tealeaf_study", site / "tealeaf_study")
    for folder in (site / "tealeaf/bin", tmp_path / "bin", tmp_path / "made"):
        folder.mkdir(parents=True)
    (site / "tealeaf/__init__.py").write_text("raise SystemExit('it was imported')")
    (tmp_path / "bin/tealeaf").write_text(PIPS_COMMAND)
    (tmp_path / "bin/tealeaf").chmod(0o755)
    shutil.copy(support.ROOT / "benchmarks/study.py", tmp_path / "bin")
    variables = {"PYTHONPATH": str(site), "PATH": f"{tmp_path}/bin:{tmp_path}/made"}
    return lambda *command: subprocess.run(
        command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
    )


def test_the_command_becomes_the_executable(installed, tmp_path):
    script(tmp_path / "site/packages/tealeaf/bin/tealeaf", 'echo "$1|$2"\nkill -PIPE $$')
    done = installed("tealeaf", "a b", "--c")
    assert (done.stdout, done.returncode) == ("a b|--c\n", -signal.SIGPIPE)


def test_a_study_takes_pips_executable_if_there_is_no_other(installed, tmp_path):
    def complaint():
        return installed(
            sys.executable, "bin/study.py", "strong", "--launcher", "/bin/true", "--out", "out"
        ).stderr

    assert "only where it finds HDF5" in complaint()
    for path in ("site/packages/tealeaf/bin/tealeaf", "made/tealeaf"):
        script(tmp_path / path, "exit 7")
        assert f"{path} --list-solvers failed" in complaint()
