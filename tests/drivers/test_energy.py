"""The report's joules, from pretended counters."""

import os
import subprocess
import threading
from pathlib import Path

import pytest

import support

ZONES = {
    "intel-rapl:0": ("package-0", 5_000_000, 7_000_000),
    "intel-rapl:0:0": ("core", 0, 1_000_000),
    "intel-rapl:0:1": ("dram", 100, 500_100),
    "intel-rapl:1": ("package-1", 9_000_000, 3_000_000),  # it wraps at 10 J
    "intel-rapl:2": ("psys", 0, 9_000_000),
    "intel-rapl-mmio:0": ("package-0", 5_000_000, 7_000_000),
}


def counter(path, first, then):
    """Its first reader gets one value, and later ones another."""

    def serve():
        with path.open("w") as pipe:
            path.unlink()
            path.write_text(f"{then}\n")
            pipe.write(f"{first}\n")

    os.mkfifo(path)
    threading.Thread(target=serve, daemon=True).start()


@pytest.mark.parametrize(("lacks", "expected"), [(None, 6.5), ("package-1", None)])
def test_packages_and_memory_count_once_on_a_node(tmp_path, deck, lacks, expected):
    for zone, (name, *readings) in ZONES.items():
        folder = tmp_path / "class/powercap" / zone
        folder.mkdir(parents=True)
        (folder / "name").write_text(f"{name}\n")
        (folder / "max_energy_range_uj").write_text("10000000\n")
        if name != lacks:
            counter(folder / "energy_uj", *readings)
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount --bind class /sys/class"
    if subprocess.run([*private, mount], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("this system does not let a test mount a folder of its own")
    deck()
    command = support.command_line("--report", "report.yaml", "--device", "cpu", ranks=3)
    arguments = [*private[1:], f'{mount} && exec "$@"', "sh", *command]
    report = support.run(tmp_path, *arguments, executable="unshare", report=False).report
    assert report["joules"] == pytest.approx({"solve": expected, "gpu": None, "cpu": expected})
    assert report["platform"]["nodes"] == 1


@pytest.mark.parametrize(
    ("gpus", "settings", "expected"),
    [
        ("aba", {}, ord("a") + ord("b")),
        ("a", {"end_step": 2, "checkpoint_frequency": 2}, 2 * ord("a")),
        ("ax", {}, None),  # NVML does not know the second
    ],
)
def test_each_gpu_counts_once(tealeaf, deck, pretend, tmp_path, gpus, settings, expected):
    environment = pretend(gpus)
    (tmp_path / "libnvidia-ml.so.1").symlink_to(Path(environment["TEALEAF_MODEL_PATH"], "cuda.so"))
    folders = filter(None, [str(tmp_path), os.environ.get("LD_LIBRARY_PATH")])
    environment["LD_LIBRARY_PATH"] = os.pathsep.join(folders)
    deck(**settings)
    joules = tealeaf("--model", "cuda", ranks=len(gpus), env=environment).report["joules"]
    assert joules["gpu"] == pytest.approx(expected)
    assert joules["solve"] == pytest.approx(expected and expected + (joules["cpu"] or 0))
