"""The programming models that can run here, as test parameters."""

import collections
import functools
import re
import subprocess

import pytest

import support

EMULATOR = "gpu-emulator"
THREADS = {"OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}


def emulated_gpu(lanes, order):
    return {"TEALEAF_LANES": str(lanes), "TEALEAF_BLOCK_ORDER": order}


EMULATED_GPUS = [emulated_gpu(n, order) for n in (32, 64) for order in ("forward", "reverse")]


@functools.cache
def each_model():
    """For each model, the arguments that select it, or a skip that says why it cannot run."""
    listing = subprocess.run(
        [support.EXECUTABLE, "--list-models"],
        env=support.ENVIRONMENT,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    statuses = {}
    for name, status in re.findall(r"^(\S+) +(.*)", listing, re.M):
        statuses.setdefault(name, []).append(status)
    statuses.setdefault(EMULATOR, ["not built; `make test THOROUGH=1` builds it"])
    models = []
    for name, lines in statuses.items():
        devices = [found[1] for line in lines if (found := re.match(r"device (\w+):", line))]
        marks = [] if devices else [pytest.mark.skip(reason=f"{name}: {lines[0]}")]
        marks += [pytest.mark.thorough] * (name == EMULATOR)
        device = ("--device", "cpu") if devices == ["cpu"] else ()
        models.append(pytest.param(("--model", name, *device), id=name, marks=marks))
    return models


def tuned_models(on_gpu=False):
    names = ["cuda", "hip", EMULATOR] + ["omp"] * (not on_gpu)
    return [model for model in each_model() if model.id in names]


def environments(model, all_pairs=False):
    """Those in which to run a model's tuned kernels. The emulator gets both widths and both orders,
    and on request each width in each order."""
    if model[1] != EMULATOR:
        return [THREADS]
    return (
        EMULATED_GPUS if all_pairs else [emulated_gpu(32, "reverse"), emulated_gpu(64, "forward")]
    )


def meshes_for(model, flat, deep):
    """The emulator is slow, and has so few multiprocessors that smaller meshes have every seam."""
    if model[1] != EMULATOR:
        return flat, deep
    return tuple(map(min, flat, (523, 133))), deep and tuple(map(min, deep, (53, 37, 29)))


@functools.cache
def tuned_kernels(model):
    """Their names, as a profile has them."""
    program = support.BUILT / "tuned_kernels"
    if not program.exists():
        pytest.skip(f"{program} is built by `make test`")
    listing = subprocess.run([program, model[1]], capture_output=True, text=True, check=True)
    return set(listing.stdout.split())


def model_symbol():
    """The name under which this build's models export themselves."""
    return re.search(rb"tealeaf_model_\d+", (support.MODELS / "omp.so").read_bytes())[0].decode()


def launches(run):
    """From a run with --profile: how often each kernel ran, on the rank that ran it most."""
    counts = collections.Counter()
    for activity in run.report["profile"]["activities"]:
        counts[activity["name"]] += activity["calls"]
    return counts
