"""tea.out, the screen and the report."""

import fcntl
import os
import pty
import re
import select
import termios

import pytest

import support

BRISTOL = {"tl_use_cg": None, "tl_eps": None, "tl_max_iters": None, "use_cg": True}
FORTRAN_7, FORTRAN_6 = r"0\.\d{7}E[-+]\d\d", r"0\.\d{6}E[-+]\d\d"


def lines(run, pattern):
    return re.findall(f"^{pattern}$", run.log, re.M)


def test_the_columns_that_scripts_parse(tealeaf, deck):
    deck(end_step=5, summary_frequency=2, tl_check_result=True)
    run = tealeaf(ranks=3)
    steps = run.report["steps"]
    assert lines(run, " Step +2 .*") == [" Step       2 time   0.0040000 timestep   4.00E-03"]
    counts = lines(run, r"Iteration count ([ \d]{8})")
    assert [int(count) + 1 for count in counts] == run.iterations
    for pattern, key in (
        (f"Conduction error  ({FORTRAN_7})", "residual"),
        (f"EXACT error calculated as ({FORTRAN_7})", "true_residual"),
    ):
        printed = [float(value) for value in lines(run, pattern)]
        assert printed == pytest.approx([step[key] for step in steps], rel=1e-6, abs=0)

    rows = lines(run, r" step:([ \d]{7})" + r"(   0\.\d{17}E[-+]\d\d)" * 5)
    assert [int(row[0]) for row in rows] == [0, 2, 4, 5]
    for row, sums in zip(rows, run.report["summaries"], strict=True):
        volume, mass, density, energy, u = map(float, row[1:])
        assert (volume, mass, energy, u) == tuple(
            sums[k] for k in ("volume", "mass", "energy", "u")
        )
        assert density == mass / volume


def test_the_wall_clock_is_last_and_covers_the_steps(tealeaf, deck):
    deck(profiler_on=True)
    run = tealeaf()
    last = run.log.splitlines()[-1]
    assert re.fullmatch(r" Wall clock +\d+\.\d{9}", last) and last in run.stderr
    solve = run.report["seconds"]["solve"]
    assert float(last.split()[-1]) == pytest.approx(solve, abs=1e-9)
    assert sum(step["seconds"] for step in run.report["steps"]) == pytest.approx(solve)
    per_cell = float(lines(run, " Average time per cell (.*)")[-1])
    assert per_cell == pytest.approx(solve / (3 * 23 * 17))


def test_tiny_and_negative_sums_stay_readable(tealeaf, deck):
    deck([{"density": 2, "energy": -1e-120}], end_step=1)
    run = tealeaf()
    assert float(lines(run, " step:(.*)")[0].split()[-1]) == pytest.approx(
        -4e-118, rel=1e-12, abs=0
    )


@pytest.mark.parametrize("solver", ["cheby", "ppcg"])
def test_lines_of_the_polynomial_solvers(tealeaf, deck, solver):
    deck(x_cells=90, y_cells=70, end_step=1, tl_ppcg_inner_steps=4)
    run = tealeaf("-s", solver)
    (step,) = run.report["steps"]
    (switch,) = lines(run, rf"Switching after ([ \d]{{3}}) CG its, error   {FORTRAN_7}")
    assert 25 <= int(switch) == step["cg_iterations"] < step["iterations"]
    (bounds,) = lines(
        run,
        rf"Eigen min  ({FORTRAN_6}) Eigen max  ({FORTRAN_6}) Condition number (.{{13}}) Error .*",
    )
    lowest, highest = step["lowest_eigenvalue"], step["highest_eigenvalue"]
    assert list(map(float, bounds)) == pytest.approx([lowest, highest, highest / lowest], rel=1e-5)
    if solver == "ppcg":
        ((inner, total),) = lines(run, r"PPCG Iteration count([ \d]{8}) \(Total ([ \d]{8})\)")
        assert 0 < int(inner) == step["inner_iterations"] == int(total) - step["iterations"] + 1
    else:
        assert len(lines(run, r"    est itc\n[ \d]{11}")) == 1


def test_a_bristol_deck_adds_that_family_s_lines(tealeaf, deck):
    deck(x_cells=10, y_cells=10, end_step=10, **BRISTOL)
    run = tealeaf()
    for text in (run.stdout, run.log):
        counts = re.findall(r"^ CG: (\d+) iterations\n Wallclock: \d+\.\d{3}s$", text, re.M)
        assert [int(count) + 1 for count in counts] == run.iterations
        assert "\n - Outcome: PASSED\n" in text
        assert "Stopping rule: absolute" in text
    assert "Outcome" not in tealeaf("--set", "dialect=reference").log


def test_the_iteration_limit_is_a_warning(tealeaf, deck):
    deck(tl_max_iters=4)
    run = tealeaf("--quiet")
    assert [int(count) for count in lines(run, "Iteration count(.*)")] == run.iterations == [4] * 3
    first, bound, total = run.report["warnings"]
    assert "step 1 stopped at the limit of 4" in first and "3 of the 3 steps" in total
    assert run.report["checks"]["true_residual"] == pytest.approx(
        run.report["steps"][-1]["residual"]
    )
    assert (run.stdout, run.stderr) == (
        "",
        f"Warning: {first}\nWarning: {bound}\nWarning: {total}\n",
    )


def test_work_is_counted_for_the_solve_alone(tealeaf, deck):
    deck()
    plain = tealeaf("--cg-form", "classic").report["work"]
    busy = ["--set", "summary_frequency=1", "--set", "tl_check_result", "--dump", "final.h5"]
    assert tealeaf("--cg-form", "classic", *busy).report["work"] == plain
    assert plain["global_sums"] >= 2 * plain["iterations"] > 0


def test_the_profile_has_kernels_communication_and_levels(tealeaf, deck):
    deck(x_cells=150, y_cells=110, profiler_on=True)
    run = tealeaf("-s", "mg", ranks=2)
    activities, levels = run.report["profile"]["activities"], run.report["profile"]["levels"]
    assert {row["kind"] for row in activities} == {"kernel", "communication"}
    for row in activities:
        assert row["least_seconds"] <= row["seconds"] <= row["most_seconds"] and row["calls"] > 0
        assert row["name"] in run.log
    assert len(levels) > 1
    for level in levels:
        own = sum(row["seconds"] for row in activities if row.get("level") == level["level"])
        assert level["kernel_seconds"] + level["communication_seconds"] == pytest.approx(own)
    assert len(lines(run, r" +\d+: .*")) == len(levels)


def keys_within(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_within, value.values()))
    return set().union(*map(keys_within, value)) if isinstance(value, list) else set()


def test_the_manual_has_every_key_of_the_report(tealeaf):
    report = tealeaf("-s", "ppcg", "--set", "profiler_on", "-x", 64, "-y", 64).report
    manual = (support.ROOT / "docs/output.md").read_text()
    assert [key for key in keys_within(report | {"problem": 0}) if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("name", "written"),
    [("1e3", "1e3"), ('no: "é" #\n- *x', 'no: "é" #\n- *x'), (os.fsdecode(b"caf\xe9"), "caf?")],
)
def test_the_user_s_text_stays_text_in_the_report(tealeaf, tmp_path, name, written):
    support.write_deck(tmp_path / name)
    report = tealeaf(name).report
    assert report["deck"] == report["command"][-1] == written


def test_verbose_writes_residuals_during_a_step(tealeaf, deck):
    deck(x_cells=120, y_cells=90, end_step=1, verbose_on=True)
    run = tealeaf()
    counts = [int(count) for count in lines(run, r"Residual after (\d+) iterations .*")]
    assert counts == sorted(counts) and 0 < counts[-1] <= run.iterations[0]


@pytest.mark.parametrize(("ranks", "redirected"), [(1, False), (2, True)])
def test_the_live_line_goes_to_the_terminal_and_never_into_a_log(deck, tmp_path, ranks, redirected):
    deck(x_cells=400, y_cells=300, end_step=1, tl_use_jacobi=True, tl_fixed_iterations=10**8)
    ours, theirs = pty.openpty()
    with open(tmp_path / "log", "w") as log:
        process = support.start(
            tmp_path,
            ranks=ranks,
            stdout=log if redirected else theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(theirs, termios.TIOCSCTTY, 0),
        )
    shown, patience = b"", 10 if redirected else 100  # MPICH's ranks see no terminal
    try:
        while b" left" not in shown and select.select([ours], [], [], patience)[0]:
            shown += os.read(ours, 4096)
    finally:
        process.kill()  # SIGTERM would let the endless step finish; ranks die with their launcher
        process.communicate(timeout=30)
        os.close(ours)
        os.close(theirs)
    assert b"\r" not in (tmp_path / "log").read_bytes()
    if not redirected:
        assert re.search(rb"\r Step 1 of 1: iteration \d+, residual .*, about \d.* left", shown)
