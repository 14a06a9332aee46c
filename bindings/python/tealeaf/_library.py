"""As much of tealeaf.h as the package uses, for ctypes."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path

FIELDS = (
    "density",
    "energy",
    "temperature",
    "conductivity",
    "capacity",
    "source",
    "right_hand_side",
    "outside",
)
GIVEN_FIELDS = 6  # the rest can only be read
TYPES = ("float64", "float32", "uint8", "int32", "int64")
MOST_LABELS = 1 << 16
SIDES = ("xmin", "xmax", "ymin", "ymax", "zmin", "zmax")


class Box(ctypes.Structure):
    _fields_ = (("lo", c_int * 3), ("hi", c_int * 3))


class Array(ctypes.Structure):
    _fields_ = (
        ("values", c_void_p),
        ("type", c_int),
        ("is_on_gpu", c_bool),
        ("strides", c_int64 * 3),
    )


class Info(ctypes.Structure):
    _fields_ = (
        ("mesh", Box),
        ("tile", Box),
        ("ranks", c_int * 3),
        ("row_length", c_int),
        ("model", c_char_p),
        ("device", c_char_p),
        ("compiler", c_char_p),
        ("device_number", c_int),
        ("device_count", c_int),
        ("threads", c_int),
        ("is_gpu", c_bool),
        ("is_tuned", c_bool),
        ("is_staged", c_bool),
        ("stop_formula", c_char_p),
        ("transport", c_char_p),
        ("loops_back", c_bool),
        ("axes", c_int),
        ("device_identity", ctypes.c_ubyte * 16),
    )


class Residual(ctypes.Structure):
    _fields_ = (("iteration", c_int), ("residual", c_double))


class Result(ctypes.Structure):
    _fields_ = (
        ("iterations", c_int),
        ("converged", c_bool),
        ("residual", c_double),
        ("measure", c_double),
        ("initial_residual", c_double),
        ("true_residual", c_double),
        ("error_bound", c_double),
        ("seconds", c_double),
        ("history", POINTER(Residual)),
        ("history_length", c_int),
        ("switched", c_bool),
        ("cg_iterations", c_int),
        ("estimated_iterations", c_int),
        ("inner_iterations", c_int64),
        ("switch_norm", c_double),
        ("lowest_eigenvalue", c_double),
        ("highest_eigenvalue", c_double),
        ("seconds_after_switch", c_double),
        ("heat_flow", c_double * 6),
        ("heat_made", c_double),
        ("extra_iterations", c_int),
        ("extra_multigrid_iterations", c_int),
        ("timestep", c_double),
        ("solves", c_int),
    )


class State(ctypes.Structure):
    _fields_ = (
        ("step", c_int),
        ("time", c_double),
        ("lowest_eigenvalue", c_double),
        ("highest_eigenvalue", c_double),
        ("error_sum", c_double),
        ("error_sum_in_doubt", c_double),
        ("heat_added", c_double),
        ("next_timestep", c_double),
    )


Range = c_double * 2


class Surface(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("heat_flow", c_double), ("temperatures", Range))


class Probe(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("temperature", c_double))


class Readings(ctypes.Structure):
    _fields_ = (
        ("body", Range),
        ("surfaces", POINTER(Surface)),
        ("probes", POINTER(Probe)),
        ("surface_count", c_int),
        ("probe_count", c_int),
    )


Sums = c_double * 4
ShouldStop = ctypes.CFUNCTYPE(c_bool, c_void_p)

# TEALEAF_LIBRARY names another build than the one that was installed with the package.
library = ctypes.CDLL(
    os.environ.get("TEALEAF_LIBRARY") or str(Path(__file__).parent / "lib" / "libtealeaf.so")
)


def _declare(name: str, returns: type | None, *arguments: type) -> None:
    function = getattr(library, f"tealeaf_{name}")
    function.restype, function.argtypes = returns, arguments


_declare("version", c_char_p)
_declare("create_from_handle", c_void_p, POINTER(c_int))
_declare("destroy", None, c_void_p)
_declare("error", c_char_p, c_void_p)
_declare("next_notice", c_char_p, c_void_p, POINTER(c_bool))
_declare("deck_file", c_int, c_void_p, c_char_p)
_declare("deck_text", c_int, c_void_p, c_char_p)
_declare("set", c_int, c_void_p, c_char_p, c_char_p)
_declare("get", c_char_p, c_void_p, c_char_p)
_declare("plan", c_int, c_void_p)
_declare("info", POINTER(Info), c_void_p)
_declare("open", c_int, c_void_p)
_declare("give_array", c_int, c_void_p, c_int, POINTER(Array))
_declare("give_labels", c_int, c_void_p, POINTER(Array), c_void_p, c_int)
_declare("give_uniform", c_int, c_void_p, c_int, c_double)
_declare("start", c_int, c_void_p)
_declare("update", c_int, c_void_p)
_declare("step", c_int, c_void_p)
for _name in "solve", "solve_from", "apply", "precondition":
    _declare(_name, c_int, c_void_p, c_void_p, c_void_p)
_declare("interrupt_by", None, c_void_p, c_void_p, c_void_p)
_declare("is_over", c_bool, c_void_p)
_declare("result", POINTER(Result), c_void_p)
_declare("state", POINTER(State), c_void_p)
_declare("summarise", c_int, c_void_p, POINTER(POINTER(Sums)))
_declare("readings", c_int, c_void_p, POINTER(POINTER(Readings)))
_declare("mean", c_int, c_void_p, c_int, POINTER(c_double))
_declare("sensitivity", c_int, c_void_p, c_void_p)
_declare("edges", c_int, c_void_p, c_int, c_void_p)
_declare("read", c_int, c_void_p, c_int, Box, c_void_p)
_declare("matrix", c_int, c_void_p, Box, c_void_p, c_void_p)
_declare("view", c_int, c_void_p, POINTER(c_void_p), c_int64 * 3)
