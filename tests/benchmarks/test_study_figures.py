"""The studies' arithmetic, on results that are written by hand."""

import csv
import math
from dataclasses import replace

import pytest

from tealeaf_study import comparison, launch, metrics, outputs, pipe, verify
from tealeaf_study.document import Table, as_markdown, table
from tealeaf_study.figures import duration
from tealeaf_study.offers import host_models, usable_models
from tealeaf_study.outputs import Reading
from tealeaf_study.pipe import Case
from tealeaf_study.portability import present_portability
from tealeaf_study.results import Point, Result, UsageError, read_results, write_results
from tealeaf_study.roofline import present_machine
from tealeaf_study.scaling import present_strong, present_weak

RUN = Result(
    *("strong", "here", "omp", "tealeaf", "cg", 100, 1, "relative", 0, 1, 1, 1, 1),
    status="ok",
    check="energy",
    seconds=8.0,
    iterations=100,
    u=90.0,
    form_ran="one-pass",
)


def rows_of(blocks):
    tables = (block for block in blocks if isinstance(block, Table))
    return [row for block in tables for row in [list(block.header), *block.rows]]


def test_portability_metrics():
    assert metrics.pennycook([1, 0.5, 0.25]) == pytest.approx(3 / 7)
    assert metrics.marowka([1, 0.5, 0.25]) == pytest.approx(7 / 12)
    assert metrics.pennycook([1, 0, 0.5]) == 0
    assert metrics.marowka([1, 0, 0.5]) == 0.75
    assert metrics.marowka([0, 0]) == 0
    assert metrics.cascade([0.5, 0, 1]) == [(1, 1), (0.5, pytest.approx(2 / 3)), (0, 0)]


def test_portability_across_two_machines(tmp_path):
    def run(platform, application, seconds, **changes):
        given = {"bytes_moved": 40e9, "bandwidth": 20e9 if platform == "cpu" else 100e9} | changes
        return replace(RUN, platform=platform, application=application, seconds=seconds, **given)

    results = [
        run("cpu", "kokkos", 8, form_ran="classic"),
        run("cpu", "kokkos", 16, threads=2),
        run("cpu", "omp", 4),
        run("cpu", "cuda", 0, status="failed"),
        run("gpu", "kokkos", 1),
        run("gpu", "cuda", 0.8, bandwidth=50e9),
    ]
    blocks = present_portability(results, tmp_path)
    rows = rows_of(blocks)
    assert rows[:4] == [
        ["Program", "CG form", "cpu", "gpu", "Pennycook", "Marowka"],
        ["kokkos", "classic, one-pass", "50%", "80%", "62%", "65%"],
        ["omp", "one-pass", "100%", "unsupported", "0%", "100%"],
        ["cuda", "one-pass", "unsupported", "100%", "0%", "100%"],
    ]
    assert rows[5][2:5] == ["25%", "40%", "31%"]
    assert rows[7] == ["cuda", "one-pass", "unsupported", "50%", "0%", "50%"]
    assert "the most portable is kokkos: Pennycook's metric is 62% over 2 platforms" in blocks[0]
    assert "different forms of CG" in blocks[1]
    with (tmp_path / "p3.csv").open(encoding="utf-8") as stream:
        header, *exported = csv.reader(stream)
    assert header == ["problem", "platform", "application", "fom"]
    assert [row[1:] for row in exported[1:3]] == [["cpu", "omp", "4"], ["cpu", "cuda", ""]]
    assert (tmp_path / "cascade-1.png").read_bytes().startswith(b"\x89PNG")


def test_strong_scaling_is_held_against_ranks_and_against_bandwidth(tmp_path):
    results = [
        replace(RUN, bandwidth=10e9),
        replace(RUN, ranks=4, seconds=4.0, bandwidth=25e9),
        replace(RUN, ranks=8, seconds=0.0, status="failed", check="exit status 9"),
    ]
    header, _, four, eight = rows_of(present_strong(results, tmp_path))
    columns = ("Speed-up", "Efficiency", "Speed-up ÷ gain in bandwidth", "Per iteration", "Check")
    places = [header.index(column) for column in columns]
    assert [four[n] for n in places] == ["2.00", "50%", "80%", "40.0 ms", "energy"]
    assert [eight[n] for n in places] == ["-", "-", "-", "-", "FAILED: exit status 9"]


def test_weak_efficiency_is_by_the_iteration(tmp_path):
    larger = replace(RUN, ranks=4, copies=4, seconds=20.0, iterations=200, field_bytes=48e6)
    header, _, four = rows_of(present_weak([RUN, larger], tmp_path))
    assert four[header.index("Efficiency") :] == ["80%", "48.0 MB", "energy"]


def test_total_energy_of_the_pipe():
    assert pipe.total_energy(4000) == pytest.approx(3.49)
    # Cells are 2.5 wide. The pipe paints over the hot one, and is as cold as the block.
    assert pipe.total_energy(4) == pytest.approx(1)
    # Cells are 2/3 wide, and two of the four that touch the source are painted over.
    assert pipe.total_energy(15) == pytest.approx(1 + 2 * 2.49 * 4 / 9)
    # As TeaLeaf3D_ref prints it. The pipe's edges cut through these cells.
    assert pipe.total_energy(125, 3) == pytest.approx(12.585456640736867)
    # The pipe fills 23 of the 1000 units of volume, and one of them is hot.
    assert pipe.total_energy(10, 3, 1) == pytest.approx(2 * 9.77 + 0.5 * (0.22 + 2.5))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"u": 106.275}, "U is 106.275, not 106.272212"),
        ({"u": math.nan}, "U is nan"),
        ({"energy": 3.48}, "total energy"),
        ({"true_residual": 1e-3}, "true residual"),
        ({"steps": 9}, "9 steps"),
    ],
)
def test_wrong_answers_are_caught(change, reason):
    right = Reading(1.0, 10, 2000, u=106.2722, energy=3.49, true_residual=1e-13)
    assert verify.check(Case("cg", 250), right) == "published U, residual, energy"
    with pytest.raises(verify.WrongAnswer, match=reason):
        verify.check(Case("cg", 250), replace(right, **change))


def test_materials_have_no_published_answer_but_an_error_bound():
    case = Case("cg", 250, materials=1)
    right = Reading(1.0, 10, 2000, u=50.0, true_residual=1e-13, error_bound=1e-12)
    assert verify.check(case, right) == "residual, error bound"
    with pytest.raises(verify.WrongAnswer, match="error bound"):
        verify.check(case, replace(right, error_bound=1e-3))
    assert "less rounding" in verify.check(case, replace(right, error_bound=1e-3, doubts=[]))


def test_run_that_disagrees_with_its_like_fails():
    results = [RUN, replace(RUN, copies=4, u=360.0), replace(RUN, solver="ppcg", u=90.01)]
    results.append(replace(RUN, fixed_iterations=5, u=70.0))
    results += [replace(RUN, dimensions=3, u=1000.0), replace(RUN, materials=1, u=80.0)]
    assert [r.u for r in verify.cross_checked(results) if not r.ok] == [90.01]


def test_repeats_give_their_median_and_one_failure_fails_them():
    repeats = [replace(RUN, seconds=seconds) for seconds in (5.0, 9.0, 4.0)]
    assert (Point(repeats).run.seconds, Point(repeats).spread) == (5, 1)
    assert Point([replace(r, joules=10 * r.seconds) for r in repeats[:2]]).run == replace(
        RUN, seconds=7.0, joules=70.0
    )
    assert not Point([*repeats, replace(RUN, status="failed")]).run.ok


def test_reference_output_counts_one_iteration_too_few():
    text = (
        "Iteration count       92\n Wall clock    2.6E-003\nPPCG Iteration count 7 (Total 9)\n"
        "Iteration count      100\n"
        " step:      2   0.1E+03   0.8E+04   0.8E+02   0.349E+01   0.119E+03\n"
        " Wall clock    5.3470134735107422E-003\n"
    )
    reading = outputs.read_reference(text, Case("cg", 100, 2, fixed_iterations=100))
    assert reading == Reading(5.3470134735107422e-3, 2, 193, 119, 3.49)
    with pytest.raises(outputs.Unreadable, match="did not converge"):
        outputs.read_reference(text.replace("     100", "   10000"), Case("cg", 100, 2))


def test_text_stays_text(tmp_path):
    awkward = replace(RUN, platform='a,"b" | é', check="line\nbreak")
    write_results(tmp_path / "a.csv", [awkward])
    assert read_results(tmp_path / "a.csv") == [awkward]
    assert as_markdown(table(["A", "B"], [["a|b\n<c>"]])).splitlines()[2] == r"| a\|b \<c\> | - |"
    assert list(map(duration, (662e-6, 0.9999e-3, 20.94))) == ["662 µs", "1.00 ms", "20.9 s"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("x,y\n1,2\n", "not a study's file"), ("study,u\nweak\n", "a.csv:2: not a row")],
)
def test_foreign_or_cut_csv_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_results(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("second", "changes", "expected"),
    [
        ((10.4, 10.7, 10.9), {}, "within the noise"),  # 7% more, and spreads of 4% and 4.7%
        ((10.8, 11.0, 11.2), {}, "slower"),
        ((8.9, 9.0, 9.1), {}, "faster"),
        ((10.8, 11.2), {}, "within the noise"),
        ((30.0,), {}, "unknown: one repeat"),
        ((9.8, 10.0, 10.2), {"u": 90.1}, "FAILED: U is 90, then 90.1"),
        ((0.0,), {"status": "failed", "check": "lost"}, "FAILED in the second: lost"),
    ],
)
def test_a_difference_is_held_against_the_noise(tmp_path, second, changes, expected):
    def folder(name, times, *more, **given):
        (tmp_path / name).mkdir()
        runs = [
            replace(RUN, platform=name, repeat=n, seconds=t, **given) for n, t in enumerate(times)
        ]
        write_results(tmp_path / name / "strong.csv", [*runs, *more])
        return tmp_path / name

    first = folder("a", (9.8, 10.0, 10.2), replace(RUN, platform="a", ranks=2))
    blocks, is_sound = comparison.compare(first, folder("b", second, **changes))
    _, shared, _, alone = rows_of(blocks)
    assert (shared[-1], is_sound) == (expected, "FAILED" not in expected)
    assert (alone[0], *alone[-2:]) == ("first", "2 × 1", "one-pass")


def test_roofline_is_of_one_gpu_and_of_the_whole_cpu(tmp_path):
    timed = replace(RUN, study="machine", fixed_iterations=100, bytes_moved=160e9, joules=1234.0)
    gpu = replace(timed, application="cuda", is_gpu=1, seconds=0.1, bandwidth=2000e9)
    results = [
        replace(timed, bandwidth=25e9),
        replace(timed, ranks=4, seconds=4.0, bandwidth=50e9),
        replace(timed, application="kokkos", ranks=4, bandwidth=40e9),
        gpu,
        replace(gpu, ranks=2, seconds=0.06, bandwidth=4000e9),
    ]
    rows = [row for row in rows_of(present_machine(results, tmp_path)) if row[1] == "cg"]
    assert [(row[0], row[3], row[-5], *row[-3:-1]) for row in rows] == [
        ("cuda", "1 × 1", "1,234", "1,600", "80%"),
        ("omp", "4 × 1", "1,234", "40.0", "80%"),
        ("kokkos", "4 × 1", "1,234", "20.0", "40%"),
    ]


def test_usable_models_and_their_gpus():
    listing = """omp         device 0: Xeon
cuda        device 0: H100
cuda        device 1: H100
hip         not built
opencl      device 0 is unusable: it finds no GPU
opencl      device cpu: Xeon
sycl        device 0: H100
sycl        device cpu: Xeon
kokkos      device 0: Xeon
kokkos      device cpu: Xeon
raja        device 0: H100
gpu-emulator device 0: Emulated GPU, 64 lanes, forward order
fresh       device 0: 16 threads
fresh       device cpu: 16 threads
"""
    expected = {"omp": 0, "cuda": 2, "opencl": 0, "sycl": 1, "kokkos": 0, "raja": 1}
    assert usable_models(listing) == expected | {"fresh": 0}
    assert host_models(listing) == {"omp", "kokkos", "fresh"}


def test_threads_are_unbound_under_both_open_mpis(tmp_path):
    launcher = launch.Launcher(("env", "SPREAD={nodes},{ranks_per_node},{ranks}"), 60)
    printed = launcher.run([], launch.Placement(6, 2, 2), tmp_path).output.splitlines()
    assert {
        "SPREAD=2,3,6",
        "OMPI_MCA_hwloc_base_binding_policy=none",
        "PRTE_MCA_hwloc_default_binding_policy=none",
    } <= set(printed)
