"""Has make build libtealeaf, its models and the executable for pip; pyproject.toml has the rest."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

BUILD = Path("build/python")
VERSION = re.findall(r"^VERSION := (\S+)", Path("Makefile").read_text(), re.MULTILINE)[0]
# The package finds its models beside its library, and must not look in a deleted folder.
MAKE = ["make", f"BUILD={BUILD}/c", "MODEL_FOLDER=", "TO_RUN_HERE=1"]


def can_build_executable() -> bool:
    """It needs HDF5, which the library does not."""
    if os.environ.get("HDF5") == "none" or not shutil.which("make"):
        return False
    return subprocess.run([*MAKE, "dependencies"], capture_output=True).returncode == 0


HAS_EXECUTABLE = can_build_executable()
COMMANDS = [
    "tealeaf-study = tealeaf_study.main:run",
    "tealeaf-plot = tealeaf_study.dump_picture:main",
    "tealeaf-voxels = tealeaf_study.voxels:main",
]
COMMANDS += ["tealeaf = tealeaf_study.packaged:run"] * HAS_EXECUTABLE


class WithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        # An earlier build may have had other models.
        shutil.rmtree(BUILD / "c/lib/tealeaf", ignore_errors=True)
        goal = "all" if HAS_EXECUTABLE else "library"
        subprocess.run([*MAKE, f"-j{os.cpu_count()}", goal], check=True)
        package = Path("bindings/python" if self.editable_mode else self.build_lib) / "tealeaf"
        for folder in ("bin", "lib"):
            shutil.rmtree(package / folder, ignore_errors=True)
        patterns = ["lib/libtealeaf.so", "lib/tealeaf/*.so", *["bin/tealeaf"] * HAS_EXECUTABLE]
        for pattern in patterns:
            folder_there = (package / pattern).parent
            folder_there.mkdir(parents=True)
            for path in (BUILD / "c").glob(pattern):
                shutil.copy(path, folder_there)


class ForThisPlatform(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


BUILD.mkdir(parents=True, exist_ok=True)
setup(
    version=VERSION,
    entry_points={"console_scripts": COMMANDS},
    cmdclass={"build_py": WithLibrary},
    distclass=ForThisPlatform,
    options={"build": {"build_base": str(BUILD)}},
)
