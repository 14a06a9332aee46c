"""The drivers with which a reader can time hypre solve the same problem as TeaLeaf."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import support
from field_files import write
from heat import rough_problem

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(not Path("/usr/include/hypre").is_dir(), reason="libhypre-dev is missing"),
]


@pytest.fixture(scope="module")
def drivers(tmp_path_factory):
    """Built as the manual says."""
    folder = tmp_path_factory.mktemp("hypre")
    (folder / "benchmarks").symlink_to(support.ROOT / "benchmarks")
    manual = (support.ROOT / "docs/performance.md").read_text()
    for command in re.findall(r"^    (mpicc .*benchmarks/hypre/.*)", manual, re.M):
        subprocess.run(command, shell=True, cwd=folder, check=True)
    return folder


def test_the_pipe_reaches_the_published_answer(drivers):
    run = support.run(drivers, 250, executable=drivers / "hypre-pipe", report=False, ranks=3)
    assert float(re.search(r" U (\S+)", run.stdout)[1]) == pytest.approx(106.27221178646569, 1e-9)


@pytest.mark.parametrize(("method", "cells"), [("pfmg", (23, 17)), ("amg", (9, 7, 11))])
def test_a_field_reaches_the_direct_answer(drivers, tmp_path, method, cells):
    problem = rough_problem(*cells, dx=1, dy=1, dz=1, dt=5)
    energy = problem.temperature / problem.density
    path = write(tmp_path / "field.h5", density=problem.density, energy=energy)
    program = drivers / "hypre-field"
    run = support.run(tmp_path, path, 5, 2, method, executable=program, report=False, ranks=3)
    expected = np.mean(problem.density * problem.exact(2))
    assert float(re.search(r"mean_rho_u (\S+)", run.stdout)[1]) == pytest.approx(expected, 1e-10)
