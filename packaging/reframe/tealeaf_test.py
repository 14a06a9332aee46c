"""ReFrame tests of an installed TeaLeaf. docs/clusters.md says how to run them."""

import shlex
import shutil
from pathlib import Path
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
import reframe.utility.typecheck as typ
import yaml
from reframe.core.builtins import parameter, run_before, sanity_function, variable

PHASE_UNITS = {"original": "cell-iterations/s", "cg": "cell-iterations/s", "multigrid": "cells/s"}


@sn.deferrable
def reported(*keys: str) -> Any:
    value = yaml.safe_load(Path("report.yaml").read_text(encoding="utf-8"))
    for key in keys:
        value = value[key]
    return value


class InstalledTeaLeaf(rfm.RunOnlyRegressionTest):
    model = variable(str, value="auto")
    prefix_of_tealeaf = variable(str, value="")  # by default, that of the tealeaf on PATH

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    time_limit = "20m"

    def installed(self, name: str) -> str:
        found = shutil.which("tealeaf")
        if not self.prefix_of_tealeaf and not found:
            raise FileNotFoundError("put tealeaf on PATH, or give -S prefix_of_tealeaf=DIR")
        return str(Path(self.prefix_of_tealeaf or Path(str(found)).parents[1]) / name)

    def set_arguments(self, *arguments: str) -> None:
        self.executable = shlex.quote(self.installed("bin/tealeaf"))
        common = ["--model", self.model, "--report", "report.yaml"]
        self.executable_opts = [shlex.join([*arguments, *common])]
        self.env_vars["SLURM_KILL_BAD_EXIT"] = "1"  # srun's --kill-on-bad-exit
        self.keep_files = ["tea.out", "report.yaml"]

    def passed_on_all_ranks(self) -> object:
        return sn.all(
            [
                sn.assert_true(sn.path_isfile("report.yaml"), "TeaLeaf wrote no report"),
                sn.assert_eq(reported("verdict"), "PASSED"),
                sn.assert_eq(reported("platform", "ranks"), self.num_tasks),
            ]
        )


@rfm.simple_test
class TeaLeafBenchmark(InstalledTeaLeaf):
    """A standard deck must reach its published answer on all of its ranks."""

    solver = parameter(["cg", "ppcg", "multigrid"])
    benchmark = parameter(["tea_bm_3", "tea_bm_3d_2"])

    @run_before("run")
    def set_command(self) -> None:
        deck = self.installed(f"share/tealeaf/decks/{self.benchmark}.in")
        self.set_arguments(deck, "--solver", self.solver)

    @sanity_function
    def passed(self) -> object:
        return self.passed_on_all_ranks()

    @run_before("performance")
    def set_figures(self) -> None:
        figure = sn.make_performance_function
        self.perf_variables = {
            "solve": figure(reported("seconds", "solve"), "s"),
            "iterations": figure(reported("work", "iterations"), "iterations"),
        }


@rfm.simple_test
class TeaLeafFigureOfMerit(InstalledTeaLeaf):
    """tealeaf --benchmark must be right in every cell, and valid."""

    memory = variable(str, value="")  # such as 50%; this and the next are passed on if they are set
    seconds = variable(str, value="")
    must_be_valid = variable(typ.Bool, value=True)

    exclusive_access = True

    @run_before("run")
    def set_command(self) -> None:
        sizing = ["--memory", self.memory] * bool(self.memory)
        sizing += ["--seconds", self.seconds] * bool(self.seconds)
        self.set_arguments("--benchmark", *sizing)

    @sanity_function
    def passed_and_valid(self) -> object:
        valid = sn.assert_eq(reported("benchmark", "why_invalid"), None, "it is not valid: {0}")
        return sn.all([self.passed_on_all_ranks(), *[valid] * self.must_be_valid])

    @run_before("performance")
    def set_figures(self) -> None:
        figure = sn.make_performance_function
        self.perf_variables = {
            "figure_of_merit": figure(reported("benchmark", "figure_of_merit"), "1/s"),
            **{
                phase: figure(reported("benchmark", "phases", phase, "rate"), unit)
                for phase, unit in PHASE_UNITS.items()
            },
            "slow_ranks": figure(sn.len(reported("slow_ranks")), "ranks"),
        }
