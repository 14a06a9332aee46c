"""What outside cells, graded cells, tables and nonlinear steps may cost."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from tealeaf_study.bench import Run
from tealeaf_study.figures import MISSING, duration, figure
from tealeaf_study.goals.in_python import run_script, timed
from tealeaf_study.goals.meter import Meter
from tealeaf_study.goals.rows import Row, Value, row, within
from tealeaf_study.pipe import AXES, Case

CELLS, NONLINEAR_CELLS = 256, 128
MOST_ITERATIONS = 30
GRADING = 300
MOST_LOSS_BY_TABLES = 1.1
MOST_REFRESH = 0.5  # of a plain step
MOST_BYTES = 160

BALL = "geometry=circle xmin=0.5 ymin=0.5 zmin=0.5 radius=0.3"
OUTSIDE_BALL = f"state 2 outside temperature=0.3 transfer=50 {BALL}"
STEADY = """tl_steady
boundary xmin temperature=1
boundary xmax temperature=0 transfer=10
boundary ymin flux=1
state 1 conductivity=1 temperature=0
"""
HEATED = f"""initial_timestep=0.01
table side 0 1 1 2
table power 0 5 1 10
boundary xmin temperature={{side}}
boundary xmax temperature={{side}} transfer=10
state 1 conductivity=1 temperature=0 source={{power}}
{OUTSIDE_BALL}"""

# The most solves for a step, on average, and the deck. Heat enters by two sides, so that no
# problem is one of a single dimension.
NONLINEAR = {
    "conductivity in temperature": (
        4,
        """initial_timestep=0.002
table k 0 1 100 11
boundary xmin temperature=100
boundary ymin temperature=50 transfer=10
state 1 conductivity=@k temperature=0""",
    ),
    "radiation": (
        4,
        """initial_timestep=600
boundary xmin temperature=300 emissivity=0.9
boundary ymin temperature=300 emissivity=0.9 transfer=10
state 1 conductivity=50 capacity=3.6e6 temperature=1200""",
    ),
    "melting": (
        8,
        """initial_timestep=0.005
table heat -0.01 1 0 101 0.01 1
boundary xmin temperature=1
boundary ymin temperature=1 transfer=5
state 1 conductivity=1 capacity=@heat temperature=-0.01""",
    ),
}
NONLINEAR_STEPS = 40


def _case(meter: Meter, name: str, steps: int = 1, cells: int = CELLS) -> Case:
    return replace(meter.case("multigrid", cells, steps, dimensions=3), deck=name.replace(" ", "-"))


def _on_cube(meter: Meter, case: Case, lines: str, *options: str) -> Run:
    return meter.on_deck("cuda", case, f"*tea\nxmax=1 ymax=1 zmax=1\n{lines}\n*endtea\n", *options)


def _at_most(target: str, ours: Value, most: float, unit: str = "") -> Row:
    return row(target, ours, MISSING, MISSING, f"at most {most}{unit}", ours.amount <= most)


def _iterations(meter: Meter) -> Iterator[Row]:
    cells = _case(meter, "").cells
    growth = GRADING ** (1 / (cells - 1))
    zones = [f"zone {axis} to=1 cells={cells} growth={growth!r}" for axis in AXES]
    for name, lines in {
        "outside cells": OUTSIDE_BALL,
        "zero conductivity": f"state 2 conductivity=0 temperature=0 {BALL}",
        f"cells graded {GRADING} to 1": "\n".join(zones),
    }.items():
        case = _case(meter, name)
        ours = meter.whole(_on_cube(meter, case, STEADY + lines))
        count = ours.run.iterations
        ours = replace(ours, amount=count, text=f"{count} (in {ours.text})")
        target = f"GPU, multigrid, {case.mesh} with {name}, iterations in a solve"
        yield _at_most(target, ours, MOST_ITERATIONS)


def _heated(meter: Meter, name: str, side: str, power: str) -> Value:
    case, lines = _case(meter, name, steps=10), HEATED.format(side=side, power=power)
    run = _on_cube(meter, case, lines, "--set", "tl_multigrid_levels=blocks")
    result = meter.measure(run, least_repeats=3)
    seconds = result.seconds / case.steps
    text = f"{duration(seconds)} ({result.iterations / case.steps:g} iterations)"
    return Value(name, seconds, text, result)


def _tables(meter: Meter) -> Iterator[Row]:
    ours, plain = _heated(meter, "tabled", "@side", "@power"), _heated(meter, "plain", "1", "5")
    case = ours.run.case
    target = f"GPU, {case.mesh}, a step whose sides and sources follow tables"
    yield within(target, ours, plain, MOST_LOSS_BY_TABLES)
    per_cell = ours.run.field_bytes / case.total_cells
    ours = replace(ours, amount=per_cell, text=figure(per_cell, " bytes"))
    target = f"GPU, {case.mesh} with outside cells, tables and blocks, the fields of a cell"
    yield _at_most(target, ours, MOST_BYTES, " bytes")


def _refreshes(meter: Meter) -> Iterator[Row]:
    for levels, keyword in itertools.product(
        ("blocks", "aggregates"), ("initial_timestep", "conductivity")
    ):
        case = _case(meter, f"a new {keyword} with {levels}")
        run = Run(meter.ours("cuda"), case)
        result, found = run_script(meter, run, "refresh", "cuda", case.cells, levels, keyword)
        seconds = found.get("plain_seconds", math.nan)
        plain = Value("a plain step", seconds, duration(seconds), result)
        target = f"GPU, Python, {case.mesh}, refreshing {levels} for a new {keyword}"
        yield within(target, timed(meter, result, found.get("remark", "")), plain, MOST_REFRESH)


def _nonlinear(meter: Meter) -> Iterator[Row]:
    for name, (most, lines) in NONLINEAR.items():
        case = _case(meter, name, NONLINEAR_STEPS, NONLINEAR_CELLS)
        ours = meter.whole(_on_cube(meter, case, lines))
        mean = ours.run.solves / case.steps
        ours = replace(
            ours, amount=mean, text=f"{figure(mean)} ({case.steps} steps in {ours.text})"
        )
        yield _at_most(f"GPU, {case.mesh} with {name}, solves in a step", ours, most)


def gpu_bodies(meter: Meter) -> Iterator[Row]:
    for rows in _iterations, _tables, _refreshes, _nonlinear:
        yield from rows(meter)
