"""examples/stdpar, built as docs/models.md says, for a TeaLeaf whose build has been removed."""

import os
import shutil
import subprocess

import pytest

import support
from heat import assert_close, problem_for

pytestmark = pytest.mark.thorough
QUICK = "-O0 -DALWAYS_INLINE="


def make(folder, *arguments, **variables):
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    command = ["make", "--silent", "-C", folder, *arguments]
    subprocess.run(command, env=kept | variables, check=True)


def test_stdpar_is_built_installed_and_found_and_gets_the_right_answer(tmp_path):
    if not shutil.which("g++"):
        pytest.skip("there is no g++")
    prefix, build = tmp_path / "a prefix", tmp_path / "build"
    variables = f"PREFIX={prefix}", f"BUILD={build}", f"MPICC={os.environ.get('MPICC', 'mpicc')}"
    make(support.ROOT, "install", "MODEL=serial", f"CFLAGS={QUICK}", *variables)
    shutil.rmtree(build)
    example = shutil.copytree(support.ROOT / "examples/stdpar", tmp_path / "stdpar")
    found = {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    make(example, "clean", "install", f"CXXFLAGS={QUICK} -Werror", **found)
    shutil.rmtree(example)

    executable = prefix / "bin/tealeaf"
    listing = support.run(tmp_path, "--list-models", executable=executable, report=False)
    assert "\nstdpar      device 0: " in listing.stdout
    for operator, solver, ranks in ("stored", "cg", 2), ("3d", "mg", 1):
        problem = problem_for(operator, (139, 40), (35, 11, 9), dt=0.5)
        options = "--model", "stdpar", "--solver", solver
        (run, first), (_, second) = (
            problem.run(tmp_path, *options, ranks=ranks, env=env, executable=executable)
            for env in ({"OMP_NUM_THREADS": "1"}, {"OMP_NUM_THREADS": "3"})
        )
        assert run.report["platform"]["model"] == "stdpar"
        assert_close(first, problem.exact(), 1e-11)
        assert (first == second).all()
