"""Writing decks and running the executable, for every test.

TEALEAF names the executable (default ./tealeaf) and MPIRUN the launcher (default mpirun).
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
EXECUTABLE = Path(os.environ.get("TEALEAF", ROOT / "tealeaf")).absolute()
BUILT = ROOT / "build/bin" if EXECUTABLE.parent == ROOT else EXECUTABLE.parent
MODELS = BUILT.parent / "lib/tealeaf"
LIBRARY = Path(os.environ.setdefault("TEALEAF_LIBRARY", str(BUILT.parent / "lib/libtealeaf.so")))
SESSIONS = tempfile.TemporaryDirectory()
LAUNCHER = shlex.split(os.environ.get("MPIRUN", "mpirun"))

# Variables rather than flags, which MPICH's mpirun would refuse. The caller's own values win.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # On one node, skip the search for networks and devices, and the pause after a failed job.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "HWLOC_PLUGINS_PATH": os.devnull,
    "HWLOC_COMPONENTS": "-linux:pci,-linux:io",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    **os.environ,
    # Open MPI's runs share a temporary folder, and one may remove it as another starts.
    "OMPI_MCA_orte_tmpdir_base": SESSIONS.name,
    "PYTHONPATH": os.pathsep.join([str(ROOT / "bindings/python"), *sys.path]),
}


def rectangle(density, energy, xmin, xmax, ymin, ymax):
    edges = {"xmin": xmin, "xmax": xmax, "ymin": ymin, "ymax": ymax}
    return {"density": density, "energy": energy, "geometry": "rectangle", **edges}


PIPE_STATES = (
    {"density": 100, "energy": 0.0001},
    rectangle(0.1, 25, 0, 1, 1, 2),
    rectangle(0.1, 0.1, 1, 6, 1, 2),
    rectangle(0.1, 0.1, 5, 6, 1, 8),
    rectangle(0.1, 0.1, 5, 10, 7, 8),
)

PIPE_SETTINGS = {
    "x_cells": 23,
    "y_cells": 17,
    "xmax": 10,
    "ymax": 10,
    "initial_timestep": 0.004,
    "end_step": 3,
    "tl_use_cg": True,
    "tl_eps": 1e-15,
    "tl_max_iters": 10000,
}


def deck_text(states=PIPE_STATES, **settings):
    """The pipe problem on a small mesh, with changes.

    True gives a bare keyword, and None leaves a keyword out. States are numbered from 1.
    """
    lines = [
        " ".join([f"state {number}", *(f"{key}={value}" for key, value in state.items())])
        for number, state in enumerate(states, 1)
    ]
    lines += [
        key if value is True else f"{key}={value}"
        for key, value in (PIPE_SETTINGS | settings).items()
        if value is not None
    ]
    return "\n".join(["*tea", *lines, "*endtea", ""])


def write_deck(path, states=PIPE_STATES, **settings):
    """Write deck_text() to a file, or to tea.in if the path is a folder. Returns the file."""
    path = path / "tea.in" if path.is_dir() else path
    path.write_text(deck_text(states, **settings))
    return path


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    log: str  # tea.out as it was when the run ended; empty if there was none
    report_text: str

    @cached_property
    def report(self):
        return yaml.load(self.report_text, yaml.CSafeLoader)

    @property
    def summary(self):
        """The last one: step, time, volume, mass, energy and u."""
        return self.report["summaries"][-1]

    @property
    def iterations(self):
        return [step["iterations"] for step in self.report["steps"]]

    @property
    def error(self):
        """The message of a failed run, of which there must be exactly one."""
        messages = re.findall(r"tealeaf: error: (.*)", self.stderr)
        assert len(messages) == 1, self.stderr
        return messages[0]


def command_line(*arguments, ranks=1, executable=EXECUTABLE):
    """One rank runs without the launcher."""
    launcher = [*LAUNCHER, "-np", str(ranks)] if ranks > 1 else []
    return [*launcher, str(executable), *map(str, arguments)]


def start(folder, *arguments, ranks=1, env=None, executable=EXECUTABLE, **popen_options):
    """Start a run in `folder`. A variable that `env` gives as None is unset."""
    # A test may have several runs going at once.
    apart = {"OMPI_MCA_orte_tmpdir_base": tempfile.mkdtemp(dir=SESSIONS.name)}
    env = apart | (env or {})
    variables = {k: v for k, v in (ENVIRONMENT | env).items() if v is not None}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        command_line(*arguments, ranks=ranks, executable=executable),
        cwd=folder,
        env=variables,
        errors="replace",
        **streams | popen_options,
    )


def read_if_present(path):
    return path.read_text(errors="replace") if path.is_file() else ""


def finish(process, folder, timeout=120):
    """Wait for a run that start() began. A hang fails the test."""
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        process.terminate()  # a launcher passes this on to its ranks
        try:
            process.wait(timeout=10)
        finally:
            process.kill()
        raise
    files = (read_if_present(folder / name) for name in ("tea.out", "report.yaml"))
    return Run(process.returncode, stdout, stderr, *files)


def run(folder, *arguments, status=0, report=True, timeout=120, **start_options):
    """Run in `folder`, and assert the exit status unless `status` is None.

    It adds `--report report.yaml`, unless `report` is false or the run compares two files.
    `start_options` are those of start(), such as ranks=3 and env={...}.
    """
    if report and "--compare" not in arguments:
        (folder / "report.yaml").unlink(missing_ok=True)
        arguments = ("--report", "report.yaml", *arguments)
    result = finish(start(folder, *arguments, **start_options), folder, timeout)
    assert status in (None, result.status), f"exit status {result.status}\n{result.stderr}"
    return result


def run_on_own_disk(folder, mount_options, *arguments, status):
    """Mounts a file system on disk/ for this run alone, and copies what it then holds to kept/.

    The file `io` gets the kernel's counts of the run's reads and writes.
    """
    (folder / "disk").mkdir()
    mount = f"mount {mount_options} none disk"
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*private, mount], cwd=folder, capture_output=True).returncode:
        pytest.skip("this system does not let a test mount a file system of its own")
    script = f'{mount}; "$@"; status=$?; cat /proc/$$/io >io; cp -r disk kept; exit $status'
    command = [*private[1:], script, "sh", *command_line(*arguments, ranks=3)]
    return run(folder, *command, executable="unshare", status=status, report=False)


def preloaded(folder, source, *flags):
    """Compiles a file of tests/data. Returns the environment that loads it into a run."""
    library = folder / Path(source).with_suffix(".so")
    compiler, path = os.environ.get("MPICC", "mpicc"), ROOT / "tests/data" / source
    subprocess.run([compiler, "-shared", "-fPIC", *flags, path, "-o", library], check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def run_python(script, ranks=1):
    """What a script prints. It may import the tests, and a failure on one rank ends them all."""
    env = {"PYTHONPATH": os.pathsep.join([ENVIRONMENT["PYTHONPATH"], *sys.path])}
    if "sycl" in script:  # it may need a newer libstdc++ than the one that NumPy would load
        needs = subprocess.run(["ldd", MODELS / "sycl.so"], capture_output=True, text=True).stdout
        env["LD_PRELOAD"] = re.search(r"libstdc\+\+\S* => (\S+)", needs)[1]
    arguments = ["-m", "mpi4py"] * (ranks > 1) + ["-c", script]
    folder = Path(SESSIONS.name)
    options = {"executable": sys.executable, "report": False, "ranks": ranks, "env": env}
    return run(folder, *arguments, **options).stdout
