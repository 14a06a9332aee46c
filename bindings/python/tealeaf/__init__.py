"""Implicit heat conduction, and its linear solvers, on NumPy arrays."""

from tealeaf._library import library
from tealeaf._results import DeviceArray, Error, Readings, Result, SimulationWarning, Summary
from tealeaf._simulation import Simulation
from tealeaf._voxels import EffectiveConductivity, effective_conductivity

__all__ = [
    "DeviceArray",
    "EffectiveConductivity",
    "Error",
    "Readings",
    "Result",
    "Simulation",
    "SimulationWarning",
    "Summary",
    "effective_conductivity",
]
__version__: str = library.tealeaf_version().decode()
