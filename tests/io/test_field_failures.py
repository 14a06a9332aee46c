"""Bad field files and failed writes give one message, the right status, and lose nothing."""

import os
import resource
import shutil
import signal
import subprocess

import h5py
import numpy as np
import pytest

import support
from field_files import BODIES, PATCH_DECK, VERSION_1, read, write

ONES = np.ones((11, 14))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def refusal(tealeaf, deck, tmp_path):
    """Runs, checks that no file was changed, and returns the message."""
    deck(**PATCH_DECK)
    (tmp_path / "tea.out").write_text("an earlier run")

    def run(*arguments, ranks=1):
        before = contents(tmp_path)
        result = tealeaf(*arguments, status=2, report=False, ranks=ranks)
        assert contents(tmp_path) == before
        assert "HDF5-DIAG" not in result.stderr
        return result.error

    return run


def with_cell(value):
    values = ONES.copy()
    values[10, 12] = value
    return values


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"density": with_cell(0), "energy": ONES}, "density[10, 12] is 0; it must be positive"),
        ({"density": with_cell(np.nan), "energy": ONES}, "density[10, 12] is nan"),
        ({"density": ONES, "energy": with_cell(np.inf)}, "energy[10, 12] is inf"),
        ({"density": ONES * 1e200, "energy": with_cell(1e200)}, "density times energy"),
        ({"density": ONES}, "no dataset /energy"),
        ({"pressure": ONES}, "none of the datasets"),
        (
            {"density": ONES.T, "energy": ONES.T},
            "(14, 11), but the deck's (y_cells, x_cells) is (11, 14)",
        ),
        ({"density": ONES, "energy": ONES[1:]}, "/energy has shape (10, 14)"),
        ({"density": ONES.ravel(), "energy": ONES}, "not a two-dimensional array"),
        ({"density": ONES.astype("S3"), "energy": ONES}, "of real numbers"),
        ({"density": ONES[:0], "energy": ONES}, "a side of 0 cells"),
        (
            {"conductivity": with_cell(-1), "energy": ONES},
            "conductivity[10, 12] is -1; it must be 0 or more",
        ),
        ({"density": ONES, "energy": ONES, "source": with_cell(np.nan)}, "source[10, 12] is nan"),
        ({"capacity": ONES, "temperature": ONES}, "no dataset /density"),
        ({"density": ONES, "energy": ONES, "capacity": ONES[None]}, "has shape (1, 11, 14)"),
    ],
)
def test_bad_initial_fields(refusal, tmp_path, fields, message):
    write(tmp_path / "mine.h5", **fields)
    assert message in refusal("--initial", "mine.h5")


def test_bad_cell_on_one_rank_alone(refusal, tmp_path):
    write(tmp_path / "mine.h5", density=with_cell(-2), energy=ONES)
    assert "density[10, 12] is -2" in refusal("--initial", "mine.h5", ranks=3)


def test_bad_cell_in_three_dimensions(refusal, tmp_path):
    BODIES["3d materials"].write(tmp_path)
    with h5py.File(tmp_path / "start.h5", "r+") as file:
        file["capacity"][4, 7, 5] = -2
    options = "--initial", "start.h5", "--decomposition", "1x1x3"
    assert "capacity[4, 7, 5] is -2; it must be positive" in refusal(*options, ranks=3)


def test_a_checkpoint_that_lost_a_material_is_refused(refusal, tealeaf, tmp_path):
    BODIES["3d materials"].write(tmp_path)
    tealeaf("--initial", "start.h5", "--set", "end_step=1", "--dump", "saved.h5")
    with h5py.File(tmp_path / "saved.h5", "r+") as file:
        del file["source"]
    assert "do not match its checksum" in refusal("--restart", "saved.h5")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "not a regular file"),
        (lambda path: path.write_bytes(b""), "not an HDF5 file"),
        (lambda path: path.write_text("*tea\n*endtea\n"), "not an HDF5 file"),
        (lambda path: path.write_bytes(VERSION_1.read_bytes()[:-8]), "truncated"),
        (lambda path: write(path, density=ONES, energy=ONES), "--initial reads fields of your own"),
    ],
    ids=["missing", "folder", "empty", "text", "truncated", "foreign"],
)
def test_bad_restart_file(refusal, tmp_path, make, message):
    make(tmp_path / "saved.h5")
    assert message in refusal("--restart", "saved.h5", ranks=2)


@pytest.mark.parametrize(
    ("attribute", "value", "message"),
    [
        ("format_version", 4, "format_version 4, and this TeaLeaf reads 1 to 3"),
        ("format_version", 2, "no attribute heat_added"),
        ("step", -1, "is damaged"),
        ("step", 3, "where this deck ends"),
        ("time", [1.0, 2.0], "no attribute time that is a number"),
        ("xmax", "six", "no attribute xmax that is a number"),
        ("xmax", 7.0, "covers x from -1 to 7"),
        ("x_cells", 15, "claims 15 x 11 cells"),
    ],
)
def test_mismatched_restart_file(refusal, tmp_path, attribute, value, message):
    with h5py.File(shutil.copyfile(VERSION_1, tmp_path / "saved.h5"), "r+") as file:
        file.attrs[attribute] = value
    assert message in refusal("--restart", "saved.h5")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--dump missing/end.h5", "cannot write missing/end.h5: No such file"),
        ("--checkpoint missing/saved.h5", "cannot write missing/saved.h5"),
        ("--dump .", "not a regular file"),
        ("--dump pipe", "not a regular file"),
        ("--dump ./tea.in", "would overwrite tea.in"),
        ("--checkpoint link", "would overwrite tea.in"),
        ("--dump new.h5 --checkpoint ./new.h5", "would overwrite ./new.h5"),
        ("--dump tea.00004.h5 --restart tea.00004.h5", "would overwrite tea.00004.h5"),
        ("--checkpoint tea.00004.h5 --initial tea.00004.h5", "would overwrite tea.00004.h5"),
        ("--out tea.00004.h5 --restart tea.00004.h5", "tea.00004.h5"),
        ("--set dump_frequency=2 --initial tea.00004.h5", "dump_frequency would overwrite"),
        ("--set visit_frequency=2 --out tea.visit", "visit_frequency would overwrite"),
        ("--set dump_frequency=2 --dump 12:30.h5", "XDMF allows no colon"),
        ("--set dump_frequency=2 --dump caf\udce9.h5", "must be UTF-8"),
        ("--set dump_frequency=2 --dump a\uffff.h5", "must be UTF-8"),
    ],
)
def test_bad_output_is_found_before_the_solve(refusal, tmp_path, arguments, message):
    shutil.copyfile(VERSION_1, tmp_path / "tea.00004.h5")
    (tmp_path / "link").symlink_to("tea.in")
    os.mkfifo(tmp_path / "pipe")
    assert message in refusal(*arguments.split(), ranks=2 if "--checkpoint" in arguments else 1)


def test_limit_on_file_size_keeps_the_previous_dump(tealeaf, deck, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20 << 20, 20 << 20))  # room for MPI's own files

    deck(x_cells=1100, y_cells=900, end_step=1)
    shutil.copyfile(VERSION_1, tmp_path / "end.h5")
    run = tealeaf("--dump", "end.h5", "--fixed-iterations", 1, status=3, preexec_fn=limit)
    assert run.error == "cannot write end.h5: File too large"
    assert (tmp_path / "end.h5").read_bytes() == VERSION_1.read_bytes()
    assert not list(tmp_path.glob("*.partial"))


def run_on_small_disk(folder, kilobytes, *arguments):
    return support.run_on_own_disk(folder, f"-t tmpfs -o size={kilobytes}k", *arguments, status=3)


def test_full_disk_keeps_the_previous_checkpoint(deck, tmp_path):
    deck(x_cells=101, y_cells=83, checkpoint_frequency=1)
    run = run_on_small_disk(tmp_path, 300, "--checkpoint", "disk/saved.h5")
    assert run.error == "cannot write disk/saved.h5: No space left on device"
    assert os.listdir(tmp_path / "kept") == ["saved.h5"]
    saved = read(tmp_path / "kept" / "saved.h5")
    assert saved["step"] == 1
    assert np.array_equal(saved["energy"], saved["temperature"] / saved["density"])


def test_disk_too_small_for_the_dump_is_found_before_the_solve(deck, tmp_path):
    deck(x_cells=101, y_cells=83)
    run = run_on_small_disk(tmp_path, 100, "--dump", "disk/end.h5")
    assert "needs 0.2 MB, and its disk has 0.1 MB free" in run.error
    assert run.log == ""


def test_kill_during_a_write_keeps_the_previous_checkpoint(tealeaf, deck, tmp_path):
    deck(x_cells=700, y_cells=500, end_step=10**9, end_time=1e9, checkpoint_frequency=1)
    process = support.start(tmp_path, "--fixed-iterations", 1, stdout=subprocess.DEVNULL)

    def is_replacing():
        return (tmp_path / "tea.checkpoint.h5").exists() and any(tmp_path.glob("*.partial"))

    try:
        while True:
            assert process.poll() is None
            if is_replacing():
                process.send_signal(signal.SIGSTOP)
                os.waitpid(process.pid, os.WUNTRACED)
                if is_replacing():
                    break
                process.send_signal(signal.SIGCONT)
    finally:
        process.kill()
        process.communicate()

    step = read(tmp_path / "tea.checkpoint.h5")["step"]
    options = ["--fixed-iterations", 1, "--set", f"end_step={step + 1}"]
    resumed = tealeaf(*options, "--restart", "tea.checkpoint.h5")
    assert not list(tmp_path.glob("*.partial"))
    assert resumed.summary == tealeaf(*options).summary
