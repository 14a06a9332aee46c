"""What a page and a comparison conclude, from results that are written by hand."""

import html
import re
from dataclasses import replace

import pytest

from tealeaf_study import comparison
from tealeaf_study.document import Table, as_text
from tealeaf_study.pages import present
from tealeaf_study.results import Result, UsageError, write_results

RUN = Result(
    *("strong", "here", "omp", "tealeaf", "cg", 1000, 1, "relative", 0, 1, 1, 1, 1),
    status="ok",
    iterations=100,
    u=90.0,
    device="Xeon",
    form_ran="two-step",
    nodes_used=1,
    cores=8,
    memory_bytes=48 * 2**30,
)

# Release 1.1.0 had these columns.
OLD_RESULTS = """\
study,platform,application,family,solver,cells,steps,stop,fixed_iterations,copies,ranks,threads,\
repeat,status,check,seconds,iterations,u,device,is_gpu,kernels,commit,field_bytes,resident_bytes,\
operator_applications,halo_exchanges,global_sums,messages,message_bytes,bytes_moved,bandwidth,\
output_seconds,command,periodic,dimensions,materials,medium,preconditioner,most_step_iterations,\
deck,shape,nodes,joules,verdict,host,build,finished,study_command,history
portability,here,omp,tealeaf,cg,1000,1,relative,0,1,1,1,1,ok,energy,2.0,100,90.0,Xeon,0,tuned,abc,\
0,0,0,0,0,0,0,0,0,0,tealeaf,0,2,0,,,100,,,0,0,UNCHECKED,node,gcc,2026-01-01,study,
"""


def repeats(seconds, spread=0.02, **changes):
    times = (seconds, seconds * (1 - spread / 4), seconds * (1 + 3 * spread / 4))
    return [replace(RUN, repeat=n, seconds=time, **changes) for n, time in enumerate(times, 1)]


def series(times, **changes):
    return [run for ranks, time in times.items() for run in repeats(time, ranks=ranks, **changes)]


@pytest.fixture
def opening(tmp_path, figures):
    return lambda results: "\n".join(map(as_text, present(results[0].study, results, tmp_path)[0]))


def test_a_sound_study_gives_its_figure_and_how_far_it_scales(opening, tmp_path):
    said = opening(series({1: 8, 2: 4, 4: 2.5, 8: 2}))
    assert said == (
        "For 1000², 1 step, relative rule, the fastest is omp with cg in its two-step form on 8 "
        "ranks: 2.00 s, at 50.0 million cell-iterations a second. Scaling holds to 4 ranks: the "
        "efficiency is 80% there, but 50% on 8 ranks. No run failed its checks, and "
        "nothing is suspect."
    )
    page = (tmp_path / "strong.html").read_text()
    assert re.search("</h1>\n<p>(.*)</p>", page)[1] == said
    assert "A node of here has 8 cores and 48.0 GiB" in page


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (series({1: 2, 4: 3}), "It is slower on 4 ranks than on 1 rank, and takes 1.50 times"),
        (series({1: 8, 2: 4, 4: 5}), "slower on 4 ranks than on 2 ranks"),
        (series({1: 8, 2: 2}), "The efficiency is 200% on 2 ranks"),
        (series({1: 8, 16: 1}), "in 1 of 2 settings: the run on 16 ranks had 8 cores"),
        (repeats(8, spread=0.4), "by 40% for the run on 1 rank"),
        (repeats(0.01), "too short to trust in 1 of 1 setting: 10.0 ms"),
        (repeats(1, bytes_moved=3e10, bandwidth=1e10), "moved 300% of the measured bandwidth"),
        (repeats(8)[:1], "only one repeat"),
        (repeats(8, warnings="Warning: odd"), "The program gave warnings"),
        (series({1: 8}, commit="a") + series({2: 4}, commit="b"), "mix 2 commits"),
        (series({1: 8}, form_ran="classic") + series({2: 4}), "ranks: classic, two-step"),
    ],
)
def test_each_suspect_thing_is_named_alone(opening, results, expected):
    first, doubt = opening(results).splitlines()
    assert "nothing is suspect" not in first
    assert doubt.startswith("Suspect: ") and expected in doubt


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (series({1: 2, 4: 3}), "Scaling does not hold: the efficiency is 17% on 4 ranks."),
        (
            series({1: 8}) + series({16: 0.5}, nodes_used=2),
            "100% on 16 ranks. No run failed its checks, and nothing",
        ),
        (series({1: 8}) + series({2: 0}, status="failed"), "3 of 6 runs FAILED. For 1000²"),
        (series({1: 0}, status="failed"), "3 of 3 runs FAILED."),
        (
            series({1: 8, 2: 5})
            + series({1: 8, 2: 4}, application="a")
            + series({1: 8, 2: 7}, application="b"),
            "throughout for a: the efficiency is 100% on 2 ranks. Scaling does not hold for b",
        ),
        (
            series({1: 3}, study="weak") + series({5: 4}, study="weak", copies=5),
            "125 million cell-iterations a second. Scaling holds throughout: the efficiency is 75%",
        ),
        (
            repeats(1, study="solvers", cells=10)
            + repeats(6, study="solvers")
            + repeats(2, study="solvers", solver="multigrid"),
            "The slowest, cg on 1 rank, takes 3.00 times as long",
        ),
        (
            repeats(2, study="machine", fixed_iterations=100, bytes_moved=8e10, bandwidth=5e10),
            "50.0 GB/s, and the fastest cg is that of omp, in the two-step form: 20.0 ms for an "
            "iteration on 1000², at 80%",
        ),
    ],
)
def test_conclusions(opening, results, expected):
    assert expected in opening(results)


def test_a_plot_has_the_range_of_the_repeats_and_the_ideal_line(opening, figures):
    opening(series({2: 8, 6: 4}, spread=0.5))
    (figure,) = figures
    times = figure.axes[0]
    (bars,) = times.containers[0].lines[2]
    assert [bar[:, 1].tolist() for bar in bars.get_segments()] == [[7, 11], [3.5, 5.5]]
    ideal = next(line for line in times.lines if line.get_linestyle() == ":")
    assert list(ideal.get_ydata()) == pytest.approx([8, 8 / 3])


def test_the_cascade_has_the_range_of_the_repeats(opening, figures):
    slow = repeats(8, spread=0.5, study="portability", application="slow")
    opening(
        slow
        + repeats(4, study="portability")
        + [replace(RUN, study="portability", application="lost", status="failed")]
    )
    (bar,) = figures[0].axes[0].containers[0].lines[2][0].get_segments()
    assert bar[:, 1] == pytest.approx([4 / 11, 4 / 7])


def test_names_in_a_conclusion_stay_text(opening, tmp_path):
    name = "a<script>*b*"
    opening(series({1: 2, 4: 3}, application=name, platform=name) + series({1: 9}))
    page, markdown = ((tmp_path / f"strong.{end}").read_text() for end in ("html", "md"))
    assert "<script" not in page + markdown.replace(r"\<", "")
    assert html.escape(name) in re.search("<li>.*?</li>", page)[0]


def test_results_of_an_earlier_release_open_and_stay_apart(tool, tmp_path):
    (tmp_path / "old.csv").write_text(OLD_RESULTS)
    original = {"study": "portability", "cg_form": "original", "form_ran": "original"}
    write_results(tmp_path / "new.csv", repeats(6, **original))
    tool("study.py", "report", "old.csv", "new.csv")
    page = (tmp_path / "out/portability.md").read_text()
    assert "| omp | not recorded | 100% |" in page and "| omp | original | 100% |" in page
    assert '<source media="(max-width' in (tmp_path / "out/portability.html").read_text()
    refusal = tool("study.py", "compare", "old.csv", "new.csv", status=2).stderr
    advised = tool("study.py", "compare", "old.csv", "new.csv", *refusal.split("try ")[1].split())
    assert advised.stdout.startswith("The second takes 3.00 times as long")


@pytest.mark.parametrize(
    ("second", "options", "status", "expected"),
    [
        (repeats(11), "", 0, "| slower |"),
        (repeats(11), "--fail-if-slower 9%", 1, "| FAILED: over 9% slower |"),
        (repeats(11), "--fail-if-slower 0.11", 0, "over 11% slower in no run"),
        (repeats(5), "--fail-if-slower 0", 0, "| faster |"),
        (repeats(11, spread=0.4), "--fail-if-slower 5%", 1, "5% slower (within the noise)"),
        (repeats(11)[:1], "--fail-if-slower 5%", 1, "5% slower (unknown: one repeat)"),
        (repeats(11), "--fail-if-slower 5", 2, "'5' is not a share"),
        (repeats(11), "--fail-if-slower nan%", 2, "is not a share"),
        (repeats(11), "--setting colour a b", 2, "'colour' is none of program"),
        (repeats(11), "--setting solver cg mg", 2, "no run whose solver is mg, but cg"),
    ],
)
def test_compare_fails_beyond_a_share(tool, tmp_path, second, options, status, expected):
    write_results(tmp_path / "a.csv", repeats(10))
    write_results(tmp_path / "b.csv", second)
    done = tool("study.py", "compare", "a.csv", "b.csv", *options.split(), status=status)
    assert expected in done.stdout + done.stderr


def test_compare_takes_two_settings_from_one_file(tool, tmp_path):
    results = series({1: 8, 3: 4}) + series({1: 2, 3: 5}, solver="multigrid", form_ran="")
    results += repeats(6, preconditioner="jac_diag", u=91.0) + repeats(3, threads=3)
    results += repeats(4, study="weak") + repeats(5, study="weak", ranks=3, copies=3, u=270.0)
    results += repeats(1, fixed_iterations=5, u=70.0)
    results += repeats(2, fixed_iterations=5, u=80.0, solver="multigrid")
    write_results(path := tmp_path / "a.csv", results)

    def changes(*settings):
        blocks, _ = comparison.compare(path, path, [setting.split() for setting in settings])
        return [(row[-4], row[-1]) for row in next(b for b in blocks if isinstance(b, Table)).rows]

    assert changes("solver cg multigrid", "preconditioner none none") == [
        ("-75.0%", "faster"),
        ("+25.0%", "slower"),
        ("+100.0%", "slower"),  # cut short, they need not have one answer
    ]
    assert changes("preconditioner none jac_diag") == [("-25.0%", "FAILED: U is 90, then 91")]
    assert changes("ranks 3 1", "threads 1 3") == [("-25.0%", "faster")]
    assert [change for change, _ in changes("ranks 1 3")] == ["-50.0%", "+150.0%", "+25.0%"]
    with pytest.raises(UsageError, match="add a --setting preconditioner"):
        changes("solver cg multigrid")
    options = ("--setting", "threads", 3, 1, "--fail-if-slower", "100%")
    assert "+166.7%" in tool("study.py", "compare", "a.csv", *options, status=1).stdout
    assert "a second folder" in tool("study.py", "compare", "a.csv", status=2).stderr
