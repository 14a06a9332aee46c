"""A ReFrame test of an installed TeaLeaf. docs/clusters.md says how to run it."""

import shlex
import shutil
from pathlib import Path

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import parameter, run_before, sanity_function, variable


@rfm.simple_test
class TeaLeafBenchmark(rfm.RunOnlyRegressionTest):
    """A standard benchmark must reach its published answer on all of its ranks."""

    solver = parameter(["cg", "ppcg", "multigrid"])
    benchmark = parameter(["tea_bm_3", "tea_bm_3d_2"])
    model = variable(str, value="auto")
    prefix_of_tealeaf = variable(str, value="")  # by default, that of the tealeaf on PATH

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    time_limit = "20m"

    @run_before("run")
    def set_command(self) -> None:
        found = shutil.which("tealeaf")
        if not self.prefix_of_tealeaf and not found:
            raise FileNotFoundError("put tealeaf on PATH, or give -S prefix_of_tealeaf=DIR")
        prefix = Path(self.prefix_of_tealeaf or Path(str(found)).parents[1])
        self.executable = shlex.quote(str(prefix / "bin/tealeaf"))
        deck = prefix / "share/tealeaf/decks" / f"{self.benchmark}.in"
        arguments = [str(deck), "--solver", self.solver, "--model", self.model]
        self.executable_opts = [shlex.join(arguments), "--report", "report.yaml"]
        self.env_vars["SLURM_KILL_BAD_EXIT"] = "1"  # srun's --kill-on-bad-exit
        self.keep_files = ["tea.out", "report.yaml"]

    @sanity_function
    def passed_on_all_ranks(self) -> object:
        ranks = sn.extractsingle(r"^  ranks: (\d+)", "report.yaml", 1, int)
        return sn.all(
            [
                sn.assert_found(r"^verdict: PASSED", "report.yaml"),
                sn.assert_eq(ranks, self.num_tasks),
            ]
        )

    @run_before("performance")
    def set_figures(self) -> None:
        seconds = sn.extractsingle(r"^seconds:\n.*\n  solve: (\S+)", "report.yaml", 1, float)
        iterations = sn.extractsingle(r"^  iterations: (\d+)", "report.yaml", 1, int)
        self.perf_variables = {
            "solve": sn.make_performance_function(seconds, "s"),
            "iterations": sn.make_performance_function(iterations, "iterations"),
        }
