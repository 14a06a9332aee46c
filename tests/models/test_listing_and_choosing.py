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
from built_models import EMULATOR, model_symbol


def documented(default=".*", with_cpu=".*"):
    """The models whose row of the manual's table "Choosing a device" says so."""
    manual = (support.ROOT / "docs/models.md").read_text()
    table = manual.split("## Choosing a device")[1].split("\n## ")[0]
    rows = re.findall(rf"^\| (`[^|]*) \| {default} \| {with_cpu} \|$", table, re.M)
    assert rows
    return re.findall(r"`(\S+)`", " ".join(rows))


HOST_MODELS = documented("the host")
GPU_MODELS = documented("a GPU")
DEVICE_MODELS = [model for model in documented() if model not in HOST_MODELS]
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
    installed = {file.stem for file in support.MODELS.glob("*.so")}
    assert set(listing()) == {*documented(), *installed, *[EMULATOR] * is_emulated}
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
        elif model in GPU_MODELS:
            assert platform["is_gpu"]


@pytest.mark.parametrize("model", GPU_MODELS)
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


@pytest.mark.parametrize("model", documented("a GPU", "refused"))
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


def test_opencl_builds_only_the_kernels_that_it_launches(deck, tealeaf, tmp_path):
    if "cpu" not in devices("opencl"):
        unavailable("opencl", "has no CPU device")
    deck()
    cache = {"POCL_CACHE_DIR": str(tmp_path / "cache")}
    run = tealeaf("--model", "opencl", "--device", "cpu", env=cache)
    if "pocl" not in run.report["platform"]["model_compiler"].lower():
        pytest.skip("only PoCL's cache shows what was built")
    programs = tmp_path.glob("cache/*/*/program.bc")
    built = {name for file in programs for name in re.findall(rb"run_[a-z]\w+", file.read_bytes())}
    assert 0 < len(built) < 25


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


def outside_model(folder, name, offer=None, symbol=None):
    """A model that says when it is loaded, and is otherwise the omp model."""
    source = f"""
        #include <dlfcn.h>
        #include "src/models/model.h"
        Model copy __asm__("{symbol or model_symbol()}");
        __attribute__((constructor)) static void start(void) {{
          fputs("{name} is loaded", stderr);
          void *omp = dlopen("{support.MODELS}/omp.so", RTLD_NOW);
          copy = *(Model *)dlsym(omp, "{model_symbol()}");
        }}
    """
    source += f"const AutoOffer tealeaf_auto_offer = {{{offer}}};" if offer else ""
    flags = "-shared", "-fPIC", f"-I{support.ROOT}", "-xc", "-", "-o", folder / f"{name}.so"
    subprocess.run(["cc", *flags], input=source, text=True, check=True)
    return {"TEALEAF_MODEL_PATH": str(folder)}


def test_any_model_on_the_path_is_listed_and_runs_by_its_own_name(deck, tealeaf, tmp_path):
    deck()
    env = outside_model(tmp_path, "mine")
    outside_model(tmp_path, "libother", symbol="other")
    listed = tealeaf("--list-models", env=env).stdout
    assert "\nmine        device 0: " in listed and "libother" not in listed
    assert tealeaf("--model", "mine", env=env).report["platform"]["model"] == "mine"
    (link := tmp_path / "mine-tealeaf").symlink_to(support.EXECUTABLE)
    assert tealeaf(executable=link, env=env).report["platform"]["model"] == "mine"
    assert "libother.so is not a model" in tealeaf("--model", "libother", env=env, status=3).error
    assert "there is no model 'mine'" in tealeaf("--model", "mine", status=2).error
    assert "there is no model './mine'" in tealeaf("--model", "./mine", env=env, status=2).error


@pytest.mark.parametrize(
    ("offer", "chosen"),
    [
        (None, "omp"),
        ("PREFER_HOST_THREADS - 1", "omp"),
        ("PREFER_HOST_THREADS + 1", "mine"),
        ('PREFER_OWN_GPU + 1, true, "/dev/null"', "omp"),  # a GPU's, and the CPU is asked for
    ],
)
def test_auto_goes_by_what_models_offer_and_loads_no_other(deck, tealeaf, tmp_path, offer, chosen):
    deck()
    run = tealeaf("--device", "cpu", ranks=2, env=outside_model(tmp_path, "mine", offer))
    assert run.report["platform"]["model"] == chosen
    assert ("mine is loaded" in run.stderr) == (chosen == "mine")


def test_a_model_that_starts_slowly_is_tried_only_where_its_gpu_is(deck, tealeaf, tmp_path):
    deck()
    env = outside_model(tmp_path, "mine", 'PREFER_OWN_GPU + 1, true, "gpu[0-9]"')
    assert "mine is loaded" not in tealeaf(env=env).stderr
    (tmp_path / "gpu0").touch()
    assert tealeaf(env=env).report["platform"]["model"] == "mine"


def test_a_model_for_other_headers_is_refused_before_it_is_loaded(deck, tealeaf, tmp_path):
    deck()
    env = outside_model(tmp_path, "mine", symbol="tealeaf_model_1")
    run = tealeaf("--model", "mine", env=env, status=3)
    assert re.search(r"mine.so is from another build.*build it again for this one, \d", run.error)
    assert "mine is loaded" not in run.stderr


def test_a_model_that_was_cut_short_does_not_stop_auto(deck, tealeaf, tmp_path):
    deck()
    env = outside_model(tmp_path, "mine", "PREFER_OWN_GPU + 1")
    os.truncate(tmp_path / "mine.so", 2000)
    assert tealeaf("--device", "cpu", env=env).report["platform"]["model"] == "omp"


def test_a_documented_model_that_was_not_built_says_where_to_learn_why(deck, tealeaf):
    deck()
    for model in documented():
        if listing()[model] == ["not built"]:
            assert "`make info` says why" in tealeaf("--model", model, status=3).error
