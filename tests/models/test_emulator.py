"""The GPU emulator: the faults that it exposes, and its place among the models."""

import platform
import re
import shutil
import signal
import subprocess

import pytest

import support
from built_models import EMULATED_GPUS, EMULATOR, each_model, emulated_gpu

pytestmark = pytest.mark.thorough
on_the_emulator = pytest.mark.parametrize("model", [m for m in each_model() if m.id == EMULATOR])


@pytest.fixture(scope="module")
def faulty_kernels(tmp_path_factory):
    if platform.machine() != "x86_64" or not shutil.which("c++"):
        pytest.skip("the emulator needs an x86-64 CPU and a C++ compiler")
    program, folder = tmp_path_factory.mktemp("faults") / "program", f"src/models/{EMULATOR}"
    sources = "tests/data/faulty_kernels.cpp", f"{folder}/grid.cpp", f"{folder}/memory.cpp"
    flags = "-std=c++17", "-fcf-protection=none", "-I.", f"-I{folder}"
    subprocess.run(["c++", *flags, *sources, "-o", program], cwd=support.ROOT, check=True)
    return program


@pytest.mark.parametrize(
    ("fault", "lanes", "order", "outcome"),
    [
        *(
            ("none", lanes, order, "^128$")
            for lanes in (32, 64)
            for order in ("forward", "reverse")
        ),
        ("no-barrier", 32, "forward", "^32$"),
        ("no-barrier", 64, "forward", "^32$"),
        ("assumes-32-lanes", 32, "forward", "^128$"),
        ("assumes-32-lanes", 64, "forward", "^256$"),
        ("unset-memory", 64, "forward", "nan"),
        ("overrun", 64, "forward", "SIGSEGV"),
        ("underrun", 64, "reverse", "SIGSEGV"),
        ("lone-shuffle", 64, "forward", r"lanes of a wavefront diverge, to \S+kernels.cpp:\d+"),
        ("lone-barrier", 64, "forward", "threads of a block diverge, .* the kernel's end"),
    ],
)
def test_a_kernel_s_fault_shows(faulty_kernels, tmp_path, fault, lanes, order, outcome):
    options = {"executable": faulty_kernels, "env": emulated_gpu(lanes, order), "report": False}
    run = support.run(tmp_path, fault, status=None, **options)
    assert re.search(outcome, signal.Signals(-run.status).name if run.status else run.stdout)


@on_the_emulator
def test_its_width_and_order_are_those_asked_for(tealeaf, model):
    names = [tealeaf(*model, env=env).report["platform"]["device"] for env in EMULATED_GPUS]
    assert sorted(names) == [
        f"Emulated GPU, {lanes} lanes, {order} order"
        for lanes in (32, 64)
        for order in ("forward", "reverse")
    ]
    assert "32 or 64" in tealeaf(*model, env=emulated_gpu(48, "forward"), status=3).error
    assert "forward or reverse" in tealeaf(*model, env=emulated_gpu(32, "up"), status=3).error


@on_the_emulator
def test_auto_never_chooses_it(tealeaf, model):
    assert tealeaf().report["platform"]["model"] != model[1]


@on_the_emulator
def test_partitions_that_share_a_pci_address_are_not_taken_for_one_gpu(tealeaf, deck, model):
    """It is an MI300 under ROCm 6.1 at 64 lanes, and at 32 a GPU that has no partitions."""
    deck(x_cells=100_000, y_cells=100_000)

    def gigabytes(lanes):
        run = tealeaf(*model, ranks=2, env=emulated_gpu(lanes, "forward"), status=3)
        return float(re.search(r"needs (\S+) GB", run.error)[1])

    assert gigabytes(32) == pytest.approx(2 * gigabytes(64), rel=1e-2)
