"""The effective conductivity of a voxel image."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tealeaf._arrays import checked, doubles
from tealeaf._results import Array, Error
from tealeaf._simulation import Simulation


@dataclass(frozen=True, eq=False)
class EffectiveConductivity:
    """All but `tensor` are for heat that is driven along the axis that was asked for."""

    conductivity: float
    tortuosity: float  # the mean conductivity over the effective one
    percolates: bool
    iterations: int
    tensor: Array | None  # of a periodic image, with its axes in the order x, y, z
    temperature: Array = field(repr=False)  # which falls by 1 from one side to the other
    _gradient: Callable[[], Array] = field(repr=False)

    def gradient(self) -> Array:
        """The derivative of `conductivity` by each cell's. It reads the image again, unchanged."""
        return self._gradient()


def _extents(shape: tuple[int, ...], voxel_size: ArrayLike) -> dict[str, float]:
    """Only the voxel's proportions matter, so its longest edge is taken as 1."""
    sizes = doubles("voxel_size", voxel_size)
    if sizes.shape not in ((), (len(shape),)) or not np.all((sizes > 0) & (sizes < np.inf)):
        axes = ", ".join("xyz"[: len(shape)])
        raise Error(f"voxel_size must be a positive number, or one for each of {axes}")
    return dict(zip("xyz", np.multiply(shape[::-1], sizes / sizes.max()).tolist(), strict=False))


def _drive(axis: str, axes: Sequence[str], periodic: bool) -> dict[str, Any]:
    """The keywords that make the temperature fall by 1 along an axis."""
    if periodic:
        return {f"tl_drop_{each}": int(each == axis) for each in axes}
    return {"boundaries": {f"{axis}min": {"temperature": 1}, f"{axis}max": {"temperature": 0}}}


def _flow_along(axis: str, flows: dict[str, float]) -> float:
    """Where one side conducts far better than the sample, its flow may be too fine to resolve."""
    entering, leaving = flows.get(f"{axis}min", 0.0), -flows.get(f"{axis}max", 0.0)
    return leaving if math.isnan(entering) else entering


def _whole(run: Simulation, tile: Array, comm: Any) -> Array:
    """Without a communicator the tile is the mesh, and needs no copy."""
    return tile if comm is None else run.gather(tile)


def effective_conductivity(
    image: ArrayLike,
    table: Mapping[int, float] | None = None,
    *,
    axis: str = "x",
    periodic: bool = False,
    voxel_size: ArrayLike = 1.0,
    comm: Any = None,
    **keywords: Any,
) -> EffectiveConductivity:
    """Of an image of shape (z, y, x) or (y, x), of labels or, with no table, of conductivities.

    The two sides across `axis` are held, and the others insulated; or the image repeats along every
    axis. `voxel_size` may be one for each of x, y and z. With `comm`, every rank gives the whole
    image, and gets the whole answer. Other keywords, such as `model`, are Simulation's.
    """
    cells = checked("the image", image)
    if cells.ndim == 0:
        raise Error("the image must have the shape (y, x) or (z, y, x), and is a single number")
    extents = _extents(cells.shape, voxel_size)
    axes = list(extents)
    if axis not in axes:
        raise Error(f"axis must be one of {', '.join(axes)}, not {axis!r}")
    if periodic and 1 in cells.shape:
        raise Error(f"a periodic image needs two cells along each axis, and this has {cells.shape}")
    volume = math.prod(extents.values())
    settings: dict[str, Any] = {
        "comm": comm,
        "tl_steady": True,
        "tl_solver": "mg",
        **{f"{each}max": extent for each, extent in extents.items()},
        **{f"periodic_{each}": periodic for each in axes},
        **({"conductivity": cells} if table is None else {"labels": cells, "conductivity": table}),
        **keywords,
    }

    tensor, iterations = np.zeros((len(axes), len(axes))), 0
    # The axis that was asked for comes last, and leaves its temperature behind.
    driven = [each for each in axes if periodic and each != axis] + [axis]
    with Simulation(**settings, **_drive(driven[0], axes, periodic)) as run:
        for along in driven:
            if along != driven[0]:
                run.update(temperature=0, **_drive(along, axes, periodic))
            result = run.step()
            iterations += result.iterations + result.extra_iterations
            for row, across in enumerate(axes):
                flux = _flow_along(across, result.heat_flow) * extents[across] / volume
                tensor[row, axes.index(along)] = flux * extents[along]
        mean = run.mean("conductivity")
        temperature = _whole(run, run.temperature, comm)
    if periodic:  # what cancels to less than can be resolved is nothing
        tensor = np.nan_to_num(tensor)
    conductivity = float(tensor[axes.index(axis), axes.index(axis)])

    def gradient() -> Array:
        with Simulation(**settings, **_drive(axis, axes, periodic), temperature=temperature) as run:
            found: Array = _whole(run, run.sensitivity(), comm) * (extents[axis] ** 2 / volume)
            # Doubling every cell's conductivity doubles the answer, which fixes this sum.
            total = float(np.vdot(found, _whole(run, run.conductivity, comm)))
            # That sum shows voxels that have been moved, and the mean shows far smaller changes.
            is_same = math.isclose(run.mean("conductivity"), mean, rel_tol=1e-12)
        if not (is_same and math.isclose(total, conductivity, rel_tol=1e-3, abs_tol=1e-9 * mean)):
            raise Error("the image has changed since its conductivity was found")
        return found

    return EffectiveConductivity(
        conductivity,
        tortuosity=mean / conductivity if conductivity else math.inf,
        percolates=conductivity != 0,
        iterations=iterations,
        tensor=tensor if periodic else None,
        temperature=temperature,
        _gradient=gradient,
    )
