"""Heat conduction problems given cell by cell: solved by TeaLeaf, and independently with SciPy."""

from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import splu

import field_files
import support


@dataclass
class Problem:
    """The arrays are indexed [row, column] or [layer, row, column]."""

    density: np.ndarray
    temperature: np.ndarray
    dx: float = 1.0
    dy: float = 1.0
    dt: float = 1.0
    periodic: str = ""  # the axes whose ends join
    dz: float = 1.0
    materials: dict = field(default_factory=dict)  # conductivity, capacity and source
    sides: dict = field(default_factory=dict)  # such as {"xmin": {"flux": 3}}
    steady: bool = False

    @property
    def axes(self):
        """Each axis's name, cells and cell size, in the order of the arrays' indices."""
        names = "zyx"[-self.density.ndim :]
        sizes = (getattr(self, "d" + name) for name in names)
        return list(zip(names, self.density.shape, sizes, strict=True))

    @property
    def span(self):
        """What the cells' equations are multiplied by."""
        return 1 if self.steady else self.dt

    def material(self, name):
        usual = {"conductivity": 1 / self.density, "capacity": 1.0, "source": 0.0}[name]
        return np.broadcast_to(self.materials.get(name, usual), self.density.shape).ravel()

    @cached_property
    def differences(self):
        """A matrix that gives the jump across each face, and each face's k."""

        def jumps(n, axis):
            if axis in self.periodic and n > 1:
                return sparse.eye(n, n, 1) + sparse.eye(n, n, 1 - n) - sparse.eye(n)
            return sparse.eye(n - 1, n, 1) - sparse.eye(n - 1, n) if n > 1 else np.zeros((0, 1))

        c, matrices, k = self.material("conductivity"), [], []
        for axis, _, h in self.axes:
            factors = [jumps(n, a) if a == axis else sparse.eye(n) for a, n, _ in self.axes]
            matrices.append(reduce(lambda a, b: sparse.kron(a, b, "csr"), factors))
            ends = abs(matrices[-1])
            mean = 2 / (ends @ (1 / c)) if "conductivity" in self.materials else ends @ c / 2
            k.append(self.span * mean / h**2)
        return sparse.vstack(matrices, "csr"), np.concatenate(k)

    @cached_property
    def side_terms(self):
        """Through each side, a cell gains gain - leak * u in a unit volume and time."""
        terms = {}
        for side, rule in self.sides.items():
            number = [name for name, _, _ in self.axes].index(side[0])
            _, n, h = self.axes[number]
            cells = np.indices(self.density.shape)[number].ravel() == (n - 1) * ("max" in side)
            resistance = h / 2 / self.material("conductivity") + 1 / rule.get("transfer", np.inf)
            leak = cells * ("temperature" in rule) / resistance / h
            terms[side] = leak * rule.get("temperature", 0) + cells * rule.get("flux", 0) / h, leak
        return terms

    def heat_flows(self, u):
        volume = np.prod([h for _, _, h in self.axes])
        terms = self.side_terms.items()
        return {side: (gain - leak * u.ravel()).sum() * volume for side, (gain, leak) in terms}

    @cached_property
    def mass(self):
        leaks = sum(leak for _, leak in self.side_terms.values())
        return self.material("capacity") * (not self.steady) + self.span * leaks

    def right_hand_side(self, u):
        gains = self.material("source") + sum(gain for gain, _ in self.side_terms.values())
        return self.material("capacity") * (not self.steady) * u.ravel() + self.span * gains

    @cached_property
    def matrix(self):
        jump, k = self.differences
        return (sparse.diags(self.mass) + jump.T @ jump.multiply(k[:, None])).tocsc()

    def preconditioner(self, name):
        """The entries of the matrix that a preconditioner keeps."""
        if name == "none":
            return sparse.eye(self.density.size, format="csc")
        entries, places = self.matrix.tocoo(), np.indices(self.density.shape)
        places[-2] //= 4 if name == "jac_block" else 1
        block = np.ravel_multi_index(places, self.density.shape).ravel()
        keep = block[entries.row] == block[entries.col]
        return sparse.csc_matrix((entries.data * keep, (entries.row, entries.col)))

    def exact(self, steps=1):
        """By LU, refined with residuals formed from differences, which survive high contrasts."""
        jump, k = self.differences
        symmetric = {"permc_spec": "MMD_AT_PLUS_A", "options": {"SymmetricMode": True}}
        solve = splu(self.matrix, diag_pivot_thresh=0, **symmetric).solve
        u = self.temperature.ravel()
        for _ in range(steps):
            b = self.right_hand_side(u)
            for _ in range(6):
                u = u + solve((b - self.mass * u) - jump.T @ (k * (jump @ u)))
        return u.reshape(self.density.shape)

    def write_deck(self, folder, **settings):
        mesh = {"initial_timestep": self.dt, "end_step": 1, "tl_steady": self.steady or None}
        for axis, cells, h in self.axes:
            mesh |= {f"{axis}_cells": cells, f"{axis}max": cells * h}
        mesh |= {f"periodic_{axis}": True for axis in self.periodic}
        for side, rule in self.sides.items():
            mesh[" ".join(["boundary", side, *(f"{k}={v}" for k, v in rule.items())])] = True
        # A cluster's way, which has more seams to get wrong than the one that a single node takes.
        defaults = {"end_time": 1e300, "tl_overlap": "always"}
        support.write_deck(folder, support.PIPE_STATES[:1], **mesh | defaults | settings)

    def run(
        self,
        folder,
        *arguments,
        ranks=1,
        env=None,
        status=0,
        executable=support.EXECUTABLE,
        **settings,
    ):
        """One step, unless `settings` say otherwise. Returns the run and its last temperature."""
        self.write_deck(folder, **settings)
        materials = {n: self.material(n).reshape(self.density.shape) for n in self.materials}
        energy = self.temperature / self.density
        field_files.write(folder / "start.h5", density=self.density, energy=energy, **materials)
        arguments = ("--initial", "start.h5", "--dump", "end.h5", *arguments)
        run = support.run(
            folder, *arguments, ranks=ranks, env=env, status=status, executable=executable
        )
        return run, field_files.read(folder / "end.h5")["temperature"] if status == 0 else None


def rough_problem(*cells, seed=1, **sizes):
    """So many cells along x, y and perhaps z. Every cell differs from its neighbours, so that no
    slip of an index goes unseen."""
    random = np.random.default_rng(seed)
    density, temperature = random.uniform(0.3, 3, (2, *cells[::-1]))
    return Problem(density, temperature, **{"dx": 0.5, "dy": 0.6, "dz": 0.55} | sizes)


def with_materials(problem, seed=1):
    """The same with rough materials, and each kind of side wherever it is not periodic."""
    random = np.random.default_rng(seed)
    conductivity, capacity, source = random.uniform(0.3, 3, (3, *problem.density.shape))
    materials = {"conductivity": conductivity, "capacity": capacity, "source": source - 1.5}
    sides = {
        "xmin": {"temperature": 4},
        "xmax": {"flux": -0.7},
        "ymax": {"temperature": -1, "transfer": 2},
        "zmin": {"temperature": 2, "transfer": 0.3},
        "zmax": {"temperature": 0.5},
    }
    closed = problem.periodic + "z" * (problem.density.ndim == 2)
    return replace(
        problem, materials=materials, sides={s: r for s, r in sides.items() if s[0] not in closed}
    )


OPERATORS = ["plain", "3d", "stored", "stored-3d"]


def problem_for(operator, flat, deep, **sizes):
    """A rough problem for one of OPERATORS, with `flat` cells in 2D and `deep` in 3D."""
    problem = rough_problem(*(deep if "3d" in operator else flat), **sizes)
    return with_materials(problem) if "stored" in operator else problem


def patchy_problem(columns, rows, contrast, seed, **sizes):
    """Rectangles and discs of light material in a dense block."""
    random = np.random.default_rng(seed)
    y, x = (np.indices((rows, columns)) + 0.5) / np.reshape([rows, columns], (2, 1, 1))
    density, temperature = np.ones((rows, columns)), random.uniform(0.1, 0.2, (rows, columns))
    for number in range(6):
        (x0, y0), (width, height) = random.uniform(0, 1, 2), random.uniform(0.05, 0.3, 2)
        is_disc = random.random() < 0.5
        shape = np.linalg.norm([(x - x0) / width, (y - y0) / height], 2 if is_disc else np.inf, 0)
        density[shape < 1] = contrast ** -(random.random() if number % 2 else 1.0)
        temperature[shape < 1] = random.uniform(0, 10)
    return Problem(density, temperature, **sizes)


def assert_close(found, expected, tolerance):
    """The largest difference, as a share of the largest value."""
    assert abs(found - expected).max() <= tolerance * abs(expected).max()
