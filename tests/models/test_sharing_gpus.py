"""Ranks agree on a model, and share out GPUs, whose part is played by a disguised CPU."""

import pytest


@pytest.mark.parametrize(
    ("gpus", "model", "warning"),
    [
        ("abc", "cuda", None),
        ("---", "omp", None),
        ("a!c", "omp", "rank 1 cannot use the cuda model, so no rank does: it has fallen off"),
        ("ab-", "omp", "rank 2 cannot use the cuda model, so no rank does: there is no GPU"),
        ("!", "omp", "rank 0 cannot use the cuda model, so no rank does: it has fallen off"),
    ],
)
def test_auto_takes_a_gpu_only_if_every_rank_can(tealeaf, pretend, gpus, model, warning):
    report = tealeaf(ranks=len(gpus), env=pretend(gpus)).report
    assert (report["platform"]["model"], report["verdict"]) == (model, "PASSED")
    about_cuda = [text for text in report["warnings"] if "cuda" in text]
    assert [text.startswith(warning) for text in about_cuda] == [True] * bool(warning)


def test_memory_is_counted_by_gpu_and_not_by_its_number(tealeaf, deck, pretend):
    """Each rank needs about 17 MB, and calls its GPU number 0."""
    deck(x_cells=1100, y_cells=950, end_step=1, tl_fixed_iterations=2)
    assert tealeaf(ranks=3, env=pretend("abc")).report["platform"]["model"] == "cuda"
    assert "too large" in tealeaf(ranks=3, env=pretend("aaa"), status=3).error


def test_a_device_is_chosen_by_a_part_of_its_name(tealeaf, pretend):
    def device(*arguments):
        return tealeaf(*arguments, env=pretend("a")).report["platform"]["device"]

    assert device("--device", "tend gpu") == "Pretend GPU a"
    processor = device("--model", "omp")
    assert device("--device", processor[1:].lower()) == processor
    run = tealeaf("--model", "cuda", "-d", "H100", env=pretend("a"), status=2)
    assert "no device of the cuda model has 'H100' in its name" in run.error


@pytest.mark.parametrize("solver", ["cg", "ppcg", "mg"])
@pytest.mark.parametrize("launches", [3, 40, 117])
def test_a_fault_in_one_rank_s_device_ends_all_in_good_order(tealeaf, pretend, solver, launches):
    env = pretend("a*c") | {"PRETEND_LAUNCHES": str(launches)}
    run = tealeaf("-s", solver, "-x", 70, "--kernels", "portable", ranks=3, env=env, status=3)
    assert run.error == "the cuda model failed: it has stopped answering"
    assert "ABORT" not in run.stderr
