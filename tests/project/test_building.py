"""Building with other flags and other toolchains, some of them pretended."""

import os
import re
import shutil
import subprocess

import pytest

import support
from built_models import model_symbol


def make(tmp_path, *arguments):
    inherited = ("MAKE", "MFLAGS", "WERROR", "MODEL", "CUDA_ARCH", "HIP", "CFLAGS", "BUILD")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(inherited)}
    command = ["make", "-C", support.ROOT, f"BUILD={tmp_path}", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def model_info(tmp_path, model, *variables):
    return re.search(f"^model {model}: (.*)", make(tmp_path, "info", *variables).stdout, re.M)[1]


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("model", "variable", "reason"),
    [
        ("kokkos", "KOKKOS_DIR", "KOKKOS_DIR names"),
        ("raja", "RAJA_DIR", "RAJA_DIR names"),
        ("sycl", "SYCL_CXX", "was not found"),
        ("openacc", "OPENACC_CC", "cannot offload"),
    ],
)
def test_make_insists_on_a_named_model_and_says_what_is_missing(model, variable, reason, tmp_path):
    result = make(tmp_path, f"{variable}={tmp_path}/absent", f"{tmp_path}/lib/tealeaf/{model}.so")
    assert result.returncode != 0
    assert re.search(f"The {model} model cannot be built: .*{reason}", result.stderr)


CUDA_11_8 = "35 50 60 61 70 75 80 86 89 90"
CUDA_13 = "75 80 86 89 90 100 110 103 120 121"


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("codes", "gpus", "expected"),
    [
        (CUDA_13, "", ["80"]),
        (CUDA_13, "'No devices were found'", ["80"]),
        (CUDA_13, "10.0 9.0 10.0", ["90", "100"]),
        (CUDA_11_8, "7.0 12.0", ["70", "90"]),
        ("35 60 70 80 86", "8.0", []),
    ],
)
def test_cuda_is_built_for_the_gpus_here_or_else_one(tmp_path, monkeypatch, codes, gpus, expected):
    nvcc = script(tmp_path / "nvcc", f"printf 'sm_%s\\n' {codes}")
    script(tmp_path / "nvidia-smi", f"printf '%s\\n' {gpus}")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    info = model_info(tmp_path, "cuda", f"NVCC={nvcc}")
    assert re.findall(r"code=sm_(\d+)", info) == expected
    assert re.findall(r"code=compute_(\d+)", info) == expected[-1:]
    assert ("CUDA 11.8 or later is needed" in info) == (not expected)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["run", "GPUS_HERE="], ["omp"]),
        (["run", "GPUS_HERE=nvidia"], ["cuda", "omp"]),
        (["run", "GPUS_HERE=amd intel"], ["hip", "omp"]),
        (["run", "GPUS_HERE=", "MODEL=cuda"], ["cuda"]),
    ],
)
def test_make_run_builds_only_what_it_will_run(tmp_path, arguments, expected):
    nvcc = script(tmp_path / "nvcc", f"printf 'sm_%s\\n' {CUDA_13}")

    def planned(*arguments):
        plan = make(tmp_path, "--dry-run", f"NVCC={nvcc}", "HIPCC=true", *arguments).stdout
        return sorted(re.findall(r"-o \S+/lib/tealeaf/(\S+)\.so", plan))

    assert planned(*arguments) == expected
    assert {"cuda", "hip", "omp"} <= set(planned("all", "GPUS_HERE="))


@pytest.mark.thorough
def test_a_model_s_object_is_rebuilt_when_a_header_that_it_includes_changes(tmp_path):
    target = tmp_path / "models/omp/model.c.o"

    def is_compiled(*arguments):
        return f"MODEL   {target}" in make(tmp_path, "CFLAGS=-O0", *arguments, target).stdout

    assert is_compiled()
    assert not is_compiled("--what-if=src/base/text.h")
    assert is_compiled("--what-if=src/models/host/bands.h")


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("agents", "unknown", "expected"),
    [
        ("gfx000 gfx942 gfx1100 gfx942", "nothing", ["gfx1100", "gfx942"]),
        ("gfx000", "nothing", ["gfx90a", "gfx942"]),
        ("gfx000", "gfx942", ["gfx90a"]),
    ],
)
def test_hip_is_built_for_the_gpus_here_or_else_the_usual_ones(tmp_path, agents, unknown, expected):
    script(tmp_path / "rocm_agent_enumerator", f"printf '%s\\n' {agents}")
    hipcc = script(tmp_path / "hipcc", f'case "$*" in *arch={unknown}*) exit 1;; esac')
    info = model_info(tmp_path, "hip", f"HIPCC={hipcc}")
    assert list(dict.fromkeys(re.findall(r"--offload-arch=(\w+)", info))) == expected


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("version", "lacks", "expected"),
    [
        (40601, "c++20", "-std=c++17"),
        (50000, "nothing", "-std=c++20"),
        (50000, "c++20", "too old: it lacks C++20"),
        (30100, "nothing", "Kokkos is too old"),
    ],
)
def test_kokkos_gets_the_standard_that_it_needs(tmp_path, version, lacks, expected):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/KokkosCore_config.h").write_text(f"#define KOKKOS_VERSION {version}\n")
    compiler = script(tmp_path / "c++", f'case "$*" in *-std={lacks}*) exit 1;; esac')
    assert expected in model_info(tmp_path, "kokkos", f"KOKKOS_DIR={tmp_path}", f"CXX={compiler}")


def test_a_compiler_gets_no_flag_that_it_refuses(tmp_path):
    nvc = script(tmp_path / "nvc", 'case "$*" in *-fno-math-errno*) exit 1;; esac; exec cc "$@"')
    info = model_info(tmp_path, "omp", f"HOST_CC={nvc}")
    assert "-ffp-contract=off" in info and "-fno-math-errno" not in info


@pytest.mark.thorough
def test_a_toolchain_that_fails_costs_only_its_model_unless_that_was_asked_for(tmp_path):
    compiler = script(tmp_path / "icpx", "echo 'error: no such thing as sycl' >&2; exit 1")
    arguments = f"SYCL_CXX={compiler}", f"{tmp_path}/lib/tealeaf/sycl.so"
    result = make(tmp_path, *arguments)
    assert result.returncode == 0
    assert re.search("sycl model is skipped.*no such thing as sycl", result.stderr, re.S)
    assert "its toolchain failed" in model_info(tmp_path, "sycl", arguments[0])
    assert make(tmp_path, "MODEL=sycl", *arguments).returncode != 0


@pytest.mark.parametrize("name", ["tea_leaf", "omp-tealeaf"])
def test_the_other_names_run_when_moved(tmp_path, name):
    if not (support.ROOT / name).exists():
        pytest.skip(f"only the default build makes ./{name}")
    moved = shutil.copy(support.ROOT / name, tmp_path, follow_symlinks=False)
    report = support.run(tmp_path, "--device", "cpu", executable=moved).report
    assert (report["platform"]["model"], report["verdict"]) == ("omp", "PASSED")


@pytest.mark.thorough
def test_make_prints_a_short_line_for_a_file_unless_asked_for_more(tmp_path):
    target = tmp_path / "src/base/text.o"
    assert f"\n  CC      {target}\n" in make(tmp_path, "MODEL=serial", target).stdout
    target.unlink()
    assert "-c src/base/text.c" in make(tmp_path, "MODEL=serial", "V=1", target).stdout


@pytest.mark.thorough
def test_the_name_that_models_export_follows_the_headers_that_they_share(tmp_path):
    for folder in "make", "src":
        shutil.copytree(support.ROOT / folder, tmp_path / folder)
    shutil.copy(support.ROOT / "Makefile", tmp_path)

    def symbol_after_changing(file):
        with open(tmp_path / file, "a") as source:
            source.write("typedef int Another;\n")
        return re.search(r"tealeaf_model_\d+", make(tmp_path, "-C", tmp_path, "info").stdout)[0]

    assert symbol_after_changing("src/base/text.c") == model_symbol()
    headers = "src/kernels/list.h", "src/kernels/arguments.h", "src/models/model.h"
    assert len({model_symbol(), *map(symbol_after_changing, headers)}) == 4


@pytest.mark.thorough
def test_the_emulator_is_built_only_on_request_and_never_installed(tmp_path):
    def plan(*arguments):
        return make(tmp_path, "--dry-run", "install", f"PREFIX={tmp_path}", *arguments).stdout

    assert "gpu-emulator.so" not in plan()
    lines = [line for line in plan("MODEL=omp gpu-emulator").splitlines() if "gpu-emulator" in line]
    assert any(f"-o {tmp_path}/lib/tealeaf/gpu-emulator.so" in line for line in lines)
    assert not any(line.startswith(("for ", "install ")) for line in lines)
