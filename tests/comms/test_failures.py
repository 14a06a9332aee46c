"""A failure on one rank reaches the others, wherever they wait, and leaves no message behind."""

import pytest

import support


@pytest.mark.parametrize(
    ("ranks", "settings"),
    [
        (3, "tl_solver ppcg x_cells 30 y_cells 12"),
        (3, "tl_solver ppcg x_cells 3000 y_cells 24 decomposition 1x3 tl_overlap always"),
        (3, "tl_solver mg x_cells 200 y_cells 90 periodic_x true"),
        (5, "tl_solver ppcg x_cells 50 y_cells 4 decomposition 5x1"),
        (1, "tl_solver cg periodic_y true loopback true"),
    ],
    ids=["short messages", "long messages", "coarse levels", "far ranks", "loopback"],
)
def test_a_failure_between_exchanges_comes_back_on_all(tmp_path, other_mpis, ranks, settings):
    program = support.BUILT / "failing_rank"
    if not program.exists():
        pytest.skip("failing_rank is built by `make test`")
    options = {"executable": program, "report": False, "ranks": ranks, "env": other_mpis}
    assert support.run(tmp_path, *settings.split(), **options).stdout == "40\n"


@pytest.mark.parametrize("solver", ["ppcg", "mg"])
@pytest.mark.parametrize("launches", [30, 170])
def test_a_device_s_fault_needs_no_abort(tealeaf, pretend, other_mpis, solver, launches):
    env = pretend("a*c") | other_mpis | {"PRETEND_LAUNCHES": str(launches)}
    run = tealeaf("-s", solver, "-x", 70, "--transport", "mpi", ranks=3, env=env, status=3)
    assert run.error == "the cuda model failed: it has stopped answering"
    assert "ABORT" not in run.stderr


def test_a_rank_that_fails_late_leaves_no_message_unreceived(tmp_path, other_mpis):
    """Rank 0 is so late that rank 1 has already told rank 2 of its own failure."""
    late = other_mpis | {"PRETEND_LATE_BARRIER": "2200000"}
    run = support.run(tmp_path, "--frobnicate", ranks=3, env=late, status=2)
    assert "unknown option" in run.error and "unreceived" not in run.stderr
