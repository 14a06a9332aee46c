"""Implicit heat conduction, and its linear solvers, on NumPy arrays."""

from tealeaf._library import library
from tealeaf._simulation import DeviceArray, Error, Result, Simulation, SimulationWarning, Summary

__all__ = ["DeviceArray", "Error", "Result", "Simulation", "SimulationWarning", "Summary"]
__version__: str = library.tealeaf_version().decode()
