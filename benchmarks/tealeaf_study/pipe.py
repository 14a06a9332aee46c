"""The standard pipe problem in 2D and 3D: its decks, and what is known of its answers."""

import itertools
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from tealeaf_study.traits import traits_of

ORIGINAL = "original"  # the form of CG that every TeaLeaf has
RELATIVE, ABSOLUTE = "relative", "absolute"
BENCHMARK = "benchmark"  # in place of a solver: it has its own problem, and sizes it
PHASES = ("original", "cg", "multigrid")

SIDE = 10
PIPE_TIMESTEP, MEDIUM_TIMESTEP = 0.004, 100.0
BLOCK_DENSITY, BLOCK_ENERGY = "100.0", "0.0001"
PIPE_DENSITY = "0.1"
BLOCK_CAPACITY, PIPE_CAPACITY = "2.0", "0.5"  # unequal, or they would only scale the time step
AXES = "xyz"

# U by cells on a side and steps, as published with UK-MAC/TeaLeaf_ref and UoB-HPC/TeaLeaf.
PUBLISHED_U = {
    (10, 10): 157.55084183279294,
    (64, 1): 108.4697720003111,
    (250, 10): 106.27221178646569,
    (500, 10): 99.955877498324,
    (512, 20): 103.4697091898282,
    (1000, 2): 91.61051549004094,
    (1000, 4): 93.48844542172745,
    (1000, 10): 97.27733205075556,
    (1024, 20): 101.21009326834,
    (2000, 2): 90.10618606381739,
    (2000, 4): 92.13313338102208,
    (2000, 10): 96.05026999605091,
    (4000, 2): 89.44258537125111,
    (4000, 4): 91.50788514428132,
    (4000, 10): 95.46235158221428,
    (4096, 1): 87.89826115915487,
    (8000, 2): 89.13203173864531,
    (8000, 4): 91.20746325516782,
    (8000, 10): 95.17473876862078,
}
# The same with UK-MAC/TeaLeaf3D_ref.
PUBLISHED_U_3D = {
    (10, 10): 1099.6237305862667,
    (125, 10): 1039.0046623461017,
    (250, 10): 1018.1900102318201,
}


class Section(NamedTuple):
    energy: str
    extents: tuple[tuple[int, int], ...]  # along each axis


# By the number of dimensions.
SECTIONS = {
    2: (
        Section("25.0", ((0, 1), (1, 2))),
        Section("0.1", ((1, 6), (1, 2))),
        Section("0.1", ((5, 6), (1, 8))),
        Section("0.1", ((5, 10), (7, 8))),
    ),
    3: (
        Section("25.0", ((1, 2), (1, 2), (0, 1))),
        Section("0.1", ((1, 2), (1, 2), (1, 6))),
        Section("0.1", ((2, 6), (1, 2), (5, 6))),
        Section("0.1", ((5, 6), (1, 8), (5, 6))),
        Section("0.1", ((5, 9), (7, 8), (5, 6))),
        Section("0.1", ((8, 9), (7, 8), (5, 10))),
    ),
}


@dataclass(frozen=True)
class Case:
    """`copies` of the problem, of `cells` on a side each, laid out as mirror images.

    No heat crosses a mirror, so each copy has the answer and the iteration counts of one alone.
    """

    solver: str
    cells: int
    steps: int = 10
    stop: str = RELATIVE
    fixed_iterations: int = 0  # in each step; 0 solves to 1e-15
    copies: int = 1
    periodic: int = 0  # 1 joins the sides, which only our program can
    dimensions: int = 2
    materials: int = 0  # 1 adds capacities and the harmonic mean, which only our program has
    medium: str = ""  # a built-in one in place of the pipe, which only our program has
    preconditioner: str = ""
    deck: str = ""  # the name of a user's own, in place of the pipe
    shape: str = ""  # its cells along each axis, as in 300x200
    cg_form: str = ""  # none leaves it to the program
    sizing: str = ""  # the benchmark's --memory and --seconds, if they are given

    @property
    def sides(self) -> list[int]:
        """Of one copy."""
        return (
            list(map(int, self.shape.split("x"))) if self.shape else [self.cells] * self.dimensions
        )

    @property
    def whole_sides(self) -> list[int]:
        """Of all the copies, which lie along x and y."""
        copies = (*squarest_grid(self.copies), 1)
        return [side * count for side, count in zip(self.sides, copies, strict=False)]

    @property
    def total_cells(self) -> int:
        return math.prod(self.sides) * self.copies

    @property
    def mesh(self) -> str:
        """Of one copy."""
        if len(set(self.sides)) > 1:
            return " × ".join(map(str, self.sides))
        return f"{self.cells}{'³' if self.dimensions == 3 else '²'}"

    @property
    def published_u(self) -> float | None:
        """Of one copy, solved to the end."""
        if self.periodic or self.materials or self.medium or self.deck:
            return None
        answers = PUBLISHED_U_3D if self.dimensions == 3 else PUBLISHED_U
        return answers.get((self.cells, self.steps))

    @property
    def most_iterations(self) -> int:
        """In a step. CG takes about as many as there are cells on a side."""
        return self.fixed_iterations or max(traits_of(self.solver).patience, 5 * self.cells)

    @property
    def method(self) -> str:
        solver = f"{self.cg_form} {self.solver}".lstrip()
        return solver + f" with {self.preconditioner}" * bool(self.preconditioner)

    def problem_words(self, with_size: bool = True) -> str:
        if self.solver == BENCHMARK:
            return self.sizing or "default memory and time"
        mesh = self.mesh if self.copies == 1 else f"{self.copies} × {self.mesh}"
        words = (mesh if with_size else f"{self.dimensions}D") + " periodic" * self.periodic
        words += " with materials" * self.materials + f" of {self.medium}" * bool(self.medium)
        return words + f" from {self.deck}" * bool(self.deck)

    def work_words(self) -> list[str]:
        if self.solver == BENCHMARK:
            return []
        steps = f"{self.steps} step{'s' * (self.steps > 1)}"
        if self.fixed_iterations:
            return [f"{steps} of {self.fixed_iterations} iterations"]
        return [steps, f"{self.stop} rule"]

    def describe(self) -> str:
        return ", ".join([self.method, self.problem_words(), *self.work_words()])


def resized(case: Case, cells: int) -> Case:
    """With `cells` along x, and the other axes in proportion."""
    sides = (max(round(side * cells / case.cells), 1) for side in case.sides)
    return replace(case, cells=cells, shape="x".join(map(str, sides)))


def squarest_grid(count: int) -> tuple[int, int]:
    """Columns and rows."""
    columns = max(n for n in range(1, math.isqrt(count) + 1) if count % n == 0)
    return columns, count // columns


def _placed(low: int, high: int, position: int) -> tuple[int, int]:
    if position % 2:
        low, high = SIDE - high, SIDE - low
    return low + position * SIDE, high + position * SIDE


def _state_lines(case: Case, grid: dict[str, int]) -> list[str]:
    block, pipe = f"density={BLOCK_DENSITY}", f"density={PIPE_DENSITY}"
    if case.materials:
        block, pipe = f"{block} capacity={BLOCK_CAPACITY}", f"{pipe} capacity={PIPE_CAPACITY}"
    geometry = "cuboid" if case.dimensions == 3 else "rectangle"
    states = [f"{block} energy={BLOCK_ENERGY}"]
    for row, column in itertools.product(range(grid["y"]), range(grid["x"])):
        for section in SECTIONS[case.dimensions]:
            state = f"{pipe} energy={section.energy} geometry={geometry}"
            for axis, extent, position in zip(
                AXES, section.extents, (column, row, 0), strict=False
            ):
                low, high = _placed(*extent, position)
                state += f" {axis}min={low}.0 {axis}max={high}.0"
            states.append(state)
    return [f"state {number} {state}" for number, state in enumerate(states, 1)]


def deck(case: Case, extra_lines: tuple[str, ...] = ()) -> str:
    """In the dialect of the case's stopping rule, and in forms that every family can read."""
    grid = dict(zip(AXES[: case.dimensions], (*squarest_grid(case.copies), 1), strict=False))
    prefix = "tl_" if case.stop == RELATIVE else ""
    side, timestep = (case.cells, MEDIUM_TIMESTEP) if case.medium else (SIDE, PIPE_TIMESTEP)
    eps = "1.0e-6" if traits_of(case.solver).is_slow and case.stop == RELATIVE else "1.0e-15"
    lines = [
        "*tea",
        *([f"medium={case.medium}"] if case.medium else _state_lines(case, grid)),
        *(f"{axis}_cells={case.cells * copies}" for axis, copies in grid.items()),
        *(f"{axis}min=0.0" for axis in grid),
        *(f"{axis}max={side * copies}.0" for axis, copies in grid.items()),
        f"initial_timestep={timestep}",
        f"end_step={case.steps}",
        f"end_time={case.steps * math.ceil(timestep)}.0",
        f"{prefix}use_{case.solver}",
        # A peer has no fixed-iteration mode, so it gets a tolerance that it cannot reach.
        f"{prefix}eps={'1.0e-99' if case.fixed_iterations else eps}",
        f"{prefix}max_iters={case.most_iterations}",
    ]
    lines += [f"periodic_{axis}" for axis in grid] * case.periodic
    lines += ["tl_face_mean=harmonic"] * case.materials
    lines += [f"tl_preconditioner_type={case.preconditioner}"] * bool(case.preconditioner)
    if case.solver == "multigrid" and case.copies > 1 and not case.medium:
        lines.append("tl_multigrid_levels=blocks")  # as for one pipe, however many there are
    if case.stop == RELATIVE and case.fixed_iterations:
        # Leave CG after the presteps. TeaLeaf_ref crashes if inner steps outnumber the iterations.
        lines += ["tl_ch_cg_epslim=1.0e30", "tl_ppcg_inner_steps=10"]
    elif case.stop == RELATIVE and case.copies > 1:
        # The default would grow with the copies.
        root = math.isqrt(case.cells) if case.dimensions == 2 else int(case.cells ** (3 / 8))
        lines.append(f"tl_ppcg_inner_steps={4 * root}")
    return "\n".join([*lines, *extra_lines, "*endtea", ""])


def total_energy(cells: int, dimensions: int = 2, materials: int = 0) -> float:
    """Of one copy, by counting the cells that each state paints."""

    def painted(low: int, high: int) -> range:
        margin = Fraction(1, 100)
        first, last = Fraction(low * cells, SIDE) + margin, Fraction(high * cells, SIDE) - margin
        return range(math.ceil(first) - 1, math.ceil(last))

    block, pipe = float(BLOCK_DENSITY), float(PIPE_DENSITY)
    if materials:
        block, pipe = block * float(BLOCK_CAPACITY), pipe * float(PIPE_CAPACITY)
    boxes = [([painted(*e) for e in s.extents], s.energy) for s in SECTIONS[dimensions]]
    cuts = sorted({0, cells} | {e for box, _ in boxes for r in box for e in (r.start, r.stop)})
    spans = itertools.starmap(range, itertools.pairwise(cuts))
    total = 0.0
    for part in itertools.product(spans, repeat=dimensions):
        heat = block * float(BLOCK_ENERGY)
        for box, energy in boxes:
            if all(span.start in extent for span, extent in zip(part, box, strict=True)):
                heat = pipe * float(energy)
        total += heat * math.prod(map(len, part))
    return total * (SIDE / cells) ** dimensions
