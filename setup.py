"""Has make build libtealeaf and its models for the Python package; pyproject.toml has the rest."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

BUILD = Path("build/python")
VERSION = re.findall(r"^VERSION := (\S+)", Path("Makefile").read_text(), re.MULTILINE)[0]


class WithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        # An earlier build may have had other models.
        shutil.rmtree(BUILD / "c/lib/tealeaf", ignore_errors=True)
        # The package finds its models beside its library, and must not look in a deleted folder.
        variables = [f"BUILD={BUILD}/c", "MODEL_FOLDER=", "TO_RUN_HERE=1"]
        subprocess.run(["make", f"-j{os.cpu_count()}", "library", *variables], check=True)
        target = Path("bindings/python" if self.editable_mode else self.build_lib) / "tealeaf/lib"
        shutil.rmtree(target, ignore_errors=True)
        (target / "tealeaf").mkdir(parents=True)
        shutil.copy(BUILD / "c/lib/libtealeaf.so", target)
        for model in BUILD.glob("c/lib/tealeaf/*.so"):
            shutil.copy(model, target / "tealeaf")


class ForThisPlatform(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        return True


BUILD.mkdir(parents=True, exist_ok=True)
setup(
    version=VERSION,
    cmdclass={"build_py": WithLibrary},
    distclass=ForThisPlatform,
    options={"build": {"build_base": str(BUILD)}},
)
