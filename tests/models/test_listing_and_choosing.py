"""How models are listed, chosen, named and refused. Their numerics are tested with the solvers'.

A model that is not built or has no device here is skipped, unless TEALEAF_REQUIRED_MODELS names it.
"""

import functools
import os
import re
import shutil
import subprocess

import pytest

import support
from built_models import EMULATOR

HOST_MODELS = ["serial", "omp"]
GPU_ONLY_MODELS = ["cuda", "hip"]
GPU_FIRST_MODELS = ["opencl", "omp-target", "openacc", "sycl"]
LIBRARY_MODELS = ["kokkos", "raja"]
DEVICE_MODELS = GPU_ONLY_MODELS + GPU_FIRST_MODELS + LIBRARY_MODELS
REQUIRED = os.environ.get("TEALEAF_REQUIRED_MODELS", "").split()


@functools.cache
def listing():
    """The lines of --list-models, without their first word, by model."""
    output = subprocess.run(
        support.command_line("--list-models"),
        env=support.ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    ).stdout
    lines = {}
    for line in output.splitlines():
        model, rest = line.split(maxsplit=1)
        lines.setdefault(model, []).append(rest)
    return lines


def devices(model):
    """The usable ones: {what --device takes: name}."""
    matches = (re.fullmatch(r"device (\d+|cpu): (.+)", line) for line in listing()[model])
    return dict(match.groups() for match in matches if match)


def unavailable(model, reason):
    (pytest.fail if model in REQUIRED else pytest.skip)(f"{model} {reason}")


def require_built(model):
    if listing()[model] == ["not built"]:
        unavailable(model, "is not built")


def first_device(model):
    if not devices(model):
        unavailable(model, f"has no usable device: {listing()[model][0]}")
    return next(iter(devices(model)))


def test_the_list_gives_every_model_a_device_or_a_reason():
    is_emulated = EMULATOR in REQUIRED or (support.MODELS / f"{EMULATOR}.so").exists()
    assert sorted(listing()) == sorted(HOST_MODELS + DEVICE_MODELS + [EMULATOR] * is_emulated)
    assert not is_emulated or devices(EMULATOR), listing()[EMULATOR]
    for lines in listing().values():
        for line in lines:
            assert re.fullmatch(r"not built|device (\d+|cpu)( is unusable)?: \S.*", line)


@pytest.mark.parametrize("model", DEVICE_MODELS)
def test_a_run_names_the_device_that_the_list_shows(model, deck, tealeaf):
    first_device(model)
    deck()
    for device, name in devices(model).items():
        run = tealeaf("--model", model, "--device", device)
        platform = run.report["platform"]
        assert (platform["model"], platform["device"]) == (model, name)
        assert name in run.log
        if device == "cpu":
            assert not platform["is_gpu"]
        elif model not in LIBRARY_MODELS:
            assert platform["is_gpu"]


@pytest.mark.parametrize("model", GPU_ONLY_MODELS + GPU_FIRST_MODELS)
def test_a_model_without_a_gpu_stops_rather_than_use_the_host(model, deck, tealeaf):
    require_built(model)
    deck()
    hidden = {"CUDA_VISIBLE_DEVICES": "-1", "ROCR_VISIBLE_DEVICES": "-1", "ZE_AFFINITY_MASK": "99"}
    run = tealeaf("--model", model, env=hidden, status=3)
    assert f"cannot use the {model} model" in run.error
    assert " Step " not in run.log
    if "cpu" in devices(model):
        assert "--device cpu" in run.error


@pytest.mark.parametrize("model", DEVICE_MODELS)
def test_a_device_that_is_not_there_is_refused_once_on_three_ranks(model, deck, tealeaf):
    require_built(model)
    deck()
    run = tealeaf("--model", model, "--device", 99, ranks=3, status=3)
    assert f"cannot use the {model} model" in run.error


@pytest.mark.parametrize("model", GPU_ONLY_MODELS)
def test_a_model_for_gpus_alone_refuses_the_cpu(model, deck, tealeaf):
    require_built(model)
    deck()
    assert "CPU" in tealeaf("--model", model, "--device", "cpu", status=3).error


@pytest.mark.parametrize("model", DEVICE_MODELS)
def test_a_mesh_too_large_for_the_device_is_refused_with_its_size(model, deck, tealeaf):
    deck(x_cells=1_000_000, y_cells=1_000_000)
    error = tealeaf("--model", model, "--device", first_device(model), status=3).error
    gigabytes = float(re.search(r"needs (\S+) GB", error)[1])
    assert 40e3 < gigabytes < 70e3


@pytest.mark.parametrize("model", DEVICE_MODELS)
def test_sums_over_many_strips_repeat_and_match_the_serial_model(model, deck, tealeaf):
    """The mesh is wider than a CPU's strip, and large enough to lengthen a GPU's."""
    deck(x_cells=1031, y_cells=271, end_step=1)
    options = ("--fixed-iterations", 8, "--cg-form", "one-pass")
    expected = tealeaf("--model", "serial", *options)
    chosen = ("--model", model, "--device", first_device(model), *options)
    for kernels in ("tuned", "portable") if model == "sycl" else ("portable",):
        first, second = (
            tealeaf(*chosen, "--kernels", kernels, env={"OMP_NUM_THREADS": "2"}) for _ in range(2)
        )
        residual = first.report["steps"][0]["residual"]
        assert (residual, first.summary) == (second.report["steps"][0]["residual"], second.summary)
        assert residual == pytest.approx(expected.report["steps"][0]["residual"], rel=1e-9)
        assert first.summary == pytest.approx(expected.summary, rel=1e-11)


@pytest.mark.parametrize(("kernels", "launches"), [("tuned", "nd_range"), ("portable", "range")])
def test_sycl_says_which_launches_it_used(kernels, launches, deck, tealeaf):
    deck()
    run = tealeaf("--model", "sycl", "--device", first_device("sycl"), "--kernels", kernels)
    assert f"SYCL {launches} launches" in run.report["platform"]["model_compiler"]


def test_opencl_refuses_a_device_without_double_precision(deck, tealeaf, tmp_path):
    device = first_device("opencl")
    if not shutil.which("cc"):
        pytest.skip("there is no cc to build the library that hides double precision")
    library = tmp_path / "no_fp64.so"
    source = support.ROOT / "tests/data/opencl_without_fp64.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    deck()
    preload = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert "FP64" in tealeaf("--model", "opencl", "--device", device, env=preload, status=3).error


def test_opencl_without_a_platform_shows_where_it_was_told_to_look(deck, tealeaf, tmp_path):
    require_built("opencl")
    deck()
    (tmp_path / "vendors").mkdir()
    nowhere = {"OCL_ICD_VENDORS": f"{tmp_path}/vendors/", "OCL_ICD_FILENAMES": "libabsent.so"}
    error = tealeaf("--model", "opencl", env=nowhere, status=3).error
    assert "OpenCL platforms: 0, with OCL_ICD_FILENAMES=libabsent.so" in error


def test_a_damaged_model_is_refused_with_the_loaders_reason(deck, tealeaf, tmp_path):
    deck()
    (tmp_path / "kokkos.so").write_text("not a library")
    run = tealeaf("--model", "kokkos", env={"TEALEAF_MODEL_PATH": str(tmp_path)}, status=3)
    assert str(tmp_path / "kokkos.so") in run.error


def test_a_model_from_another_build_is_refused_by_name_and_passed_over_by_auto(tealeaf, tmp_path):
    source = "const char tealeaf_model[4096] = {1};"  # release 1.1.0's name, with nothing to call
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "omp.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    env, reason = {"TEALEAF_MODEL_PATH": str(tmp_path)}, f"{tmp_path}/omp.so is from another build"
    assert reason in tealeaf("--model", "omp", env=env, status=3).error
    report = tealeaf("--device", "cpu", env=env).report
    assert (report["platform"]["model"], report["verdict"]) == ("serial", "PASSED")
    assert reason in report["warnings"][0]
