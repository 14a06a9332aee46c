"""tealeaf-study benchmark: on the real program, and on a pretended cluster with a slow node."""

import html
import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest

import support
from study_tools import script
from tealeaf_study.document import as_text
from tealeaf_study.launch import Launcher, Placement, one_node_words
from tealeaf_study.pages import present
from tealeaf_study.results import Result, read_results, write_results

# Stands for srun and for the program that it starts. Node c has slow memory, and d a wrong cell.
SRUN = """
import re, sys, yaml
words = " ".join(sys.argv)
nodes, ranks = (int(re.search(rf" {option}(\\d+)", words)[1]) for option in ("--nodes=", "-n "))
names = re.findall(r"--nodelist=(\\S+)", words) or list("abcd"[:nodes])
if "hosts.py" in words:
    sys.exit(print(*(f"host {name} 8 {2**34}" for name in names), sep="\\n"))
if names == ["d"]:
    sys.exit(" This test is considered FAILED\\ntealeaf: error: a cell is wrong on rank 1")
rates = {"original": 1e9, "cg": 1e9 if "c" in names else 8e9, "multigrid": 1e9}
phases = {
    name: {"rate": nodes * rate, "seconds": 20, "cg_form": "two-step", "largest_error": 2e-13}
    for name, rate in rates.items()
}
platform = {"host": names[0], "model": "omp", "kernels": "tuned", "device": "Xeon", "is_gpu": False}
report = {
    "program": dict.fromkeys(("version", "commit", "compiler", "flags", "mpi"), "1"),
    "platform": platform | {"ranks": ranks, "nodes": nodes},
    "benchmark": {"valid": "--seconds" not in words, "cells": 10**8 * nodes, "phases": phases},
    "ranks": [{"rank": n, "host": names[n // 2], "device": "Xeon"} for n in range(ranks)],
    "slow_ranks": [4] if nodes > 2 else [],
    "warnings": [],
    "verdict": "PASSED",
}
report["benchmark"]["why_invalid"] = "it is short" if "--seconds" in words else None
report["benchmark"]["figure_of_merit"] = nodes * (rates["cg"] * 1e18) ** (1 / 3)
open("report.yaml", "w").write(yaml.safe_dump(report))
"""

RUN = Result(
    *("benchmark", "here", "omp", "tealeaf", "benchmark", 0, 0, "", 0, 1, 2, 1, 1),
    status="ok",
    seconds=60,
    nodes=1,
    valid=1,
)


def measured(figure, **changes):
    rates = dict.fromkeys(("original_rate", "cg_rate", "multigrid_rate", "figure_of_merit"), figure)
    return replace(RUN, **rates | changes)


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """Puts a pretended Slurm on the path. Its sbatch runs a job at once."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "srun").write_text(f"#!{sys.executable} -I\n{SRUN}")
    (folder / "srun").chmod(0o755)
    script(folder / "sbatch", 'sh "$2" >&2\necho 7')
    script(folder / "scontrol", '[ "$*" = "show hostnames -- [a-c]" ] && printf "a\\nb\\nc\\n"')
    monkeypatch.setitem(support.ENVIRONMENT, "PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.delitem(support.ENVIRONMENT, "SLURM_JOB_NODELIST", raising=False)
    return "study.py", "benchmark", "--launcher", "srun", "--ranks-per-node", 2, "--repeats", 2


def test_the_real_benchmark_gives_its_figures(tool, tmp_path):
    options = ("--ranks", 2, "--seconds", 0.3, "--options=-x 753 -y 241", "--repeats", 1)
    said = tool("study.py", "benchmark", *options, "--models", "omp").stdout
    (run,) = read_results(tmp_path / "out/benchmark.csv")
    assert (run.check, run.valid, run.ranks) == ("every cell", 0, 2)
    assert run.benchmark_cells == 753 * 241
    assert "on 2 ranks, and it is NOT VALID" in said
    assert "--seconds is 0.3, and must be" in said and run.form_ran


def test_nodes_are_scaled_over_and_ranked(tool, cluster, tmp_path):
    said = tool(*cluster, "--nodes", "1,2,4", "--at-once", 3, "--memory", 0.5, status=1).stdout
    for sentence in (
        "1 of 10 runs FAILED. The figure of merit is 4.00 G, for auto on 4 ranks over 2 nodes, and "
        "it is valid. Its rates are 2.00 G cell iterations a second in the original CG, 16.0 G",
        "Scaling holds to 4 ranks over 2 nodes: the efficiency is 100% there, "
        "but 50% on 8 ranks over 4 nodes.",
        "It FAILED alone on d. Of 3 nodes, the slowest is c, at 1.00 G",
        "on 1 node: c, at 12% in cg.",
        "on 8 ranks over 4 nodes: rank 4 on c, Xeon.",
    ):
        assert sentence in said
    assert "only one repeat" not in said
    page = (tmp_path / "out/benchmark.md").read_text()
    assert re.findall(r"^\| ([a-d]) \| (\S+)", page, re.M)[:2] == [("d", "-"), ("c", "50%")]
    assert "FAILED: error: a cell is wrong on rank 1" in page
    assert "has 8 cores and 16.0 GiB" in page and "--benchmark --memory 50% " in page


@pytest.mark.thorough
def test_an_allocation_is_ranked_and_resumes(tool, cluster, tmp_path, monkeypatch):
    monkeypatch.setitem(support.ENVIRONMENT, "SLURM_JOB_NODELIST", "[a-c]")
    assert "NOT VALID" in tool(*cluster, "--only", "each-node", "--seconds", 1).stdout
    assert [run.node for run in read_results(tmp_path / "out/benchmark.csv")] == list("abc")
    assert tool(*cluster, "--seconds", 1).stdout.count("done before") == 3


@pytest.mark.thorough
@pytest.mark.parametrize(("named", "nodes"), [((), "ab"), (("--each-node", "[a-c]"), "abc")])
def test_slurm_jobs_run_each_part_once(tool, cluster, tmp_path, named, nodes):
    tool(*cluster, "--nodes", "1,2", *named, "--slurm", "--platform", "here")
    subprocess.run([tmp_path / "out/submit.sh"], env=support.ENVIRONMENT, check=True)
    for files in ("benchmark.csv", "*/benchmark.csv"):
        runs = (run for path in (tmp_path / "out").glob(files) for run in read_results(path))
        assert sorted((run.node, run.nodes) for run in runs if run.repeat == 1) == [
            *(("", 1), ("", 2)),
            *((node, 1) for node in nodes),
        ]


@pytest.mark.parametrize(
    ("given", "memory"), [("-p x", ["--mem=0"]), ("--mem-per-cpu=2G", []), ("--mem 9G", [])]
)
def test_a_nodes_job_has_the_whole_of_that_node(tool, cluster, tmp_path, given, memory):
    tool(*cluster, "--each-node", "a,b", "--slurm", "--platform", "here", f"--sbatch={given}")
    job = (tmp_path / "out/ranks-2-threads-1-on-b.sbatch").read_text()
    assert set(re.findall(r"^#SBATCH (?!--job-name|--ntasks|--cpus)(.*)", job, re.M)) == {
        *("--nodes=1", "--nodelist=b", "--exclusive", given, *memory)
    }


@pytest.mark.parametrize(
    ("version", "words"),
    [("mpirun (Open MPI) 5.0.3", "--host n1:4"), ("HYDRA build details", "-hosts n1")],
)
def test_each_launcher_is_told_of_a_node_in_its_own_words(tmp_path, version, words):
    template = (str(script(tmp_path / "mpirun", f"echo {shlex.quote(version)}")),)
    launcher = Launcher(template, 1, one_node_words(template))
    assert launcher.words(Placement(4, 1, 1, "n1"))[1:] == ["-n", "4", *words.split()]
    assert launcher.words(Placement(4, 1, 1))[1:] == ["-n", "4"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--each-node a,-b", "'-b' is not the name of a node"),
        ("--each-node a;b", "'a;b' is not the name of a node"),
        ("--each-node [9-", "scontrol cannot spell out"),
        ("--each-node a --on-node=-w", "--on-node must hold {node}"),
        ("--nodes 5", "reached 4 of 5 nodes"),
        ("--memory 101%", "at most 100%"),
        ("--seconds 4000", "needs a longer --timeout"),
    ],
)
def test_bad_usage_gets_a_message(tool, cluster, arguments, message):
    assert message in tool(*cluster, *arguments.split(), status=2).stderr


def test_a_valid_figure_leads_and_its_plot_has_bars_and_the_ideal(figures, tmp_path):
    results = [measured(f, repeat=n) for n, f in enumerate((2e6, 3e6, 1e6), 1)]
    results += [measured(5e6, ranks=6, nodes=3), measured(9e6, sizing="--seconds 1", valid=0)]
    said = "\n".join(map(as_text, present("benchmark", results, tmp_path)[0]))
    assert said.startswith("The figure of merit is 5.00 M, for omp on 6 ranks over 3 nodes, and it")
    assert "not valid in 1 of 3 settings" in said
    merit = figures[0].axes[0]
    assert merit.containers[0].lines[2][0].get_segments()[0].tolist() == [[1, 1], [1, 3]]
    ideal = next(line for line in merit.lines if line.get_linestyle() == ":")
    assert ideal.get_xydata().tolist() == [[1, 2], [3, 6]]


def test_nodes_that_were_one_host_are_suspect_and_its_name_stays_text(figures, tmp_path):
    results = [measured(1e9, node=node, host="<b>*x*") for node in "ab"]
    present("benchmark", results, tmp_path)
    page = (tmp_path / "benchmark.html").read_text()
    assert html.escape("apart: <b>*x* ran as a; b.") in page and "<b>" not in page


@pytest.mark.parametrize(("second", "status"), [(0.9e9, 1), (1.1e9, 0)])
def test_compare_goes_by_the_figure_since_the_time_is_set(tool, tmp_path, second, status):
    write_results(tmp_path / "a.csv", [measured(1e9, node=node) for node in "ab"])
    write_results(tmp_path / "b.csv", [measured(1e9, node="a"), measured(second, node="b")])
    done = tool("study.py", "compare", "a.csv", "b.csv", "--fail-if-slower", "5%", status=status)
    assert ("| 1.00 G | 900 M | +11.1% |" in done.stdout) == bool(status)
