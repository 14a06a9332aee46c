"""What a simulation returns, raises and warns of."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tealeaf._process import Handle

Array = NDArray[np.float64]


class Error(Exception):
    """Any failure. On several ranks, all raise it together."""


class SimulationWarning(UserWarning):
    """Among others, that the settings stopped a solve when its answer may still be wrong."""


@dataclass(frozen=True)
class Result:
    """Of a step or a solve. tealeaf.h explains the figures."""

    iterations: int
    converged: bool
    residual: float
    initial_residual: float
    true_residual: float
    error_bound: float
    seconds: float
    residual_history: Array = field(repr=False, compare=False)
    history_iterations: NDArray[np.int64] = field(repr=False, compare=False)
    heat_flow: dict[str, float] = field(default_factory=dict, hash=False)  # by open surface
    heat_made: float = 0.0
    extra_iterations: int = 0
    timestep: float = 0.0
    solves: int = 1


class Summary(NamedTuple):
    volume: float
    mass: float
    energy: float
    u: float


class Range(NamedTuple):
    lowest: float
    highest: float


@dataclass(frozen=True)
class Readings:
    """Under the report's names. A surface is an open side, or an outside state like "state_3"."""

    temperature: Range  # of the whole body
    probes: dict[str, float]
    surface_temperature: dict[str, Range]
    heat_flow: dict[str, float]


@dataclass(frozen=True)
class DeviceArray:
    """A GPU's own memory, for cupy.asarray() or torch.as_tensor()."""

    __cuda_array_interface__: dict[str, Any]
    _owner: Handle


def result_from(found: Any, heat_flow: dict[str, float]) -> Result:
    history = found.history[: found.history_length]
    return Result(
        *(found.iterations, found.converged, found.residual, found.initial_residual),
        *(found.true_residual, found.error_bound, found.seconds),
        residual_history=np.array([entry.residual for entry in history], np.float64),
        history_iterations=np.array([entry.iteration for entry in history], np.int64),
        heat_flow=heat_flow,
        heat_made=found.heat_made,
        extra_iterations=found.extra_iterations,
        timestep=found.timestep,
        solves=found.solves,
    )


def readings_from(found: Any) -> Readings:
    surfaces = {each.name.decode(): each for each in found.surfaces[: found.surface_count]}
    return Readings(
        Range(*found.body),
        {probe.name.decode(): probe.temperature for probe in found.probes[: found.probe_count]},
        {name: Range(*surface.temperatures) for name, surface in surfaces.items()},
        {name: surface.heat_flow for name, surface in surfaces.items()},
    )
