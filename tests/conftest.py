import functools
import os
import subprocess

import pytest

pytest.register_assert_rewrite("support", "study_tools")
import support  # noqa: E402
from built_models import model_symbol  # noqa: E402
from study_tools import one_rank, tool  # noqa: E402, F401


@pytest.fixture
def tealeaf(tmp_path):
    """support.run() in the test's own folder."""
    return functools.partial(support.run, tmp_path)


@pytest.fixture
def deck(tmp_path):
    """support.write_deck() to tea.in in the test's own folder."""
    return functools.partial(support.write_deck, tmp_path)


@pytest.fixture(scope="session")
def pretend(tmp_path_factory):
    """Gives the environment in which the ranks have these GPUs, and perhaps NCCL; see pretend/."""
    folder = tmp_path_factory.mktemp("models")
    sources, model = (support.ROOT / "tests/pretend").glob("*.c"), folder / "cuda.so"
    compiler = os.environ.get("MPICC", "mpicc")
    flags = "-shared", "-fPIC", f"-I{support.ROOT}", f'-DPRETEND_SYMBOL="{model_symbol()}"'
    subprocess.run([compiler, *flags, *sources, "-o", model], check=True)
    for other in support.MODELS.glob("*.so"):  # an empty file hides a rival from `auto`
        if other.stem != "omp" and b"tealeaf_auto_offer" in other.read_bytes():
            (folder / other.name).touch()
    variables = {"TEALEAF_MODEL_PATH": str(folder), "PRETEND_WITH": str(support.MODELS / "omp.so")}

    def environment(gpus, nccl=None):
        library = {"PRETEND_NCCL": nccl, "PRETEND_NCCL_LIBRARY": nccl and str(model)}
        return variables | library | {"PRETEND_GPUS": gpus}

    return environment


@pytest.fixture(scope="session")
def other_mpis(tmp_path_factory):
    """The environment in which MPI has the habits of data/other_mpis.c."""
    return support.preloaded(tmp_path_factory.mktemp("mpi"), "other_mpis.c")
