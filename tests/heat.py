"""Heat conduction problems given cell by cell: solved by TeaLeaf, and independently with SciPy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sparse
from scipy.sparse.linalg import splu

import field_files
import support


@dataclass
class Problem:
    """The arrays are indexed [row, column]."""

    density: np.ndarray
    temperature: np.ndarray
    dx: float = 1.0
    dy: float = 1.0
    dt: float = 1.0
    periodic: str = ""  # the axes whose ends join

    @cached_property
    def differences(self):
        """A matrix that gives the jump across each face, and each face's k."""
        rows, columns = self.density.shape

        def jumps(n, axis):
            if axis in self.periodic and n > 1:
                return sparse.eye(n, n, 1) + sparse.eye(n, n, 1 - n) - sparse.eye(n)
            return sparse.eye(n - 1, n, 1) - sparse.eye(n - 1, n) if n > 1 else np.zeros((0, 1))

        across = sparse.kron(sparse.eye(rows), jumps(columns, "x"), "csr")
        along = sparse.kron(jumps(rows, "y"), sparse.eye(columns), "csr")
        c = 1 / self.density.ravel()
        k = np.concatenate([abs(across) @ c / self.dx**2, abs(along) @ c / self.dy**2])
        return sparse.vstack([across, along], "csr"), self.dt * k / 2

    @cached_property
    def matrix(self):
        jump, k = self.differences
        return (sparse.eye(self.density.size) + jump.T @ jump.multiply(k[:, None])).tocsc()

    def preconditioner(self, name):
        """The entries of the matrix that a preconditioner keeps."""
        if name == "none":
            return sparse.eye(self.density.size, format="csc")
        entries, columns = self.matrix.tocoo(), self.density.shape[1]
        keep = entries.row == entries.col
        if name == "jac_block":
            same_block = entries.row // (4 * columns) == entries.col // (4 * columns)
            keep = same_block & (entries.row % columns == entries.col % columns)
        return sparse.csc_matrix((entries.data * keep, (entries.row, entries.col)))

    def exact(self, steps=1):
        """By LU, refined with residuals formed from differences, which survive high contrasts."""
        jump, k = self.differences
        solve, u = splu(self.matrix).solve, self.temperature.ravel()
        for _ in range(steps):
            old = u
            for _ in range(6):
                u = u + solve((old - u) - jump.T @ (k * (jump @ u)))
        return u.reshape(self.density.shape)

    def run(self, folder, *arguments, ranks=1, env=None, status=0, **settings):
        """One step, unless `settings` say otherwise. Returns the run and its last temperature."""
        rows, columns = self.density.shape
        mesh = {"x_cells": columns, "y_cells": rows, "xmax": columns * self.dx}
        mesh |= {"ymax": rows * self.dy, "initial_timestep": self.dt, "end_step": 1}
        mesh |= {f"periodic_{axis}": True for axis in self.periodic}
        # A cluster's way, which has more seams to get wrong than the one that a single node takes.
        defaults = {"end_time": 1e300, "tl_overlap": "always"}
        support.write_deck(folder, **mesh | defaults | settings)
        energy = self.temperature / self.density
        field_files.write(folder / "start.h5", density=self.density, energy=energy)
        arguments = ("--initial", "start.h5", "--dump", "end.h5", *arguments)
        run = support.run(folder, *arguments, ranks=ranks, env=env, status=status)
        return run, field_files.read(folder / "end.h5")["temperature"] if status == 0 else None


def rough_problem(columns, rows, seed=1, **sizes):
    """Every cell differs from its neighbours, so that no slip of an index goes unseen."""
    random = np.random.default_rng(seed)
    density, temperature = random.uniform(0.3, 3, (2, rows, columns))
    return Problem(density, temperature, **{"dx": 0.5, "dy": 0.6} | sizes)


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
