"""The programming models that can run here, as test parameters."""

import collections
import functools
import re
import subprocess

import pytest

import support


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
    models = []
    for name, lines in statuses.items():
        devices = [found[1] for line in lines if (found := re.match(r"device (\w+):", line))]
        marks = [] if devices else [pytest.mark.skip(reason=f"{name}: {lines[0]}")]
        device = ("--device", "cpu") if devices == ["cpu"] else ()
        models.append(pytest.param(("--model", name, *device), id=name, marks=marks))
    return models


def tuned_models(on_gpu=False):
    names = ("cuda", "hip") if on_gpu else ("omp", "cuda", "hip")
    return [model for model in each_model() if model.id in names]


def model_symbol():
    """The name under which this build's models export themselves."""
    return re.search(rb"tealeaf_model_\d+", (support.MODELS / "omp.so").read_bytes())[0].decode()


def launches(run):
    """From a run with --profile: how often each kernel ran, on the rank that ran it most."""
    counts = collections.Counter()
    for activity in run.report["profile"]["activities"]:
        counts[activity["name"]] += activity["calls"]
    return counts
