"""Checkpoints and series survive signals, kills, damage and other runs in the same folder."""

import os
import re
import shlex
import signal
import subprocess
import time
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

import support
from field_files import FIELDS, PATCH_DECK, documented_checksums, read

ENDLESS = {"end_step": 10**9, "end_time": 1e9}


def start_stepping(folder, *arguments, ranks=1):
    """Returns the run, once it has taken a step, and its ranks' processes."""
    ids = folder / f"ids-{time.monotonic_ns()}"
    script = f'echo ${{OMPI_COMM_WORLD_RANK:-${{PMI_RANK:-0}}}} $$ >>{ids}; exec "$@"'
    command = ["-c", script, "sh", support.EXECUTABLE, *arguments]
    process = support.start(folder, *command, ranks=ranks, executable="sh")
    assert any(line.startswith(" Step ") for line in process.stdout)
    return process, dict(map(int, line.split()) for line in ids.read_text().splitlines())


def advice_of(run):
    assert run.status == 0, run.stderr
    return shlex.split(re.search(r"repeat the command with (--restart .*)", run.stderr)[1])


@pytest.mark.parametrize("frequency", [0, 1])
def test_runs_in_one_folder_each_end_with_their_own_checkpoint(tealeaf, tmp_path, frequency):
    decks = [f"{density}.in" for density in (2, 3, 5)]
    for name in decks:
        states = [{"density": int(name[0]), "energy": 1}]
        settings = ENDLESS | {"x_cells": 300, "y_cells": 200, "checkpoint_frequency": frequency}
        support.write_deck(tmp_path / name, states, **settings)
    (tmp_path / "tea.checkpoint.h5").write_text("from last week")
    runs = [start_stepping(tmp_path, name, "--model", "serial")[0] for name in decks]
    for process in runs:
        process.send_signal(signal.SIGUSR1)
    advice = [advice_of(support.finish(process, tmp_path)) for process in runs]
    assert len(list(tmp_path.glob("*.h5"))) == 4 and not list(tmp_path.glob("*.partial"))
    assert (tmp_path / "tea.checkpoint.h5").read_text() == "from last week"

    # Going on from one must leave the others' alone.
    for name, restart in zip(decks, advice, strict=True):
        saved = read(tmp_path / restart[1])
        assert (saved["density"] == int(name[0])).all()
        end = ["--set", f"end_step={saved['step'] + 1}", "--set", "checkpoint_frequency=1"]
        assert tealeaf(name, *restart, *end).report["warnings"] == []
        assert read(tmp_path / restart[1])["step"] == saved["step"] + 1


def test_a_signal_to_an_idle_rank_stops_the_run(deck, tmp_path):
    deck(x_cells=2, y_cells=1, **ENDLESS)
    process, ranks = start_stepping(tmp_path, ranks=3)
    os.kill(ranks[2], signal.SIGUSR1)
    assert advice_of(support.finish(process, tmp_path, 30)) == ["--restart", "tea.checkpoint.h5"]


def test_a_default_checkpoint_that_cannot_be_written_is_a_warning_before_the_solve(
    tealeaf, tmp_path
):
    (tmp_path / "tea.checkpoint.h5").mkdir()
    run = tealeaf(ranks=2)
    (warning,) = run.report["warnings"]
    assert "cannot write tea.checkpoint.h5" in warning
    assert run.log.index(warning) < run.log.index(" Step ")


@pytest.mark.parametrize("ranks", [1, 3, 4])
def test_the_checksum_is_the_documented_one_on_any_ranks(tealeaf, deck, tmp_path, ranks):
    deck(**PATCH_DECK)
    tealeaf("--dump", "end.h5", ranks=ranks)
    documented = documented_checksums(tmp_path / "end.h5")
    assert len(documented) == 4 and documented.items() <= read(tmp_path / "end.h5").items()
    tealeaf("--restart", "end.h5", "--set", "end_step=4", ranks=5)


@pytest.mark.parametrize("field", FIELDS)
def test_an_edited_checkpoint_is_refused_until_its_checksum_is_deleted(
    tealeaf, deck, tmp_path, field
):
    deck(**PATCH_DECK, checkpoint_frequency=2)
    tealeaf("--checkpoint", "saved.h5")
    with h5py.File(tmp_path / "saved.h5", "r+") as file:
        file[field][0, :4] = 0 if field == "temperature" else np.flip(file[field][0, :4])
    error = tealeaf("--restart", "saved.h5", ranks=3, status=2).error
    assert "do not match its checksum" in error
    assert "checksum" in tealeaf("--initial", "saved.h5").report["warnings"][0]
    exec(error.split("Python: ")[1], {"h5py": h5py, "path": tmp_path / "saved.h5"})
    assert tealeaf("--restart", "saved.h5").report["warnings"] == []


def bytes_written_by(folder, *arguments):
    process = support.start(folder, "--quiet", *arguments, stderr=subprocess.DEVNULL)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    with open(f"/proc/{process.pid}/io") as counters:
        written = int(re.search(r"wchar: (\d+)", counters.read())[1])
    assert support.finish(process, folder).status == 0
    return written


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="the kernel counts no writes")
def test_a_series_writes_bytes_in_proportion_to_its_frames(deck, tmp_path):
    deck(x_cells=2, y_cells=3, dump_frequency=1, visit_frequency=1)
    few, many = (bytes_written_by(tmp_path, "--set", f"end_step={n}") for n in (30, 120))
    assert many < 4.2 * few
    assert len(ElementTree.parse(tmp_path / "tea.xmf").findall(".//Time")) == 121
    assert not list(tmp_path.glob("*.partial"))


def test_at_any_instant_the_indexes_are_whole_and_list_whole_frames(tealeaf, deck, tmp_path):
    deck(x_cells=2, y_cells=3, dump_frequency=1, visit_frequency=1, **ENDLESS)
    process, _ = start_stepping(tmp_path)
    try:
        for _ in range(40):
            time.sleep(0.003)
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            last = len(ElementTree.parse(tmp_path / "tea.xmf").findall(".//Time")) - 1
            assert read(tmp_path / f"tea.{last:05}.h5")["step"] == last
            assert not (tmp_path / f"tea.{last + 2:05}.h5").exists()
            assert (tmp_path / (tmp_path / "tea.visit").read_text().split()[-1]).exists()
            process.send_signal(signal.SIGCONT)
    finally:
        process.kill()
        process.communicate()
    tealeaf("--set", "end_step=1")
    assert not list(tmp_path.glob("*.partial"))


def test_a_file_system_without_fallocate_takes_a_dump_in_few_writes(deck, tmp_path):
    """The dump has 9,400 pages."""
    deck(**PATCH_DECK | {"x_cells": 1600, "y_cells": 1000, "initial_timestep": 1e-9})
    support.run_on_own_disk(tmp_path, "-t ramfs", "--dump", "disk/end.h5", status=0)
    assert read(tmp_path / "kept/end.h5")["step"] == 3
    assert int(re.search(r"syscw: (\d+)", (tmp_path / "io").read_text())[1]) < 3000
