"""A model, a solver or a form of CG that the study tools have never heard of works in them all."""

import csv
import os
import re
import shlex
import subprocess

import pytest
import yaml

import support
from study_tools import script
from tealeaf_study.results import read_results

ONCE = ("--repeats", 1, "--warmups", 0, "--cells", 64, "--steps", 1)

# The real program, with serial also as the model `fresh`, and CG as the solver `novel` or `nov`.
EXTENDED = r"""case $1 in
--list-solvers) {real} "$1" && echo 'novel       also nov'; exit ;;
--list-models) {real} "$1" | sed -n '/^serial /{{p;s/^serial/fresh /p}}'; exit ;;
esac
for word; do
  shift
  case $word in
  fresh) word=serial model=fresh ;;
  novel | tl_solver=novel) word=${{word%novel}}cg solver=novel ;;
  tea.in) grep -q use_novel tea.in && solver=novel
    sed s/use_novel/use_cg/ tea.in >real.in; word=real.in ;;
  esac
  set -- "$@" "$word"
done
{real} "$@" || exit
[ -z "$model" ] || [ ! -e report.yaml ] || sed -i 's/^  model: .*/  model: fresh/' report.yaml
[ -z "$solver" ] || sed -i 's/^  name: cg/  name: novel/' report.yaml"""


@pytest.fixture
def extended(tmp_path, one_rank):
    body = EXTENDED.format(real=shlex.quote(str(support.EXECUTABLE)))
    return ("--tealeaf", script(tmp_path / "extended", body), *one_rank)


def drawn_text(path):
    """matplotlib writes each label of an SVG file as a comment."""
    return " ".join(re.findall(r"<!-- (.*) -->", path.read_text()))


@pytest.mark.parametrize(
    ("study", "plot"),
    [
        ("solvers", "solvers"),
        pytest.param("strong", "strong", marks=pytest.mark.thorough),
        pytest.param("weak", "weak", marks=pytest.mark.thorough),
        pytest.param("portability", "cascade-1", marks=pytest.mark.thorough),
    ],
)
def test_a_sweep_shows_them_in_its_table_and_plot(tool, extended, tmp_path, study, plot):
    names = ("--models", "fresh", "--solvers", "nov", "--platform", "here", "--ranks", 1)
    tool("study.py", study, *names, *ONCE, *extended)
    (result,) = read_results(tmp_path / "out" / f"{study}.csv")
    assert (result.application, result.solver, result.ok) == ("fresh", "novel", True)
    assert result.check == ("capped" if study == "weak" else "published U, residual, energy")
    page, drawn = tmp_path / "out" / f"{study}.md", tmp_path / "out" / f"{plot}.svg"
    for text in (page.read_text(), drawn_text(drawn)):
        assert "fresh" in text and "novel" in text


@pytest.mark.thorough
def test_a_listed_solver_joins_the_study_of_solvers_and_gets_no_peer(tool, extended, tmp_path):
    peer = script(tmp_path / "peer", f"exec {shlex.quote(str(support.EXECUTABLE))} --model serial")
    options = ("--models", "fresh", "--history", f"--peer=peer={peer}")
    tool("study.py", "solvers", *options, *ONCE, *extended)
    results = read_results(tmp_path / "out/solvers.csv")
    assert [r.application for r in results if r.solver == "novel"] == ["fresh"]
    assert "jacobi" not in {result.solver for result in results}
    assert "novel" in drawn_text(tmp_path / "out/history-1.svg")


@pytest.mark.thorough
def test_the_program_says_which_solvers_take_a_preconditioner(tool, extended, deck, tmp_path):
    options = ("--deck", deck(), "--solvers", "novel,mg", "--preconditioners", "none,jac_diag")
    tool("study.py", "solvers", "--models", "fresh", *options, *ONCE, *extended)
    methods = [result.case.method for result in read_results(tmp_path / "out/solvers.csv")]
    assert methods == ["novel", "novel with jac_diag", "multigrid"]


@pytest.mark.thorough
def test_a_machines_profile_finds_them_and_can_be_compared(tool, extended, tmp_path):
    one_core = f"taskset --cpu-list {min(os.sched_getaffinity(0))}"
    tool("study.py", "machine", "--cells", 40, "--minutes", 0.001, *extended, prefix=one_core)
    results = read_results(tmp_path / "out/machine.csv")
    timed = {r.application for r in results if r.solver == "novel" and r.bytes_moved}
    assert timed == {"serial", "serial:portable", "fresh", "fresh:portable"}
    drawn = drawn_text(tmp_path / "out/roofline-1.svg")
    assert "fresh:portable" in drawn and "novel" in drawn
    assert "| fresh | novel, 64²" in tool("study.py", "compare", "out", "out", out="both").stdout


@pytest.mark.parametrize(("model", "gets_gpus"), [("fresh", False), ("unusable-here", True)])
def test_jobs_get_gpus_unless_the_model_runs_on_the_host(
    tool, extended, tmp_path, model, gets_gpus
):
    options = ("--models", model, "--solvers", "novel", "--ranks", 2, "--platform", "here")
    tool("study.py", "strong", "--slurm", *options, *extended)
    job = (tmp_path / "out/ranks-2-threads-1.sbatch").read_text()
    assert ("#SBATCH --gpus-per-node=1" in job) == gets_gpus


def test_a_listed_model_is_held_to_the_targets(tool, extended, tmp_path):
    tool("targets.py", "--groups", "cpu-models", "--ranks", 1, "--shrink", 100, *extended)
    with (tmp_path / "out/targets.csv").open(encoding="utf-8") as stream:
        models = [row["Target"].split()[-1] for row in csv.DictReader(stream)]
    assert models == ["omp:portable", "fresh"]


@pytest.mark.thorough
def test_each_form_of_cg_that_the_program_has_runs_in_a_study(tool, one_rank, tealeaf, tmp_path):
    refusal = tealeaf("--cg-form", "?", status=2).stderr
    forms = re.split(", | or ", re.search("must be (.*), not", refusal)[1])
    forms.remove("auto")
    assert "classic" in forms
    for form in forms:
        options = ("--solvers", "cg", "--models", "serial", f"--options=--cg-form {form}")
        tool("study.py", "solvers", *options, *ONCE, *one_rank)
    results = read_results(tmp_path / "out/solvers.csv")
    for form, result in zip(forms, results, strict=True):
        assert result.application == f"serial --cg-form {form}"
        subprocess.run(
            result.command, shell=True, cwd=tmp_path, env=support.ENVIRONMENT, check=True
        )
        assert yaml.safe_load((tmp_path / "report.yaml").read_text())["solver"]["cg_form"] == form
