"""CI's conformance check cannot pass by checking nothing."""

import os
import subprocess

import pytest

import support
from study_tools import script


def conformance(folder):
    env = os.environ | {"CONFORMANCE_DIR": str(folder)}
    return subprocess.run(support.ROOT / ".ci/conformance", env=env, capture_output=True, text=True)


PASSING = "echo conformance: 28 passed, 0 failed"


@pytest.mark.parametrize("name", ["check.py", "bodies.py"])
@pytest.mark.parametrize(
    ("checker", "passes"),
    [
        (PASSING, True),
        ("echo conformance: 28 passed, 0 failed; exit 1", False),
        ("echo conformance: 0 passed, 0 failed", False),
        ("true", False),
        (None, False),
    ],
)
def test_where_its_folder_is_there_some_case_must_pass(tmp_path, name, checker, passes):
    for each, body in ({"check.py": PASSING, "bodies.py": PASSING} | {name: checker}).items():
        if body:
            script(tmp_path / each, body)
    assert (conformance(tmp_path).returncode == 0) == passes


def test_without_the_folder_it_says_that_it_is_skipped(tmp_path):
    run = conformance(tmp_path / "absent")
    assert run.returncode == 0 and "Skipped" in run.stdout
