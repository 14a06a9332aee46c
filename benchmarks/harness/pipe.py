"""The standard pipe problem: its decks, and what is known of its answers."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

SOLVERS = ("jacobi", "cg", "chebyshev", "ppcg", "multigrid")
RELATIVE, ABSOLUTE = "relative", "absolute"

SIDE = 10
BLOCK_DENSITY, BLOCK_ENERGY = "100.0", "0.0001"
PIPE_DENSITY = "0.1"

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


class Section(NamedTuple):
    energy: str
    xmin: int
    xmax: int
    ymin: int
    ymax: int


SECTIONS = (
    Section("25.0", 0, 1, 1, 2),
    Section("0.1", 1, 6, 1, 2),
    Section("0.1", 5, 6, 1, 8),
    Section("0.1", 5, 10, 7, 8),
)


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

    @property
    def total_cells(self) -> int:
        return self.cells**2 * self.copies

    @property
    def most_iterations(self) -> int:
        """In a step. CG takes about as many as there are cells on a side, and some peers stall."""
        limit = 1_000_000 if self.solver == "jacobi" else max(10_000, 5 * self.cells)
        return self.fixed_iterations or limit

    def describe(self) -> str:
        mesh = f"{self.cells}²" if self.copies == 1 else f"{self.copies} × {self.cells}²"
        mesh += " periodic" * self.periodic
        steps = f"{self.steps} step{'s' * (self.steps > 1)}"
        if self.fixed_iterations:
            return f"{self.solver}, {mesh}, {steps} of {self.fixed_iterations} iterations"
        return f"{self.solver}, {mesh}, {steps}, {self.stop} rule"


def squarest_grid(count: int) -> tuple[int, int]:
    """Columns and rows."""
    columns = max(n for n in range(1, math.isqrt(count) + 1) if count % n == 0)
    return columns, count // columns


def _placed(low: int, high: int, position: int) -> tuple[int, int]:
    if position % 2:
        low, high = SIDE - high, SIDE - low
    return low + position * SIDE, high + position * SIDE


def _state_lines(columns: int, rows: int) -> list[str]:
    states = [f"density={BLOCK_DENSITY} energy={BLOCK_ENERGY}"]
    for row in range(rows):
        for column in range(columns):
            for section in SECTIONS:
                xmin, xmax = _placed(section.xmin, section.xmax, column)
                ymin, ymax = _placed(section.ymin, section.ymax, row)
                states.append(
                    f"density={PIPE_DENSITY} energy={section.energy} geometry=rectangle "
                    f"xmin={xmin}.0 xmax={xmax}.0 ymin={ymin}.0 ymax={ymax}.0"
                )
    return [f"state {number} {state}" for number, state in enumerate(states, 1)]


def deck(case: Case, extra_lines: tuple[str, ...] = ()) -> str:
    """In the dialect of the case's stopping rule, and in forms that every family can read."""
    columns, rows = squarest_grid(case.copies)
    prefix = "tl_" if case.stop == RELATIVE else ""
    lines = [
        "*tea",
        *_state_lines(columns, rows),
        f"x_cells={case.cells * columns}",
        f"y_cells={case.cells * rows}",
        "xmin=0.0",
        "ymin=0.0",
        f"xmax={SIDE * columns}.0",
        f"ymax={SIDE * rows}.0",
        "initial_timestep=0.004",
        f"end_step={case.steps}",
        f"end_time={case.steps}.0",
        f"{prefix}use_{case.solver}",
        # A peer has no fixed-iteration mode, so it gets a tolerance that it cannot reach.
        f"{prefix}eps={'1.0e-99' if case.fixed_iterations else '1.0e-15'}",
        f"{prefix}max_iters={case.most_iterations}",
    ]
    lines += ["periodic_x", "periodic_y"] * case.periodic
    if case.stop == RELATIVE and case.fixed_iterations:
        # Leave CG after the presteps. TeaLeaf_ref crashes if inner steps outnumber the iterations.
        lines += ["tl_ch_cg_epslim=1.0e30", "tl_ppcg_inner_steps=10"]
    elif case.stop == RELATIVE and case.copies > 1:
        # The default would grow with the copies.
        lines.append(f"tl_ppcg_inner_steps={4 * math.isqrt(case.cells)}")
    return "\n".join([*lines, *extra_lines, "*endtea", ""])


def total_energy(cells: int) -> float:
    """Of one copy, by counting the cells that each state paints."""

    def painted(low: int, high: int) -> range:
        margin = Fraction(1, 100)
        first, last = Fraction(low * cells, SIDE) + margin, Fraction(high * cells, SIDE) - margin
        return range(math.ceil(first) - 1, math.ceil(last))

    areas = [(painted(s.xmin, s.xmax), painted(s.ymin, s.ymax), s.energy) for s in SECTIONS]
    cuts = sorted(
        {0, cells} | {e for xs, ys, _ in areas for r in (xs, ys) for e in (r.start, r.stop)}
    )
    spans = list(zip(cuts, cuts[1:], strict=False))
    total = 0.0
    for x0, x1 in spans:
        for y0, y1 in spans:
            temperature = float(BLOCK_DENSITY) * float(BLOCK_ENERGY)
            for xs, ys, energy in areas:
                if x0 in xs and y0 in ys:
                    temperature = float(PIPE_DENSITY) * float(energy)
            total += temperature * (x1 - x0) * (y1 - y0)
    return total * (SIDE / cells) ** 2
