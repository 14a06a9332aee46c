"""Reading zones, tables, contacts, probes and outside states, and the files of such runs."""

import re

import h5py
import numpy as np
import pytest

from bodies import assert_right, edges_along, run_deck
from field_files import read

LINES = {
    "mesh": "y_cells=4 ymax=2 initial_timestep=0.25 end_step=3 tl_time_order 2",
    "zone": "zone x to=0.5 cells=4 growth=1.3",
    "next_zone": "Zone X to=2 cells=6",
    "fill": "state 1 conductivity=2 conductivity_y=@k capacity=3 temperature=310 source=@Wave",
    "solid": "state 2 conductivity=0.5 temperature=320 "
    "geometry=rectangle xmin=0.5 xmax=1 ymin=0 ymax=1",
    "air": "state 7 outside temperature=300 transfer=@wave emissivity=0.5 flux=2 \\\n"
    "  geometry=rectangle xmin=1.5 xmax=2 ymin=1 ymax=2",
    "contact": "contact 2 1 resistance=0.3",
    "table": "table wave 0 1, 0.5 6, 0.5 2",
    "other_table": "table k 300 1 400 9",
    "probe": "probe Tip x=1.5 y=1.25",
    "side": "boundary xmin temperature=350",
}
PLACE = {"geometry": "rectangle", "xmin": 0.5, "xmax": 1, "ymin": 0, "ymax": 1}
AIR = {"outside": True, "temperature": 300, "transfer": "@wave", "emissivity": 0.5, "flux": 2}
AS_YAML = {
    **{"y_cells": 4, "ymax": 2, "initial_timestep": 0.25, "end_step": 3, "tl_time_order": 2},
    "zones": {"x": [{"to": 0.5, "cells": 4, "growth": 1.3}, {"to": 2, "cells": 6}]},
    "states": [
        {
            "conductivity": 2,
            "conductivity_y": "@k",
            "capacity": 3,
            "temperature": 310,
            "source": "@wave",
        },
        {"conductivity": 0.5, "temperature": 320} | PLACE,
        AIR | PLACE | {"xmin": 1.5, "xmax": 2, "ymin": 1, "ymax": 2},
    ],
    "contacts": [{"states": [2, 1], "resistance": 0.3}],
    "tables": {"wave": [[0, 1], [0.5, 6], [0.5, 2]], "k": [[300, 1], [400, 9]]},
    "probes": {"Tip": {"x": 1.5, "y": 1.25}},
    "boundaries": {"xmin": {"temperature": 350}},
}


def write(folder, name="tea.in", **changes):
    """Returns the number of the first line that was changed."""
    lines = ["*tea", *(LINES | changes).values(), "*endtea"]
    (folder / name).write_text("\n".join(lines) + "\n")
    before = lines[: 1 + list(LINES | changes).index(next(iter(changes), "mesh"))]
    return "\n".join(before).count("\n") + 2


def outcome(run):
    return run.summary, run.report["probes"], list(run.report["heat_flow"].values())


def test_both_syntaxes_and_every_echo_are_one_problem(tealeaf, tmp_path):
    expected = outcome(assert_right(tmp_path, AS_YAML))
    write(tmp_path)
    run = tealeaf("--strict")
    assert outcome(run) == expected
    assert list(run.report["heat_flow"]) == ["xmin", "state_7"]
    tealeaf("--report", "echo.json", report=False)
    (tmp_path / "echo.out").write_text(run.log)
    (tmp_path / "echo.yaml").write_text(run.report_text)
    for echo in "echo.out", "echo.yaml", "echo.json":
        assert outcome(tealeaf(echo, "--strict")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n0.5,6\n0.5,2",
        '\ufeff"Time, s","Power, W"\r\n"0","1"\r\n"0.5","6"\r\n"0.5","2"\r\n,\r\n',
        "# from the rig\ntime;power\n0;1\n5e-1;6\n0.5;2;\n\n",
        "time (s)\tpower (W)\n0\t1\n0.5\t6\n0.5\t2\n",
        "  0 ,  1\n  0.5, 6\n  0.5  2  # off\n",
    ],
)
def test_a_csv_file_is_read_as_it_is_saved_from_beside_its_deck(tealeaf, tmp_path, text):
    write(tmp_path)
    expected = outcome(tealeaf())
    (tmp_path / "in").mkdir()
    (tmp_path / "in/My Trace.csv").write_bytes(text.encode())
    write(tmp_path, "in/tea.in", table='table wave file="My Trace.csv"')
    assert outcome(tealeaf("in/tea.in")) == expected


def test_a_yaml_deck_takes_a_csv_file_on_all_ranks_and_no_output_overwrites_it(tmp_path):
    (tmp_path / "trace.csv").write_text("0,1\n0.5,6\n0.5,2\n")
    deck = AS_YAML | {"tables": AS_YAML["tables"] | {"wave": {"file": "trace.csv"}}}
    run, found = run_deck(tmp_path, deck, ranks=3)
    assert run.report["problem"]["tables"]["wave"] == AS_YAML["tables"]["wave"]
    np.testing.assert_allclose(found, run_deck(tmp_path, AS_YAML)[1], rtol=1e-9)
    assert (
        "would overwrite"
        in run_deck(tmp_path, deck, "--history-csv", "trace.csv", status=2)[0].error
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("t;q\n0;1\n0,5;6\n", "line 3: .*decimal comma"),
        ("0\t1,5\n", "line 1: .*decimal comma"),
        ("0,1\n0,5,6,5\n", "line 2: .*two columns.*decimal commas"),
        ("0,1\n1\n", "line 2: .*two columns"),
        ("0,1\n1,n/a\n", "line 2: .*finite number"),
        ("0,1\n2,1\n1,1\n", "line 3: .*goes back"),
        ("time,power\n", "no points"),
        *[(f"t,q\n{bad},1\n2,3\n", r"trace.csv.* 2\b") for bad in ("NaN", "#N/A", "#DIV/0!")],
    ],
)
def test_a_bad_csv_file_names_its_line(tealeaf, tmp_path, text, words):
    (tmp_path / "trace.csv").write_text(text)
    write(tmp_path, table="table wave file=trace.csv")
    assert re.search(words, tealeaf(status=2).error)


SOLID = "geometry=rectangle xmin=0.5 xmax=1 ymin=0 ymax=1"


@pytest.mark.parametrize(
    ("line", "text", "words"),
    [
        ("table", "table wave 0 1 2", "no value"),
        ("table", "table wave 0 1 2 3 1 4", "goes back from 2 to 1"),
        ("table", "table wave 1 1 1 2 1 3", "three points"),
        ("table", "table wave 0,1 2,3", "decimal comma"),
        ("table", "table wave", "no points"),
        ("table", "table file=wave.csv", "needs a name"),
        ("table", "table wave file=lost.csv", "cannot read table wave"),
        ("other_table", "table WAVE 0 1", "defined twice"),
        ("zone", "zone w to=0.5 cells=4", "axis must be x, y or z"),
        ("zone", "zone x to=0.5", "no 'cells'"),
        ("zone", "zone x to=0.5 cells=4 growth=0", "greater than 0"),
        ("zone", "zone x to=0.5 cells=400 growth=9", "too thin"),
        ("zone", "zone x to=0.5 cells=999999999", "at most"),
        ("zone", "zone x to=0.5 cells=4 end_step=1", "a line of its own"),
        ("next_zone", "zone x to=0.4 cells=4", "not beyond its start"),
        ("contact", "contact 2 5 resistance=1", "state 5"),
        ("contact", "contact 2 2 resistance=1", "twice"),
        ("contact", "contact 2 7 resistance=1", "outside"),
        ("contact", "contact 2 resistance=1", "two states"),
        ("contact", "contact 2 1", "no 'resistance'"),
        ("contact", "contact 2 1 resistance=-1", "0 or more"),
        ("more", "contact 1 2 resistance=1", "given twice"),
        ("probe", "probe tip x=3 y=1", "beyond the mesh"),
        ("probe", "probe tip x=1.8 y=1.5", "outside state"),
        ("probe", "probe tip x=1", "no y"),
        ("probe", "probe tip x=1 y=1 z=1", "3D"),
        ("probe", "probe x=1 y=1", "needs a name"),
        ("probe", "probe a/b x=1 y=1", "cannot name a probe"),
        ("more", "probe TIP x=1 y=1", "defined twice"),
        ("solid", f"state 2 conductivity=@none temperature=1 {SOLID}", "does not define"),
        ("solid", f"state 2 conductivity=1 temperature=@wave {SOLID}", "cannot follow a table"),
        (
            "solid",
            f"state 2 conductivity=1 temperature=1 transfer=5 {SOLID}",
            "unless it is outside",
        ),
        ("solid", f"state 2 conductivity_x=1 temperature=1 {SOLID}", "only some axes"),
        ("solid", f"state 2 conductivity=1 temperature=-5 {SOLID}", "kelvin"),
        ("air", f"state 7 outside conductivity=1 {SOLID}", "outside the body"),
        ("air", f"state 7 outside transfer=1 {SOLID}", "temperature of the fluid"),
        ("side", "boundary xmin temperature=300 emissivity=@wave", "from 0 to 1, but table wave"),
        ("side", "boundary xmin temperature=-3 emissivity=1", "kelvin"),
        ("side", "boundary xmin temperature=3 flux=1", "both a flux and a temperature"),
        ("mesh", "y_cells=4 ymax=2 tl_time_order=3", "from 1 to 2"),
        ("mesh", "y_cells=4 ymax=2 tl_time_tolerance=5", "share"),
    ],
)
def test_a_bad_line_is_named(tealeaf, tmp_path, line, text, words):
    number = write(tmp_path, **{line: text})
    error = tealeaf(status=2).error
    assert words in error
    assert f"line {number}" in error


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tables: {wave: [0, 1]}", "list of points"),
        ("tables: [[0, 1]]", "written as tables"),
        ("zone: {x: []}", "written as zones"),
        ("zones: {x: {to: 1, cells: 2}}", "list of zones"),
        ("contacts: [{states: [1], resistance: 1}]", "two numbers"),
        ("boundaries: {xmin: {temperature: @wave}}", "needs quotes"),
    ],
)
def test_a_bad_yaml_line_is_named(tealeaf, tmp_path, line, words):
    (tmp_path / "bad.yaml").write_text(f"states: [{{density: 1, energy: 1}}]\n{line}\n")
    assert re.search(f"line 2: .*{words}", tealeaf("bad.yaml", status=2).error)


def test_zones_overrule_the_deck_but_not_the_command_line(tealeaf, tmp_path):
    write(tmp_path, more="x_cells=99")
    assert "the zones make x_cells 10" in tealeaf().report["notes"][0]
    assert "change the zones" in tealeaf("-x", 40, status=2).error


def test_zones_auto_draws_what_equal_cells_cannot(tmp_path):
    film = {"conductivity": 1e-3} | PLACE | {"xmin": 0.333, "xmax": 0.334}
    deck = {"x_cells": 20, "y_cells": 3, "xmax": 1, "ymax": 1, "tl_steady": True}
    deck |= {"states": [{"conductivity": 1}, film]}
    deck |= {"boundaries": {"xmin": {"temperature": 1}, "xmax": {"temperature": 0}}}
    assert "zones auto" in run_deck(tmp_path, deck, status=2)[0].error
    run, found = run_deck(tmp_path, deck | {"zones": "auto"})
    assert found.shape == (3, 21)
    assert list(run.report["problem"]["zones"]) == ["x"]
    assert run.report["heat_flow"]["xmin"] == pytest.approx(1 / 1.999)


@pytest.mark.parametrize(
    ("change", "version"),
    [
        ({}, 2),
        ({"tl_time_order": 2}, 2),
        ({"tl_time_tolerance": 0.01}, 3),
        ({"zones": AS_YAML["zones"]}, 3),
    ],
)
def test_only_a_file_that_needs_it_has_the_new_format(tmp_path, change, version):
    deck = {"end_step": 1, "states": [{"conductivity": 1, "temperature": 1}]}
    run_deck(tmp_path, deck | change)
    assert read(tmp_path / "body.h5")["format_version"] == version


def test_a_dump_has_the_edges_and_what_is_outside_and_can_start_a_run(tmp_path):
    _, found = run_deck(tmp_path, AS_YAML, ranks=3)
    with h5py.File(tmp_path / "body.h5") as dump:
        np.testing.assert_allclose(dump["x_edges"], edges_along(AS_YAML, "x"), rtol=1e-14)
        assert np.argwhere(dump["outside"]).tolist() == [[2, 8], [2, 9], [3, 8], [3, 9]]
    (tmp_path / "body.h5").rename(tmp_path / "first.h5")
    still = {"initial_timestep": 1e-12, "end_step": 1}
    run, again = run_deck(tmp_path, AS_YAML | still, "--initial", "first.h5")
    np.testing.assert_allclose(again, found, rtol=1e-9)
    assert not run.report["warnings"]
