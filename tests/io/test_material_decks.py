"""Materials and sides in a deck: their syntax, their contradictions, and what a run reports."""

import re

import pytest
import yaml

import support

# Two layers in series, between a wall at 30 and a fluid at -20, with 4 units of area.
WALL = """\
*tea
state 1 conductivity=10 temperature=0
state 2 conductivity=0.5 temperature=0 geometry=rectangle xmin=2 xmax=3 ymin=0 ymax=4
x_cells=10 xmax=5 y_cells=3 ymax=4
boundary xmin temperature=30
boundary xmax temperature=-20 transfer=0.625
tl_steady
tl_use_cg tl_eps=1e-14
*endtea
"""
WALL_FLOW = 4 * 50 / (4 / 10 + 1 / 0.5 + 1 / 0.625)

WALL_IN_YAML = """\
{x_cells: 10, xmax: 5, y_cells: 3, ymax: 4, tl_steady: true, tl_solver: cg, tl_eps: 1e-14,
 boundaries: {<<: {xmin: {flux: 1}, ymin: insulated}, xmin: &hot {temperature: 30},
              xmax: {<<: *hot, temperature: -20, transfer: 0.625}},
 states: [{conductivity: 10},
          {conductivity: 0.5, geometry: rectangle, xmin: 2, xmax: 3, ymin: 0, ymax: 4}]}
"""

# Hot and cold cancel, and so do the sources. 3 * 5 * 2 enters in unit time.
BLOCK = """\
*tea
state 1 density=3 conductivity=0.3 capacity=2 temperature=-1 source=7
state 2 conductivity=4 capacity=2 energy=1 source=-7 \\
  geometry=cuboid xmin=0 xmax=5 ymin=0 ymax=2 zmin=1 zmax=2
x_cells=5 xmax=5 y_cells=3 ymax=2 z_cells=4 zmax=2 periodic_x
boundary zmax flux=3
initial_timestep=0.1 end_step=3 tl_use_cg tl_eps=1e-14 tl_face_mean=arithmetic
*endtea
"""


@pytest.fixture
def read(tmp_path, tealeaf):
    def run(text, *arguments, **options):
        (tmp_path / "tea.in").write_text(text)
        return tealeaf("--strict", *arguments, **options)

    return run


def changed(old, new):
    assert old in WALL
    return WALL.replace(old, new, 1)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (WALL.upper().replace(" TRANSFER=", ", \\\n TRANSFER "), []),
        (WALL_IN_YAML, []),
        (
            changed("xmax temperature=-20 transfer=0.625", "xmax flux=1\nboundary ymin flux=1"),
            ["--set=boundary_xmax=temperature=-20,transfer=0.625", "--set=boundary_ymin=insulated"],
        ),
    ],
    ids=["deck", "yaml", "set"],
)
def test_a_steady_wall_reports_its_heat_flow(read, text, arguments):
    run = read(text, *arguments)
    expected = pytest.approx({"xmin": WALL_FLOW, "xmax": -WALL_FLOW}, rel=1e-11)
    assert run.report["heat_flow"] == expected
    printed = re.findall(r"^ Heat flow in through (\w+) +(\S+)$", run.log, re.M)
    assert {side: float(flow) for side, flow in printed} == expected
    assert (run.summary["step"], run.report["solver"]["face_mean"]) == (1, "harmonic")
    assert abs(run.report["checks"]["energy_drift"]) < 1e-11 and " Imbalance of heat " in run.log
    assert run.report["problem"]["boundaries"] == {
        "xmin": {"temperature": 30},
        "xmax": {"temperature": -20, "transfer": 0.625},
    }


def test_the_imbalance_shows_an_unfinished_solve_and_not_a_state_of_rest(read):
    assert read(WALL, "--set", "tl_max_iters=1").report["checks"]["energy_drift"] > 0.01
    at_rest = read(WALL, "--set", "boundary_xmax=insulated")
    assert abs(at_rest.report["checks"]["energy_drift"]) < 1e-9


def test_the_drift_allows_for_what_was_added(read):
    run = read(BLOCK, ranks=3)
    assert [s["energy"] for s in run.report["summaries"]] == pytest.approx([0, 9], abs=1e-11)
    assert run.report["heat_flow"] == pytest.approx({"zmax": 30})
    assert abs(run.report["checks"]["energy_drift"]) < 1e-13
    read(BLOCK, "--set", "end_step=1", "--dump", "first.h5")
    assert abs(read(BLOCK, "--restart", "first.h5").report["checks"]["energy_drift"]) < 1e-13


def test_the_drift_is_a_share_of_the_heat_held_when_hot_and_cold_cancel(read):
    run = read(BLOCK, "--set", "boundary_zmax=insulated", "-s", "jacobi", "--fixed-iterations", 1)
    first, last = (summary["energy"] for summary in run.report["summaries"])
    moved, held = 0.3 * 7 * 20, 2 * 1 * 20
    assert abs(last - first) > 1e-3
    assert run.report["checks"]["energy_drift"] == pytest.approx((last - first) / max(moved, held))


@pytest.mark.parametrize("text", [WALL, BLOCK], ids=["wall", "block"])
def test_a_run_is_repeated_by_its_outputs(read, text):
    first = read(text.replace("=30", "=0.30000000000000004"))
    for echo in first.log, yaml.safe_dump(first.report["problem"]):
        again = read(echo)
        for key in "problem", "summaries", "heat_flow":
            assert again.report[key] == first.report[key]


@pytest.mark.parametrize(
    "change",
    [
        {"boundary xmin flux": 0},
        {"tl_face_mean": "harmonic"},
        {"states": (support.PIPE_STATES[0] | {"capacity": 1}, *support.PIPE_STATES[1:])},
    ],
    ids=["side", "mean", "material"],
)
def test_no_known_answer_applies(tealeaf, deck, tmp_path, change):
    deck(x_cells=10, y_cells=10, end_step=10, **change)
    (tmp_path / "mine").write_text("10 10 10 157.55084183279294\n")
    assert tealeaf("-p", "mine").report["verdict"] == "UNCHECKED"


def test_ranks_with_different_sides_are_refused(tmp_path):
    (tmp_path / "tea.in").write_text(WALL)
    script = f"""
import pytest, tealeaf
from mpi4py.MPI import COMM_WORLD as world
side = f"temperature=1 transfer={{1 + world.rank}}"
with pytest.raises(tealeaf.Error, match="different settings"):
    tealeaf.Simulation({str(tmp_path / "tea.in")!r}, comm=world, boundary_ymin=side)
print("refused")
"""
    assert support.run_python(script, ranks=2).count("refused") == 2


REFUSED = {
    "periodic": (changed("tl_steady", "periodic_x"), "line 5: xmin cannot .* periodic_x"),
    "adrift": (re.sub("(boundary ....).*", r"\1 flux=1", WALL), "line 7: tl_steady needs a"),
    "z side": (changed("boundary xmin", "boundary zmin"), "line 5: boundary zmin .*3D"),
    "twice": (changed("boundary xmax", "boundary xmin"), "line 6: .*twice, here and on line 5"),
    "no such side": (changed("boundary xmin", "boundary left"), "line 5: .*not 'left'"),
    "no rule": (changed(" temperature=30", ""), "line 5: boundary xmin needs"),
    "two rules": (changed("=30", "=30 flux=1"), "line 5: .*both a flux and a temperature"),
    "no fluid": (changed("temperature=-20 ", ""), "line 6: .*needs the temperature"),
    "no transfer": (changed("0.625", "0"), "line 6: transfer must be greater than 0"),
    "misspelt": (changed("transfer", "transfre"), "line 6: 'transfre' cannot be part of"),
    "decimal comma": (changed("0.625", "0,625"), "line 6: .*decimal comma"),
    "long side": (changed("=30", "=30" + " flux=1" * 200), "line 5: .*at most 1022 characters"),
    "two heats": (changed("=10 ", "=10 energy=1 "), "line 2: .*both an energy and a temperature"),
    "no matter": (changed("conductivity=10", "capacity=1"), "line 2: .*no density or conductivity"),
    "negative": (changed("=0.5", "=-1"), "line 3: conductivity must be 0 or more"),
    "side in a state": (changed("\nx_cells", " boundary"), "line 3: boundary cannot be part of"),
    "yaml twice": (WALL_IN_YAML.replace("xmax: {", "xmin: {"), "line 3: .*twice.* line 2"),
    "yaml list": (
        "states: []\nboundaries: [xmin]",
        "line 2: in YAML these are written as boundaries",
    ),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_contradiction_names_its_line(read, fault):
    text, message = REFUSED[fault]
    assert re.search(message, read(text, status=2).error)
